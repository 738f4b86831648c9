"""The smoothed series of state-space models with several windows, averaged by likelihood."""

from typing import NamedTuple

import numpy as np

from chaostat._core.arrays import Floats
from chaostat._core.threads import progress, spans
from chaostat._core.vectors import spread
from chaostat.forecasting.dynamics_fit import fit_dynamics
from chaostat.linear.decimation import INTERPOLATION_RADIUS, Interpolator, decimate
from chaostat.models.local.local_fits import evaluate, fit_locally
from chaostat.models.state_space.fitting import smooth_series
from chaostat.models.state_space.model import StateSpaceModel
from chaostat.models.state_space.training_data import TrainingData
from chaostat.neighbors.polynomial import term_count
from chaostat.neighbors.search import nearest
from chaostat.neighbors.tree import build_tree
from chaostat.profile.profile import Profile
from chaostat.recording.recording import Recording

_STEPS_PER_CYCLE, _MAX_INPUT_COUNT, _FLOW_LENGTH_SCALE = 15, 48, 1.0
_MAP_LAG_COUNTS, _FLOW_WINDOW_CYCLES = (1, 2, 3, 4, 5, 6, 8), (0.3, 0.45, 0.65, 0.95, 1.4, 2.0)
_CENTER_COUNT, _ITERATION_COUNT, _TYPICAL_FIT_COUNT = 450, 8, 3
_MAX_TRAINING_VALUES, _CHUNK_VALUES, _CHUNK_OVERLAP = 8000, 20_000, 200
# A model whose log likelihood for each step is this much below the best has a weight of 1/e.
_TEMPERATURE, _MIN_WEIGHT = 0.04, 0.1
_MAX_LOCAL_DIM, _PROBE_COUNT = 6, 300
# The 10% quantile of a chi-square with 16 degrees of freedom is 9.3. The rest is a margin.
_DEGREES_OF_FREEDOM, _LOW_CHI_SQUARE = 16, 8.0


class SmoothedSeries(NamedTuple):
    values: Floats
    variances: Floats
    """Of each channel's observation noise, under the most likely model."""
    max_variances: Floats
    """Upper bounds on those, which do not include that model's error."""
    error_variances: Floats
    """Of that model's one-step predictions of each channel."""


def smooth_by_averaging(values: Floats, profile: Profile) -> SmoothedSeries | None:
    """Smooth standardized (samples, channels), or return None if they are too few."""
    is_flow, cycle = profile.pace.flow, profile.timescale.cycle
    stride = max(min(profile.bandwidth.stride, int(cycle / _STEPS_PER_CYCLE)), 1) if is_flow else 1
    series = decimate(values, stride)
    excerpt = Recording(series, 0.5, 0.0).excerpt(_MAX_TRAINING_VALUES // series.shape[1]).values
    if not np.isfinite(excerpt).any():
        return None
    data = TrainingData.build(excerpt)
    lag_counts = _list_lag_counts(data, is_flow, cycle / stride)
    if not lag_counts:
        return None
    models: dict[int, StateSpaceModel] = {}
    length_scale = _FLOW_LENGTH_SCALE if is_flow else None
    pending = {min(2 if is_flow else profile.dim - 1, 2, len(lag_counts) - 1)}
    with progress("Fitting models", _TYPICAL_FIT_COUNT) as advance:
        while pending:
            for index in pending:
                models[index] = fit_dynamics(
                    data, lag_counts[index], length_scale, _CENTER_COUNT, _ITERATION_COUNT
                )
                advance()
            best_index = max(models, key=lambda index: models[index].log_likelihood)
            pending = {best_index - 1, best_index + 1} & set(range(len(lag_counts))) - set(models)
    best, total, weight_sum = models[best_index], np.zeros(series.shape), 0.0
    for model in models.values():
        weight = np.exp((model.log_likelihood - best.log_likelihood) / _TEMPERATURE)
        if weight > _MIN_WEIGHT:
            is_whole = len(excerpt) == len(series)
            part = model.smoothed if is_whole else _smooth_in_chunks(model, series)
            total, weight_sum = total + weight * part.reshape(series.shape), weight_sum + weight
    smoothed = data.transform.invert(total / weight_sum)
    if stride > 1:
        padding = [(INTERPOLATION_RADIUS + 1, INTERPOLATION_RADIUS), (0, 0)]
        padded = np.pad(smoothed, padding, "reflect", reflect_type="odd")
        smoothed = Interpolator.fit(values, stride).interpolate(padded[None])[0, -len(values) :]
    scales = stride * data.transform.sds**2
    bounds = [_bound_noise_variance(best, channel) for channel in range(data.channel_count)]
    smoothed = np.where(np.isnan(smoothed), values, smoothed)
    errors = best.innovations.reshape(-1, data.channel_count) * data.transform.sds
    return SmoothedSeries(
        smoothed, scales * best.observation_variances, scales * bounds, errors.var(axis=0) * stride
    )


def _list_lag_counts(data: TrainingData, is_flow: bool, cycle: float) -> list[int]:
    """`cycle` is in the model's steps."""
    scale = max(cycle, 10) / data.channel_count**0.5
    flow_counts = sorted({max(round(cycles * scale), 2) for cycles in _FLOW_WINDOW_CYCLES})
    return [
        count
        for count in (flow_counts if is_flow else _MAP_LAG_COUNTS)
        if count * data.channel_count <= _MAX_INPUT_COUNT and data.can_fit(2 * count)
    ]


def _smooth_in_chunks(model: StateSpaceModel, series: Floats) -> Floats:
    series, chunks = model.data.transform.apply(series), []
    for start, stop in spans(len(series), _CHUNK_VALUES // series.shape[1]):
        first = max(start - _CHUNK_OVERLAP, 0)
        chunk = smooth_series(model, series[first : stop + _CHUNK_OVERLAP], _ITERATION_COUNT)
        chunks.append(chunk[start - first : stop - first])
    return np.vstack(chunks)


def _bound_noise_variance(model: StateSpaceModel, channel: int) -> float:
    """Noise is uniform, so it is at most the residual of local models where they fit best."""
    data = model.data
    lag_count = min(model.hyperparameters.lag_count, max(_MAX_LOCAL_DIM // data.channel_count, 1))
    steps = data.index_steps(lag_count)[channel :: data.channel_count, -1 - _MAX_LOCAL_DIM :]
    states, targets = data.series.ravel()[steps[:, :-1]], data.series.ravel()[steps[:, -1]]
    count = term_count(states.shape[1], 2) + _DEGREES_OF_FREEDOM
    if count > len(states):
        return np.inf
    probes = states[spread(np.arange(len(states)), _PROBE_COUNT)]
    neighbors = nearest(build_tree(states), probes, count, workers=1)[0]
    fits = fit_locally(states, targets, neighbors, "quadratic", caution=0.0)
    indices = np.arange(len(probes))
    fitted = evaluate(fits, indices.repeat(count), states[neighbors.ravel()])[0]
    squares = np.square(targets[neighbors] - fitted.reshape(neighbors.shape)).sum(axis=1)
    # Noise in an input adds to the residual by the squared slope, where that can be measured.
    variances, sizes = model.observation_variances, states[neighbors].var(axis=1).sum(axis=1)
    ratios = variances[steps[0, :-1] % data.channel_count] / variances[channel]
    amplification = evaluate(fits, indices, fits.centres)[1] ** 2 @ ratios
    squares /= 1 + amplification * sizes / (sizes + squares / _DEGREES_OF_FREEDOM + 1e-300)
    return float(np.quantile(squares, 0.1) / _LOW_CHI_SQUARE)
