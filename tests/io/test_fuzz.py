"""Whatever the bytes, reading gives numbers or a refusal that was meant."""

import io
import os
from unittest import mock

import numpy as np
from hypothesis import given, settings, strategies as st

from chaostat import InputError
from chaostat.io import bulk, text as text_reader
from chaostat.io.options import ReadOptions
from chaostat.io.reading import OpenFile

fuzz = settings(
    max_examples=int(os.environ.get("FUZZ_EXAMPLES", 150)),
    deadline=None,
    derandomize=True,
    database=None,
)
PIECES = [
    *'0123456789,;\t |.-+e"#:/\n\r',
    *["time", "date", "year", "month", "x", "N/A", "inf", "Total", "1e999", "2024-01-31", "12:30"],
    *["\n1,2", "\n3.5", "\n01/02/2024,7", "\ufeff", "\0", "é", "9" * 25],
]
cells = st.lists(st.sampled_from(PIECES), max_size=3).map("".join)


def signals(text):
    recording = OpenFile(io.BytesIO(text.encode()), ReadOptions())
    return [recording.signal(column) for column in recording.choose()]


def check(text):
    try:
        for signal in signals(text):
            assert signal.values.dtype.kind in "iuf"
            assert signal.dt is None or 0 < signal.dt < np.inf
    except InputError as error:
        # Another exception inside the reader would be a fault of ours, wrapped up.
        assert "cannot be read as" not in str(error)


@fuzz
@given(st.lists(st.sampled_from(PIECES), max_size=60))
def test_random_text(pieces):
    check("".join(pieces))


@fuzz
@given(
    st.sampled_from(["time,x", "date,x", "year,month", "a,b", ""]),
    st.sampled_from(["{}", "2024-01-{:02}", "{}/01/2024", "{}:30", "202401{:02}"]),
    st.lists(st.tuples(st.integers(0, 13), st.integers(0, 1), cells), max_size=4),
)
def test_tables_with_spoilt_cells(header, clock, faults):
    rows = [[clock.format(i + 1), str(i * 7 % 5 + 0.5)] for i in range(14)]
    for row, column, cell in faults:
        rows[row][column] = cell
    check("\n".join([header, *map(",".join, rows)]))


@fuzz
@given(
    st.lists(st.floats(-1e9, 1e9) | st.just(np.nan), min_size=12, max_size=30),
    st.sampled_from([(",", "."), (";", ","), ("\t", ","), ("\t", "."), (" ", "."), (" ", ",")]),
    st.sampled_from(["", "A title\n", "# 1, 2\n\n"]),
    st.sampled_from(["\n", "\r\n", "{0}\n"]),
)
def test_what_was_written_comes_back(values, style, title, ending):
    separator, decimal = style
    values[0] = 0.5
    rows = [["time", "x"], *([str(i), repr(x).replace(".", decimal)] for i, x in enumerate(values))]
    text = title + "".join(separator.join(row) + ending.format(separator) for row in rows)
    (signal,) = signals(text)
    np.testing.assert_array_equal(signal.values, values)


@fuzz
@given(
    st.sampled_from([",", ";", "\t", " "]),
    st.sampled_from([["x"], ["a", "b"], ["time", "x"], ["date", "x", "n"]]),
    st.sampled_from(".,"),
    st.lists(st.tuples(st.integers(22, 29), st.integers(0, 3), cells), max_size=2),
)
def test_the_bulk_parser_agrees_with_reading_cell_by_cell(separator, names, decimal, faults):
    def cell(name, i):
        special = {"time": str(i), "date": f"2024-01-{i + 1:02}", "n": str(i * i % 7)}
        return special.get(name, f"{i * 7 % 5}{'.' if separator == ',' else decimal}25")

    def outcome(text):
        try:
            return [(s.name, s.values.astype(float), s.dt, s.notes) for s in signals(text)]
        except InputError:
            return None

    rows = [[cell(name, i) for name in names] for i in range(30)]
    for row, column, fault in faults:
        rows[row][column : column + 1] = [fault]
    text = "\n".join(map(separator.join, [names, *rows]))
    with mock.patch.object(text_reader, "HEAD_ROWS", 8):
        careful = outcome(text)
        with (
            mock.patch.object(text_reader, "_HEAD_BYTES", 20),
            mock.patch.object(bulk, "_PIECE_BYTES", 40),
        ):
            np.testing.assert_equal(outcome(text), careful)
