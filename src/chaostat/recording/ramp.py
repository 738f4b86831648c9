"""A column that rises by one step throughout, kept as its rule. It may be half of a long file."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from chaostat._core.arrays import Array

_MOST_DECIMALS = 9


@dataclass(frozen=True)
class Ramp:
    """Row i holds (first + i * step) / scale, to the last bit."""

    first: float
    step: float
    scale: float
    dtype: np.dtype
    size: int = 0

    def __getitem__(self, rows: Any) -> Array:
        rows = np.arange(*rows.indices(self.size)) if isinstance(rows, slice) else rows
        values = np.multiply(rows, self.step)
        values += self.first
        if self.dtype.kind == "f":
            values /= self.scale
        return values

    def extended(self, values: Array) -> Ramp | None:
        """With `values` as its next rows, if they follow its rule."""
        longer = replace(self, size=self.size + values.size)
        fits = values.dtype == self.dtype and np.array_equal(longer[self.size :], values)
        return longer if fits else None


def ramp_of(values: Array) -> Ramp | None:
    """Try each number of printed decimals, and then multiples of a binary fraction."""
    if values.size < 3 or not -np.inf < values[0] < values[1] < np.inf:
        return None
    first, step = values[0].item(), values[1].item() - values[0].item()
    scales = [10.0**digits for digits in range(_MOST_DECIMALS + 1) if values.dtype.kind == "f"]
    rules = [(np.rint(first * scale), np.rint(step * scale), scale) for scale in scales]
    for rule in [*rules, (first, step, 1)]:
        empty = Ramp(*rule, values.dtype)
        if empty.extended(values[:3]) and (ramp := empty.extended(values)):
            return ramp
    return None
