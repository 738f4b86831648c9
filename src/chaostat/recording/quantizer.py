"""Giving new values the units, rounding, limits and ties of a recording."""

import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from chaostat._core.arrays import Floats
from chaostat.recording.grid import Scaled

# Ties that no grid explains are parted by this much, as a share of the range.
_HAIR = 1e-9
_PILE_SHARE = 0.01
_REPEATS_AT_A_LIMIT = 3


@dataclass(frozen=True, eq=False)
class Quantizer:
    """Turns continuous values, on the recording's scale of 0 to 1, into readings like its own.

    The values may have any shape, and NaN stays NaN.
    """

    scale: Scaled
    piles: Floats
    """The levels that each hold a sizeable share of the recording."""
    limits: tuple[float, float] = (-math.inf, math.inf)
    """Where the converter saturates; infinite where the recording shows no such limit."""

    @classmethod
    def of(cls, scaled: Scaled) -> Self:
        """An extreme is a limit if it is a pile, or as common as the level next to it."""
        levels, counts = np.unique(scaled.values[~np.isnan(scaled.values)], return_counts=True)
        piled = counts > 2 + _PILE_SHARE * counts.sum()
        low, high = piled[[0, -1]] | (
            counts[[0, -1]] >= np.maximum(counts[[1, -2]], _REPEATS_AT_A_LIMIT)
        )
        limits = (0.0 if low else -math.inf, 1.0 if high else math.inf)
        return cls(replace(scaled, values=np.empty(0)), levels[piled], limits)

    @property
    def cell(self) -> float:
        """The width of the range of values that give one reading, or 0 if they never tie."""
        return max(self.scale.step, _HAIR) if self.scale.step or self.piles.size else 0.0

    def dither(self, levels: Floats, rng: np.random.Generator) -> Floats:
        """Spread each level evenly over its cell."""
        return levels + self.cell * (rng.random(levels.shape) - 0.5)

    def cells(self, levels: Floats) -> tuple[Floats, Floats]:
        """The least and the greatest value that could have been read as each level, or as a gap."""
        return (
            np.where(levels > self.limits[0], levels - self.cell / 2, -np.inf),
            np.where(levels < self.limits[1], levels + self.cell / 2, np.inf),
        )

    def round(self, values: Floats) -> Floats:
        """Clip and round, staying on the scale of 0 to 1."""
        values = np.clip(values, *self.limits)
        if self.scale.step:
            levels = round(1 / self.scale.step)
            return np.rint(values * levels) / levels
        for pile in self.piles:
            values[np.abs(values - pile) <= _HAIR] = pile
        return values

    def __call__(self, values: Floats) -> Floats:
        """Clip and round, and put the recording's units back."""
        return self.scale.readings(self.round(values))
