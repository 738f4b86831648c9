"""From a grid of text cells, out of a text file or a spreadsheet, to typed columns."""

import re
from collections.abc import Sequence

import polars as pl

from chaostat._core.errors import InputError
from chaostat.io.lines import empty_rows_kept
from chaostat.io.options import ReadOptions
from chaostat.recording.tables.cells import (
    VALUE_KINDS,
    column_kind,
    kind_of,
)
from chaostat.recording.tables.columns import Table, counted, quoted
from chaostat.recording.tables.texts import JUDGED_CELLS, text_columns

_SUMMARY = re.compile(
    r"(?i)(?:(?:grand|sub|sample|pop(?:ulation)?|overall|arithmetic)[ .]*)?"
    r"(?:totals?|sum|summe|mean|average|avg|median|mode|min(?:imum)?|max(?:imum)?|range|count|n"
    r"|st(?:an)?d?(?:ard)?[ ._]*(?:dev(?:iation)?|err(?:or)?)(?:\.?[sp])?|std|s\.?[de]\.?|sem"
    r"|var(?:iance)?|rms|skew(?:ness)?|kurtosis|mittelwert|moyenne|media|σ|μ)"
    r"\.?(?: ?\(.*\))? ?[:=]?"
)
MOST_FOOTER_ROWS = 50


def typed_table(
    rows: pl.Series,
    lines: pl.Series,
    empty: pl.Series,
    names: Sequence[str] | None,
    width: int,
    separator: str,
    options: ReadOptions,
) -> Table:
    """`rows` holds a list of cells for each row of data, and `lines` its place in the file."""
    kept, notes = find_footer(rows)
    rows, lines, empty = rows[:kept], lines[:kept], empty[:kept]
    if not kept:
        raise InputError("No rows of numbers were found.")
    if empty.any():
        samples, remarks = empty_rows_kept(empty.to_numpy(), options.empty_rows)
        gap = pl.lit([""] * width, pl.List(pl.String))
        rows = pl.select(pl.when(empty).then(gap).otherwise(rows)).to_series().filter(samples)
        lines, notes = lines.filter(samples), notes + remarks
    _check_widths(rows, lines, width, separator)
    if names is None and may_be_a_header(rows.head(JUDGED_CELLS).to_list()):
        notes.append(
            f"Line {lines[0]} holds whole numbers, unlike those below it. It is read as data; if "
            f"it is a header or a count, pass --skip {lines[0]}."
        )
    if names is None and width > max(20, 4 * kept):
        notes.append("Each row is read as a series, since the rows are few and long.")
        cells = [_labelled(row.str.strip_chars(), str(i)) for i, row in enumerate(rows, 1)]
        places = [pl.repeat(line, len(c), eager=True) for line, c in zip(lines, cells, strict=True)]
    else:
        cells = [
            rows.list.get(i, null_on_oob=True).str.strip_chars().alias(column_name(names, i))
            for i in range(width)
        ]
        places = [lines] * width
    return Table(text_columns(cells, places, separator, options.decimal), notes)


def column_name(names: Sequence[str] | None, index: int) -> str:
    return names[index] if names and index < len(names) and names[index] else str(index + 1)


def may_be_a_header(rows: Sequence[Sequence[str]]) -> bool:
    first, *rest = rows
    has_fractions = len(rest) > 20 and all(
        "." in cell or "e-" in cell for row in rest for cell in row
    )
    return has_fractions and all(cell.strip().isdigit() for cell in first)


def _labelled(row: pl.Series, number: str) -> pl.Series:
    return row[1:].alias(row[0]) if kind_of(row[0]) == "text" else row.alias(number)


def find_footer(rows: pl.Series) -> tuple[int, list[str]]:
    """Count the rows above any totals, statistics, remarks and bare separators, and note those."""
    filled = rows.list.join("").str.strip_chars().ne("").arg_true() if _ends_empty(rows) else None
    end = len(rows) if filled is None else filled[-1] + 1 if len(filled) else 0
    tail = [[cell.strip() for cell in row] for row in rows[:end].tail(MOST_FOOTER_ROWS).to_list()]
    body, kept = tail[: len(tail) // 2], len(tail)
    labels = {cell for row in body for cell in row}
    for place, row in reversed(list(enumerate(tail))):
        kinds = [column_kind([cell]) for cell in row]
        words = [i for i, kind in enumerate(kinds) if kind == "text" and row[i] not in labels]
        if any(row) and not words:
            break
        if any(row) and _is_footer(row, kinds, words, body):
            kept = place
    while kept and not any(tail[kept - 1]):
        kept -= 1
    footer = [" ".join(row).strip() for row in tail[kept:] if any(row)]
    notes = (
        [f"Left out {counted(len(footer), 'line')} below the data: {quoted(footer[0])}."]
        if footer
        else []
    )
    return end - len(tail) + kept, notes


def _is_footer(row: list[str], kinds: list[str], words: list[int], body: list[list[str]]) -> bool:
    """`words` are the places of text that the rows of data in `body` do not have."""
    if not set(kinds) & set(VALUE_KINDS):
        return kinds.count("text") == len(words)
    if any(_SUMMARY.fullmatch(row[i]) for i in words):
        return True
    # A label of any kind, ahead of the values, in a column that holds no text above.
    above = [cells[words[0]] for cells in body if words[0] < len(cells)]
    return not any(row[: words[0]]) and bool(body) and column_kind(above) != "text"


def _ends_empty(rows: pl.Series) -> bool:
    return len(rows) > 0 and not "".join(rows[-1]).strip()


def _check_widths(rows: pl.Series, lines: pl.Series, width: int, separator: str) -> None:
    """A delimited row may stop early. Between spaces, nothing says which cell is missing."""
    sizes = rows.list.len()
    unfit = sizes != width if separator == " " else sizes > width
    if separator != " " and unfit.any():
        unfit &= rows.list.slice(width).list.join("").str.strip_chars() != ""
    if unfit.any():
        row = unfit.arg_true()[0]
        raise InputError(
            f"Line {lines[row]} has {counted(sizes[row], 'cell')} where the others have {width}: "
            f"{quoted(separator.join(rows[row]))}. Mend it, or write N/A for a gap."
        )
