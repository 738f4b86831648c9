import csv
import io
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import chaostat as cs
from chaostat.cli.app import main

X = cs.systems.henon(1000)


def rows(result):
    return list(csv.DictReader(io.StringIO(result.stdout)))


def test_entropy_does_every_column_of_every_file(run):
    records = json.loads(run("entropy henon.csv pair.csv --dim 4 --json").stdout)
    assert [(r["file"], r["column"], r["dt"]) for r in records] == [
        ("henon.csv", "x", 0.5),
        ("pair.csv", "a", None),
        ("pair.csv", "b", None),
    ]
    assert records[0]["entropy"] == pytest.approx(cs.permutation_entropy(X, dim=4), rel=1e-12)


def test_a_pipe_gets_csv_and_a_table_can_be_asked_for(run):
    piped = run("entropy - -c X", input=Path("henon.csv").read_text())
    assert float(rows(piped)[0]["entropy"]) == pytest.approx(cs.permutation_entropy(X), rel=1e-12)
    assert f"x        {cs.permutation_entropy(X):.4f}" in run("entropy henon.csv --table").stdout


def test_an_output_holds_what_its_suffix_says(run):
    for name in ("e.tsv", "e.JSON", "gain_0.5"):
        run(f"entropy henon.csv -o {name}")
    assert Path("e.tsv").read_text().startswith("file\tcolumn\t")
    assert json.loads(Path("e.JSON").read_text())[0]["column"] == "x"
    assert Path("gain_0.5").read_text().startswith("file,column,")
    run("generate lorenz -n 5 --dt 0.1 -o x.tsv")
    assert Path("x.tsv").read_text().startswith("time\tx\n")


def test_windows_carry_their_place_and_time(run):
    found = rows(run("entropy henon.csv --start 100 --window 400 --step 250"))
    assert [(r["start"], r["time"]) for r in found] == [
        ("100", "249.5"),
        ("350", "374.5"),
        ("600", "499.5"),
    ]
    assert float(found[1]["entropy"]) == pytest.approx(cs.permutation_entropy(X[350:750]))


def test_gaps_are_counted_and_never_closed_up(run):
    gappy = np.where(np.arange(1000) % 9 == 4, np.nan, X)
    Path("gaps.csv").write_text("\n".join(map(str, gappy)).replace("nan", "N/A"))
    (record,) = json.loads(run("entropy gaps.csv --json").stdout)
    assert record["missing"] == 111
    assert record["entropy"] == pytest.approx(cs.permutation_entropy(gappy, nan_policy="omit"))


def test_a_bad_file_is_reported_without_losing_the_others(run):
    Path("bad.csv").write_text("no numbers here\n")
    result = run("entropy bad.csv absent.csv henon.csv")
    assert (result.exit_code, len(rows(result))) == (1, 1)
    assert "bad.csv: No rows of numbers" in result.stderr
    assert "absent.csv: No such file" in result.stderr


def test_a_flat_channel_has_no_value_and_the_rest_stand(run):
    np.savetxt("flat.txt", np.c_[X, np.ones(1000), np.ones(1000)])
    result = run("entropy flat.txt --json")
    assert [r["entropy"] is None for r in json.loads(result.stdout)] == [False, True, True]
    assert (result.exit_code, result.stderr.count("Warning")) == (0, 1)


def test_a_caveat_names_its_file(run):
    result = run("entropy henon.csv pair.csv --dim 7 --json")
    assert "short for dimension 7" in json.loads(result.stdout)[0]["notes"][0]
    assert result.stderr.count("short for dimension 7") == 1


def test_column_names_stay_text(run):
    np.savetxt("odd.csv", np.c_[X, X], delimiter=",", header="=1+1,\x1b[31mred", comments="")
    assert [r["column"] for r in rows(run("entropy odd.csv"))] == ["'=1+1", "\\x1b[31mred"]
    assert "\x1b" not in run("entropy odd.csv --table", color=True).stdout
    assert json.loads(run("entropy odd.csv --json").stdout)[0]["column"] == "=1+1"


def test_analyze_takes_its_step_from_the_file_and_is_repeatable(run):
    first = run("analyze henon.csv --json --report page.html")
    saved = json.loads(first.stdout)
    assert (saved["verdict"], saved["seed"], saved["time_unit"]) == ("chaotic", 0, "s")
    assert saved["lyapunov"]["value"] == pytest.approx(0.419 / 0.5, rel=0.1)
    run("analyze henon.csv -o saved.json")
    again = json.loads(Path("saved.json").read_text())
    assert again["source"].pop("command") == "chaostat analyze henon.csv -o saved.json"
    assert saved["source"].pop("command").endswith("--report page.html")
    assert again == saved
    Path("first.json").write_text(first.stdout)
    run("report first.json again.html")
    assert Path("again.html").read_bytes() == Path("page.html").read_bytes()


def test_analyze_prints_a_refusal_as_a_finding(run):
    result = run("analyze pair.csv --column B")
    assert result.exit_code == 0
    assert "Verdict: stochastic" in result.stdout


def test_the_summary_follows_the_report_and_keeps_the_diagnostics_for_verbose(run):
    short, long = (run(f"analyze henon.csv {flag}").stdout for flag in ("", "--verbose"))
    order = ["Verdict: chaotic", "Lyapunov exponent", " per s ", "Next:", "Evidence:"]
    assert sorted(order, key=short.index) == order
    assert long.startswith(short)
    for diagnostic in ("Tied windows", "Resampler diagnostics", "brittleness"):
        assert (diagnostic in short, diagnostic in long) == (False, True)


def test_several_series_share_one_report_that_names_any_failure(run):
    run("analyze pair.csv -c a -c b -o both.json --report first.html")
    run("report both.json again.html")
    page = Path("first.html").read_text()
    assert page == Path("again.html").read_text()
    assert page.index("<table") < page.index("<article")
    assert page.count("<article") == 2
    assert run("analyze pair.csv lost.csv -c b --report first.html").exit_code == 1
    assert "Not analysed.</b> lost.csv" in Path("first.html").read_text()


def test_the_reports_command_repeats_the_result(run):
    first = run(
        "analyze pair.csv -c b --start 100 --stop 700 --dt 2 --seed 5 --json --report p.html"
    )
    page = Path("p.html").read_text()
    for fact in ("“b”", "pair.csv", ">--start 100 --stop 700<", "dt = 2", "seed 5", "200 to 1398"):
        assert fact in page
    command = page.partition('class="command">chaostat ')[2].partition("<")[0]
    assert run(command).stdout == first.stdout


@pytest.mark.parametrize("spelling", ["%Y-%m-%d", "%d.%m.%Y", "%Y%m%d"])
def test_working_days_are_drawn_at_their_dates(run, spelling):
    days = np.busday_offset("2020-01-01", np.arange(400)).tolist()
    values = ["", "", *X[2:400]]
    lines = [f"{day:{spelling}},{value}" for day, value in zip(days, values, strict=True)]
    Path("rates.csv").write_text("\n".join(["date,rate", *lines]))
    run("analyze rates.csv --report page.html")
    assert f"{days[2]} to {days[-1]}" in Path("page.html").read_text()


def test_many_analyses_give_one_table(run):
    assert [r["verdict"] for r in rows(run("analyze pair.csv -c a -c 2"))] == [
        "chaotic",
        "stochastic",
    ]


def test_a_table_of_analyses_folds_each_interval_into_one_cell(run):
    header, chaos, _ = run("analyze pair.csv -c a -c b --table").stdout.splitlines()
    assert (chaos.count(" to "), "low" in header) == (3, False)


def test_lyapunov_and_dimension_give_the_library_values(run):
    (exponent,) = json.loads(run("lyapunov henon.csv --dt 2 --json").stdout)
    assert exponent["lyapunov"] == pytest.approx(cs.lyapunov(X, dt=2).value)
    chaos, noise = json.loads(run("dimension pair.csv --json").stdout)
    assert chaos["correlation_dimension"] == pytest.approx(cs.correlation_dimension(X).value)
    assert noise["correlation_dimension"] is None
    assert noise["reason"]


def test_blank_cells_and_lost_rows_leave_the_exponent_alone(run):
    kept = np.random.default_rng(0).random(1000) > 0.02
    Path("blank.csv").write_text("\n".join(np.where(kept, X.astype(str), "")))
    np.savetxt("lost.csv", np.c_[np.arange(1000), X][kept], header="t x")
    expected = cs.lyapunov(np.where(kept, X, np.nan), nan_policy="omit").value
    found = json.loads(run("lyapunov blank.csv lost.csv --json").stdout)
    assert [record["lyapunov"] for record in found] == pytest.approx([expected] * 2)


def test_uneven_times_give_an_exponent_per_sample_and_say_why(run):
    times = np.random.default_rng(0).exponential(size=1000).cumsum()
    np.savetxt("uneven.txt", np.c_[times, X], header="time x")
    result = run("lyapunov uneven.txt --json")
    assert json.loads(result.stdout)[0]["per"] == "sample"
    assert "no exponent per unit of time" in result.stderr


def test_resample_writes_one_series_a_column(run):
    expected = cs.resample(X, 3, length=50, rng=7)
    printed = run("resample henon.csv -n 3 --length 50 --seed 7").stdout
    np.testing.assert_array_equal(
        np.loadtxt(io.StringIO(printed), delimiter=",", skiprows=1).T, expected
    )
    run("resample henon.csv -n 3 --length 50 --seed 7 -o drawn.npy")
    np.testing.assert_array_equal(np.load("drawn.npy"), expected)


def test_a_generated_flow_is_read_back_with_its_step(run):
    made = run("generate lorenz -n 500 --dt 0.05 --set rho=30 --noise 0.01 --bits 8").stdout
    (record,) = json.loads(run("entropy - --json", input=made).stdout)
    assert (record["samples"], record["dt"]) == (500, 0.05)
    assert "rossler" in run("generate").stdout


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("analyze pair.csv", "--column: 1 'a', 2 'b'"),
        ("analyze henon.csv --stop 5", "too short"),
        ("analyze constant.txt", "constant"),
        ("entropy constant.txt", "constant"),
        ("entropy constant.txt --window 50", "constant"),
        ("entropy pair.csv --dim 49", "limit"),
        ("entropy pair.csv --ties best", "data_driven"),
        ("entropy pair.csv -c z", "No column is 'z'"),
        ("entropy henon.csv --window 5000", "longer than the series"),
        ("entropy .", "Is a directory"),
        ("entropy henon.csv -o ./henon.csv", "is an input"),
        ("analyze henon.csv --report henon.csv", "is an input"),
        ("analyze henon.csv --report pair.csv", "must end in .html"),
        ("report saved.json pair.csv", "must end in .html"),
        ("entropy henon.csv -o e.xlsx", "not .xlsx"),
        ("entropy henon.csv -o e.npy", "not .npy"),
        ("generate henon -o x.csv.gz", "not .gz"),
        ("entropy henon.csv --json -o pair.csv", "--json does not write a .csv"),
        ("analyze henon.csv --report nowhere/page.html", "no folder"),
        ("resample pair.csv -c b", "determinism"),
        ("resample henon.csv -n 900000 --length 900000", "limit"),
        ("generate lorentz", "lorenz"),
        ("generate henon --set a", "NAME=NUMBER"),
        ("report henon.csv page.html", "not JSON"),
    ],
)
def test_bad_input_gives_one_line_that_names_the_cause(run, command, cause):
    Path("constant.txt").write_text("3\n" * 500)
    before = {path: path.read_bytes() for path in Path().iterdir()}
    result = run(command)
    (line,) = [line for line in result.stderr.splitlines() if not line.startswith("Compiling")]
    assert (result.exit_code, result.stdout) == (1, "")
    assert cause in line
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


@pytest.mark.parametrize("command", ["", *main.commands])
def test_help_has_examples(run, command):
    assert f"Examples:\n    chaostat {command}" in run(f"{command} --help").stdout


def test_help_loads_no_numerical_library():
    code = "import sys, chaostat.cli.app; sys.exit('numpy' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_joint_columns_are_one_system(run):
    states = cs.systems.henon(1000, state=True)
    np.savetxt("both.csv", states, delimiter=",", header="x,y", comments="")
    saved = run("analyze both.csv --column x --column y --joint --resamples 9 --json").stdout
    a = cs.load_analysis(saved)
    assert (a.verdict, a.channels) == ("chaotic", 2)
    assert a.lyapunov.value == cs.lyapunov(states, multichannel=True).value
