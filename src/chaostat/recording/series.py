"""Turning whatever the user holds into an array of numbers, with NaN at the gaps."""

from typing import Any, NoReturn

import numpy as np

from chaostat._core.arrays import Array, Bools
from chaostat._core.errors import InputError, InputTypeError
from chaostat._core.options import one_of
from chaostat.recording.numbers import plain_numbers
from chaostat.recording.timed import timed

NAN_POLICIES = ("raise", "omit")


def as_numbers(x: Any) -> Array:
    """Return `x` as `plain_numbers` does, in the order and with the gaps of its clock."""
    return plain_numbers(x) if type(x) is np.ndarray else timed(x).values


def as_series(x: Any, *, nan_policy: str = "raise", shortest: int = 2) -> Array:
    """Return one checked series, which varies. Under `nan_policy="omit"` its gaps are NaN."""
    values = one_series(as_numbers(x))
    present = values
    gaps = find_gaps(values, nan_policy)
    if gaps is not None:
        values, present = np.where(gaps, np.nan, values), values[~gaps]
    if present.size < shortest:
        raise InputError(
            f"The series is too short: it has {present.size} values, and {shortest} are needed."
        )
    if present.min() == present.max():
        raise InputError(f"The series is constant (every value is {present[0]}): nothing varies.")
    return values


def one_series(values: Array) -> Array:
    """Flatten a single row or column, and refuse anything wider."""
    if values.ndim == 1:
        return values
    if values.ndim == 0:
        raise InputTypeError("Expected a series of values, not a single number.")
    if values.size not in values.shape:
        raise InputError(
            f"Expected one series, not an array of shape {values.shape}. Pass a single column."
        )
    return values.reshape(-1)


def find_gaps(values: Array, nan_policy: str) -> Bools | None:
    """Mark the gaps, or refuse them, as `nan_policy` says. None means that there are none."""
    one_of("nan_policy", nan_policy, NAN_POLICIES)
    if values.dtype.kind != "f":
        return None
    finite = np.isfinite(values)
    if finite.all():
        return None
    if not finite.any():
        raise InputError("The series holds no values: every entry is missing or infinite.")
    if nan_policy == "raise":
        index = tuple(map(int, np.unravel_index(np.argmin(finite), values.shape)))
        refuse_gap(index[0] if values.ndim == 1 else index)
    return ~finite


def refuse_gap(position: int | tuple[int, ...]) -> NoReturn:
    raise InputError(
        f"The series has a gap (NaN, infinite, masked or an absent time) at position {position}. "
        'Pass a stretch without gaps or, where it is offered, nan_policy="omit" to skip what '
        "touches them."
    )
