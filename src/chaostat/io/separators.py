"""Finding what separates the cells of a text file."""

import csv
import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from chaostat._core.errors import InputError
from chaostat.recording.tables.cells import NUMBER, VALUE_KINDS, kind_of
from chaostat.recording.tables.columns import quoted

WHITESPACE = " "
_DELIMITERS = "\t;|,"
_JUDGED_LINES = 40
_DECIMAL_COMMA = re.compile(r"[-+−]?[0-9]+(,[0-9]+)?([eE][-+]?[0-9]+)?")


def split(line: str, separator: str) -> list[str]:
    if separator == WHITESPACE:
        line = " ".join(line.split())
    if '"' in line:
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    else:
        cells = line.split(separator)
    return [cell.strip() for cell in cells]


def find_separator(lines: Sequence[str], decimal: str | None) -> str:
    body = lower_part(lines)
    tables = {
        separator: [split(line, separator) for line in body]
        for separator in _DELIMITERS
        if 2 * sum(separator in line for line in body) >= len(body)
    }
    tables = {s: rows for s, rows in tables.items() if any(len(row) > 1 for row in rows)}
    if not tables:
        return WHITESPACE
    best = max(tables, key=lambda separator: _value_length(tables[separator]))
    if best == "," and _is_one_column(lines, body, decimal):
        return WHITESPACE
    words = [split(line, WHITESPACE) for line in body]
    if best in "\t," and not _has_text(words) and len(set(map(len, words))) == 1:
        is_padded = best == "\t" and len(set(map(len, tables[best]))) > 1
        if is_padded or _has_text(tables[best]):
            return WHITESPACE
    return best if _value_length(tables[best]) or not _value_length(words) else WHITESPACE


def lower_part[Item](head: Sequence[Item]) -> Sequence[Item]:
    """The end of a file's head, which lies below any title."""
    return head[-min(_JUDGED_LINES, (len(head) + 1) // 2) :]


def usual_width(rows: Sequence[Sequence[str]]) -> int:
    return max(Counter(map(len, rows)).items(), key=lambda item: item[::-1])[0]


def _value_length(rows: list[list[str]]) -> int:
    return sum(len(cell) for row in rows for cell in row[:200] if kind_of(cell) in VALUE_KINDS)


def _has_text(rows: list[list[str]]) -> bool:
    return any(kind_of(cell) == "text" for row in rows for cell in row[:200])


def _is_one_column(lines: Sequence[str], body: Sequence[str], decimal: str | None) -> bool:
    """Tell 12,5 from the two integers 12 and 5, and 1,234.5 from 1 and 234.5."""
    if any(kind_of(line.strip()) not in ("number", "empty") for line in body):
        return False
    values = [line.strip() for line in lines if kind_of(line.strip()) == "number"]
    above = [line for line in lines[: -len(body)] if kind_of(line.strip()) == "text"]
    names = split(above[-1], ",") if above else []
    if decimal == ",":
        return True
    if _counts_up(values):
        return False
    if decimal == "." or not all(_DECIMAL_COMMA.fullmatch(value) for value in values):
        return len(names) == 1 and all(re.fullmatch(NUMBER["."], value) for value in values)
    if any(re.search(r"^-0,|,0[0-9]|^[^,]*$", value) for value in values):
        return True
    # One in ten fractions starts with a zero, and no integer does.
    if len(names) > 1 or sum(bool(re.search(",[0-9]{2}", value)) for value in values) > 100:
        return False
    if names:
        return True
    raise InputError(
        f"Lines such as {quoted(values[-1])} could be two columns of integers or one with decimal "
        "commas. Pass --decimal . for the first reading, or --decimal , for the second."
    )


def _counts_up(values: Sequence[str]) -> bool:
    """Say whether what stands before the comma rises by one step throughout, as a clock does."""
    firsts = [value.partition(",")[0] for value in values]
    if len(firsts) < 4 or not all(first.isdecimal() for first in firsts):
        return False
    steps = {int(b) - int(a) for a, b in pairwise(firsts)}
    return len(steps) == 1 and steps != {0}
