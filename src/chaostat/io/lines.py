"""The lines of a text file: which are comments, which are empty, and what an empty one means."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from chaostat._core.arrays import Bools
from chaostat.io.separators import WHITESPACE, split
from chaostat.recording.tables.cells import SPREADSHEET_ERROR
from chaostat.recording.tables.columns import counted

COMMENT = r"^\s*(?:#|%|//|```)"
_FEWEST_BLOCKS = 4


@dataclass(frozen=True)
class Layout:
    separator: str
    width: int
    names: Sequence[str] | None
    first_line: int
    sample: list[list[str]]
    """The first rows of data."""
    has_labels: bool
    """Whether rows start with text."""
    is_padded: bool
    """Whether cells are lined up with runs of spaces or with tabs."""
    skips_blank_lines: bool
    """True where a blank line cannot be a row of empty cells, as it lacks the separators."""


def numbered_lines(text: str, first: int = 1) -> pl.DataFrame:
    lines = pl.Series("text", [text]).str.split("\n").explode()
    line = pl.col("text")
    is_error = line.str.contains(rf"^\s*(?:{SPREADSHEET_ERROR})\s*(?:$|[,;|\t]|\s[-#\d])")
    is_rule = line.str.contains(r"^\s*#+\s*$")
    numbered = lines.to_frame().with_row_index("number", offset=first)
    is_comment = line.str.contains(COMMENT) & (is_rule | ~is_error)
    return numbered.with_columns(comment=is_comment, blank=line.str.strip_chars() == "")


def split_cells(line: str, separator: str) -> list[str]:
    return split(re.sub(r"\s#\s.*", "", line) if separator == WHITESPACE else line, separator)


def empty_rows_kept(empty: Bools, meaning: str) -> tuple[Bools, list[str]]:
    """Mark the rows that are samples. An empty one is a gap, unless it is there for the layout."""
    if meaning != "auto":
        return ~empty | (meaning == "gaps"), []
    filled = np.flatnonzero(~empty)
    after = np.diff(filled) - 1  # The empty rows after each filled one.
    breaks, kept = np.flatnonzero(after), ~empty
    if breaks.size < _FEWEST_BLOCKS - 1:
        return np.ones_like(empty), []
    spacing, block = after[breaks].min(), breaks[0] + 1
    if breaks.size == after.size:  # Double-spaced, where a longer run still holds empty cells.
        kept[filled[0] + spacing + 1 :: spacing + 1] |= not ((after + 1) % (spacing + 1)).any()
    else:
        is_regular = (np.diff(breaks) == block).all() and after.size - breaks[-1] <= block
        # People print blocks of 100 rows. Blocks of 99 come from losing every 100th.
        if not is_regular or after.max() > spacing or (block + spacing) % 10 == 0:
            return np.ones_like(empty), []
    note = (
        f"Skipped {counted(int((~kept).sum()), 'empty row')} in a regular pattern. If they "
        "are missing values, pass --empty-rows gaps."
    )
    return kept, [note]
