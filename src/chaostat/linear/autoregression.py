"""The linear autoregression of a series. NaN is a gap, which nothing reaches across."""

import math
from dataclasses import dataclass

import numpy as np

from chaostat._core.arrays import Floats
from chaostat._core.jit import kernel

_MOST_ORDER = 32
_SAMPLES_A_COEFFICIENT = 10
# A sum of sines is predicted exactly; past this share of the variance there is only rounding.
_LEAST_UNEXPLAINED = 1e-13


@dataclass(frozen=True, eq=False)
class Autoregression:
    """`y[t] = coefficients[0] * y[t - 1] + coefficients[1] * y[t - 2] + ... + e[t]`.

    Here `y` is the series less its `mean`, and `e` has the given `variance`.
    """

    coefficients: Floats
    mean: float
    variance: float
    cost: float
    """Schwarz's criterion."""

    @property
    def order(self) -> int:
        return self.coefficients.size

    @property
    def taps(self) -> Floats:
        """The filter that turns `y` into `e`."""
        return np.append(1.0, -self.coefficients)

    def residuals(self, values: Floats, ahead: int = 1) -> Floats:
        """Each value less its forecast from `ahead` samples before, or NaN where there is none."""
        response = autoregress(np.eye(1, ahead)[0], self.coefficients)
        # What is left of the filter in between cancels, so the samples there may be gaps.
        taps = np.convolve(self.taps, response)[ahead:]
        residuals = values - self.mean
        if self.order:
            before = np.append(np.full(ahead + self.order - 1, np.nan), residuals)
            residuals += np.convolve(before, taps, "valid")[: values.size]
        return residuals


def best_autoregression(
    values: Floats, *, mean: float | None = None, most_order: int = _MOST_ORDER
) -> Autoregression:
    """Fit by Burg's method, which always gives a stable model, at the order of least cost."""
    present = values[~np.isnan(values)]
    n, mean = present.size, float(present.mean()) if mean is None else mean
    centered = values - mean
    log_variance = math.log(np.mean((present - mean) ** 2) + 1e-300)
    reflections, pairs = np.zeros((2, min(most_order, n // _SAMPLES_A_COEFFICIENT)))
    _burg(centered, centered.copy(), reflections, pairs)
    orders = np.arange(reflections.size + 1)
    log_shrinkage = np.append(0.0, np.log1p(-(reflections**2)))
    # An order is judged only on the samples that have so long a past.
    costs = n * log_variance + np.cumsum(np.append(0, pairs) * log_shrinkage) + orders * math.log(n)
    order = int(costs.argmin())
    coefficients = _levinson(reflections[:order])
    variance = math.exp(log_variance + log_shrinkage[: order + 1].sum())
    return Autoregression(coefficients, mean, variance, float(costs[order]))


def standardize(values: Floats) -> Floats:
    return (values - values.mean()) / values.std()


@kernel
def autoregress(shocks: Floats, coefficients: Floats) -> Floats:
    """Turn `shocks`, in place, into the series that they drive from rest.

    `scipy.signal.lfilter` does the same, but takes half a second to import.
    """
    for t in range(shocks.size):
        total = shocks[t]
        for j in range(min(t, coefficients.size) - 1, -1, -1):
            total += coefficients[j] * shocks[t - 1 - j]
        shocks[t] = total
    return shocks


@kernel(fastmath={"reassoc"})
def _burg(forward: Floats, backward: Floats, reflections: Floats, pairs: Floats) -> None:
    unexplained = 1.0
    for order in range(reflections.size):
        ahead = forward[order + 1 :]
        cross = power = count = 0.0
        for t in range(ahead.size):
            product, squares = ahead[t] * backward[t], ahead[t] ** 2 + backward[t] ** 2
            present = product == product
            cross += product if present else 0.0
            power += squares if present else 0.0
            count += 1.0 if present else 0.0
        too_few = count < (_SAMPLES_A_COEFFICIENT - 1) * (order + 1)
        if too_few or power == 0 or unexplained < _LEAST_UNEXPLAINED:
            return
        reflection = 2 * cross / power * (1 - _LEAST_UNEXPLAINED)
        reflections[order], pairs[order] = reflection, count
        unexplained *= 1 - reflection * reflection
        for t in range(ahead.size):
            early, late = backward[t], ahead[t]
            ahead[t], backward[t] = late - reflection * early, early - reflection * late


@kernel
def _levinson(reflections: Floats) -> Floats:
    coefficients = np.empty(reflections.size)
    for order, reflection in enumerate(reflections):
        for j in range((order + 1) // 2):
            early, late = coefficients[j], coefficients[order - 1 - j]
            coefficients[j] = early - reflection * late
            coefficients[order - 1 - j] = late - reflection * early
        coefficients[order] = reflection
    return coefficients
