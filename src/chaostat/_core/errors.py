"""What chaostat raises and warns."""

import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

_PACKAGE = str(Path(__file__).parent.parent) + os.sep
_collected: ContextVar[list[str] | None] = ContextVar("collected", default=None)


class InputError(ValueError):
    """The data or an option cannot be used. The message names the cause."""


class InputTypeError(TypeError):
    """The data or an option is of the wrong kind, such as text in place of numbers."""


class LimitError(InputError):
    """The request is past a stated limit of size."""


class ResamplingError(ValueError):
    """No trustworthy ensemble or interval can be made from this series."""


class ChaostatWarning(UserWarning):
    """The result stands, with a caveat."""


def warn(message: str) -> None:
    """Issue a `ChaostatWarning` that points at the user's own line."""
    if (messages := _collected.get()) is not None:
        messages.append(message)
        return
    warnings.warn(message, ChaostatWarning, skip_file_prefixes=(_PACKAGE,))


@contextmanager
def collecting_warnings() -> Iterator[list[str]]:
    """Gather this thread's caveats in a list. `warnings.catch_warnings` would take everyone's."""
    messages: list[str] = []
    token = _collected.set(messages)
    try:
        yield messages
    finally:
        _collected.reset(token)
