"""How fast neighbouring states move apart: the curves of Rosenstein and of Kantz."""

from dataclasses import dataclass

import numpy as np

from chaostat._core.arrays import Floats, Ints
from chaostat._core.jit import kernel
from chaostat._core.threads import run_all, spans
from chaostat._core.vectors import delay_vectors, spread
from chaostat.neighbors.pairs import ON_THE_RADIUS
from chaostat.neighbors.search import nearest
from chaostat.neighbors.tree import CHILD, START, STOP, Tree, build_tree, next_node, squared_gap
from chaostat.recording.recording import Recording, check_entries

# Squares below this count as zero, so that the product of a batch of them cannot underflow.
_TINY = 1e-36
_BATCH = 8


@dataclass(frozen=True, repr=False)
class DivergenceRecord:
    steps: Ints
    values: Floats
    """The mean natural logarithm of the distance at each step, in the recording's units."""
    counts: Ints
    """How many reference states each mean is over. Distances of zero are left out."""
    method: str
    dim: int
    delay: int
    theiler: int
    radius: float | None

    def __array__(self, dtype: None = None, copy: bool | None = None) -> Floats:
        return np.array(self.values, dtype=dtype, copy=copy)

    def __repr__(self) -> str:
        return (
            f"Divergence curve ({self.method}; dim={self.dim}, delay={self.delay}, "
            f"theiler={self.theiler}): log distance {self.values[0]:.3f} at step 0, "
            f"{self.values[-1]:.3f} at step {self.steps[-1]}, from {self.counts.max():,} states"
        )


def divergence_curve(
    signal: Recording,
    dim: int,
    delay: int,
    theiler: int,
    steps: int,
    *,
    radius: float | None = None,
    references: int | None = None,
    workers: int | None = None,
) -> DivergenceRecord:
    """Follow each state's nearest distinct neighbour or, given a `radius`, all those within it."""
    rows = signal.rows(dim, delay, steps, theiler)
    check_entries(len(rows), dim * signal.channels)
    vectors = delay_vectors(signal.values, dim, delay)
    tree = build_tree(vectors, rows, 12 if radius is None else 24)
    # In the tree's own order, successive searches visit the same nodes.
    own = tree.rows if references is None else spread(rows, references)
    queries = tree.points if references is None else np.ascontiguousarray(vectors[own])
    channels = np.ascontiguousarray(signal.values.T)

    def follow(span: tuple[int, int]) -> Floats:
        part, totals = slice(*span), np.zeros((2, steps + 1))
        if radius is None:
            found, _ = nearest(
                tree, queries[part], 1, rows=own[part], theiler=theiler, distinct=True, workers=1
            )
            return follow_pairs(channels, dim, delay, own[part], found[:, 0], steps)
        limit = min(signal.to_unit(radius) * ON_THE_RADIUS, 1e100) ** 2
        _follow_balls(
            tree, channels, dim, delay, theiler, limit, queries[part], own[part],
            np.empty(len(rows), np.int64), np.empty((2, steps + 1)), totals,
        )  # fmt: skip
        return totals

    size = 4096 if radius is None else min(512, 50_000_000 // len(rows) + 1)
    pieces = spans(len(own), min(size, 4_000_000 // (steps + 1) + 1))
    logs, counts = np.sum(run_all(follow, pieces, workers, "Divergence"), axis=0)
    with np.errstate(invalid="ignore"):
        values = logs / counts / 2 + signal.log_extent
    method = "rosenstein" if radius is None else "kantz"
    return DivergenceRecord(
        np.arange(steps + 1), values, counts.astype(np.int64), method, dim, delay, theiler, radius
    )


def kantz_radius(
    signal: Recording, dim: int, delay: int, theiler: int, noise: float, workers: int | None
) -> float:
    """A few times the usual distance to the nearest neighbour, and above the noise."""
    start = divergence_curve(signal, dim, delay, theiler, 0, references=1000, workers=workers)
    usual = np.exp(np.nan_to_num(start.values[0] - signal.log_extent))
    return float(signal.from_unit(max(2.5 * usual, noise * np.sqrt(dim * signal.channels))))


def follow_pairs(
    channels: Floats, dim: int, delay: int, own: Ints, partners: Ints, steps: int
) -> Floats:
    """At each step, sum the pairs' log squared distances, and count those that are not zero."""
    totals = np.zeros((2, steps + 1))
    _follow_pairs(channels, dim, delay, own, partners, np.empty((2, steps + 1)), totals)
    return totals


@kernel(_nrt=False)
def _follow_pairs(
    channels: Floats, dim: int, delay: int, own: Ints, others: Ints, work: Floats, totals: Floats
) -> None:
    for i in range(len(own)):
        for step in range(work.shape[1]):
            work[0, step] = 0.0
        if others[i] >= 0:
            _add_squares(channels, dim, delay, own[i], others[i], work)
        _gather(i, len(own), 1.0, work, totals)


@kernel(_nrt=False)
def _follow_balls(
    tree: Tree,
    channels: Floats,
    dim: int,
    delay: int,
    theiler: int,
    limit: float,
    queries: Floats,
    own: Ints,
    found: Ints,
    work: Floats,
    totals: Floats,
) -> None:
    points, rows, links, boxes = tree
    for i in range(len(own)):
        point, count, node = queries[i], 0, 0
        while node >= 0:
            if squared_gap(boxes, node, point) <= limit:
                if links[node, CHILD]:
                    node = links[node, CHILD]
                    continue
                for j in range(np.uint64(links[node, START]), np.uint64(links[node, STOP])):
                    square = 0.0
                    for c in range(len(point)):
                        square += (points[j, c] - point[c]) ** 2
                    found[count] = rows[j]
                    count += (square <= limit) & (abs(rows[j] - own[i]) > theiler)
            node = next_node(links, node)
        for step in range(work.shape[1]):
            work[0, step] = 0.0
        for k in range(count):
            _add_squares(channels, dim, delay, own[i], found[k], work)
        _gather(i, len(own), 1 / max(count, 1), work, totals)


@kernel(_nrt=False, inline="always")
def _add_squares(
    channels: Floats, dim: int, delay: int, one: int, other: int, work: Floats
) -> None:
    """Add the squared distance of two states at each step to `work[0]`."""
    for channel in range(len(channels)):
        for c in range(dim):
            a, b = np.uint64(one + c * delay), np.uint64(other + c * delay)
            for step in range(np.uint64(work.shape[1])):
                work[0, step] += (channels[channel, a + step] - channels[channel, b + step]) ** 2


@kernel(_nrt=False)
def _gather(turn: int, turns: int, scale: float, work: Floats, totals: Floats) -> None:
    """Multiply `work[0]` into `work[1]`, so that one logarithm serves a whole batch."""
    for step in range(work.shape[1]):
        square = work[0, step] * scale
        before = work[1, step] if turn % _BATCH else 1.0
        work[1, step] = before * square if square > _TINY else before
        totals[1, step] += square > _TINY
    if turn % _BATCH == _BATCH - 1 or turn == turns - 1:
        for step in range(work.shape[1]):
            totals[0, step] += np.log(work[1, step])
