"""Held-out forecasts from the last fifth of a series, beside three reference forecasts."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from chaostat._core.arrays import Floats, Ints
from chaostat._core.vectors import spread
from chaostat.linear.prediction import LinearForecaster
from chaostat.profile.profile import Profile

_HELD_OUT_FRACTION = 0.2
_TESTED_CYCLE_COUNT, _MIN_LEAD_COUNT, _MAX_LEAD_COUNT = 25, 60, 5000
_MIN_ORIGIN_COUNT, _MAX_ORIGIN_COUNT, _TESTED_STEP_COUNT = 32, 150, 6000
_MAX_RELATIVE_ERROR = 0.95
"""The horizon ends at this fraction of the error of the series' mean."""


@dataclass(frozen=True, eq=False)
class ForecastSkill:
    """Held-out forecasts. Each skill is the fraction of a reference's squared error that is saved.

    They are taken over the leads within the horizon, or over the requested steps if those are
    fewer. 1 is perfect, and 0 is no better than the reference.
    """

    linear: float
    persistence: float
    mean: float
    errors: Floats
    """The rms error at each lead from 1, as a fraction of the sd."""

    def __repr__(self) -> str:
        return (
            f"{self.linear:.2f} against a linear forecast, {self.persistence:.2f} against "
            f"persistence, {self.mean:.2f} against the mean"
        )


@dataclass(frozen=True, eq=False)
class Backtest:
    """Mean squared errors at each lead."""

    model: Floats
    linear: Floats
    persistence: Floats
    mean: Floats

    @classmethod
    def run(
        cls, values: Floats, origins: Ints, lead_count: int, forecasts: Floats | None = None
    ) -> Self:
        """Score `forecasts` from `origins`, or else the linear ones."""
        training, truth = values[: origins[0]], gather_futures(values, origins, lead_count)
        linear = LinearForecaster.fit(training).expected(values, origins, lead_count)
        references = linear, values[origins - 1, None], np.nanmean(training, axis=0)
        counts = np.isfinite(truth).sum(axis=(0, 2))
        squares = [
            np.nansum((each - truth) ** 2, axis=(0, 2)) / np.maximum(counts, 1)
            for each in (linear if forecasts is None else forecasts, *references)
        ]
        # A lead that gaps hide from every origin takes the error of its neighbors.
        leads = np.flatnonzero(counts)
        return cls(*(np.interp(np.arange(lead_count), leads, each[leads]) for each in squares))

    def find_horizon(self, errors: Floats | None = None) -> int:
        """Count the leads before the first whose error, over the next few, reaches the mean's."""
        errors, leads = self.model if errors is None else errors, np.arange(len(self.model))
        surplus = np.append(0, np.cumsum(errors - _MAX_RELATIVE_ERROR**2 * self.mean))
        ends = np.minimum(leads + leads // 4 + 1, len(leads))
        return int(np.argmax(np.append(surplus[ends] >= surplus[leads], True)))

    def compute_skill(self, steps: int) -> ForecastSkill:
        leads = slice(max(min(steps, self.find_horizon()), 1))
        linear, persistence, mean = (
            float(1 - (self.model[leads].sum() + 1e-30) / (each[leads].sum() + 1e-30))
            for each in (self.linear, self.persistence, self.mean)
        )
        return ForecastSkill(linear, persistence, mean, np.sqrt(self.model))

    @property
    def beats_linear(self) -> bool:
        leads = slice(max(self.find_horizon(), self.find_horizon(self.linear), 1))
        ratios = np.log((self.model[leads] + 1e-12) / (self.linear[leads] + 1e-12))
        return bool(ratios @ (1 / np.arange(1, len(ratios) + 1)) < 0)


def choose_origins(values: Floats, profile: Profile, stride: int) -> tuple[Ints, int]:
    """Return where held-out forecasts start, each just after a sample, and their lead count."""
    present = np.flatnonzero(np.isfinite(values[:, 0]))
    origins = present[-math.ceil(_HELD_OUT_FRACTION * len(present)) - 1 : -1] + 1
    cycle = profile.timescale.cycle if profile.pace.flow else 0
    requested = max(_TESTED_CYCLE_COUNT * cycle, _MIN_LEAD_COUNT)
    lead_count = int(min(requested, max(_MAX_LEAD_COUNT, 200 * stride), len(origins) // 2))
    origins = origins[: len(origins) - lead_count // 2]
    origins = origins[(len(values) - origins) % stride == 0]
    count = _TESTED_STEP_COUNT * stride // max(lead_count, 1)
    count = min(max(count, _MIN_ORIGIN_COUNT), _MAX_ORIGIN_COUNT)
    return spread(origins, count), lead_count if len(origins) else 0


def gather_futures(values: Floats, origins: Ints, lead_count: int) -> Floats:
    """Return the samples from each origin on, with NaN past the end."""
    padded = np.vstack([values, np.full((lead_count, values.shape[1]), np.nan)])
    return padded[origins[:, None] + np.arange(lead_count)]
