"""The linear forecast: an autoregression of each channel, or of its steps if it wanders."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from chaostat._core.arrays import Floats, Ints
from chaostat.linear.autoregression import Autoregression, autoregress, best_autoregression
from chaostat.linear.interpolation import bridged

# Dickey and Fuller's 5% point for the number of samples times the pull towards the mean.
_UNIT_ROOT, _WEAK_PULL = 14.0, 0.2
_DRIFT_SDS = 3.0
_REFITS, _LONGEST_REFIT = 40, 2000


@dataclass(frozen=True, eq=False)
class _Channel:
    model: Autoregression
    wanders: bool
    shocks: Floats
    rival: _Channel | None = None
    """A wandering model, where the series is too short to rule it out."""

    @classmethod
    def fit(cls, values: Floats) -> Self:
        model, count = best_autoregression(values), np.isfinite(values).sum()
        steps, pull = np.diff(values, prepend=np.nan), model.taps.sum()
        if np.isfinite(steps).sum() < count / 4:
            return cls(model, False, model.residuals(values))
        stepwise = best_autoregression(steps)
        error = np.sqrt(stepwise.variance / count) / max(stepwise.taps.sum(), 1e-12)
        if abs(stepwise.mean) < _DRIFT_SDS * error:
            stepwise = best_autoregression(steps, mean=0.0)
        wandering = cls(stepwise, True, stepwise.residuals(steps))
        may_wander = count * pull < _UNIT_ROOT * _carry(model)
        is_weak = may_wander and pull < _WEAK_PULL * min(_carry(model), 1)
        if is_weak or stepwise.variance < model.variance / 2:
            return wandering
        return cls(model, False, model.residuals(values), wandering if may_wander else None)

    def run(self, past: Floats, shocks: Floats, model: Autoregression | None = None) -> Floats:
        """`past` has no gaps."""
        model = model or self.model
        recent = np.diff(past[-model.order - 1 :]) if self.wanders else past
        recent = recent[max(len(recent) - model.order, 0) :] - model.mean
        # These shocks lead from rest to the recent values.
        lead_in = np.convolve(np.append(recent, 0), model.taps)[: len(recent)]
        future = autoregress(np.append(lead_in, shocks), model.coefficients)[len(recent) :]
        return past[-1] + np.cumsum(future + model.mean) if self.wanders else future + model.mean

    def refitted(self, shocks: Floats) -> Autoregression:
        """The model that another recording of the same process might have given."""
        other = autoregress(shocks, self.model.coefficients)[len(shocks) // 3 :] + self.model.mean
        mean = 0.0 if self.wanders and not self.model.mean else None
        return best_autoregression(other, mean=mean, most_order=self.model.order + 1)


def _carry(model: Autoregression) -> float:
    """One less the coefficients of the steps, when the model is written in a level and steps."""
    return float(1 + np.arange(model.order) @ model.coefficients)


@dataclass(frozen=True, eq=False)
class LinearForecaster:
    """Values have the shape (samples, channels), and forecasts (forecasts, steps, channels)."""

    channels: list[_Channel]

    @classmethod
    def fit(cls, values: Floats) -> Self:
        return cls([_Channel.fit(np.ascontiguousarray(column)) for column in values.T])

    def expected(self, values: Floats, origins: Ints, steps: int) -> Floats:
        """From just before each of `origins`."""
        means = [
            [part.run(column[:origin], np.zeros(steps)) for origin in origins]
            for part, column in zip(self.channels, _filled(values), strict=True)
        ]
        return np.moveaxis(np.array(means), 0, -1)

    def members(self, values: Floats, steps: int, count: int, rng: np.random.Generator) -> Floats:
        """The sieve bootstrap (Alonso, Peña and Romo 2002). Channels share their shocks' times."""
        shocks = np.array([part.shocks for part in self.channels])
        shocks = shocks[:, np.isfinite(shocks).all(axis=0)]
        if not (size := shocks.shape[1]):
            sds = np.sqrt([[part.model.variance] for part in self.channels])
            shocks, size = sds * rng.standard_normal((len(sds), count)), count
        times = rng.integers(size, size=(count, steps))
        members = np.empty((count, steps, len(shocks)))
        for c, (part, column) in enumerate(zip(self.channels, _filled(values), strict=True)):
            own, freedom = shocks[c] - shocks[c].mean(), max(size - part.model.order - 1, 2)
            kinds = [part, part.rival or part]
            models = [
                (each, each.refitted(rng.choice(own, 3 * size // 2 + 3)))
                for each in kinds * (_REFITS // 2 * (size < _LONGEST_REFIT))
            ] or [(part, part.model)]
            # The size of the shocks is itself uncertain.
            scales = np.sqrt((size + 1) / rng.chisquare(freedom, count))
            for i, scale in enumerate(scales):
                kind, model = models[i % len(models)]
                members[i, :, c] = kind.run(column, scale * own[times[i]], model)
        return members


def _filled(values: Floats) -> list[Floats]:
    columns = map(np.ascontiguousarray, values.T)
    filled = [bridged(column) for column in columns]
    return [np.nan_to_num(column, nan=np.nanmean(column)) for column in filled]
