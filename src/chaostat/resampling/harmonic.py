"""Resampling a regular signal: its sinusoids at other phases, with reshuffled noise."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from chaostat._core.arrays import Floats
from chaostat.linear.harmonics import Harmonics, fit_harmonics
from chaostat.profile.rhythm import LONGEST
from chaostat.recording.grid import Scaled


@dataclass(frozen=True, eq=False)
class HarmonicDraw:
    harmonics: Harmonics
    residuals: Floats
    units: Scaled
    length: int

    @classmethod
    def of(cls, scaled: Scaled, length: int) -> Self:
        values = scaled.values[:LONGEST]
        harmonics = fit_harmonics(values)
        residuals = values - harmonics.at(np.arange(len(values), dtype=np.float64))
        return cls(harmonics, residuals[np.isfinite(values)], scaled, length)

    def __call__(self, rng: np.random.Generator) -> Floats:
        times = np.arange(self.length, dtype=np.float64) + int(rng.integers(len(self.residuals)))
        # Rounding will add its share of the residuals again.
        kept = np.sqrt(max(1 - self.units.step**2 / 12 / max(self.residuals.var(), 1e-300), 0))
        noise = kept * rng.choice(self.residuals, self.length)
        return self.units.readings(self.harmonics.at(times) + noise)
