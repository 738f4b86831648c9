import json
from pathlib import Path

import numpy as np
import pytest

import chaostat as cs

X = cs.systems.henon(1000)


def test_one_table_over_files_columns_and_windows(run):
    measures = "-m dfa,sample-entropy --set sample_entropy.dim=3"
    result = run(f"features henon.csv pair.csv {measures} --window 500 --json")
    rows = json.loads(result.stdout)
    assert [(row["column"], row["start"]) for row in rows] == [
        (c, t) for c in "xab" for t in (0, 500)
    ]
    assert rows[1]["time"] == 499.5
    assert rows[1]["sample_entropy"] == pytest.approx(cs.sample_entropy(X[500:], 3))
    assert rows[1]["dfa_alpha1"] == pytest.approx(cs.dfa(X[500:]).alpha1)


def test_ectopic_beats_are_gaps(run):
    beats = np.rint(800 + 30 * X)
    beats[[100, 101]] = 500, 1100
    np.savetxt("beats.txt", beats)
    (row,) = json.loads(
        run("features beats.txt -m poincare --ectopic 0.2 --rounding ignore --json").stdout
    )
    beats[[100, 101]] = np.nan
    assert row["missing"] == 2
    assert row["poincare_sd1"] == cs.poincare(beats, rounding="ignore", nan_policy="omit").sd1


def test_a_flat_column_has_a_reason_and_loses_no_other(run):
    Path("flat.txt").write_text("3\n" * 500)
    result = run("features flat.txt henon.csv --json")
    flat, henon = json.loads(result.stdout)
    assert (flat["sample_entropy"], henon["reason"]) == (None, None)
    assert "constant" in flat["reason"]
    assert "constant" in result.stderr


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("-m nothing", "fuzzy_entropy"),
        ("--set dim=2", "MEASURE.OPTION=VALUE"),
        ("--set dfa.order=x", "whole number"),
        ("--step 5", "--window"),
    ],
)
def test_a_bad_option_is_said_once(run, options, cause):
    result = run(f"features pair.csv henon.csv {options}")
    assert (result.exit_code, result.stdout, result.stderr.count(cause)) == (1, "", 1)
