"""Clustered volatility in a series of shocks: a GARCH(1, 1) model."""

import math
from dataclasses import dataclass

import numpy as np

from chaostat._core.arrays import Floats
from chaostat._core.jit import kernel

_MOST_FITTED = 20_000
# The candidates: the sum of reaction and inertia, and reaction's share of it.
_PERSISTENCES, _SHARES = 1 - np.geomspace(0.8, 0.002, 14), np.geomspace(0.015, 1, 12)
_CANDIDATES = np.array([(s * p, (1 - s) * p) for p in _PERSISTENCES for s in _SHARES])
_LIKELY_MODELS = ((0.03, 0.96), (0.095, 0.855), (0.16, 0.64), (0.24, 0.06))


@dataclass(frozen=True, eq=False)
class Volatility:
    """`v[t + 1] = (1 - reaction - inertia) + reaction * shock[t]**2 + inertia * v[t]`.

    The shocks have variance 1 in the long run, and `v[t]` at time `t`.
    """

    posterior: Floats | None = None
    """The probability of each candidate. Without it, the variance is constant."""
    saving: float = 0.0
    """By how much the model lowers Schwarz's criterion."""

    def remove(self, shocks: Floats) -> Floats:
        if self.posterior is None:
            return shocks
        reaction, inertia = _CANDIDATES[self.posterior.argmax()]
        return shocks / np.sqrt(_variances(shocks, reaction, inertia, False))

    def restore(self, steady: Floats, rng: np.random.Generator) -> Floats:
        """Draw the model too, as a calm recording leaves open how long a storm can last."""
        if self.posterior is None:
            return steady
        reaction, inertia = rng.choice(_CANDIDATES, p=self.posterior)
        return steady * np.sqrt(_variances(steady, reaction, inertia, True))


def fit_volatility(shocks: Floats) -> Volatility:
    """Fit shocks of variance 1. Where a model does not pay its way, return the constant one."""
    fitted = shocks[:_MOST_FITTED]
    squares = fitted**2

    def gain(reaction: float, inertia: float) -> float:
        variances = _variances(fitted, reaction, inertia, False)
        return float(np.sum(squares - np.log(variances) - squares / variances))

    if max(gain(*model) for model in _LIKELY_MODELS) < 0:
        return Volatility()
    # Heavy tails inflate a Gaussian likelihood's gains by half the variance of the squares.
    inflation = max(1.0, squares.var() / 2) ** 0.5
    gains, price = (
        np.array([gain(*model) for model in _CANDIDATES]),
        math.log(fitted.size) * inflation,
    )
    if gains.max() < price:
        return Volatility()
    odds = np.exp((gains - gains.max()) / (2 * inflation))
    return Volatility(odds / odds.sum(), gains.max() * shocks.size / fitted.size - price)


@kernel
def _variances(shocks: Floats, reaction: float, inertia: float, steady: bool) -> Floats:
    """The variance at each time. `steady` shocks have had theirs divided out."""
    variances, variance = np.empty(shocks.size), 1.0
    for t in range(shocks.size):
        variances[t], pushed = variance, reaction * shocks[t] ** 2
        kept, added = (inertia + pushed, 0.0) if steady else (inertia, pushed)
        variance = (1 - reaction - inertia + added) + kept * variance
    return variances
