"""The linear part of a noise: an autoregression, summed a fractional number of times."""

import functools
import math
from dataclasses import dataclass

import numpy as np

from chaostat._core.arrays import Array, Floats
from chaostat.linear.autoregression import Autoregression, autoregress, best_autoregression

_ORDERS = (0.1, 0.2, 0.3, 0.4, 0.5, 0.65, 0.8, 1.2, 1.4)
_MOST_SEARCHED = 50_000
# Stationarity ends at 0.5, but estimates scatter: only past this is the first value the origin.
_WANDERING = 0.7
# The variance of a stationary process's level grows without bound towards 0.5.
_MOST_LEVEL_ORDER = 0.45


@dataclass(frozen=True, eq=False)
class LinearNoise:
    model: Autoregression
    differenced: Floats
    """The fitted series, as the autoregression sees it."""
    integration: float
    """The number d of running sums: 0 for short memory, 1 for a random walk."""
    level: float
    drift: float
    cost: float
    """Schwarz's criterion."""

    @functools.cached_property
    def residuals(self) -> Floats:
        return self.model.residuals(self.differenced)[self.model.order :]

    @functools.cached_property
    def _response(self) -> Array:
        return _transform(fractional_weights(self.integration, self.differenced.size))

    @property
    def wanders(self) -> bool:
        return self.integration > _WANDERING

    def respond(self, shocks: Floats, rng: np.random.Generator) -> Floats:
        """A series as long as the fitted one, from the last that shocks of variance 1 drive."""
        length = self.differenced.size
        values = autoregress(shocks * self.residuals.std(), self.model.coefficients)[-length:]
        if self.integration == 1:
            values = np.cumsum(values + self.drift)
        elif self.integration:
            values = _convolve(values, self._response)
        return values + (self.level + self._level_sd(length) * rng.standard_normal())

    def _level_sd(self, length: int) -> float:
        """What the shocks from before the recording began add to its mean."""
        if self.wanders or not self.integration:
            return 0.0
        d = min(self.integration, _MOST_LEVEL_ORDER)
        whole_past = math.gamma(1 - 2 * d) / math.gamma(1 - d)
        variance = (whole_past - 1 / math.gamma(1 + d)) / ((2 * d + 1) * math.gamma(1 + d))
        long_run_sd = self.residuals.std() / self.model.taps.sum()
        return long_run_sd * math.sqrt(variance) * length ** (self.integration - 0.5)


def fit_linear_noise(values: Floats) -> LinearNoise:
    price = math.log(values.size)
    mean, steps = float(values.mean()), np.diff(values, prepend=values[0])
    drift = float(steps.mean())
    integration = _best_integration(values[:_MOST_SEARCHED])
    return min(
        _candidate(0.0, mean, 0.0, values - mean, 0.0),
        _candidate(1.0, values[0], 0.0, steps, 0.0),
        _candidate(1.0, values[0], drift, steps - drift, price),
        # Missing long memory narrows an interval badly, so it is offered at half price.
        _fractional(values, _transform(values - mean), integration, price / 2),
        key=lambda candidate: candidate.cost,
    )


def _candidate(
    integration: float, level: float, drift: float, differenced: Floats, price: float
) -> LinearNoise:
    model = best_autoregression(differenced, mean=0.0)
    return LinearNoise(model, differenced, integration, float(level), drift, model.cost + price)


def _best_integration(values: Floats) -> float:
    transformed = _transform(values - values.mean())

    @functools.cache
    def cost(integration: float) -> float:
        return _fractional(values, transformed, integration, 0.0).cost

    best = min(_ORDERS, key=cost)
    for step in (0.05, 0.025, 0.0125):
        best = min(best, best - step, best + step, key=cost)
    return best


def _fractional(
    values: Floats, transformed: Array, integration: float, price: float
) -> LinearNoise:
    """Difference `integration` times, around the level that leaves the least."""
    weights = fractional_weights(-integration, values.size)
    differenced, of_constant = _convolve(weights, transformed), np.cumsum(weights)
    shift = np.sum(differenced * of_constant) / np.sum(of_constant**2)
    return _candidate(
        integration, values.mean() + shift, 0.0, differenced - shift * of_constant, price
    )


def _padded_size(length: int) -> int:
    from scipy.fft import next_fast_len

    return next_fast_len(2 * length, real=True)


def _transform(values: Floats) -> Array:
    from scipy.fft import rfft

    return rfft(values, _padded_size(values.size))


def _convolve(values: Floats, transformed: Array) -> Floats:
    from scipy.fft import irfft

    return irfft(_transform(values) * transformed, _padded_size(values.size))[: values.size]


def fractional_weights(order: float, length: int) -> Floats:
    """The response to one impulse of `order` running sums; negative for differences."""
    steps = np.arange(1, length)
    return np.append(1.0, np.cumprod((steps - 1 + order) / steps))
