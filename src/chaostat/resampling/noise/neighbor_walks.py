"""Series made by stepping to the successor of a random neighbour of the present state.

The nearest-neighbour bootstrap and pseudo-periodic surrogates differ only in the odds.
"""

import math
from dataclasses import dataclass

import numpy as np

from chaostat._core.arrays import Array, Floats, Ints
from chaostat._core.errors import InputError
from chaostat._core.jit import kernel
from chaostat._core.options import whole_number
from chaostat._core.threads import run_all, spans
from chaostat._core.vectors import delay_vectors, unbroken_starts
from chaostat.linear.autoregression import best_autoregression
from chaostat.neighbors.search import nearest
from chaostat.neighbors.tree import build_tree
from chaostat.profile.embedding import choose_embedding
from chaostat.recording.grid import unit_scale
from chaostat.recording.recording import MOST_COORDINATES, as_recording, check_entries

_MOST_NEIGHBORS = 64
_PERIODIC_NEIGHBORS = 24
_MOST_AUTOMATIC_DIM = 6
_STATES_AT_ONCE = 4096


@dataclass(frozen=True, eq=False)
class NeighborWalk:
    """Draws walks over the recording's delay vectors, giving the newest value of each."""

    newest: Array
    successors: Array
    """For each state, the states that follow its neighbours."""
    cumulative_odds: Array
    """One row for each state, or one for them all."""
    length: int

    def __call__(self, rng: np.random.Generator) -> Array:
        states, length = len(self.successors), self.length
        path = np.empty(length, np.int64)
        start = int(rng.integers(states))
        _walk(self.successors, self.cumulative_odds, start, rng.random(length), path)
        return self.newest[path]


def neighbor_bootstrap(
    series: Array,
    *,
    dim: int | None = None,
    delay: int = 1,
    neighbors: int | None = None,
    workers: int | None = None,
) -> NeighborWalk:
    """Prepare Lall and Sharma's bootstrap: the j-th nearest state is followed with odds 1/j."""
    values = unit_scale(series).values
    if dim is None:
        order = best_autoregression(values).order
        dim = min(max(order, 1), _MOST_AUTOMATIC_DIM)
    if neighbors is None:
        neighbors = min(round(math.sqrt(series.size)), _MOST_NEIGHBORS)
    neighbors = whole_number("neighbors", neighbors, least=2)
    ends, successors, _ = _neighbor_table(values, dim, delay, neighbors, workers)
    odds = np.cumsum(1 / np.arange(1, neighbors + 1))
    return NeighborWalk(
        series[ends], successors, (odds / odds[-1]).astype(np.float32)[None], series.size
    )


def pseudo_periodic_surrogates(
    series: Array, *, dim: int | None, delay: int | None, workers: int | None = None
) -> NeighborWalk:
    """Prepare Small, Yu and Harrison's surrogates: odds fall as exp(-distance / radius).

    The radius makes the walk leave the recording's own track at every other step, which gives
    the most separate stretches of two or more steps in common with it.
    """
    from scipy.optimize import brentq

    if dim is None or delay is None:
        given = None if delay is None else whole_number("delay", delay)
        chosen = choose_embedding(
            as_recording(series, nan_policy="omit"), delay=given, workers=workers
        )
        # One coordinate cannot tell the rising half of a cycle from the falling one.
        dim, delay = max(chosen.dim, 2) if dim is None else dim, chosen.delay
    count = min(_PERIODIC_NEIGHBORS, series.size // 4)
    ends, successors, distances = _neighbor_table(
        unit_scale(series).values, dim, delay, count, workers
    )
    distances -= distances[:, :1]
    sample = distances[:: 1 + len(distances) // _STATES_AT_ONCE].astype(np.float64)

    def excess_staying(log_radius: float) -> float:
        return float(np.mean(1 / np.exp(-sample / math.exp(log_radius)).sum(axis=1))) - 0.5

    # With many identical states the walk changes track often enough at the smallest radius.
    log_radius = brentq(excess_staying, -30, 5, xtol=0.01) if excess_staying(-30) > 0 else -30
    distances /= -math.exp(log_radius)
    odds = np.cumsum(np.exp(distances, out=distances), axis=1, out=distances)
    odds /= odds[:, -1:].copy()
    return NeighborWalk(series[ends], successors, odds, series.size)


def _neighbor_table(
    values: Floats, dim: int, delay: int, count: int, workers: int | None
) -> tuple[Ints, Array, Array]:
    """Each state's last sample, the successors of its `count` nearest states, and their distances.

    A state touches no gap, and is among its own neighbours unless a gap follows it.
    """
    span = (whole_number("dim", dim, most=MOST_COORDINATES) - 1) * whole_number("delay", delay) + 1
    starts = unbroken_starts(values, span)
    followed = np.flatnonzero(np.diff(starts) == 1)
    if followed.size < count:
        raise InputError(
            f"The series is too short: dimension {dim}, delay {delay} and {count} neighbours need "
            f"{count} stretches of {span + 1:,} values without gaps, and it has {followed.size:,}."
        )
    check_entries(values.size, max(dim, count))
    # Identical states would all be given the same few neighbours; a fixed jitter shares them out.
    jittered = values + 1e-9 * np.random.default_rng(0).random(values.size)
    states = delay_vectors(jittered, dim, delay)[starts]
    tree = build_tree(states, followed)
    successors = np.empty((len(states), count), np.int32)
    distances = np.empty((len(states), count), np.float32)

    def search(piece: tuple[int, int]) -> None:
        rows = slice(*piece)
        found, distances[rows] = nearest(tree, states[rows], count, workers=1)
        successors[rows] = found + 1

    run_all(search, spans(len(states), _STATES_AT_ONCE), workers, "Neighbours")
    return starts + span - 1, successors, distances


@kernel
def _walk(successors: Array, odds: Array, state: int, uniforms: Floats, path: Ints) -> None:
    for t in range(path.size):
        path[t] = state
        row, choice = min(state, odds.shape[0] - 1), 0
        while choice < odds.shape[1] - 1 and odds[row, choice] < uniforms[t]:
            choice += 1
        state = successors[state, choice]
