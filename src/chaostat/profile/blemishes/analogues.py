"""The times at which a series was in a state like a given one."""

import functools

import numpy as np

from chaostat._core.arrays import Floats, Ints
from chaostat._core.vectors import spread
from chaostat.neighbors.search import nearest
from chaostat.neighbors.tree import Tree, build_tree

FEWEST_STATES = 40
_MOST_INDEXED = 20_000
_APART = 8  # Samples. Closer ones would share the blemish.


def around(values: Floats, times: Ints, offsets: Ints) -> Floats:
    """A row of `values` at `offsets` from each of `times`, with NaN beyond the ends."""
    at = times[:, None] + offsets
    return np.where((at >= 0) & (at < len(values)), values.take(at, mode="clip"), np.nan)


def complete(values: Floats, offsets: Ints) -> Ints:
    """The times that have a value, and one at each of `offsets`."""
    present = np.pad(np.isfinite(values), reach := int(np.abs(offsets).max()))
    shifted = [present[reach + offset :][: len(values)] for offset in (0, *offsets)]
    return np.flatnonzero(np.logical_and.reduce(shifted))


def index(states: Floats, times: Ints) -> Tree:
    """A tree of the states, whose rows are their times."""
    indexed = spread(np.arange(len(times)), _MOST_INDEXED)
    # Without a shake, equal states would all be given the same few analogues.
    tree = build_tree(states[indexed] + _shake(len(indexed), states.shape[1]))
    return tree._replace(rows=times[indexed][tree.rows])


@functools.lru_cache(maxsize=2)
def _shake(count: int, dim: int) -> Floats:
    return np.random.default_rng(0).normal(0, 1e-7, (count, dim))


def analogues(
    states: Floats,
    times: Ints,
    asked: Ints,
    workers: int | None,
    apart: int = _APART,
    count: int = 5,
    tree: Tree | None = None,
) -> tuple[Ints, Floats]:
    """The rows of `states` nearest to those `asked`, and their distances. `times` are the rows'."""
    found, distances = nearest(
        tree or index(states, times), states[asked], count, rows=times[asked], theiler=apart,
        workers=workers,
    )  # fmt: skip
    return np.searchsorted(times, found), distances
