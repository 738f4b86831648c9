"""Forecasting a series by its fitted dynamics, or linearly if those do no better.

Held-out data choose the model, set the width of the prediction interval and measure the skill.
The model is then refitted to the whole series.
"""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from chaostat._core.arrays import Floats
from chaostat._core.blas import serial_blas
from chaostat._core.threads import progress
from chaostat.forecasting.backtest import Backtest, ForecastSkill, choose_origins
from chaostat.forecasting.ensemble import EnsembleForecaster
from chaostat.forecasting.preparation import (
    has_nonlinear_dynamics,
    interpolate_short_gaps,
    standardize_channels,
)
from chaostat.forecasting.tuning import ForecasterSearch
from chaostat.linear.prediction import LinearForecaster
from chaostat.profile.profile import Profile
from chaostat.recording.grid import unit_scale
from chaostat.recording.quantizer import Quantizer

_MAX_STEP_COUNT, _TYPICAL_FIT_COUNT = 8000, 4
_MIN_MEMBER_COUNT, _MAX_MEMBER_COUNT, _MEMBERS_PER_TAIL = 399, 1999, 20


@dataclass(frozen=True, eq=False, repr=False)
class ForecastRecord:
    value: Any
    low: Any
    high: Any
    """One row for each step, in the recording's units."""
    confidence_level: float
    horizon: int
    """The steps for which held-out forecasts beat the mean. `skill.errors` holds all tested."""
    skill: ForecastSkill
    method: str
    """Either "dynamics" or "linear"."""
    shown: tuple[Floats, ...] = ()
    """The first channel's last samples, value, low and high, for the plot."""
    times: Any = None
    """Of the steps, if the recording has an even time index."""
    names: tuple[str, ...] = ()

    def __repr__(self) -> str:
        source = "learnt dynamics" if self.method == "dynamics" else "a linear model"
        at_least = "at least " * (self.horizon == len(self.skill.errors))
        return (
            f"Forecast of {len(self.value):,} steps from {source}, with a "
            f"{100 * self.confidence_level:g}% band\n"
            f"  Better than the mean for {at_least}{self.horizon:,} steps\n"
            f"  Held-out skill: {self.skill}"
        )


@dataclass(frozen=True, eq=False)
class Predictor:
    """Values are in the recording's units, with shape (samples, channels) and NaN at gaps."""

    model: EnsembleForecaster | LinearForecaster
    backtest: Backtest
    profile: Profile
    means: Floats
    sds: Floats

    @classmethod
    def fit(cls, values: Floats, profile: Profile) -> Self:
        """`profile` describes `values`, whose first and last samples are no gaps."""
        values, means, sds = standardize_channels(values)
        if has_nonlinear_dynamics(profile) and (fitted := _fit_nonlinear(values, profile)):
            return cls(*fitted, profile, means, sds)
        backtest = Backtest.run(values, *choose_origins(values, profile, 1))
        return cls(LinearForecaster.fit(values), backtest, profile, means, sds)

    def predict(
        self, past: Floats, steps: int, count: int, rng: np.random.Generator
    ) -> tuple[Floats, Floats]:
        """Return the expected future of `past`, which ends in no gap, and `count` possible ones."""
        past = interpolate_short_gaps((past - self.means) / self.sds, self.profile)
        expected = self.model.expected(past, np.array([len(past)]), steps)[0]
        members = self.model.members(past, steps, count, rng)
        return expected * self.sds + self.means, members * self.sds + self.means


@serial_blas()
def forecast_series(
    past: Floats,
    profile: Profile,
    gap_length: int,
    steps: int,
    level: float,
    rng: np.random.Generator,
) -> ForecastRecord:
    """Forecast the `steps` samples that follow `past` and a gap of `gap_length` samples."""
    predictor = Predictor.fit(past, profile)
    count = int(np.clip(2 * _MEMBERS_PER_TAIL / (1 - level), _MIN_MEMBER_COUNT, _MAX_MEMBER_COUNT))
    expected, members = predictor.predict(past, gap_length + steps, count, rng)
    low, high = compute_prediction_interval(members[:, gap_length:], level, past)
    backtest, value = predictor.backtest, expected[gap_length:].clip(low, high)
    method = "linear" if isinstance(predictor.model, LinearForecaster) else "dynamics"
    return ForecastRecord(
        value, low, high, level, backtest.find_horizon(), backtest.compute_skill(steps), method
    )


def compute_prediction_interval(members: Floats, level: float, past: Floats) -> Floats:
    """It stops at a limit where `past` has a point mass, as rainfall does at 0."""
    edges = np.quantile(members, [0.5 - level / 2, 0.5 + level / 2], axis=0, method="weibull")
    for channel, scaled in enumerate(map(unit_scale, past.T)):
        masses = Quantizer.of(scaled).piles
        limits = scaled.low if 0 in masses else -np.inf, scaled.high if 1 in masses else np.inf
        edges[..., channel] = edges[..., channel].clip(*limits)
    return edges


def _fit_nonlinear(values: Floats, profile: Profile) -> tuple[EnsembleForecaster, Backtest] | None:
    """None unless held-out forecasts beat linear ones."""
    filled = interpolate_short_gaps(values, profile)
    search = ForecasterSearch.configure(filled, profile)
    recent = slice(-_MAX_STEP_COUNT * search.stride // values.shape[1], None)
    values, filled = values[recent], filled[recent]
    origins, lead_count = choose_origins(values, profile, search.stride)
    with progress("Fitting models", _TYPICAL_FIT_COUNT) as advance:
        selected = lead_count and search.select_forecaster(filled, origins, lead_count, advance)
        if not selected:
            return None
        forecasts = selected.expected(filled, origins, lead_count, count=10)
        backtest = Backtest.run(values, origins, lead_count, forecasts)
        return (search.refit(selected, filled), backtest) if backtest.beats_linear else None
