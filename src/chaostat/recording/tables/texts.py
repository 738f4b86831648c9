"""Columns out of cells of text."""

from collections.abc import Sequence
from functools import cache, partial

import polars as pl

from chaostat.recording.tables import dates
from chaostat.recording.tables.cells import column_kind, decimal_mark, kind_of, numbers, present
from chaostat.recording.tables.columns import Column

JUDGED_CELLS = 60
_READERS = {"date": dates.dates, "time of day": dates.times_of_day, "duration": dates.times_of_day}


def text_columns(
    cells: Sequence[pl.Series], lines: Sequence[pl.Series], separator: str, decimal: str | None
) -> list[Column]:
    """`lines` gives each cell's place in the file."""
    samples = [_sample(column) for column in cells]
    kinds = [column_kind(sample) for sample in samples]
    judged = (sample for sample, kind in zip(samples, kinds, strict=True) if kind == "number")
    decimal = decimal or decimal_mark(judged, separator)
    return [_column(*each, decimal) for each in zip(cells, lines, kinds, strict=True)]


def _sample(cells: pl.Series) -> list[str]:
    """Cells from all along the column, so that a long gap or a flat start does not mislead."""
    sample = cells.gather_every(len(cells) // JUDGED_CELLS + 1).drop_nulls().to_list()
    if sum(kind_of(cell) != "empty" for cell in sample) < min(10, len(cells)):
        return present(cells).drop_nulls().head(JUDGED_CELLS).to_list()
    return sample


def _column(cells: pl.Series, lines: pl.Series, kind: str, decimal: str | None) -> Column:
    read = cache(partial(_READERS.get(kind, partial(numbers, decimal=decimal)), cells, lines))
    return Column(cells.name, kind, read, partial(cells.fill_null, ""))
