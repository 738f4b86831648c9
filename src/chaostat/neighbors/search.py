"""Exact nearest neighbours in the Euclidean norm."""

import numpy as np

from chaostat._core.arrays import Floats, Ints
from chaostat._core.jit import kernel
from chaostat._core.threads import run_all, spans
from chaostat.neighbors.tree import AXIS, CHILD, FLAT, PARENT, START, STOP, Tree, squared_gap

_NEIGHBORS_A_TASK = 8192


def nearest(
    tree: Tree,
    queries: Floats,
    count: int,
    *,
    rows: Ints | None = None,
    theiler: int = 0,
    distinct: bool = False,
    workers: int | None = None,
) -> tuple[Ints, Floats]:
    """Return the rows of each query's `count` nearest points and their distances, nearest first.

    Given the queries' own `rows`, points within `theiler` rows of a query are passed over, itself
    included. `distinct` passes over points equal to it. Places left empty hold -1 and infinity.
    """
    queries = np.require(queries, np.float64, ["C", "W"])
    if rows is None:
        rows, theiler = np.zeros(len(queries), np.int64), -1
    own = np.require(rows, np.int64, ["C", "W"])
    found, squares = np.empty((len(queries), count), np.int64), np.empty((len(queries), count))
    floor = 0.0 if distinct else -1.0

    def search(span: tuple[int, int]) -> None:
        part = slice(*span)
        _search_each(tree, queries[part], own[part], theiler, floor, found[part], squares[part])

    run_all(search, spans(len(queries), max(_NEIGHBORS_A_TASK // count, 16)), workers)
    return found, np.sqrt(squares, out=squares)


@kernel(_nrt=False)
def _search_each(
    tree: Tree,
    queries: Floats,
    rows: Ints,
    theiler: int,
    floor: float,
    found: Ints,
    squares: Floats,
) -> None:
    for i in range(len(queries)):
        nearest_into(tree, queries[i], rows[i], theiler, floor, found[i], squares[i])


@kernel(_nrt=False)
def nearest_into(
    tree: Tree, point: Floats, row: int, theiler: int, floor: float, found: Ints, squares: Floats
) -> None:
    """Fill `found` with the rows nearest to `point`, and `squares` with their squared distances.

    Points within `theiler` rows of `row`, or at a squared distance of `floor` or less, are passed
    over: -1 and -1.0 pass over none. Nothing is allocated, so kernels may call this in a loop.
    """
    points, rows, links, boxes = tree
    dim, last = np.uint64(len(point)), len(found) - 1
    for place in range(last + 1):
        found[place], squares[place] = -1, np.inf
    worst, held = np.inf, 0
    node = np.uint64(0)
    while True:
        while links[node, CHILD]:
            above = point[np.uint64(links[node, AXIS])] >= boxes[node, dim + dim]
            node = np.uint64(links[node, CHILD] + above)
        start, size = links[node, START], links[node, STOP] - links[node, START]
        flat = links[node, AXIS] == FLAT
        # Queries start at different places among equal points, so that all of them get used.
        turn = row % size if flat else 0
        for offset in range(turn, turn + size):
            i = np.uint64(start + (offset if offset < size else offset - size))
            square = 0.0
            for c in range(dim):
                square += (points[i, c] - point[c]) ** 2
            if floor < square < worst:
                if abs(rows[i] - row) > theiler:
                    slot, one = np.uint64(held), np.uint64(1)
                    while slot and squares[slot - one] > square:
                        found[slot], squares[slot] = found[slot - one], squares[slot - one]
                        slot -= one
                    found[slot], squares[slot] = rows[i], square
                    worst, held = squares[last], min(held + 1, last)
            elif flat:
                break
        # Climb to the next far side that may hold something nearer.
        while True:
            if node == 0:
                return
            parent = np.uint64(links[node, PARENT])
            beyond = point[np.uint64(links[parent, AXIS])] - boxes[parent, dim + dim]
            if beyond * beyond < worst:
                far = np.uint64(links[parent, CHILD] + (not beyond >= 0))
                if far != node and squared_gap(boxes, far, point) < worst:
                    node = far
                    break
            node = parent
