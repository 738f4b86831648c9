"""Choosing the transform, the order and the kernel's scales by their marginal likelihood."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import logsumexp

from chaostat._core.arrays import Floats, Ints
from chaostat._core.vectors import runs_of, unbroken_starts
from chaostat.models.state_space.basis import build_basis
from chaostat.models.state_space.fitting import compute_lag_weights
from chaostat.models.state_space.model import Hyperparameters
from chaostat.models.state_space.regression import (
    compute_evidence,
    compute_linear_features,
    compute_whitened_features,
)
from chaostat.models.state_space.training_data import TrainingData

_MAX_ROW_COUNT, _CENTER_COUNT = 400, 48
_LENGTH_SCALES = (0.3, 0.55, 1.0, 2.0, 4.0, 8.0)
_LAG_DECAYS = (1.0, 0.45, 0.15)
# The negative log prior of each lag, and of the log transform.
_LAG_PENALTY, _LOG_PENALTY = 0.5, 1.0
_MAX_LOG_ODDS, _MAX_CANDIDATE_COUNT = 3.0, 48


@dataclass(frozen=True, eq=False)
class Candidate:
    data: TrainingData
    hyperparameters: Hyperparameters
    log_weight: float
    """The log of its prior times its marginal likelihood."""


class OrderSelection(NamedTuple):
    candidates: list[Candidate]
    """The most probable first."""
    log_bayes_factor: float
    """Of the nonlinear candidates against linear autoregressions."""
    row_count: int


class _GridPoint(NamedTuple):
    """Indices into the transforms, lag counts, `_LAG_DECAYS` and `_LENGTH_SCALES`."""

    transform: int
    order: int
    decay: int
    length: int


def select_order(
    data: TrainingData, lag_counts: list[int], rounding_step: float = 0.0
) -> OrderSelection:
    """Search the grid from a few starts, expanding every plausible point.

    `lag_counts` is ascending, and `rounding_step` is on the scale of the recording.
    """
    rows = runs_of(unbroken_starts(data.series, lag_counts[-1] + 1), _MAX_ROW_COUNT)
    rows = rows + lag_counts[-1]
    transforms = list_transforms(data, rounding_step)
    log_priors = [_compute_log_prior(each, rows) for each in transforms]
    shape = _GridPoint(len(transforms), len(lag_counts), len(_LAG_DECAYS), len(_LENGTH_SCALES))
    candidates: dict[_GridPoint, Candidate] = {}

    def evaluate_point(point: _GridPoint) -> None:
        if not all(0 <= index < size for index, size in zip(point, shape, strict=True)):
            return
        lag_count, transformed = lag_counts[point.order], transforms[point.transform]
        point = point._replace(decay=0) if lag_count == 1 else point
        if point in candidates:
            return
        settings = Hyperparameters(
            lag_count, _LENGTH_SCALES[point.length], _LAG_DECAYS[point.decay] ** (lag_count - 1)
        )
        states = _gather_states(transformed.series, rows, lag_count)
        weights = compute_lag_weights(settings, states.shape[1])
        metric = np.diag(weights / (np.linalg.norm(weights) * settings.length_scale))
        features = compute_whitened_features(build_basis(states, metric, _CENTER_COUNT), states)
        evidence = compute_evidence(features, transformed.series[rows])
        candidates[point] = Candidate(
            transformed,
            settings._replace(kernel_variance=float(evidence.kernel_variance.mean())),
            evidence.log_likelihood.sum() + log_priors[point.transform] - _LAG_PENALTY * lag_count,
        )

    for transform in range(shape.transform):
        for order in (0, 1, shape.order - 1):
            evaluate_point(_GridPoint(transform, order, int(order == 1), 3))
    expanded: set[_GridPoint] = set()
    while len(candidates) < _MAX_CANDIDATE_COUNT:
        ranked = sorted(candidates, key=lambda point: -candidates[point].log_weight)
        point = next((each for each in ranked if each not in expanded), None)
        threshold = candidates[ranked[0]].log_weight - _MAX_LOG_ODDS
        if point is None or candidates[point].log_weight < threshold:
            break
        expanded.add(point)
        for field, index in point._asdict().items():
            for move in (-1, 1):
                evaluate_point(point._replace(**{field: index + move}))

    linear_weights = [
        compute_evidence(
            compute_linear_features(_gather_states(each.series, rows, count)), each.series[rows]
        ).log_likelihood.sum() + log_prior - _LAG_PENALTY * count
        for each, log_prior in zip(transforms, log_priors, strict=True)
        for count in lag_counts
    ]  # fmt: skip
    ranked_candidates = sorted(candidates.values(), key=lambda each: -each.log_weight)
    # The nonlinear hypothesis spreads its prior over the kernel's scales too.
    nonlinear = logsumexp([each.log_weight for each in ranked_candidates])
    nonlinear -= math.log(shape.decay * shape.length)
    log_bayes_factor = float(nonlinear - logsumexp(linear_weights))
    return OrderSelection(ranked_candidates, log_bayes_factor, len(rows))


def list_transforms(data: TrainingData, rounding_step: float) -> list[TrainingData]:
    """Return `data` and, for one channel, three of its logarithms.

    Populations crowd against their minimum, so logarithms are taken from just below it.
    """
    if data.channel_count > 1:
        return [data]
    heights = data.series[np.isfinite(data.series)] - np.nanmin(data.series)
    offsets = [
        0.4 * heights.max(),
        *np.quantile(heights[heights > 0], [0.25, 0.03], method="lower"),
    ]
    min_offset = max(round(rounding_step / data.transform.sds[0], 6), 1e-6)
    return [data, *(data.take_logarithm(max(offset, min_offset)) for offset in offsets)]


def _compute_log_prior(data: TrainingData, rows: Ints) -> float:
    """Return the transform's log prior plus its log Jacobian at `rows`."""
    slopes = np.abs(data.transform.compute_slopes(data.series[rows]))
    return float(-np.log(slopes).sum()) - _LOG_PENALTY * (data.transform.log_offset is not None)


def _gather_states(series: Floats, rows: Ints, lag_count: int) -> Floats:
    return series.take(rows[:, None] + np.arange(-lag_count, 0), axis=0).reshape(len(rows), -1)
