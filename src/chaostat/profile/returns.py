"""When a series returns to its earlier states. One that keeps its nature may do so at any time."""

from dataclasses import dataclass

import numpy as np

from chaostat._core.arrays import Floats, Ints
from chaostat._core.vectors import spread, unbroken_starts
from chaostat.neighbors.search import nearest
from chaostat.neighbors.tree import build_tree
from chaostat.profile.timescale import local_cycle

_LAGS = np.array([0, 1, 2, 3, 5, 8])
_DELAYS_A_CYCLE = 10
_MOST_INDEXED, _REFERENCES, _NEIGHBORS = 20_000, 1500, 3
_FEWEST_STATES = 40
# As a share of the sd. Without a shake, a clean rhythm would prefer the lags that repeat it best.
_SHAKE = 0.015
_THEILER_SHARE = 1 / 100


@dataclass(frozen=True, eq=False)
class Returns:
    times: Ints
    """The middle of each of some states, in order."""
    partners: Ints
    """The times of each one's nearest neighbours."""
    distances: Floats
    """To the nearest."""
    cycle: float

    @property
    def spread(self) -> float:
        """How far apart in time similar states lie, as a share of what chance gives."""
        apart = np.abs(self.times[:, None] - self.partners)
        chance = np.abs(self.times[:, None] - spread(self.times, 100))
        return float(apart.mean() / chance[chance >= apart.min()].mean())


def find_returns(values: Floats, flow: bool, workers: int | None) -> Returns | None:
    """None if the series holds too few states."""
    cycle = local_cycle(values)
    lags = _LAGS * max(round(min(cycle, len(values) / 20) / _DELAYS_A_CYCLE), 1)
    usable = spread(unbroken_starts(values, lags[-1] + 4), _MOST_INDEXED)
    if len(usable) < _FEWEST_STATES:
        return None
    rng = np.random.default_rng(0)
    # A flow is read between its samples. Else a forcing in step with them would fix their phase.
    u = rng.random((len(usable), 1, 1)) * flow
    cubic = (
        -u * (u - 1) * (u - 2) / 6,
        (u * u - 1) * (u - 2) / 2,
        -u * (u + 1) * (u - 2) / 2,
        u * (u * u - 1) / 6,
    )
    parts = [weight * values[usable[:, None] + lags + k] for k, weight in enumerate(cubic)]
    states = np.sum(parts, axis=0).reshape(len(usable), -1)
    states += rng.normal(0, _SHAKE * states.std() + 1e-9, states.shape)
    own = spread(np.arange(len(usable)), _REFERENCES)
    apart = min(max(_THEILER_SHARE, 2 * lags[-1] / len(values)), 0.1)
    found, distances = nearest(
        build_tree(states), states[own], _NEIGHBORS, rows=own, theiler=int(apart * len(usable)),
        workers=workers,
    )  # fmt: skip
    middles = usable + lags[-1] // 2 + 1
    return Returns(middles[own], middles[found], distances[:, 0], cycle)
