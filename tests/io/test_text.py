import gzip
import lzma
import zipfile

import numpy as np
import pytest

from chaostat import InputError
from chaostat.io import bulk, text as text_reader
from chaostat.io.reading import read_signal

X = np.random.default_rng(0).normal(0, 900, 60).round(2)
T = np.arange(60) * 0.25


def rows(template, change=str):
    return "".join(template.format(t=change(t), x=change(x)) for t, x in zip(T, X, strict=True))


def comma(number):
    return str(number).replace(".", ",")


CLEAN = "time,volt\n" + rows("{t},{x}\n")
LINES = CLEAN.splitlines(keepends=True)
TIMED = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "pipes": CLEAN.replace(",", "|"),
    "spaces": "time   volt\n" + rows("  {t}    {x} \n"),
    "padded with tabs": "time\tvolt\n" + rows("{t}\t{x}\n").replace("5\t", "5\t\t"),
    "space after comma": CLEAN.replace(",", ", "),
    "decimal commas": "time;volt\n" + rows("{t};{x}\n", comma),
    "decimal commas and tabs": "time\tvolt\n" + rows("{t}\t{x}\n", comma),
    "decimal commas and spaces": "time volt\n" + rows("{t} {x}\n", comma),
    "quoted decimal commas": "time,volt\n" + rows('"{t}","{x}"\n', comma),
    "thousands": "time\tvolt\n" + rows("{t}\t{x}\n", "{:,.2f}".format),
    "thousands with points": "time;volt\n"
    + rows("{t};{x}\n", lambda v: f"{v:_.2f}".replace(".", ",").replace("_", ".")),
    "Fortran exponents": "time volt\n" + rows("{t} {x}\n", lambda v: f"{v:.8E}".replace("E", "D")),
    "typographic minus": CLEAN.replace("-", "−"),
    "unit in each cell": "time,volt\n" + rows("{t},{x} mV\n"),
    "UTF-16": CLEAN.encode("utf-16"),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "Windows": CLEAN.replace("\n", "\r\n"),
    "old Mac": CLEAN.replace("\n", "\r"),
    "comments": '# one, 2\n% "three\n' + "".join(LINES[:9]) + "# 4,5\n" + "".join(LINES[9:]),
    "names in a comment": "# made today\n# time volt\n" + rows("{t} {x}\n"),
    "title": "Run 7, second attempt\n\n" + CLEAN,
    "padded title": "Run 7,\n,\n" + CLEAN,
    "export details": "Rate,4\nOperator,AB\nGain,2.5\n" + CLEAN,
    "separator hint": "sep=;\n" + CLEAN.replace(",", ";"),
    "units row": LINES[0] + "(s),(mV)\n" + "".join(LINES[1:]),
    "empty rows": "\n" + "".join(LINES[:9]) + "\n,\n  \n" + "".join(LINES[9:]) + ",\n\n",
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "trailing separators in the data only": "time,volt\n" + rows("{t},{x},\n"),
    "totals": CLEAN + "Total,12.5\n",
    "remark below": CLEAN + "\nSource: the laboratory\n",
    "newest first": LINES[0] + "".join(LINES[:0:-1]),
    "shuffled": LINES[0] + "".join(np.random.default_rng(1).permutation(LINES[1:])),
    "time last": "volt,time\n" + rows("{x},{t}\n"),
    "labels": "label,time,volt\n" + rows("a,{t},{x}\n").replace("a,2", "#b,2"),
    "line break in a cell": "time,volt,remark\n" + rows('{t},{x},"a, b"\n').replace("a,", "\n", 1),
    "single quotes": "'time','volt'\n'seconds','mV'\n" + rows("'{t}',{x}\n"),
    "long preamble": "a remark\n" * 300 + CLEAN,
    "gzip": gzip.compress(CLEAN.encode()),
    "xz": lzma.compress(CLEAN.encode()),
}


@pytest.mark.parametrize("form", TIMED)
def test_every_way_of_saving_gives_the_clean_result(read, form):
    signal = read(TIMED[form])
    np.testing.assert_array_equal(signal.values, X)
    assert (signal.name, signal.dt) == ("volt", 0.25)


IN_BULK = {"clean", "tabs", "spaces", "space after comma", "decimal commas", "Windows", "old Mac"}
IN_BULK |= {"comments", "units row", "empty rows", "trailing separators", "totals", "single quotes"}
BARE = {
    "no header": rows("{x}\n"),
    "header": "volt\n" + rows("{x}\n"),
    "title and header": "Run 7 of 9\nvolt (mV)\n" + rows("{x}\n"),
    "decimal commas": rows("{x}\n", comma),
    "decimal commas and header": "volt\n" + rows("{x}\n", comma),
    "a dash for no unit": "volt\n-\n" + rows("{x}\n"),
    "one row": rows("{x},")[:-1],
    "one labelled row": "volt," + rows("{x},")[:-1],
    "time without a name": rows("{t} {x}\n"),
    "pandas index": ",0\n" + "".join(f"{i},{x}\n" for i, x in enumerate(X)),
    "R row names": '"x"\n' + "".join(f'"{i}" {x}\n' for i, x in enumerate(X, 1)),
    "inline comments": rows("{x} # checked\n"),
    "totals": "label,x\n" + rows("a,{x}\n") + "Mean,3.5\n",
}


@pytest.mark.parametrize("form", BARE)
def test_a_lone_series_is_read_whole(read, form):
    np.testing.assert_array_equal(read(BARE[form]).values, X)


@pytest.mark.parametrize("cell", ["N/A", "", "nan", "#N/A", "NULL", "-", '""'])
def test_a_missing_cell_is_a_gap_in_its_place(read, cell):
    signal = read(CLEAN.replace(f",{X[7]}\n", f",{cell}\n"))
    np.testing.assert_array_equal(signal.values, np.where(np.arange(60) == 7, np.nan, X))
    assert signal.missing == 1


def test_gaps_of_a_lone_column(read):
    np.testing.assert_array_equal(
        read('x\nNA\n1\n#N/A\n""\n2\n3\n').values, [np.nan, 1, np.nan, np.nan, 2, 3]
    )
    np.testing.assert_array_equal(read("1\n\n2\n3\n\n").values, [1, np.nan, 2, 3])
    assert read("1\n\n2\n3\n\n", empty_rows="skip").values.tolist() == [1, 2, 3]


@pytest.mark.parametrize("blank", [[7], [3, 4, 20, 41, 42], range(9, 59, 10), range(5, 59, 7)])
def test_blank_cells_of_a_lone_column_are_gaps(read, blank):
    gappy = np.where(np.isin(np.arange(60), blank), np.nan, X)
    text = "".join(f"{x}\n" for x in gappy).replace("nan", "")
    np.testing.assert_array_equal(read(text).values, gappy)
    np.testing.assert_array_equal(read(text.replace("\n", "\n\n")).values, gappy)


@pytest.mark.parametrize(("block", "spacing"), [(1, 1), (1, 2), (10, 1), (12, 2)])
def test_blank_lines_in_a_regular_pattern_are_no_gaps(read, block, spacing):
    text = "".join(f"{x}\n" + "\n" * spacing * (i % block == 0) for i, x in enumerate(X, 1))
    np.testing.assert_array_equal(read(text).values, X)
    assert "--empty-rows gaps" in read(text).notes[0]
    assert read(text, empty_rows="gaps").missing == spacing * (60 // block - 1)


@pytest.mark.parametrize(
    "error", ["#DIV/0!", "#SPILL!", "#CALC!", "#WERT!", "#####", "Err:502", ""]
)
def test_a_row_of_spreadsheet_errors_is_a_gap(read, error):
    text = "a,b\n" + rows("{x},{x}\n").replace(f"{X[7]},{X[7]}", f"{error},{error}")
    np.testing.assert_array_equal(read(text, "a").values, np.where(np.arange(60) == 7, np.nan, X))


@pytest.mark.parametrize(
    "text",
    [
        CLEAN + "mean,12.5\nst dev,3.5\n",
        CLEAN + "\nMittel,12.5\nStreuung,3.5\n",
        ",volt\n" + rows(",{x}\n") + "mean,12.5\nSt. Dev.,3.5\n",
        "site,volt\n" + rows("a,{x}\n") + "Mean,12.5\nSchiefe,3.5\n",
        "volt,\n" + rows("{x},\n") + "12.5,average\n3.5,STDEV.S\n",
        rows("{x}\n") + "mean 12.5\nst dev 3.5\n",
    ],
    ids=range(6),
)
def test_statistics_under_the_data_are_no_samples(read, text):
    signal = read(text)
    np.testing.assert_array_equal(signal.values, X)
    assert "2 lines below the data" in signal.notes[0]


def test_a_last_row_with_a_new_label_is_a_sample(read):
    assert read("sky,volt\n" + rows("sun,{x}\n") + "snow,3.5\n").values[-1] == 3.5


@pytest.mark.parametrize(
    "remark", ["[1]: Smith1990", "Date: 1990", "gain = 2", "-----", "See below."]
)
def test_a_last_comment_that_is_a_remark_names_no_column(read, remark):
    assert read(f"# {remark}\n" + rows("{x}\n")).name == "1"
    assert read(f"# {remark}\n" + rows("{t} {x}\n")).name == "2"


def test_an_encoding_can_be_named(read):
    text = "time;Напряжение\n" + rows("{t};{x}\n", comma)
    for encoding in ("cp1251", "utf-16-le"):
        signal = read(text.encode(encoding), "напряжение", encoding=encoding)
        np.testing.assert_array_equal(signal.values, X)
    for wrong in ("utf-8", "klingon"):
        with pytest.raises(InputError, match=f"--encoding '{wrong}'"):
            read(text.encode("cp1251"), encoding=wrong)


def test_a_long_gap_at_the_top_does_not_hide_a_column(read):
    signal = read("a,b\n" + "1.5,N/A\n2.5,N/A\n" * 500 + "1.5,4\n", "b")
    assert (signal.missing, signal.values[-1]) == (1000, 4)


def test_a_number_that_marks_gaps(read):
    text = "x\n1.5\n-999\n2.5\n3.5\n"
    assert "--missing -999" in read(text).notes[0]
    assert read(text, missing=(-999,)).missing == 1


def test_utf_8_is_never_taken_for_another_encoding(read):
    rows = "".join(f"2012-01-{day:02},0.0,−{day % 7}.1,drizzle\n" for day in range(1, 29))
    assert read("date,rain,température,weather\n" + rows, "température").values[0] == -1.1


def test_large_integers_stay_exact(read):
    values = [2**62 + step for step in (0, 2, 1, 3)]
    assert read("\n".join(map(str, values))).values.tolist() == values
    with pytest.raises(InputError, match="Subtract an offset"):
        read("\n".join(str(4 * 2**64 + value % 4) for value in values))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("# nothing\n", "no data"),
        ("time,volt\n", "No rows of numbers"),
        (CLEAN.replace(f",{X[0]}\n", ",about 3\n"), "Line 2, column 'volt': 'about 3'"),
        (CLEAN.replace(f",{X[30]}\n", ",(3.5)\n"), r"Line 32, column 'volt': '\(3.5\)'"),
        (CLEAN.replace(f",{X[30]}\n", ",3,5\n"), "Line 32 has 3 cells"),
        ("volt\nca. 3.5\n" + rows("{x}\n"), "Line 2"),
        ("1 2.5\n3\n1 4.5\n7 1.5\n3 2.5\n", "Line 2 has 1 cell"),
        ("7,5\n3,2\n9,1\n4,4\n", "two columns of integers or one with decimal commas"),
        ("a;b\n987;x\n1.234;x\n12;x\n", "'1.234' is ambiguous"),
        ('a,b\n1.5,"x\n' + "2.5,y\n" * 9, "Line 2 opens a quotation"),
        (bytes(range(256)) * 9, "neither text nor"),
        (gzip.compress(CLEAN.encode())[:200], "cannot be read"),
    ],
    ids=range(13),
)
def test_what_cannot_be_read_safely_is_refused_with_its_cause(read, text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


def test_what_the_digits_say_of_a_comma(read):
    counts = np.random.default_rng(0).integers(1, 999, (300, 2))
    pairs = "A title\n" + "".join(f"{a},{b}\n" for a, b in counts)
    np.testing.assert_array_equal(read(pairs, 2).values, counts[:, 1])
    assert read("0,007\n1,120\n2,033\n3,500\n", 2).values.tolist() == [7, 120, 33, 500]
    assert read("x\n10,126\n9,868\n10,640\n").values.tolist() == [10.126, 9.868, 10.64]


def test_a_first_line_that_may_be_a_header_is_pointed_out(read):
    assert "--skip 1" in read("0\n" + rows("{x}\n")).notes[0]
    np.testing.assert_array_equal(read("0\n" + rows("{x}\n"), skip=1).values, X)


def test_the_decimal_option_settles_doubt(read):
    text = "7,5\n3,2\n9,1\n4,4\n"
    assert read(text, decimal=",").values.tolist() == [7.5, 3.2, 9.1, 4.4]
    assert read(text, 2, decimal=".").values.tolist() == [5, 2, 1, 4]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
@pytest.mark.parametrize("wanted", ["Température (°C)", "TEMPÉRATURE", 3])
def test_a_column_is_found_by_name_or_number(read, encoding, wanted):
    text = "time;other;Température (°C)\n" + rows("{t};1;{x}\n", comma)
    np.testing.assert_array_equal(read(text.encode(encoding), wanted).values, X)


@pytest.mark.parametrize("form", [f for f in TIMED if isinstance(TIMED[f], str)])
def test_a_long_file_is_read_as_a_short_one_is(read, form, monkeypatch):
    monkeypatch.setattr(text_reader, "HEAD_ROWS", 12)
    monkeypatch.setattr(text_reader, "_HEAD_BYTES", 100)
    monkeypatch.setattr(bulk, "_PIECE_BYTES", 100)
    if form == "long preamble":
        monkeypatch.setattr(text_reader, "HEAD_ROWS", 400)
    if form in IN_BULK:
        monkeypatch.delattr(text_reader, "_cell_by_cell")
    signal = read(TIMED[form])
    np.testing.assert_array_equal(signal.values, X)
    assert (signal.name, signal.dt) == ("volt", 0.25)


@pytest.mark.parametrize("lost", [[], [25_000]])
@pytest.mark.parametrize("clock", [lambda k: 7 + 2 * k, lambda k: k / 250, lambda k: k * 0.1])
def test_a_long_even_clock_comes_back_exactly(read, monkeypatch, clock, lost):
    monkeypatch.setattr(bulk, "_PIECE_BYTES", 50_000)
    times = clock(np.arange(30_000))
    lines = [f"{t},{i * i % 11}\n" for i, t in enumerate(times.tolist()) if i not in lost]
    signal = read("time,x\n" + "".join(lines))
    assert np.flatnonzero(np.isnan(signal.values)).tolist() == lost
    np.testing.assert_array_equal(np.delete(signal.times, lost), np.delete(times, lost))
    assert (signal.dt, signal.origin) == (times[1] - times[0], times[0])


def test_several_columns_are_listed(read):
    with pytest.raises(InputError, match="--column: 2 'a', 3 'b'"):
        read("time,a,b\n" + rows("{t},{x},{x}\n"))


def test_a_stretch_is_counted_in_time_order(read):
    np.testing.assert_array_equal(read(TIMED["newest first"], start=5, stop=20).values, X[5:20])


def test_a_zip_may_hold_litter_but_only_one_file(tmp_path):
    path = tmp_path / "recording.zip"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("data/run.csv", CLEAN)
        archive.writestr("__MACOSX/data/._run.csv", "litter")
    np.testing.assert_array_equal(read_signal(path).values, X)
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("second.csv", CLEAN)
    with pytest.raises(InputError, match="2 files"):
        read_signal(path)
