"""Do similar states have similar futures?"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from chaostat._core.arrays import Floats, Ints, typical_size
from chaostat._core.vectors import spread
from chaostat.linear.transform import from_normal_scores, normal_scores
from chaostat.neighbors.polynomial import fit_polynomials
from chaostat.neighbors.search import nearest
from chaostat.neighbors.tree import build_tree
from chaostat.profile.states import States, reconstruct

_REFERENCES = 600
_MOST_INDEXED = 20_000
_BEYOND_DOUBT = 0.05
_FLOW_HORIZONS = (0.0, 0.3, 0.8, 2.0)
_MAP_HORIZONS = (1, 2, 4)


@dataclass(frozen=True)
class Forecast:
    """Held-out errors of local linear models, which see no state near in time to their own."""

    error: float
    """The mean absolute error one step ahead."""
    noise: float
    """A robust standard deviation of that error, and so a bound on the observation noise."""
    gain: float
    """The error over that of a global linear model, at the horizon where it is least."""
    rms_error: float
    """The root mean square error one step ahead."""


def forecast(states: States, theiler: int, workers: int | None) -> Forecast:
    plan, points = states.reconstruction, states.points
    pace = plan.pace
    horizons = np.array([*map(pace.steps, _FLOW_HORIZONS)] if pace.flow else _MAP_HORIZONS)
    horizons[0] = pace.up  # A whole sample of the recording.
    usable, plenty = states.rows(horizons[-1]), len(states.rows()) / 2
    while len(usable) < plenty and len(horizons) > 2:  # Gaps leave few long stretches.
        horizons = horizons[:-1]
        usable = states.rows(horizons[-1])

    def targets_of(series: Floats) -> Floats:
        return np.hstack([np.roll(series, 1 - plan.span - ahead, axis=0) for ahead in horizons])

    targets = targets_of(states.series)
    own = spread(usable, _REFERENCES)
    found, distances = nearest(
        build_tree(points, spread(usable[:: 2 if pace.flow else 1], _MOST_INDEXED), leaf_size=16),
        points[own],
        12 + 2 * points.shape[1],
        rows=own,
        theiler=round(theiler / pace.interval) + plan.span,
        workers=workers,
    )
    with np.errstate(invalid="ignore"):
        weights = np.nan_to_num(1.05 - (distances / distances[:, -1:]) ** 2, nan=1.0) ** 2
    local = fit_polynomials(
        points, targets, points[own], found, degree=1, ridge=3e-3, weights=weights, workers=workers
    )
    truth = targets[own]
    misses = np.abs(local[:, :, 0] - truth)

    def by_horizon(errors: Floats) -> Floats:
        return np.abs(errors).reshape(len(own), len(horizons), -1).mean(axis=(0, 2)) + 1e-12

    errors, sample = by_horizon(misses), spread(usable, 3000)
    gains = errors / by_horizon(_linear_forecast(points, targets, sample, own) - truth)
    if _BEYOND_DOUBT < gains.min() < 0.9:
        undistorted = _undistorted_forecast(states, targets_of, sample, own)
        gains = np.maximum(gains, errors / by_horizon(undistorted - truth))
    first = misses[:, : states.series.shape[1]]
    noise = typical_size(first) * math.sqrt(pace.down)
    return Forecast(float(errors[0]), noise, float(gains.min()), math.sqrt(np.mean(first**2)))


def _linear_forecast(points: Floats, targets: Floats, sample: Ints, own: Ints) -> Floats:
    design = np.column_stack((points[sample], np.ones(len(sample))))
    weights = np.linalg.lstsq(design.T @ design, design.T @ targets[sample], rcond=1e-13)[0]
    return points[own] @ weights[:-1] + weights[-1]


def _undistorted_forecast(
    states: States, targets_of: Callable[[Floats], Floats], sample: Ints, own: Ints
) -> Floats:
    """A linear forecast of the series made Gaussian, which undoes a nonlinear sensor."""
    series, channels = states.series, states.series.shape[1]
    scores = np.ascontiguousarray(normal_scores(series))
    points = reconstruct(scores, states.reconstruction).points
    guesses = _linear_forecast(points, targets_of(scores), sample, own)
    for k, column in enumerate(series.T):
        guesses[:, k::channels] = from_normal_scores(guesses[:, k::channels], column)
    return guesses
