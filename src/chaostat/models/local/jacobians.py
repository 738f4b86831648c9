"""Local Jacobians along a recorded orbit, from how the orbits beside it move.

In a flow each neighbour is slid along its own orbit to its closest approach, before the step and
after it. What is left is the motion across the orbit: the neutral direction, and the curvature
along the orbit, drop out.
"""

from dataclasses import dataclass

import numpy as np

from chaostat._core.arrays import Floats, Ints
from chaostat._core.jit import kernel
from chaostat._core.threads import run_all, spans
from chaostat.neighbors.search import nearest
from chaostat.neighbors.tree import Tree

# The distance, in an attractor of unit variance, at which curvature is taken to rival slope.
_BEND = 0.3
_RIDGE = 1e-4
# A neighbour is slid back into step this often, so that it cannot skip to another loop.
_LEG = 4
# Over this share of a step, an orbit is as good as straight.
_STRAIGHT = 0.06
# This many states are fitted side by side, along the last axis, so that the work vectorises.
_LANES = 64


@dataclass(frozen=True)
class Jacobians:
    """Each is fitted as a weighted sum of neighbours, which cannot match every displacement."""

    forward: Floats
    """Shape (states, d, d): where the sum that best matches a displacement ends up."""
    resolved: Floats
    """The same sum before the step. Growth measured from it is free of the ridge's shrinkage."""
    widest: Floats
    """Shape (states, d): the displacement of the farthest neighbour."""
    radii: Floats
    """The distance to the nearest neighbour."""


def local_jacobians(
    points: Floats,
    tree: Tree,
    rows: Ints,
    *,
    stride: int,
    count: int,
    theiler: int,
    blur: float,
    flow: bool,
    workers: int | None = None,
) -> Jacobians:
    """Fit the map over `stride` steps at each of `rows`, on `count` neighbouring orbits.

    `blur` is the noise in a coordinate. Rows of `tree` must have states `stride` steps on.
    """
    dim = points.shape[1]
    maps, widest = np.zeros((len(rows), 2, dim, dim)), np.zeros((len(rows), dim))
    radii = np.empty(len(rows))

    def fit(span: tuple[int, int]) -> None:
        part = slice(*span)
        own = rows[part]
        found, _ = nearest(
            tree, points[own], count * (2 if flow else 1), rows=own, theiler=theiler, workers=1
        )
        offsets, nuggets = np.zeros((2, count + 1, dim, _LANES)), np.ones((count + 1, _LANES))
        factor, fitted = np.empty((count + 1, count + 1, _LANES)), np.empty((2, dim, dim, _LANES))
        scratch = np.empty((3, dim)), np.empty(count, np.int64)
        for first, stop in spans(len(own), _LANES):
            batch = slice(span[0] + first, span[0] + stop)
            _gather(
                points, rows[batch], found[first:stop], stride, max(theiler // 2, 1) * flow,
                float(blur), *scratch, offsets, nuggets, widest[batch], radii[batch],
            )  # fmt: skip
            _regress(offsets, nuggets, factor, fitted)
            maps[batch] = fitted.transpose(3, 0, 1, 2)[: stop - first]

    run_all(fit, spans(len(rows), 256), workers)
    return Jacobians(maps[:, 1], maps[:, 0], widest, radii)


@kernel(_nrt=False)
def _gather(
    points: Floats,
    rows: Ints,
    found: Ints,
    stride: int,
    apart: int,
    blur: float,
    work: Floats,
    kept: Ints,
    offsets: Floats,
    nuggets: Floats,
    widest: Floats,
    radii: Floats,
) -> None:
    """Fill in each neighbour's offset before and after the step, and how far it can be trusted.

    Neighbours fewer than `apart` rows from each other are one orbit. It is 0 for a map.
    """
    dim, before, after, velocity = points.shape[1], work[0], work[1], work[2]
    for i in range(len(rows)):
        own, count = rows[i], 0
        least, most = np.inf, 0.0
        for row in found[i]:
            if row < 0 or count == len(kept):
                break
            if apart:
                repeats = 0
                for k in range(count):
                    repeats += abs(kept[k] - row) < apart
                if repeats:
                    continue
                time = _slide(points, float(row), points[own], before, velocity)
                if not abs(time - own) >= apart:
                    continue
                for done in range(0, stride, _LEG):
                    leg = min(_LEG, stride - done)
                    time = _slide(points, time + leg, points[own + done + leg], after, velocity)
                if np.isnan(time):
                    continue
            else:
                for c in range(dim):
                    before[c] = points[row, c] - points[own, c]
                    after[c] = points[row + stride, c] - points[own + stride, c]
            square = 0.0
            for c in range(dim):
                offsets[0, count, c, i], offsets[1, count, c, i] = before[c], after[c]
                square += before[c] ** 2
            least = min(least, square)
            if square > most:
                most = square
                for c in range(dim):
                    widest[i, c] = before[c]
            kept[count] = row
            count += 1
        radii[i] = np.sqrt(least)
        # The state itself is one more observation. Any places after it are given no trust.
        for p in range(len(nuggets)):
            nuggets[p, i] = blur * blur + _RIDGE * most / 2 + 1e-14 if p <= count else np.inf
            for c in range(dim if p >= count else 0):
                offsets[0, p, c, i] = offsets[1, p, c, i] = 0.0


@kernel(_nrt=False, fastmath={"contract"})
def _slide(points: Floats, time: float, target: Floats, offset: Floats, velocity: Floats) -> float:
    """Find when the orbit, interpolated by cubics, passes `target`. NaN if it meets a gap."""
    for attempt in range(5):
        if not 1 <= time < len(points) - 2:
            return np.nan
        i = np.uint64(time - 1)
        u = time - 1 - i
        along = speed = 0.0
        for c in range(len(target)):
            p0, p1 = points[i, c], points[i + np.uint64(1), c]
            p2, p3 = points[i + np.uint64(2), c], points[i + np.uint64(3), c]
            cubic = (p3 - p0) * (1 / 6) + (p1 - p2) * 0.5
            square = (p0 + p2) * 0.5 - p1
            linear = p2 - p1 - square - cubic
            offset[c] = p1 - target[c] + u * (linear + u * (square + u * cubic))
            velocity[c] = linear + u * (2 * square + 3 * u * cubic)
            along += offset[c] * velocity[c]
            speed += velocity[c] * velocity[c]
        shift = along / (speed + 1e-30)
        if np.isnan(shift):
            return np.nan
        if abs(shift) < _STRAIGHT:
            for c in range(len(target)):
                offset[c] -= shift * velocity[c]
            return time - shift
        if attempt < 4:
            time -= min(max(shift, -2.0), 2.0)
    return time


@kernel(_nrt=False, fastmath={"contract"})
def _regress(offsets: Floats, nuggets: Floats, factor: Floats, maps: Floats) -> None:
    """A quadratic fit in its dual form, which needs fewer neighbours than it has terms.

    The cubic terms that it leaves out count as noise, so far neighbours weigh less.
    """
    count, dim = offsets.shape[1:3]
    for p in range(count):
        for q in range(p + 1):
            entry, nugget = factor[p, q], nuggets[p]
            for i in range(_LANES):
                entry[i] = 0.0
            for c in range(dim):
                _add_product(entry, 1.0, offsets[0, p, c], offsets[0, q, c])
            for i in range(_LANES if p == q else 0):
                nugget[i] += entry[i] ** 3 * _BEND**-4
            for i in range(_LANES):
                entry[i] += 1 + entry[i] * entry[i] * _BEND**-2
            for k in range(q):
                _add_product(entry, -1.0, factor[p, k], factor[q, k])
            if p == q:
                for i in range(_LANES):
                    entry[i] = 1 / np.sqrt((entry[i] if entry[i] > 0 else 0.0) + nugget[i])
            else:
                _scale(entry, factor[q, q])
    for side in range(2):
        for p in range(count):
            for c in range(dim):
                for q in range(p):
                    _add_product(offsets[side, p, c], -1.0, factor[p, q], offsets[side, q, c])
                _scale(offsets[side, p, c], factor[p, p])
        for a in range(dim):
            for c in range(dim):
                entry = maps[side, a, c]
                for i in range(_LANES):
                    entry[i] = 0.0
                for p in range(count):
                    _add_product(entry, 1.0, offsets[side, p, a], offsets[0, p, c])


@kernel(_nrt=False, forceinline=True)
def _add_product(total: Floats, sign: float, one: Floats, other: Floats) -> None:
    for i in range(len(total)):
        total[i] += sign * one[i] * other[i]


@kernel(_nrt=False, forceinline=True)
def _scale(values: Floats, factors: Floats) -> None:
    for i in range(len(values)):
        values[i] *= factors[i]
