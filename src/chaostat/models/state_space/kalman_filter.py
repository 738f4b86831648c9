"""The extended Kalman filter of a state-space model, over an interleaved series."""

from typing import NamedTuple

import numpy as np

from chaostat._core.arrays import Floats, Ints
from chaostat._core.jit import kernel
from chaostat.models.state_space.basis import Transition, evaluate_transition

MAX_INNOVATION_SD = 3.5
"""The variance of a prediction is inflated until its innovation is within this many sd."""


class FilteredSeries(NamedTuple):
    means: Floats
    covariances: Floats
    """Of the state that ends just before each of the requested stops."""
    innovations: Floats
    innovation_variances: Floats
    """Of each value, given all earlier ones. NaN at gaps and within the first state."""


def filter_series(
    transition: Transition,
    series: Floats,
    observation_variances: Floats,
    process_variances: Floats,
    stops: Ints,
) -> FilteredSeries:
    """Filter standardized `series` of shape (samples, channels), with NaN at gaps.

    Both variances have one entry for each channel. `stops` are ascending, positive sample indices.
    """
    size, values = transition.input_count, np.ascontiguousarray(series).ravel()
    result = FilteredSeries(
        np.empty((len(stops), size)), np.empty((len(stops), size, size)),
        *np.full((2, len(values)), np.nan),
    )  # fmt: skip
    _filter_values(
        transition, values, np.array([observation_variances, process_variances]),
        float(np.nanmax(np.abs(values), initial=0)) + 1, stops * series.shape[1], result,
        np.zeros((3, size + 1)), np.eye(size + 1), transition.allocate_workspace(),
    )  # fmt: skip
    return result


@kernel(_nrt=False)
def _filter_values(
    transition: Transition,
    values: Floats,
    variances: Floats,
    bound: float,
    stops: Ints,
    result: FilteredSeries,
    vectors: Floats,
    covariance: Floats,
    workspace: Floats,
) -> None:
    """The last entry of `mean`, `cross` and `covariance` is the value that follows the state."""
    size, stop_index = len(covariance) - 1, 0
    mean, gradient, cross = vectors[0], vectors[1], vectors[2]
    for t in range(len(values)):
        channel = t % variances.shape[1]
        observation_variance, cross[size] = variances[0, channel], variances[1, channel]
        mean[size] = evaluate_transition(transition, mean, channel, gradient, workspace)
        for a in range(size):
            total = 0.0
            for b in range(size):
                total += covariance[a, b] * gradient[b]
            cross[a] = total
            cross[size] += total * gradient[a]
        # Without a whole state, or after divergence, the prediction is the marginal distribution.
        if t < size or not (abs(mean[size]) < bound and 0 < cross[size] < bound * bound):
            for a in range(size):
                cross[a] = 0.0
            mean[size], cross[size] = 0.0, 1.0
        innovation, precision = values[t] - mean[size], 0.0
        if np.isnan(innovation):
            innovation = 0.0
        else:
            if t >= size:
                result.innovations[t] = innovation
                result.innovation_variances[t] = cross[size] + observation_variance
            min_variance = (innovation / MAX_INNOVATION_SD) ** 2 - observation_variance
            cross[size] = max(cross[size], min_variance)
            precision = 1 / (cross[size] + observation_variance)
        for a in range(size + 1):
            covariance[a, size] = covariance[size, a] = cross[a]
        for a in range(size):
            mean[a] = mean[a + 1] + precision * cross[a + 1] * innovation
            for b in range(size):
                reduction = precision * (cross[a + 1] * cross[b + 1])
                covariance[a, b] = covariance[a + 1, b + 1] - reduction
        while stop_index < len(stops) and stops[stop_index] == t + 1:
            for a in range(size):
                result.means[stop_index, a] = mean[a]
                for b in range(size):
                    result.covariances[stop_index, a, b] = covariance[a, b]
            stop_index += 1
