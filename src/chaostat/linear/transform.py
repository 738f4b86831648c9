"""Turning a series Gaussian: by its ranks, or by the function that best fits an autoregression."""

from dataclasses import dataclass

import numpy as np

from chaostat._core.arrays import Array, Floats, Ints
from chaostat._core.blas import serial_blas
from chaostat._core.jit import kernel
from chaostat.linear.autoregression import Autoregression, best_autoregression

_MOST_FITTED = 30_000
_MOST_PIECES = 48
_TAIL_HEIGHTS = np.arange(-5, 5.1, 0.25)
# From one sd to the next. A faster growth is the edge of a pile, not a tail.
_MOST_GROWTH = 5
_MOST_SPLITS, _BENDS_A_SPLIT = 5, 4


def normal_scores(values: Floats) -> Floats:
    """Give each column a Gaussian distribution in the same order, keeping ties and gaps."""
    from scipy.special import ndtri

    # These are the mid-ranks of `scipy.stats.rankdata`, which takes half a second to import.
    present = np.isfinite(values.T)
    rows = np.where(present, values.T, np.inf).reshape(-1, len(values))
    order = (rows.argsort() + np.arange(len(rows))[:, None] * len(values)).ravel()
    ascending, fresh = rows.ravel()[order], np.ones(rows.size + 1, bool)
    fresh[1:-1], fresh[:: len(values)] = ascending[1:] != ascending[:-1], True
    edges = np.flatnonzero(fresh)
    (row, below), counts = np.divmod(edges[:-1], len(values)), np.diff(edges)
    sizes = np.maximum(present.reshape(rows.shape).sum(axis=1), 1)
    scores = np.empty(rows.size)
    scores[order] = np.repeat(ndtri((below + counts / 2) / sizes[row]), counts)
    return np.where(present, scores.reshape(present.shape), np.nan).T


def from_normal_scores(scores: Floats, values: Floats) -> Floats:
    """Undo `normal_scores(values)` for any `scores`, within the range of the values."""
    ascending = np.sort(values[np.isfinite(values)])
    return np.interp(scores, normal_scores(ascending), ascending)


@dataclass(frozen=True, eq=False)
class Transform:
    """An increasing function in straight pieces, from scaled values to latent ones."""

    knots: Floats
    heights: Floats

    @property
    def bends(self) -> bool:
        return self.knots.size > 2

    def to_latent(self, values: Floats) -> Floats:
        return _interpolate(values, self.knots, self.heights)

    def to_values(self, latent: Floats) -> Floats:
        return _interpolate(latent, self.heights, self.knots)

    def cost(self, values: Floats) -> float:
        """What to add to a model's cost on the latent scale: the Jacobian, and a price a knot."""
        log_slopes = np.log(np.diff(self.heights) / np.diff(self.knots))
        return 4.0 * (self.knots.size - 2) - 2 * float(_counts(values, self) @ log_slopes)


IDENTITY = Transform(np.array([0.0, 1.0]), np.array([0.0, 1.0]))


def best_transform(values: Floats, levels: Floats, width: float) -> Transform:
    """The identity, unless a bent one pays its way.

    `values` are the recorded `levels`, spread over cells of the given `width`.
    """
    from scipy.special import ndtr, ndtri

    values = _first_part(values)
    levels = np.sort(levels[: values.size][~np.isnan(values)])
    n = levels.size
    pieces = min(round(3 * n ** (1 / 3)), n // 15, _MOST_PIECES)
    reach = -ndtri(2.5 / n)
    marks = np.quantile(levels, ndtr(np.linspace(-reach, reach, pieces)), method="nearest")
    # Knots lie between cells. A value met twice is a pile, and needs one on each side.
    piles = marks[1:][marks[1:] == marks[:-1]]
    lower, upper = np.append(piles, levels.min()), np.append(marks, levels.max())
    knots = np.sort(np.append(lower - width / 2, upper + width / 2))
    below, first = np.unique(np.searchsorted(np.sort(values), knots), return_index=True)
    transform = Transform(knots[first], ndtri((below + 0.5) / (n + 1)))
    if not transform.bends:
        return IDENTITY
    transform = refit_transform(values, refit_transform(values, transform))
    if _total_cost(values, IDENTITY) <= _total_cost(values, transform):
        return IDENTITY
    for _ in range(_MOST_SPLITS):
        finer = refit_transform(values, _split_at_bends(transform, levels, width))
        if _total_cost(values, finer) >= _total_cost(values, transform):
            break
        transform = finer
    return transform


def with_tails(transform: Transform, values: Floats) -> Transform:
    """Carry a bent scale on past the recording's ends, for drawing new values.

    A tail that stretches goes on stretching as it did between 0 and 2 sd, at least. A recording
    tells nothing of how any other goes on, so that ends where the recording does.
    """
    latent = transform.to_latent(values)
    mean, sd = latent.mean(), latent.std()
    heights = np.union1d(transform.heights, mean + sd * _TAIL_HEIGHTS)
    knots = np.clip(transform.to_values(heights), 0, 1)
    for side in (-1, 1):
        centre, one, two = side * transform.to_values(mean + side * sd * np.arange(3))
        growth, beyond = (two - one) / (one - centre), side * (heights - mean) / sd - 2
        if 1 < growth < _MOST_GROWTH:
            tail = two + (two - one) * growth * (growth**beyond - 1) / (growth - 1)
            knots = np.where(beyond > 0, side * np.maximum(side * knots, tail), knots)
    return Transform(knots, heights)


def _split_at_bends(transform: Transform, ascending: Floats, width: float) -> Transform:
    """Halve the pieces beside the sharpest bends, where straight pieces fit worst."""
    bends = np.abs(np.diff(np.log(np.diff(transform.heights) / np.diff(transform.knots))))
    sharpest = np.argsort(bends, kind="stable")[-_BENDS_A_SPLIT:]
    pieces = np.union1d(sharpest, sharpest + 1)
    edges = np.searchsorted(ascending, transform.knots)
    first, stop = edges[pieces], edges[pieces + 1]
    middles = ascending[(first + stop) // 2 - 1]
    parted = (stop - first >= 8) & (middles < ascending[stop - 1])
    knots = np.union1d(transform.knots, middles[parted] + width / 2)
    return Transform(knots, transform.to_latent(knots))


def _first_part(values: Floats) -> Floats:
    return values[: np.searchsorted(np.cumsum(~np.isnan(values)), _MOST_FITTED) + 1]


def _total_cost(values: Floats, transform: Transform) -> float:
    return _model(values, transform).cost + transform.cost(values)


def _model(values: Floats, transform: Transform) -> Autoregression:
    return best_autoregression(transform.to_latent(values))


def _counts(values: Floats, transform: Transform) -> Array:
    pieces = np.searchsorted(transform.knots[1:-1], values[~np.isnan(values)])
    return np.bincount(pieces, minlength=transform.knots.size - 1)


@serial_blas()
def refit_transform(values: Floats, transform: Transform) -> Transform:
    """Give each piece the rise that is likeliest under the present autoregression."""
    values = _first_part(values)
    model, rises = _model(values, transform), np.diff(transform.heights)
    pieces = np.searchsorted(transform.knots[1:-1], values)
    along = (values - transform.knots[pieces]) / np.diff(transform.knots)[pieces]
    filtered = _filtered_ramps(pieces, along, model.taps, rises.size)
    filtered -= filtered.mean(axis=0)
    counts = _counts(values, transform) + 0.1
    precision = filtered.T @ filtered * (counts.sum() / len(filtered) / model.variance)
    # The likelihood is concave in the rises. Newton's steps are cut short to keep them positive.
    for _ in range(8):
        curvature = rises[:, None] * precision * rises + np.diag(counts)
        change = np.linalg.solve(curvature, counts - rises * (precision @ rises))
        rises = rises * (1 + change / max(1.0, -2 * change.min()))
    return Transform(transform.knots, np.append(0.0, np.cumsum(rises)))


@kernel
def _filtered_ramps(pieces: Ints, along: Floats, taps: Floats, count: int) -> Floats:
    """The latent series is a sum of ramps, one for each piece. Filter them all, passing over gaps.

    A value has climbed the ramps below its own piece, and its own by `along`.
    """
    rows, climbed, found = np.zeros((pieces.size, count)), np.zeros(count), 0
    for t in range(taps.size - 1, pieces.size):
        row, total = rows[found], 0.0
        for lag in range(taps.size):
            own = np.uint64(pieces[t - lag])
            row[own] += taps[lag] * along[t - lag]
            climbed[own] += taps[lag]
        complete = row[count - 1] == row[count - 1]  # A gap sorts into the last piece.
        for piece in range(count - 1, -1, -1):
            row[piece] = row[piece] + total if complete else 0.0
            total, climbed[piece] = total + climbed[piece], 0.0
        found += complete
    return rows[:found]


def _interpolate(x: Floats, xs: Floats, ys: Floats) -> Floats:
    """As `numpy.interp`, with the first and last pieces carried on."""
    pieces = np.searchsorted(xs[1:-1], x)
    return ys[pieces] + (x - xs[pieces]) * (np.diff(ys) / np.diff(xs))[pieces]
