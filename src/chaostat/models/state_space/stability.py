"""How perturbations grow under a fitted model, and whether its free runs reproduce the data.

A model that has only fitted noise is exposed by its free runs: they escape, collapse onto a small
part of the data, or have another exponent than the model has along the data.
"""

import math
from dataclasses import dataclass

import numpy as np

from chaostat._core.arrays import Bools, Floats
from chaostat._core.vectors import runs_of, spread
from chaostat.models.simulation import iterate_transition
from chaostat.models.state_space.model import StateSpaceModel
from chaostat.models.tangent_growth import compute_log_growth, estimate_sampling_error
from chaostat.neighbors.search import nearest
from chaostat.neighbors.tree import build_tree

_DRAW_COUNT, _MAX_DRAW_SAMPLES = 48, 400
_DRAWN_ORBIT_COUNT, _DRAWN_ORBIT_LENGTH, _DRAWN_TRANSIENT_LENGTH = 12, 300, 50
# An orbit of the posterior mean lasts this many e-folding times, of which the first are discarded.
# A longer one would amplify the rounding errors of the fit, which differ between processors.
_FOLD_COUNT, _TRANSIENT_FOLD_COUNT = 14, 4
_MIN_FREE_SAMPLES, _MAX_FREE_SAMPLES, _MIN_ORBIT_COUNT = 3000, 7000, 8
_PROBE_COUNT, _MAX_INDEXED, _MAX_COORDINATES = 200, 3000, 6
# A periodic orbit's exponent is 0 only in the limit, so growth must exceed this in total.
_MIN_TOTAL_GROWTH = 4.0


@dataclass(frozen=True, eq=False)
class Stability:
    """Exponents are per sample of the recording. Distances are in sd of the transformed series."""

    exponent: float
    """Of the posterior mean, along the smoothed series."""
    exponent_draws: Floats
    """The same for posterior draws."""
    sampling_error: float
    """The sd of `exponent` among recordings of this length."""
    free_exponent: float
    """Of the posterior mean, along its own orbits. NaN if they all escape at once."""
    asymptotic_exponent: float
    """The median over long orbits of posterior draws. NaN if they all escape."""
    chaotic_fraction: float
    """The fraction of posterior draws whose own orbit is chaotic and does not escape."""
    escape_fraction: float
    data_to_orbit_distance: float
    """The rms distance from a smoothed state to the nearest state of the free runs."""
    orbit_to_data_distance: float
    neighbor_distance: float
    """The same from one smoothed state to another, which the two above should match."""


def measure_stability(model: StateSpaceModel) -> Stability:
    rng = np.random.default_rng(0)  # The same series must always give the same result.
    channel_count, states = model.data.channel_count, model.states
    rate = channel_count / model.data.stride
    weights = model.sample_weights(_DRAW_COUNT, rng)
    gradients = model.transition.predict(states, model.step_channels)[1]
    growth = compute_log_growth(gradients[:, :, None])[_mark_aligned_steps(model), 0]
    orbits, drawn_growth = _run_orbits(
        model, weights[:_DRAWN_ORBIT_COUNT], 1, _DRAWN_ORBIT_LENGTH, _DRAWN_TRANSIENT_LENGTH
    )
    totals = drawn_growth.sum(axis=1)
    bounded = totals[np.isfinite(totals)] / drawn_growth.shape[1]
    return Stability(
        float(growth.mean()) * rate,
        (growth.mean() + _compute_exponent_offsets(model, weights)) * rate,
        estimate_sampling_error(growth) * rate,
        _compute_free_exponent(model, growth.mean() * channel_count) * rate,
        float(np.median(bounded)) * rate if len(bounded) else math.nan,
        float(np.mean(totals > _MIN_TOTAL_GROWTH)),
        float(np.isnan(totals).mean()),
        *_measure_distances(model, orbits),
    )


def _compute_free_exponent(model: StateSpaceModel, exponent: float) -> float:
    """Return the mean log growth per step of free runs. `exponent` is per sample of the model."""
    lag_count = model.hyperparameters.lag_count
    total = np.clip(3 * len(model.steps), _MIN_FREE_SAMPLES, _MAX_FREE_SAMPLES)
    total //= model.data.channel_count
    length = int(min(_FOLD_COUNT / max(exponent, 1e-9) + lag_count, total / _MIN_ORBIT_COUNT)) + 1
    transient_length = length * _TRANSIENT_FOLD_COUNT // _FOLD_COUNT + lag_count // 2
    weights = model.transition.weights[None]
    growth = _run_orbits(model, weights, total // length, length, transient_length)[1]
    growth = growth[np.isfinite(growth)]
    return float(growth.mean()) if len(growth) > total / 20 else math.nan


def _mark_aligned_steps(model: StateSpaceModel) -> Bools:
    """Exclude the steps after a gap, while the tangent vector turns to the unstable direction."""
    outputs = model.steps[:, -1]
    starts = np.maximum.accumulate(np.where(np.diff(outputs, prepend=-2) > 1, outputs, 0))
    is_aligned = outputs - starts >= model.dim - 1
    return is_aligned if is_aligned.mean() > 0.25 else np.ones(len(outputs), bool)


def _compute_exponent_offsets(model: StateSpaceModel, weights: Floats) -> Floats:
    """Return each draw's exponent per step, less the posterior mean's, on a part of the series."""
    channel_count, transition = model.data.channel_count, model.transition
    rows = runs_of(np.arange(0, len(model.steps), channel_count), _MAX_DRAW_SAMPLES)
    weights = np.concatenate([transition.weights[None], weights])
    gradients = np.empty((len(rows), channel_count, model.dim, len(weights)))
    for channel in range(channel_count):
        basis, states = transition.get_basis(channel), model.states[rows + channel]
        gradients[:, channel] = basis.compute_gradients(states, weights[:, channel].T)
    growth = compute_log_growth(gradients.reshape(-1, model.dim, len(weights)))
    exponents = growth[model.dim - 1 :].mean(axis=0)
    return exponents[1:] - exponents[0]


def _run_orbits(
    model: StateSpaceModel, weights: Floats, count: int, length: int, transient_length: int
) -> tuple[Floats, Floats]:
    """Return `count` orbits for each set of `weights`, and their log growth at each step.

    Lengths count samples. Both results omit the transient, and are NaN after an escape.
    """
    channel_count, dim, total = model.data.channel_count, model.dim, count * len(weights)
    starts = spread(np.arange(0, len(model.steps), channel_count), total)
    orbits = np.empty((total, dim + length * channel_count))
    orbits[:, :dim] = model.smoothed[model.steps[np.resize(starts, total), :-1]]
    gradients = np.empty((total, length * channel_count, dim))
    for index, each in enumerate(weights):
        rows = slice(index * count, (index + 1) * count)
        transition = model.transition._replace(weights=each)
        iterate_transition(transition, orbits[rows], model.bounds, gradients=gradients[rows])
    growth = compute_log_growth(gradients.transpose(1, 2, 0)).T
    has_escaped = np.logical_or.accumulate(model.mark_escapes(orbits), axis=1)
    orbits[has_escaped] = growth[has_escaped[:, dim:]] = np.nan
    first = transient_length * channel_count
    return orbits[:, first:], growth[:, first:]


def _measure_distances(model: StateSpaceModel, orbits: Floats) -> tuple[float, float, float]:
    channel_count = model.data.channel_count
    # One more sample than a state holds, or a one-dimensional map would be compared on a line.
    width = model.dim + channel_count
    outputs = model.steps[channel_count - 1 :: channel_count, -1]
    windows = np.lib.stride_tricks.sliding_window_view
    data = windows(model.smoothed, width)[spread(outputs, _MAX_INDEXED) - width + 1]
    free = windows(orbits, width, axis=1)[:, ::channel_count].reshape(-1, width)
    free = free[spread(np.flatnonzero(np.isfinite(free[:, -1])), _MAX_INDEXED)]
    axes = np.linalg.eigh(np.cov(data.T))[1][:, -_MAX_COORDINATES:] / math.sqrt(width)
    data, free = data @ axes, free @ axes
    tree, rows = build_tree(data), spread(np.arange(len(data)), _PROBE_COUNT)
    neighbor = _compute_rms(nearest(tree, data[rows], 1, rows=rows, workers=1)[1])
    if not len(free):
        return math.nan, math.nan, neighbor
    probes = free[spread(np.arange(len(free)), _PROBE_COUNT)]
    return (
        _compute_rms(nearest(build_tree(free), data[rows], 1, workers=1)[1]),
        _compute_rms(nearest(tree, probes, 1, workers=1)[1]),
        neighbor,
    )


def _compute_rms(distances: Floats) -> float:
    return math.sqrt(np.mean(distances**2))
