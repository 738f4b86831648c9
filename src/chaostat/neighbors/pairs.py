"""Exact counts of the pairs of points within each of several radii."""

import numpy as np

from chaostat._core.arrays import Floats, Ints
from chaostat._core.jit import kernel
from chaostat._core.threads import run_all, spans
from chaostat.neighbors.tree import AXIS, CHILD, FLAT, START, STOP, Tree, build_tree, next_node

METRICS = ("chebyshev", "euclidean")
# Rounded data puts many pairs exactly on a radius, and a change of units must not move them off.
ON_THE_RADIUS = 1 + 1e-11
_LEAF_SIZE = 64
_PAIRS_A_TASK = 100_000_000


def count_pairs(
    points: Floats, rows: Ints, radii: Floats, theiler: int, metric: str, workers: int | None = None
) -> tuple[Ints, int]:
    """Count pairs of `rows`, more than `theiler` apart, within each radius and in all.

    `rows` and `radii` must ascend.
    """
    euclidean = metric == "euclidean"
    limits = np.append(np.minimum(radii * ON_THE_RADIUS, 1e100) ** (1 + euclidean), np.inf)
    held = np.ascontiguousarray(points[rows])
    tree = build_tree(held, leaf_size=_LEAF_SIZE)
    leaves = np.flatnonzero(tree.links[:, CHILD] == 0)
    sorted_columns, columns = np.ascontiguousarray(tree.points.T), np.ascontiguousarray(held.T)
    # Each point's Theiler window ends before this one.
    ends = np.searchsorted(rows, rows + theiler, side="right")

    def in_tree(span: tuple[int, int]) -> Ints:
        bins, block = np.zeros(len(limits), np.int64), np.empty(_LEAF_SIZE**2)
        _count_leaves(tree, sorted_columns, leaves[slice(*span)], limits, euclidean, block, bins)
        return bins

    def in_window(span: tuple[int, int]) -> Ints:
        bins, block = np.zeros(len(limits), np.int64), np.empty(_LEAF_SIZE**2)
        _count_windows(columns, span[0], span[1], ends, limits, euclidean, block, bins)
        return bins

    leaves_a_task = min(_PAIRS_A_TASK // (_LEAF_SIZE * len(rows)) + 1, 32)
    near = run_all(in_tree, spans(len(leaves), leaves_a_task), workers, "Pairs")
    close = run_all(in_window, spans(len(rows), 500_000 // (theiler + 1) + 1), workers)
    counts = np.cumsum(np.sum(near, axis=0) - np.sum(close, axis=0))
    return counts[:-1], int(counts[-1])


@kernel(_nrt=False)
def _count_leaves(
    tree: Tree,
    columns: Floats,
    leaves: Ints,
    limits: Floats,
    euclidean: bool,
    block: Floats,
    bins: Ints,
) -> None:
    """Bin the pairs inside each leaf, and those between it and all later points."""
    links, boxes = tree.links, tree.boxes
    dim = len(columns)
    for leaf in leaves:
        start, stop = links[leaf, START], links[leaf, STOP]
        node = 0
        while node >= 0:
            first, after = links[node, START], links[node, STOP]
            if after <= start:
                node = next_node(links, node)
                continue
            if first <= start and node != leaf:
                node = links[node, CHILD]
                continue
            least = most = 0.0
            for c in range(dim):
                gap = max(
                    boxes[node, c] - boxes[leaf, dim + c], boxes[leaf, c] - boxes[node, dim + c], 0
                )
                reach = max(
                    boxes[node, dim + c] - boxes[leaf, c], boxes[leaf, dim + c] - boxes[node, c]
                )
                least = least + gap * gap if euclidean else max(least, gap)
                most = most + reach * reach if euclidean else max(most, reach)
            low, high = _bin_of(limits, least), _bin_of(limits, most)
            size = stop - start
            if low == high:
                bins[low] += size * (size - 1) // 2 if node == leaf else size * (after - first)
            elif links[node, CHILD]:
                node = links[node, CHILD]
                continue
            else:
                # One point stands for a whole leaf of equal ones.
                copies = size if links[leaf, AXIS] == FLAT else 1
                others = after - first if links[node, AXIS] == FLAT else 1
                filled = 0
                for i in range(start, stop - copies + 1):
                    since = i + 1 if node == leaf else first
                    filled = _measure(
                        columns, i, since, after - others + 1, euclidean, block, filled
                    )
                _tally(block, filled, limits, low, high, copies * others, bins)
            node = next_node(links, node)


@kernel(_nrt=False)
def _count_windows(
    columns: Floats,
    start: int,
    stop: int,
    ends: Ints,
    limits: Floats,
    euclidean: bool,
    block: Floats,
    bins: Ints,
) -> None:
    """Bin the pairs that are too close in time to count."""
    # Literals would make Numba compile a second copy of each callee.
    filled = lowest = start - start
    once = lowest + 1
    for i in range(start, stop):
        for first in range(i + 1, ends[i], _LEAF_SIZE):
            after = min(first + _LEAF_SIZE, ends[i])
            filled = _measure(columns, i, first, after, euclidean, block, filled)
            if filled + _LEAF_SIZE > len(block):
                _tally(block, filled, limits, lowest, len(limits) - 1, once, bins)
                filled = 0
    _tally(block, filled, limits, lowest, len(limits) - 1, once, bins)


@kernel(_nrt=False, forceinline=True)
def _measure(
    columns: Floats, i: int, first: int, after: int, euclidean: bool, block: Floats, filled: int
) -> int:
    """Append to `block` the distances from point `i` to a run of points; squares if Euclidean."""
    count, source, place = np.uint64(after - first), np.uint64(first), np.uint64(filled)
    for c in range(len(columns)):
        own = columns[c, i]
        for j in range(count):
            gap = abs(columns[c, source + j] - own)
            before = block[place + j] if c else 0.0
            block[place + j] = before + gap * gap if euclidean else gap if gap > before else before
    return filled + after - first


@kernel(_nrt=False)
def _tally(
    block: Floats, filled: int, limits: Floats, low: int, high: int, weight: int, bins: Ints
) -> None:
    """Bin distances known to lie in bins `low` to `high`, in one vectorised pass a radius."""
    outside = filled
    for place in range(high, low, -1):
        limit, within = limits[place - 1], 0
        for j in range(filled):
            within += block[j] <= limit
        bins[place] += (outside - within) * weight
        outside = within
        if not within:
            return
    bins[low] += outside * weight


@kernel(_nrt=False, forceinline=True)
def _bin_of(limits: Floats, distance: float) -> int:
    place = 0
    for k in range(len(limits)):
        place += limits[k] < distance
    return place
