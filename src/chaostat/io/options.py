"""What a reader can be told."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class ReadOptions:
    """Answers to what a file leaves open. The command line has an option for each."""

    time: str | None = None
    """The time column's name or number, or "none" to take the rows as they stand."""
    start: int | None = None
    stop: int | None = None
    decimal: str | None = None
    missing: tuple[float, ...] = ()
    empty_rows: Literal["auto", "skip", "gaps"] = "auto"
    skip: int = 0
    sheet: str | None = None
    encoding: str | None = None
