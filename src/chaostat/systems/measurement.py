"""What measurement does to a signal: noise and rounding."""

from typing import Any

import numpy as np

from chaostat._core.arrays import Floats
from chaostat._core.errors import InputError
from chaostat._core.options import number_between, whole_number
from chaostat._core.streams import Seed, generator
from chaostat.recording.series import as_numbers, find_gaps


def add_noise(x: Any, level: float, *, rng: Seed = None) -> Floats:
    """Add white Gaussian noise whose sd is `level` times that of `x`, or of each of its columns.

    >>> x = np.arange(10_000.0)
    >>> round(float(np.std(add_noise(x, 0.05, rng=0) - x) / np.std(x)), 2)
    0.05
    """
    values = _samples(x)
    level = 0.0 if level == 0 else number_between("level", level)
    size = np.nanmax(np.abs(values), axis=0) + np.finfo(float).tiny  # Squares could overflow.
    spread = size * np.nanstd(values / size, axis=0)
    return values + level * spread * generator(rng).standard_normal(values.shape)


def quantize(x: Any, *, bits: int | None = None, step: float | None = None) -> Floats:
    """Round to multiples of `step`, or to `2**bits` levels across the range. The units stay.

    >>> quantize([0.0, 0.9, 2.2, 3.0], bits=2)
    array([0., 1., 2., 3.])
    >>> quantize([0.1, 0.9, 2.4], step=0.5)
    array([0. , 1. , 2.5])
    """
    values = _samples(x)
    if (bits is None) == (step is None):
        raise InputError("Give either bits or step.")
    if step is not None:
        return np.rint(values / number_between("step", step)) * step
    low, high = np.nanmin(values, axis=0), np.nanmax(values, axis=0)
    spacing = np.where(high > low, high - low, 1) / (2 ** whole_number("bits", bits, most=52) - 1)
    return low + np.rint((values - low) / spacing) * spacing


def _samples(x: Any) -> Floats:
    values = as_numbers(x).astype(np.float64)
    if values.ndim == 0 or values.size == 0:
        raise InputError("Expected a series of values, or a table with time down its rows.")
    gaps = find_gaps(values, "omit")
    return values if gaps is None else np.where(gaps, np.nan, values)
