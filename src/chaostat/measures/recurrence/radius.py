"""The radius at which a given share of the pairs of states recur, found without their distances."""

import math

import numpy as np

from chaostat._core.arrays import Array, Floats
from chaostat._core.jit import kernel
from chaostat.measures.matches import Templates, intervals, matches_of_each, templates
from chaostat.measures.recurrence.matrix import unbroken

# Scaled values span about 1. Distances this close are one distance, reached by different sums.
_SAME = 1e-11
_SAMPLED_PAIRS = 4000


def pair_total(x: Floats, y: Floats, dim: int, delay: int, band: int) -> int:
    """How many pairs of states could recur."""
    rows, columns = (unbroken(values, (dim - 1) * delay + 1) for values in (x, y))
    return int(rows.sum()) * int(columns.sum()) - _within_band(x, rows, dim, delay, band, math.inf)


def radius_for(
    x: Floats,
    y: Floats,
    dim: int,
    delay: int,
    band: int,
    wanted: int,
    slack: int,
    workers: int | None,
) -> float:
    """The widest radius that holds at most `wanted` pairs, or one that is only `slack` short.

    It is as good as 0 where more states than that are equal.
    """
    rows = templates(x, x.argsort(), dim, delay)
    columns = rows if x is y else templates(y, y.argsort(), dim, delay)
    has_row = unbroken(x, (dim - 1) * delay + 1)
    low, high = (
        0.0,
        float(max(rows.levels[-1] - columns.levels[0], columns.levels[-1] - rows.levels[0])),
    )
    radius, power = _first_guess(rows, columns, wanted)
    last: tuple[float, int] | None = None
    # No distance lies between `best` and `low`, and `high` holds too many.
    best, sides = _SAME, [True, False]
    while low < high - _SAME / 2:
        if not low <= radius < high - _SAME or len(set(sides[-4:])) == 1:
            radius = (low + high - _SAME) / 2
            sides.append(not sides[-1])
        tried = np.array([radius + _SAME])
        count = int(
            matches_of_each(rows, columns, tried, workers, x is y)[0, 1].sum(dtype=np.int64)
        )
        count -= _within_band(x, has_row, dim, delay, band, tried.item())
        inside, outside = _nearest_distances(rows.levels, columns.levels, tried)
        if count <= wanted:
            best, low = inside + _SAME, outside
            if wanted - count <= slack:
                break
        else:
            high = min(inside, radius)
        sides.append(count <= wanted)
        # The count grows as a power of the radius, which two distant counts give best.
        if last and radius * last[0] * count * last[1] and abs(count - last[1]) > 100:
            power = max(math.log(count / last[1]) / math.log(radius / last[0]), 0.1)
        last = radius, count
        radius *= ((wanted + 0.5) / max(count, 0.5)) ** (1 / max(power, 0.1))
    return best


def _first_guess(rows: Templates, columns: Templates, wanted: int) -> tuple[float, float]:
    """A radius from a sample of the pairs, and the power by which the count grows there."""
    count = min(_SAMPLED_PAIRS, 2 * len(rows.ranks))
    distances = np.sort(_sampled_distances(rows, columns, count))
    place = min(count * wanted // (len(rows.ranks) * len(columns.ranks)), count - 1)
    radius, narrower = distances.item(place), distances.item(place // 2)
    return radius, math.log(2) / math.log(radius / narrower) if 0 < narrower < radius else 1.0


@kernel
def _sampled_distances(rows: Templates, columns: Templates, count: int) -> Floats:
    """Two irrational strides spread the pairs evenly over the matrix."""
    distances = np.empty(count)
    for k in range(count):
        i = int(k * 0.7548776662466927 * len(rows.ranks)) % len(rows.ranks)
        j = int(k * 0.5698402909980532 * len(columns.ranks)) % len(columns.ranks)
        distances[k] = 0.0
        for c in range(rows.ranks.shape[1]):
            change = rows.levels[rows.ranks[i, c]] - columns.levels[columns.ranks[j, c]]
            distances[k] = max(distances[k], abs(change))
    return distances


def _nearest_distances(centres: Floats, levels: Floats, radius: Floats) -> tuple[float, float]:
    """Of all differences between two values: the largest within the radius, and the next."""
    return _around(centres, levels, intervals(centres, levels, radius)[0])


@kernel(_nrt=False)
def _around(centres: Floats, levels: Floats, reach: Array) -> tuple[float, float]:
    inside, outside = 0.0, np.inf
    for i in range(centres.size):
        low, high = reach[i, 0], reach[i, 1]
        if low < high:
            inside = max(inside, centres[i] - levels[low], levels[high - 1] - centres[i])
        if low > 0:
            outside = min(outside, centres[i] - levels[low - 1])
        if high < levels.size:
            outside = min(outside, levels[high] - centres[i])
    return inside, outside


@kernel(_nrt=False)
def _within_band(x: Floats, has_row: Array, dim: int, delay: int, band: int, radius: float) -> int:
    count = 0
    for lag in range(min(band, has_row.size)):
        for i in range(has_row.size - lag):
            recurs = has_row[i] & has_row[np.uint64(i + lag)]
            for c in range(dim):
                recurs &= (
                    abs(x[np.uint64(i + c * delay)] - x[np.uint64(i + c * delay + lag)]) <= radius
                )
            count += recurs * (2 if lag else 1)
    return count
