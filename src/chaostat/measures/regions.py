"""Finding the stretch of a curve that is straight, for every curve that is fitted."""

from dataclasses import dataclass

import numpy as np

from chaostat._core.arrays import Floats

_MOST_ENDS = 60
# No measured curve is straighter than this, so a longer region wins over a luckier one.
_WOBBLE = 0.04


@dataclass(frozen=True)
class Region:
    first: int
    last: int
    """Inclusive."""
    misfit: float
    """The curve's departure from a line, as a share of its rise."""
    scatter: float
    """The standard deviation of the slope among regions that are nearly as good."""


def scaling_region(x: Floats, y: Floats, errors: Floats, shortest: float) -> Region | None:
    """Choose the rising region, at least `shortest` wide, whose slope is least in doubt.

    `errors` are the standard errors of `y`. Points where `y` is NaN are out of bounds, as those
    below the floor of noise should be. None means that no region rises.
    """
    allowed = np.isfinite(y)
    ends = np.flatnonzero(allowed)
    ends = ends[:: len(ends) // _MOST_ENDS + 1]
    first, last = (ends[side] for side in np.triu_indices(len(ends), 1))
    u, v = x - x[:1], np.where(allowed, y - y[ends[:1]].sum(), 0.0)
    sums = np.cumsum(np.pad([allowed, u, v, u * u, u * v, v * v], ((0, 0), (1, 0))), axis=1)
    size = last - first + 1
    share, mu, mv, uu, uv, vv = (sums[:, last + 1] - sums[:, first]) / size
    slopes = (uv - mu * mv) / (uu - mu * mu)
    residuals = np.sqrt(np.maximum(vv - mv * mv - slopes * (uv - mu * mv), 0))
    widths = x[last] - x[first]
    valid = np.flatnonzero((share == 1) & (widths >= shortest * (1 - 1e-9)) & (slopes > 0))
    if not valid.size:
        return None
    rises = (slopes * widths)[valid]
    doubts = (4 * residuals[valid] + errors[first[valid]] + _WOBBLE) / rises
    best = np.argmin(doubts)
    return Region(
        int(first[valid[best]]),
        int(last[valid[best]]),
        float(residuals[valid[best]] / rises[best]),
        float(slopes[valid[doubts <= 1.5 * doubts[best]]].std()),
    )


def slope(x: Floats, y: Floats) -> float:
    """The least-squares slope through the finite points, or NaN if there are not two."""
    kept = np.isfinite(y)
    if kept.sum() < 2:
        return np.nan
    centred = x[kept] - x[kept].mean()
    return float(centred @ (y[kept] - y[kept].mean()) / (centred @ centred))
