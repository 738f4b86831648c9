"""Whether a nonlinear return map predicts the next cycles better than a linear one.

In an oscillation driven by noise it does not, once cycles are compared at the same phase. In chaos
it does on every Poincaré section.
"""

import math
from typing import NamedTuple

import numpy as np

from chaostat._core.arrays import Floats, Ints
from chaostat._core.vectors import spread, unbroken_starts
from chaostat.linear.transform import normal_scores
from chaostat.models.state_space.basis import build_basis
from chaostat.models.state_space.regression import (
    compute_evidence,
    compute_linear_features,
    compute_whitened_features,
)
from chaostat.profile.profile import Profile

_MIN_CYCLE_COUNT, _MIN_SECTION_CYCLE_COUNT, _MAX_CYCLE_COUNT = 10, 25, 400
_CENTER_COUNT, _LENGTH_SCALES = 40, (0.8, 2.0)
# The weights of the trough, duration and peak of the last cycle, and of the one before.
_FEATURE_WEIGHTS = np.array([[1, 1, 1, 0, 0, 0], [0, 0, 1, 0, 0, 0], [3, 1, 3, 2, 1, 2]])
_SECTION_ALLOWANCE = 2.0
"""In nats. It offsets the prior cost of nonlinearity, which few cycles cannot repay."""


class _Section(NamedTuple):
    cycle_count: int
    gain: float
    """The log Bayes factor of nonlinear over linear maps, per cycle, for the best target."""
    variation: float
    """The sd of the following peaks and troughs, as a fraction of the range."""


def compute_cycle_statistics(profile: Profile) -> dict[str, float]:
    events = profile.events
    if not profile.oscillates:
        return {"min_return_map_gain": math.nan, "cycle_variation": math.nan}
    past, ahead = (4, 3) if len(events.traits) > 6 * _MIN_CYCLE_COUNT else (2, 1)
    usable = unbroken_starts(events.traits, past + ahead) + past - 1
    distinct = {(rows := np.intersect1d(each, usable)).tobytes(): rows for each in events.sections}
    overall, *others = (
        _evaluate_section(events.traits, spread(rows, _MAX_CYCLE_COUNT), past, ahead)
        for rows in distinct.values()
    )
    gains = [
        each.gain + _SECTION_ALLOWANCE / each.cycle_count
        for each in others
        if each.cycle_count >= _MIN_SECTION_CYCLE_COUNT
    ]
    variation = np.fmin.reduce([each.variation for each in (overall, *others)])
    return {"min_return_map_gain": min([overall.gain, *gains]), "cycle_variation": variation}


def _evaluate_section(cycles: Floats, rows: Ints, past: int, ahead: int) -> _Section:
    """Predict the `ahead` cycles after each of `rows` from the `past` cycles up to it."""
    if len(rows) < 2:
        return _Section(len(rows), math.nan, math.nan)
    following = np.hstack([cycles[rows + k] for k in range(1, ahead + 1)])
    extent = np.nanmax(cycles[:, 2]) - np.nanmin(cycles[:, 0])
    heights = following.reshape(len(rows), ahead, -1)[:, :, [0, 2]]
    variation = float(heights.std(axis=0).max() / extent)
    if len(rows) < _MIN_CYCLE_COUNT:
        return _Section(len(rows), math.nan, variation)
    width = cycles.shape[1]
    inputs = _standardize_robustly(np.hstack([cycles[rows - k] for k in range(past)]))
    targets, recent = _standardize_robustly(following), inputs[:, : 2 * width]
    linear = [
        compute_evidence(
            compute_linear_features(inputs[:, : count * width]), targets
        ).log_likelihood
        for count in {1, 2, past}
    ]
    older, nonlinear = compute_linear_features(inputs[:, 2 * width :])[:, :-1] / 2, []
    for weights in _FEATURE_WEIGHTS:
        # Further channels have the weight of the peak.
        weights = weights.reshape(2, 3)[:, np.minimum(np.arange(width), 2)].ravel()
        for length in _LENGTH_SCALES:
            metric = np.diag(weights / (np.linalg.norm(weights) * length))
            radial = compute_whitened_features(build_basis(recent, metric, _CENTER_COUNT), recent)
            nonlinear.append(compute_evidence(np.hstack([radial, older]), targets).log_likelihood)
    gain = (np.max(nonlinear, axis=0) - np.max(linear, axis=0)).max() / len(rows)
    return _Section(len(rows), float(gain), variation)


def _standardize_robustly(columns: Floats) -> Floats:
    """Average z-scores with normal scores, which limits outliers and yet keeps clusters apart."""
    scores = (columns - columns.mean(axis=0)) / (columns.std(axis=0) + 1e-9)
    return (scores + normal_scores(scores.round(6))) / 2
