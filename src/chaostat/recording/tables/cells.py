"""What a cell of text holds, and turning a column of such cells into numbers."""

import re
from collections.abc import Iterable
from typing import NoReturn

import numpy as np
import polars as pl

from chaostat._core.arrays import Array
from chaostat._core.errors import InputError
from chaostat.recording.numbers import exact_integers, plain_numbers
from chaostat.recording.tables.columns import quoted

# Each pattern is read both by Python and by Polars.
SPREADSHEET_ERROR = (
    r"#(?:N/A|NA|NV|N/D|N/B|NAME\?|NOM\?|GETTING_DATA|[¡¿]?[A-Z/0]{3,12}[!?]|#{2,})|Err:[0-9]{3}"
)
MISSING = (
    rf"(?i)^(?:|n/?a|n\.a\.|[-+]?nan|nat|null|none|missing|<na>|[-–—.?]|--+|{SPREADSHEET_ERROR})$"
)
TIME_OF_DAY = (
    r"([0-9]{1,6}):([0-9]{2})(?::([0-9]{2}))?([.,][0-9]+)? ?([AaPp][Mm])?"
    r" ?(?:Z|UTC|[A-Z]{1,3}T)?(?:([-+])([0-9]{2}):?([0-9]{2})?)?"
)
DURATION = rf"(-?[0-9]+) days?(?:,? \+?{TIME_OF_DAY})?"
_MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
DATE = (
    r"[0-9]{1,4}[-/.][0-9]{1,2}[-/.][0-9]{1,4}|[0-9]{4}[-/][0-9]{2}|[0-9]{1,2}/[0-9]{4}"
    rf"|(?:[0-9]{{1,4}}[-/. ]*)?{_MONTH}[-/., ]*(?:[0-9]{{1,2}}[-/, ]+)?[0-9]{{2,4}}"
    r"|[0-9]{4}[- ]?Q[1-4]"
)
STAMP = rf"(?:(?i:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?({DATE})(?:[T_, ]+{TIME_OF_DAY})?"
_GROUPING = " '’\u00a0\u202f"


def _number_pattern(decimal: str) -> str:
    mark, other = (r"\.", ",") if decimal == "." else (",", r"\.")
    whole = rf"[0-9]+|[1-9][0-9]{{0,2}}(?:[{other}{_GROUPING}][0-9]{{3}})+"
    digits = rf"(?:(?:{whole})(?:{mark}[0-9]*)?|{mark}[0-9]+)(?:[eEdD][-+]?[0-9]+)?"
    return rf"[-+−]?(?:{digits}|(?i:inf|infinity))"


NUMBER = {decimal: _number_pattern(decimal) for decimal in ".,"}
_UNIT = r" ?[^0-9\s.,:()+/-][^0-9]{0,7}"
_KINDS = {
    "empty": re.compile(MISSING),
    "number": re.compile(f"{NUMBER['.']}|{NUMBER[',']}"),
    "date": re.compile(STAMP),
    "time of day": re.compile(TIME_OF_DAY),
    "duration": re.compile(DURATION),
}
_DRESSED_NUMBER = re.compile(rf"[-+−(]?[$€£¥]? ?[0-9][0-9.,]*(?:[-)]|{_UNIT})?")
VALUE_KINDS = ("number", "date", "time of day", "duration")


def kind_of(cell: str) -> str:
    return next((kind for kind, pattern in _KINDS.items() if pattern.fullmatch(cell)), "text")


def column_kind(cells: Iterable[str]) -> str:
    """The commonest kind. Numbers with a unit or an odd sign count, so that none is passed over."""
    kinds = [
        "number" if kind == "text" and _DRESSED_NUMBER.fullmatch(cell) else kind
        for cell in cells
        if (kind := kind_of(cell)) != "empty"
    ]
    return max((*VALUE_KINDS, "text"), key=kinds.count) if kinds else "empty"


def decimal_mark(columns: Iterable[Iterable[str]], separator: str) -> str | None:
    """Tell the decimal mark from cells that only one mark explains. None if that is open."""
    point, comma = (re.compile(rf"[$€£¥]?(?:{NUMBER[mark]})(?:{_UNIT})?") for mark in ".,")
    votes, doubtful, among_bare = {".": 0, ",": 0}, set(), set()
    for cells in columns:
        marks = set()
        for cell in cells:
            by_point, by_comma = bool(point.fullmatch(cell)), bool(comma.fullmatch(cell))
            if by_point != by_comma:
                votes["." if by_point else ","] += 1
            elif by_point:
                marks.add("." if "." in cell else "," if "," in cell else "")
        doubtful |= marks
        among_bare |= marks if "" in marks else set()
    if any(votes.values()):
        return max(votes, key=votes.__getitem__)
    # Where every cell is like 1.234, a wrong guess changes only the unit. Beside 987 it changes
    # the order. Semicolons go with decimal commas, so there a point is the one in doubt.
    if ("." if separator == ";" else ",") in among_bare:
        return None
    if separator == ";":
        return "." if "." in doubtful and "," not in doubtful else ","
    return "," if "," in doubtful and "." not in doubtful and separator != "," else "."


def present(cells: pl.Series) -> pl.Series:
    """Make the missing cells null."""
    return cells.set(cells.str.contains(MISSING).fill_null(False), None)


def numbers(cells: pl.Series, lines: pl.Series, decimal: str | None) -> Array:
    """Parse a column exactly, with NaN at its gaps, or name the first cell that is no number."""
    if decimal == "." and (values := _cast(cells)).null_count() == cells.null_count():
        return _exact(values, cells)
    cells = present(cells)
    if decimal is None:
        marked = cells.str.contains("[.,]")
        if marked.any():
            hint = "Its mark may be decimal or for thousands: pass --decimal . or --decimal ,"
            refuse_cell(cells, lines, marked, f"is ambiguous. {hint}")
        decimal = "."
    if decimal == "." and (values := _cast(cells)).null_count() == cells.null_count():
        return _exact(values, cells)
    bare = _without_unit(cells, decimal)
    unfit = ~bare.str.contains(f"^(?:{NUMBER[decimal]})$")
    if unfit.any():
        is_other_style = kind_of(cells.filter(unfit)[0]) == "number"
        hint = "Set the decimal mark with --decimal." if is_other_style else "Write N/A for a gap."
        refuse_cell(cells, lines, unfit, f"is not a number like the others. {hint}")
    changes = {"−": "-", "d": "e", "D": "e", **dict.fromkeys(".," + _GROUPING, ""), decimal: "."}
    bare = bare.str.replace_many(list(changes), list(changes.values()))
    return _exact(_cast(bare), bare)


def refuse_cell(cells: pl.Series, lines: pl.Series, unfit: pl.Series, fault: str) -> NoReturn:
    row = unfit.arg_true()[0]
    raise InputError(
        f"Line {lines[row]}, column {quoted(cells.name)}: {quoted(cells[row])} {fault}"
    )


def _exact(values: pl.Series, cells: pl.Series) -> Array:
    """Integers too long for 64 bits were cast to floats, which must not tie any."""
    numbers = plain_numbers(values)
    is_long = values.dtype == pl.Float64 and np.fmax.reduce(abs(numbers), initial=0) >= 2**63
    if is_long and cells.str.contains(r"^[-+]?[0-9]{1,4000}$").all():
        exact_integers([int(cell) for cell in cells.drop_nulls()])
    return numbers


def _cast(cells: pl.Series) -> pl.Series:
    """Integers stay exact. A cell that does not parse becomes null."""
    head = cells.head(100)
    for dtype in (pl.Int64, pl.UInt64):
        if head.cast(dtype, strict=False).null_count() == head.null_count():
            values = cells.cast(dtype, strict=False)
            if values.null_count() == cells.null_count():
                return values
    return cells.cast(pl.Float64, strict=False)


def _without_unit(cells: pl.Series, decimal: str) -> pl.Series:
    """Strip a unit or a currency sign, if every cell has the same one."""
    filled = cells.drop_nulls()
    pattern = rf"([$€£¥]?)(?:{NUMBER[decimal]})({_UNIT})?"
    match = re.fullmatch(pattern, filled[0]) if len(filled) else None
    prefix, suffix = match.groups("") if match else ("", "")
    if prefix + suffix and (filled.str.starts_with(prefix) & filled.str.ends_with(suffix)).all():
        return cells.str.strip_prefix(prefix).str.strip_suffix(suffix)
    return cells
