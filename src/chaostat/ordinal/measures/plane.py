"""The bounds of the complexity–entropy plane."""

import math
from dataclasses import dataclass

import numpy as np

from chaostat._core.arrays import Floats


@dataclass(frozen=True, eq=False)
class PlaneBounds:
    """The least and the greatest complexity that each normalised entropy allows."""

    entropy: Floats
    lower: Floats
    upper: Floats


def bounds(size: int, points: int = 200) -> PlaneBounds:
    """Both extremes have one odd probability beside several equal ones (Martin, Plastino, Rosso).

    On the lower bound the odd one is the largest, and no bin is empty. On the upper it is the
    smallest, and as many bins are empty as the entropy allows.
    """
    entropy = np.linspace(0, 1, points)
    nats = entropy * math.log(size)
    fewest = np.clip(np.floor(np.exp(nats)), 1, size - 1)
    lower = _disequilibrium(nats, np.full(points, size - 1.0), 1.0, size)
    upper = _disequilibrium(nats, fewest, 0.0, size)
    return PlaneBounds(entropy, entropy * lower, entropy * upper)


def _disequilibrium(nats: Floats, equal: Floats, extreme: float, size: int) -> Floats:
    """Find the odd probability by bisection, between `extreme` and evenness."""
    uneven, even = np.full(nats.size, extreme), 1 / (equal + 1)
    for _ in range(60):
        odd = (uneven + even) / 2
        too_low = _term(odd) + equal * _term((1 - odd) / equal) < nats
        uneven, even = np.where(too_low, odd, uneven), np.where(too_low, even, odd)

    def divergence(p: Floats | float) -> Floats:
        return _term((p + 1 / size) / 2) - (_term(p) + _term(1 / size)) / 2

    total = divergence(odd) + equal * divergence((1 - odd) / equal)
    total += (size - 1 - equal) * divergence(0.0)
    return np.maximum(total / (divergence(1.0) + (size - 1) * divergence(0.0)), 0)


def _term(p: Floats | float) -> Floats:
    return -p * np.log(np.maximum(p, 1e-300))
