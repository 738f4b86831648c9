"""Spreadsheets and Parquet."""

import datetime
import math
from collections.abc import Sequence
from functools import partial
from typing import IO, Any

import polars as pl

from chaostat._core.errors import InputError
from chaostat.io.arrays import check_count
from chaostat.io.grid import typed_table
from chaostat.io.header import find_header
from chaostat.io.options import ReadOptions
from chaostat.io.text import HEAD_ROWS
from chaostat.recording.tables.cells import kind_of
from chaostat.recording.tables.columns import Table, quoted
from chaostat.recording.tables.typed import polars_column

_FEWEST_NUMBERS = 6
_MOST_ROWS_OF_NOTES = 20
_DAY_ZERO = datetime.datetime(1899, 12, 31)


def read_spreadsheet(stream: IO[bytes], options: ReadOptions) -> Table:
    from python_calamine import CalamineWorkbook

    sheet, notes = _choose_sheet(CalamineWorkbook.from_filelike(stream), options.sheet)
    top = sheet.start[0] if sheet.start else 0
    columns = map(_spelt_column, zip(*sheet.to_python(preserve_errors=True), strict=True))
    rows = enumerate(map(list, zip(*columns, strict=True)), top + 1)
    numbered = [(n, row) for n, row in rows if n > options.skip]
    head = [(n, row) for n, row in numbered if any(row)][:HEAD_ROWS]
    header = find_header([row for _, row in head], sheet.width) if head else None
    if header is None or header.first_row == len(head):
        raise InputError("No rows of numbers were found.")
    body = [(n, row) for n, row in numbered if n >= head[header.first_row][0]]
    cells = pl.Series([row for _, row in body], dtype=pl.List(pl.String))
    lines, empty = pl.Series([n for n, _ in body]), pl.Series([not any(row) for _, row in body])
    table = typed_table(cells, lines, empty, header.names, sheet.width, "\t", options)
    return Table(table.columns, notes + table.notes)


def read_parquet(stream: IO[bytes], options: ReadOptions) -> Table:
    scan = pl.scan_parquet(stream.read())
    check_count(scan.select(pl.len()).collect().item() * len(scan.collect_schema()))
    return Table([polars_column(column) for column in scan.collect().get_columns()])


def _choose_sheet(book: Any, wanted: str | None) -> tuple[Any, list[str]]:
    from python_calamine import SheetTypeEnum, SheetVisibleEnum

    names, load = book.sheet_names, partial(book.get_sheet_by_name, load_merged_cells=False)
    if wanted is not None:
        by_name = [name for name in names if name.casefold() == str(wanted).casefold()]
        by_number = [name for i, name in enumerate(names, 1) if str(i) == str(wanted)]
        if by_name or by_number:
            return load((by_name or by_number)[0]), []
        raise InputError(f"No sheet is named {quoted(wanted)}. There are: {_listed(names)}.")
    grids = [about for about in book.sheets_metadata if about.typ == SheetTypeEnum.WorkSheet]
    shown = [about for about in grids if about.visible == SheetVisibleEnum.Visible]
    sheets = [load(about.name) for about in shown or grids]
    counts = {sheet: _count_numbers(sheet) for sheet in sheets}
    best = max(sheets, key=counts.__getitem__)
    others = [sheet for sheet in sheets if sheet is not best and counts[sheet] >= _FEWEST_NUMBERS]
    if any(sheet.height > min(_MOST_ROWS_OF_NOTES, best.height / 10) for sheet in others):
        listed = _listed([sheet.name for sheet in sheets if sheet is best or sheet in others])
        raise InputError(f"Several sheets hold numbers. Choose one with --sheet: {listed}.")
    return best, [f"Sheet {quoted(best.name)} is read: the others are short."] * bool(others)


def _count_numbers(sheet: Any) -> int:
    """Near the top, whether they are stored as numbers or as text."""
    cells = (cell for row in sheet.to_python(nrows=HEAD_ROWS) for cell in row)
    return sum(
        isinstance(cell, int | float)
        or (isinstance(cell, str) and kind_of(cell.strip()) == "number")
        for cell in cells
    )


def _listed(names: list[str]) -> str:
    return ", ".join(map(quoted, names))


def _spelt_column(cells: Sequence[Any]) -> list[str]:
    if any(type(cell) is datetime.time for cell in cells):  # After 24 hours they come as dates.
        cells = [
            datetime.datetime.fromisoformat(cell.isoformat()) - _DAY_ZERO
            if isinstance(cell, datetime.date) and cell.year == 1900
            else cell
            for cell in cells
        ]
    return list(map(_spelt, cells))


def _spelt(cell: Any) -> str:
    """Write a cell as text without loss, so that it is read like a text file's."""
    if isinstance(cell, float):
        if cell.is_integer() or not math.isfinite(cell):
            return f"{cell:.0f}"
        digits, exponent = f"{cell:.16e}".split("e")  # With no mark, either --decimal reads it.
        return f"{digits.replace('.', '')}e{int(exponent) - 16}"
    if isinstance(cell, datetime.timedelta):
        return f"{cell.days} days {cell - datetime.timedelta(cell.days)}"
    if isinstance(cell, str | datetime.date | datetime.time):
        return str(cell).strip()
    return f"{cell:d}" if isinstance(cell, int) else "#N/A"  # What is left is an error.
