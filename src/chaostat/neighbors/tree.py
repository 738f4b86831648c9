"""The k-d tree behind every neighbour search.

Cells are halved along their widest side, so equal points always share a leaf. A leaf of equal
points may be of any size, and a search treats it as one point.
"""

from typing import NamedTuple

import numpy as np

from chaostat._core.arrays import Floats, Ints
from chaostat._core.jit import kernel

# The columns of `Tree.links`. A node holds points START to STOP. Its children are CHILD and
# CHILD + 1, and a leaf's CHILD is 0. AXIS is the side that was halved, or FLAT for equal points.
START, STOP, CHILD, PARENT, AXIS = range(5)
FLAT = -1


class Tree(NamedTuple):
    points: Floats
    """The points, reordered so that each node's are adjacent."""
    rows: Ints
    """The row that each of `points` came from."""
    links: Ints
    boxes: Floats
    """For each node: its lowest corner, its highest corner, and where it was halved."""


def build_tree(points: Floats, rows: Ints | None = None, leaf_size: int = 12) -> Tree:
    """Index `points`, or only the given `rows` of them. They must be finite, and at least one."""
    rows = np.arange(len(points)) if rows is None else rows.astype(np.int64)
    held = np.ascontiguousarray(points[rows], dtype=np.float64)
    room = 4 * len(rows) // leaf_size + 3
    links, boxes = np.empty((room, 5), np.int64), np.empty((room, 2 * held.shape[1] + 1))
    links[0] = 0, len(rows), 0, -1, 0
    done, made = 0, 1
    while True:
        done, made = _grow(held, rows, links, boxes, leaf_size, done, made)
        if done == made:
            return Tree(held, rows, links[:made], boxes[:made])
        links, boxes = np.concatenate((links, links)), np.concatenate((boxes, boxes))


@kernel(_nrt=False)
def _grow(
    points: Floats, rows: Ints, links: Ints, boxes: Floats, leaf_size: int, node: int, made: int
) -> tuple[int, int]:
    """Halve nodes in order until none is left or the arrays are full."""
    dim = points.shape[1]
    while node < made and made + 2 <= len(links):
        start, stop = links[node, START], links[node, STOP]
        axis, widest = FLAT, 0.0
        for c in range(dim):
            low = high = points[start, c]
            for i in range(np.uint64(start), np.uint64(stop)):
                value = points[i, np.uint64(c)]
                low = value if value < low else low
                high = value if value > high else high
            boxes[node, c], boxes[node, dim + c] = low, high
            if high - low > widest:
                axis, widest = c, high - low
        links[node, CHILD], links[node, AXIS] = 0, axis
        if axis != FLAT and stop - start > leaf_size:
            cut = boxes[node, axis] + widest / 2
            if cut <= boxes[node, axis]:  # The two ends are adjacent floats.
                cut = boxes[node, dim + axis]
            # Swapping every point, wanted or not, spares a branch that cannot be predicted.
            middle = np.uint64(start)
            for i in range(np.uint64(start), np.uint64(stop)):
                below = points[i, np.uint64(axis)] < cut
                for c in range(np.uint64(dim)):
                    points[i, c], points[middle, c] = points[middle, c], points[i, c]
                rows[i], rows[middle] = rows[middle], rows[i]
                middle += np.uint64(below)
            boxes[node, 2 * dim], links[node, CHILD] = cut, made
            links[made, START], links[made, STOP] = start, middle
            links[made + 1, START], links[made + 1, STOP] = middle, stop
            links[made, PARENT] = links[made + 1, PARENT] = node
            made += 2
        node += 1
    return node, made


@kernel(_nrt=False, forceinline=True)
def squared_gap(boxes: Floats, node: int | np.uint64, point: Floats) -> float:
    """The squared distance from `point` to a node's box."""
    dim, at = np.uint64(len(point)), np.uint64(node)
    total = 0.0
    for c in range(dim):
        gap = max(boxes[at, c] - point[c], point[c] - boxes[at, dim + c], 0.0)
        total += gap * gap
    return total


@kernel(_nrt=False, forceinline=True)
def next_node(links: Ints, node: int) -> int:
    """The node that follows this one's whole branch in a walk of the tree, or -1 at the end."""
    while node and node % 2 == 0:  # Second children have even numbers.
        node = links[node, PARENT]
    return node + 1 if node else -1
