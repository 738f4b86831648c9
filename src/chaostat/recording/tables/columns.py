"""A column of a file or a data frame, read only when it is asked for."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from chaostat._core.arrays import Array
from chaostat.recording.ramp import Ramp


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    kind: str
    """One of "number", "date", "time of day", "duration", "text" and "empty"."""
    read: Callable[[], Array]
    """Numbers, datetime64 or seconds, with NaN at the gaps. Raises if a cell is unfit."""
    labels: Callable[[], Any] | None = None
    """The cells as the user spelt them."""
    dt: float | None = None
    """The sampling step in seconds, where the file states it."""
    scope: str = ""
    """The struct that holds it, as the start of its name: "run." in "run.volt"."""
    length: int | None = None
    """Given where the columns of one file may differ in it."""
    is_index: bool = False
    ramp: Ramp | None = None
    """The rule that gives the values, where the reader kept that in their place."""

    def spelt(self) -> Any:
        return self.read() if self.labels is None else self.labels()

    @property
    def title(self) -> str:
        return self.name.removeprefix(self.scope)

    @property
    def named(self) -> bool:
        """A column without a name goes by its number, as in "2" or "data.2"."""
        return not self.name.rpartition(".")[2].isdigit()


@dataclass(frozen=True)
class Table:
    columns: list[Column]
    notes: list[str] = field(default_factory=list)
    """What the reader decided that the user should know."""


def enclosing(scope: str) -> list[str]:
    """The scope itself and each one around it, innermost first."""
    return [*(scope[: i + 1] for i in reversed(range(len(scope))) if scope[i] == "."), ""]


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def quoted(text: object) -> str:
    """Show a user's text in a message, shortened and with control characters spelt out."""
    text = str(text)
    return repr(text if len(text) <= 40 else text[:37] + "...")
