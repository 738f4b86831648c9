"""Long tables, parsed by Polars a piece at a time, so that their text is never in memory whole."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from typing import IO

import numpy as np
import polars as pl

from chaostat._core.arrays import Array
from chaostat.io.grid import MOST_FOOTER_ROWS, column_name, find_footer, may_be_a_header
from chaostat.io.lines import Layout, empty_rows_kept, numbered_lines, split_cells
from chaostat.io.options import ReadOptions
from chaostat.io.separators import WHITESPACE
from chaostat.recording.ramp import Ramp, ramp_of
from chaostat.recording.tables.cells import column_kind, decimal_mark
from chaostat.recording.tables.columns import Column, Table
from chaostat.recording.tables.texts import text_columns

_PIECE_BYTES = 1 << 22
_TAIL_BYTES = 1 << 18
_USUAL_GAPS = ["N/A", "NA", "n/a", "NULL", "null", "#N/A"]
_LARGEST_EXACT_FLOAT = 2**53

type Decode = Callable[[bytes], str]


class _UntidyError(Exception):
    """Only reading cell by cell can tell what this means, or name what is wrong with it."""


def tidy_table(
    stream: IO[bytes], layout: Layout, options: ReadOptions, decode: Decode
) -> Table | None:
    """Read on from the first row of data. Return what reading cell by cell would, or None."""
    try:
        parser = _Parser(layout, options.decimal, decode)
        start = stream.tell()
        stop, notes = _end_of_data(stream, start, layout, decode)
        with ThreadPoolExecutor(1) as keeper:  # It stores one piece while Polars parses the next.
            stored = keeper.submit(lambda: None)
            for piece in _pieces(stream, start, stop):
                frame = parser.parse(piece)
                stored.result()
                stored = keeper.submit(parser.store, frame, (stop - start) / len(piece))
            stored.result()
        return parser.table(options, notes)
    except _UntidyError, pl.exceptions.PolarsError:
        return None


class _Parser:
    def __init__(self, layout: Layout, decimal: str | None, decode: Decode) -> None:
        sample, self._width = layout.sample, len(layout.sample[0])
        if any(len(row) != self._width for row in sample) or layout.width != self._width:
            raise _UntidyError
        if layout.names is None and (may_be_a_header(sample) or len(sample) < self._width):
            raise _UntidyError
        samples = list(zip(*sample, strict=True))
        kinds = list(map(column_kind, samples))
        numeric = [cells for cells, kind in zip(samples, kinds, strict=True) if kind == "number"]
        self._decimal = decimal or decimal_mark(numeric, layout.separator)
        if self._decimal is None:
            raise _UntidyError
        self._layout, self._decode = layout, decode
        self._schema = {str(i): _dtype(kind, samples[i]) for i, kind in enumerate(kinds)}
        self._texts: dict[str, list[pl.Series]] = {
            key: [] for key, dtype in self._schema.items() if dtype == pl.String
        }
        self._numbers = {key: _Growing() for key in self._schema if key not in self._texts}
        self._rows, self._line = 0, layout.first_line
        self._skipped_lines: list[Array] = []
        self._empty_rows: list[Array] = []

    def parse(self, piece: bytes) -> pl.DataFrame:
        if self._decimal == "," and b"." in piece and not self._texts:
            raise _UntidyError
        frame = self._parse_as_it_stands(piece)
        if frame is None:
            frame = self._parse_line_by_line(piece)
        else:
            self._line += frame.height
        self._rows += frame.height
        return frame

    def store(self, frame: pl.DataFrame, pieces_in_all: float) -> None:
        for key, column in self._numbers.items():
            column.extend(frame[key], pieces_in_all)
        for key, parts in self._texts.items():
            parts.append(frame[key])

    def table(self, options: ReadOptions, footer_notes: list[str]) -> Table:
        kept: slice | Array = slice(None)
        notes: list[str] = []
        if self._empty_rows:
            empty = np.zeros(self._rows, bool)
            empty[np.concatenate(self._empty_rows)] = True
            kept, notes = empty_rows_kept(empty, options.empty_rows)
        columns = []
        for i, key in enumerate(self._schema):
            name = column_name(self._layout.names, i)
            if key in self._numbers:
                columns.append(self._numbers[key].column(name, kept))
                continue
            cells, lines = pl.concat(self._texts[key]).alias(name), self._lines()
            if not isinstance(kept, slice):
                cells, lines = cells.filter(kept), lines.filter(kept)
            columns += text_columns([cells], [lines], self._layout.separator, self._decimal)
        return Table(columns, footer_notes + notes)

    def _lines(self) -> pl.Series:
        lines = pl.int_range(self._layout.first_line, self._line, dtype=pl.UInt32, eager=True)
        if not self._skipped_lines:
            return lines
        return lines.filter(np.isin(lines, np.concatenate(self._skipped_lines), invert=True))

    def _parse_as_it_stands(self, piece: bytes) -> pl.DataFrame | None:
        if self._texts and any(mark in piece for mark in (b"#", b"%", b"`", b"//")):
            return None  # A comment would pass for text.
        try:
            frame = self._parse_cells(piece)
        except pl.exceptions.PolarsError, _UntidyError:
            return None
        return None if self._has_empty_row(frame) else frame

    def _has_empty_row(self, frame: pl.DataFrame) -> bool:
        if not all(frame[key].has_nulls() for key in self._numbers):
            return False
        holds = [pl.col(key).is_not_null() for key in self._numbers]
        holds += [pl.col(key).fill_null("") != "" for key in self._texts]
        return not frame.select(pl.any_horizontal(holds).all()).item()

    def _parse_line_by_line(self, piece: bytes) -> pl.DataFrame:
        """For a piece with comments, empty rows, or text that is not UTF-8."""
        lines = numbered_lines(self._decode(piece).removesuffix("\n"), first=self._line)
        self._line += lines.height
        if self._layout.has_labels and lines["comment"].any():
            raise _UntidyError  # "#3" may be a row's label.
        is_skipped = lines["comment"] | (lines["blank"] & self._layout.skips_blank_lines)
        self._skipped_lines.append(lines["number"].filter(is_skipped).to_numpy())
        texts = lines["text"].filter(~is_skipped)
        empty = texts.str.strip_chars(f" \t{self._layout.separator}") == ""
        if empty.any():
            self._empty_rows.append(self._rows + empty.arg_true().to_numpy().astype(np.int64))
            gap = self._layout.separator.join(["N/A"] * self._width)
            texts = texts.set(empty, gap)
        if texts.is_empty():
            return pl.DataFrame(schema=self._schema)
        return self._parse_cells((texts + "\n").str.join().item().encode())

    def _parse_cells(self, piece: bytes) -> pl.DataFrame:
        separator = self._layout.separator
        if separator == WHITESPACE and self._layout.is_padded:
            piece = _squeezed(piece)
        read = partial(
            pl.read_csv,
            piece,
            has_header=False,
            separator=separator if self._width > 1 else "\0",
            # Looking for them in every cell takes a quarter longer.
            null_values=_USUAL_GAPS if b"N" in piece or b"n" in piece else None,
            decimal_comma=self._decimal == ",",
        )
        try:
            frame = read(schema=self._schema)
        except pl.exceptions.ComputeError:  # Whole numbers at the top may give way to fractions.
            frame = self._promoted(read)
        if b'"' in piece and frame.height != piece.count(b"\n"):
            raise _UntidyError  # A line break within a cell.
        if separator == WHITESPACE and self._width > 1 and any(frame.null_count().row(0)):
            is_padded = b"  " in piece or b" \n" in piece or b" \r" in piece or b"\n " in piece
            if is_padded or piece.count(b" ") != frame.height * (self._width - 1):
                raise _UntidyError  # A short line, perhaps.
        return frame.with_columns(pl.col(pl.String).str.strip_chars()) if self._texts else frame

    def _promoted(self, read: Callable[..., pl.DataFrame]) -> pl.DataFrame:
        whole = [key for key, dtype in self._schema.items() if dtype == pl.Int64]
        if not whole:
            raise _UntidyError
        frame = read(schema=self._schema | dict.fromkeys(whole, pl.Float64))
        for key in whole:
            if (frame[key].fill_nan(0).abs() >= _LARGEST_EXACT_FLOAT).any():
                raise _UntidyError
            if (frame[key] % 1 == 0).all():
                frame = frame.cast({key: pl.Int64})
            else:
                self._schema[key] = pl.Float64
        return frame


class _Growing:
    """A column that is filled in place. Joining its pieces at the end would hold it twice."""

    def __init__(self) -> None:
        self._buffer: Array = np.empty(0, np.int64)
        self._size = 0
        self._ramp: Ramp | None = None

    def extend(self, piece: pl.Series, pieces_in_all: float) -> None:
        values, end = piece.to_numpy(), self._size + len(piece)
        if self._ramp or not self._size:
            ramp = self._ramp.extended(values) if self._ramp else ramp_of(values)
            if ramp:
                self._ramp, self._size = ramp, end
                return
            self._buffer, self._ramp = self.values(), None
        dtype = np.result_type(self._buffer, values)
        has_integers = piece.dtype == pl.Int64 and dtype.kind == "f"
        becomes_float = dtype != self._buffer.dtype
        for integers in [values] * has_integers + [self.values()] * becomes_float:
            if (np.abs(integers) >= _LARGEST_EXACT_FLOAT).any():
                raise _UntidyError
        if end > self._buffer.size or becomes_float:
            # Room that is never written to takes no memory.
            larger = np.empty(int(1.5 * max(end, len(piece) * pieces_in_all)), dtype)
            larger[: self._size] = self.values()
            self._buffer = larger
        self._buffer[self._size : end], self._size = values, end

    def values(self) -> Array:
        return self._ramp[:] if self._ramp else self._buffer[: self._size]

    def column(self, name: str, kept: slice | Array) -> Column:
        ramp = self._ramp if isinstance(kept, slice) else None
        return Column(name, "number", cache(lambda: self.values()[kept]), ramp=ramp)


def _end_of_data(
    stream: IO[bytes], start: int, layout: Layout, decode: Decode
) -> tuple[int, list[str]]:
    """Where the totals, remarks and empty lines at the foot begin, and a note on them."""
    end = stream.seek(0, os.SEEK_END)
    stream.seek(max(start, end - _TAIL_BYTES))
    tail = stream.read().splitlines(keepends=True)[1:][-4 * MOST_FOOTER_ROWS :]
    lines = numbered_lines(decode(b"".join(tail)).removesuffix("\n"), first=0)
    if layout.has_labels and lines["comment"].any():
        raise _UntidyError
    lines = lines.filter(~lines["comment"])
    rows = [split_cells(text, layout.separator) for text in lines["text"]]
    kept, notes = find_footer(pl.Series(rows, dtype=pl.List(pl.String)))
    if not kept or (len(tail) > 2 * MOST_FOOTER_ROWS and kept < MOST_FOOTER_ROWS):
        raise _UntidyError
    return end - sum(map(len, tail[lines["number"][kept - 1] + 1 :])), notes


def _pieces(stream: IO[bytes], start: int, stop: int) -> Iterator[bytes]:
    """Whole lines, the last of which has its line end too."""
    while start < stop:
        stream.seek(min(start + _PIECE_BYTES, stop - 1))
        size = stream.tell() + len(stream.readline()) - start
        stream.seek(start)
        piece, start = stream.read(size), start + size
        yield piece if piece.endswith(b"\n") else piece + b"\n"


def _squeezed(piece: bytes) -> bytes:
    """Leave one space between cells, and none at either end of a line."""
    codes = np.frombuffer(piece.translate(bytes.maketrans(b"\t\r", b"  ")), np.uint8)
    is_space = codes == ord(" ")
    codes = codes[~(is_space & np.r_[True, codes[:-1] <= ord(" ")])]
    return codes.tobytes().replace(b" \n", b"\n")


def _dtype(kind: str, sample: Sequence[str]) -> type[pl.DataType]:
    if kind != "number":
        return pl.String
    is_whole = all(cell.lstrip("+-").isdigit() or cell in ("", *_USUAL_GAPS) for cell in sample)
    return pl.Int64 if is_whole else pl.Float64
