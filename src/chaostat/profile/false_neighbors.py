"""What one more coordinate does to nearest neighbours: the tests of Kennel and of Cao."""

from dataclasses import dataclass

import numpy as np

from chaostat._core.arrays import Floats, Ints
from chaostat._core.threads import run_all
from chaostat._core.vectors import delay_vectors, spread
from chaostat.neighbors.search import nearest
from chaostat.neighbors.tree import build_tree
from chaostat.recording.recording import Recording, check_entries

_GROWTH_LIMIT = 10.0
_DISTANCE_LIMIT = 2.0
_POINTS_WORTH_A_THREAD = 3000


@dataclass(frozen=True, repr=False)
class FalseNeighborsRecord:
    dims: Ints
    fractions: Floats
    """The share of neighbours that the next coordinate moves 10 times their distance apart, or to
    more than two standard deviations."""
    growth: Floats
    """Cao's E: the mean factor by which the next coordinate lengthens the distance."""
    errors: Floats
    """Cao's E*: the mean distance in the next coordinate, in standard deviations."""
    delay: int
    theiler: int

    def __repr__(self) -> str:
        shares = zip(self.dims, self.fractions, strict=True)
        listed = ", ".join(f"{share:.1%} at dim {dim}" for dim, share in shares)
        return f"False neighbours (delay={self.delay}, theiler={self.theiler}): {listed}"


def false_neighbors(
    signal: Recording,
    most_dim: int,
    delay: int,
    theiler: int,
    *,
    references: int | None = None,
    slack: float = 0.0,
    workers: int | None = None,
) -> FalseNeighborsRecord:
    """Test each state's nearest distinct neighbour, in the Euclidean norm, at each dimension.

    Distances count as shorter by `slack`, as rounding holds distinct states a whole step apart.
    """
    check_entries(len(signal.rows(most_dim, delay, delay, theiler)), most_dim * signal.channels)
    deviation = np.sqrt(np.nanvar(signal.values, axis=0).sum())

    def test(dim: int) -> tuple[float, float, float]:
        rows = signal.rows(dim, delay, delay, theiler)
        vectors = delay_vectors(signal.values, dim, delay)
        tree = build_tree(vectors, rows)
        own = tree.rows if references is None else spread(rows, references)
        queries = tree.points if references is None else vectors[own]
        found, distances = nearest(
            tree, queries, 1, rows=own, theiler=theiler, distinct=True, workers=workers
        )
        kept = found[:, 0] >= 0
        if not kept.any():
            return np.nan, np.nan, np.nan
        following = signal.values[dim * delay :]
        gaps = following.take(own[kept], axis=0) - following.take(found[kept, 0], axis=0)
        added, before = np.einsum("ij,ij->i", gaps, gaps), distances[kept, 0] ** 2
        false = added > _GROWTH_LIMIT**2 * (1 + 1e-9) * (distances[kept, 0] - slack) ** 2
        false |= before + added > (_DISTANCE_LIMIT * deviation) ** 2
        return false.mean(), np.sqrt(1 + added / before).mean(), np.sqrt(added).mean() / deviation

    dims = np.arange(1, most_dim + 1)
    # Long series share out each search instead, which holds one tree at a time.
    side_by_side = _POINTS_WORTH_A_THREAD < len(signal.values) < 200_000
    if side_by_side:
        table = run_all(test, dims.tolist()[::-1], workers)[::-1]
    else:
        table = [test(dim) for dim in dims.tolist()]
    fractions, growth, errors = np.array(table).T
    return FalseNeighborsRecord(dims, fractions, growth, errors, delay, theiler)
