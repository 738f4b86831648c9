"""Finding the column names and the first row of data below titles, export details and units."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from chaostat._core.errors import InputError
from chaostat.io.separators import lower_part
from chaostat.recording.tables.cells import VALUE_KINDS, column_kind, kind_of

type Row = Sequence[str]

_UNIT = re.compile(
    r"|[(\[].*[)\]]|[-%1]|°.?|deg ?[CF]?|[a-z]{1,4}/[a-z²2^]{1,4}"
    r"|[kmµunhcM]?(?:s|V|A|m|g|Pa|Hz|W|N)"
    r"|(?i:sec(?:ond)?s?|volts?|ampere|bpm|mmHg|a\.?u\.?|units?|counts?|text|days?|[ymdhs:/.-]{8,12})"
)


@dataclass(frozen=True)
class Header:
    first_row: int
    """The index of the first row of data."""
    names: Row | None
    kinds: list[str]
    """What each column holds near the top."""


def find_header(rows: Sequence[Row], width: int) -> Header:
    """Read the head of a table that is `width` cells wide."""
    body = _Body(lower_part(rows), width)
    first = next((i for i, row in enumerate(rows) if body.is_data(row)), None)
    if first is None:
        raise InputError("No rows of numbers were found.")
    if _numbers_the_columns(rows[first : first + 2]):
        return Header(first + 1, rows[first], body.kinds)
    above = [i for i in range(first) if any(rows[i])]
    headings = [i for i in above if body.is_names(rows[i])]
    if not headings:
        # Channels that are named by number, as in "time,1,2,3".
        if above and body.is_filled(rows[above[-1]]):
            return Header(above[-1] + 1, rows[above[-1]], body.kinds)
        return Header(first, None, body.kinds)
    last = headings[-1]
    names = rows[last]
    if last - 1 in headings:
        if width == 1 and re.search(r"\d[.,．]\d|^\d+$", " ".join(names)):  # A spoilt first value.
            return Header(last, rows[last - 1], body.kinds)
        if _is_units(names) and not _is_units(rows[last - 1]):
            names = rows[last - 1]
    # Rows between the names and the first clean row are data, whose faults must not be hidden.
    start = next((i for i in range(last + 1, first) if body.tally(rows[i])[0]), first)
    if start == last + 1 < len(rows) - 1 and set(rows[start]) - {""} == {"-"}:  # "No unit".
        start += 1
    return Header(start, names, body.kinds)


class _Body:
    """Rows that are surely data, against which those above are judged."""

    def __init__(self, rows: Sequence[Row], width: int) -> None:
        self.kinds = [column_kind(row[i] for row in rows if i < len(row)) for i in range(width)]
        self._width = width
        self._keys = [i for i, kind in enumerate(self.kinds) if kind in VALUE_KINDS] or [
            i for i, kind in enumerate(self.kinds) if kind == "empty"
        ]
        # In a column of "5 mV", such a cell is data. Elsewhere "10Hz" is a name.
        self._with_units = {i for i in self._keys if _kind(rows[-1], i) == "text"}

    def tally(self, row: Row) -> tuple[int, int]:
        """Count the values, and the words, that `row` has in the columns of values."""
        kinds = [
            column_kind(row[i : i + 1]) if i in self._with_units else _kind(row, i)
            for i in self._keys
        ]
        return sum(kind in VALUE_KINDS for kind in kinds), kinds.count("text")

    def is_data(self, row: Row) -> bool:
        values, words = self.tally(row)
        if words or not self._keys:
            return False
        return 2 * len(row) > self._width if values else any(row) and not _is_wordy(row)

    def is_names(self, row: Row) -> bool:
        values, words = self.tally(row)
        enough = 1 if not row[0] else max(len(self._keys) - 1, min(2, len(self._keys)))
        return not values and words > 0 and (words >= enough or _is_units(row))

    def is_filled(self, row: Row) -> bool:
        return len(row) >= self._width and all(row[i] for i in self._keys)


def _kind(row: Row, column: int) -> str:
    return kind_of(row[column]) if column < len(row) else "empty"


def _is_wordy(row: Row) -> bool:
    return any(kind_of(cell) == "text" for cell in row)


def _is_units(row: Row) -> bool:
    filled = [cell for cell in row if cell]
    return _is_wordy(row) and 2 * sum(bool(_UNIT.fullmatch(cell)) for cell in filled) > len(filled)


def _numbers_the_columns(rows: Sequence[Row]) -> bool:
    """pandas heads unnamed columns 0, 1, 2, after an empty cell if it writes its index."""
    first, second = rows[0], rows[-1]
    labels = list(first[1:] if not first[0] else first)
    if not labels or labels != [str(i) for i in range(len(labels))]:
        return False
    if not first[0]:
        return second[0] == "0" or kind_of(second[0]) == "date"
    return len(labels) > 2 and any(not cell.lstrip("-").isdigit() for cell in second)
