"""The models to try on a recording, the cheap and likely ones first."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from chaostat._core.arrays import typical_size
from chaostat._core.vectors import spread
from chaostat.models.local.local_fits import CAUTION
from chaostat.models.local.precomputed import (
    LocalModel,
    fewest_neighbors,
    fit_local_model,
    held_out_errors,
)
from chaostat.models.protocol import compute_exponent_along, index_steps
from chaostat.models.state_space.fitting import fit_state_space, refine_state_space
from chaostat.models.state_space.model import Hyperparameters, StateSpaceModel
from chaostat.models.state_space.segment_model import MAP_SLOPE_PENALTY, SegmentModel
from chaostat.models.state_space.training_data import TrainingData
from chaostat.resampling.dynamics.model_candidate import NEGLIGIBLE_ERROR, ModelCandidate
from chaostat.resampling.dynamics.training_set import Settings, TrainingSet

_CENTERS_PER_INPUT, _MAX_CENTER_COUNT, _ITERATION_COUNT = 80, 320, 6
_FLOW_WINDOW, _MIN_FLOW_DIM, _MAX_FLOW_DIM, _MAX_DIM = 1.0, 10, 16, 24
_FLOW_SLOPE_PENALTY, _DRAW_COUNT = 0.03, 6
# Only in so few dimensions can process noise be told from the model's own error.
_MAX_DRIVEN_DIM = 2
_MIN_PROCESS_VARIANCE_RATIO = 0.1  # Over the observation variance.
_LOCAL_FLOW_DIM, _LOCAL_MAP_DIM = 4, 6


def generate_candidates(
    data: TrainingSet, settings: Settings, segment_model: SegmentModel | None
) -> Iterator[ModelCandidate]:
    """Yield the candidates in the order in which to try them. Each is fitted on demand."""
    if not settings.chaotic:
        yield from generate_driven_candidates(data, settings, segment_model)
        return
    members = _rank_members(segment_model, settings)
    if settings.may_be_driven and settings.model == "auto" and not data.is_flow:
        yield from _drive_models(_find_driven_map(data, settings, members), settings)
    is_clean = data.is_clean
    if not (settings.is_quick or is_clean):  # Under a log transform, additive noise biases a fit.
        members = [each for each in members if each.data.transform.log_offset is None]
    yield from map(ModelCandidate.from_state_space, members)
    if settings.is_quick:
        return
    allows_local = settings.model != "global"
    # Local models are all but exact on a clean series, and follow its kinks and jumps.
    if allows_local and (is_clean or settings.neighbors is not None):
        yield from _fit_local_candidates(data, settings, None)
    model = _fit_global_model(data, settings) if settings.allows_global_model else None
    if model:
        yield (candidate := ModelCandidate.from_state_space(model))
        # A map that one basis cannot follow may be within reach of local models.
        is_intricate = not data.is_flow and candidate.error > 2 * data.profile.noise
        if allows_local and is_intricate and not is_clean:
            yield from _fit_local_candidates(data, settings, None)
        if candidate.is_accurate:
            # Near a crisis the posterior mean may lose the attractor, which other draws keep.
            for draw in model.sample_posterior(_DRAW_COUNT, np.random.default_rng(0)):
                yield replace(candidate, model=draw)
        else:
            model = refine_state_space(model, 2 * candidate.size, _ITERATION_COUNT)
            yield ModelCandidate.from_state_space(model)
    if allows_local and not is_clean:
        if not model or model.data.stride != data.stride:
            model = _fit_global_model(replace(data, lag=1), replace(settings, dim=None))
        smoother = ModelCandidate.from_state_space(model) if model else None
        yield from _fit_local_candidates(data, settings, smoother)


def generate_driven_candidates(
    data: TrainingSet, settings: Settings, segment_model: SegmentModel | None
) -> Iterator[ModelCandidate]:
    """Yield state-space models whose orbits are driven by their own resampled residuals."""
    if settings.model != "auto" or settings.neighbors is not None:
        return
    models = _rank_members(segment_model, settings)
    if not (models or settings.is_quick) and (model := _fit_global_model(data, settings)):
        models = [model]
    yield from _drive_models(models, settings)


def _drive_models(models: list[StateSpaceModel], settings: Settings) -> Iterator[ModelCandidate]:
    for model in models:
        yield ModelCandidate.from_state_space(model, is_driven=True)
    if models and not settings.is_quick:
        # Process noise of uneven size passes in part for observation noise, so try without that.
        model = models[0]
        center_count = model.transition.centers.shape[2]
        model = fit_state_space(model.data, model.hyperparameters, center_count, 0)
        yield ModelCandidate.from_state_space(model, is_driven=True)


def _rank_members(segment_model: SegmentModel | None, settings: Settings) -> list[StateSpaceModel]:
    """Return the members, first the one whose free runs lie closest to the data."""
    if segment_model is None or not settings.uses_segment_model:
        return []
    scores = [
        each.escape_fraction
        + (each.data_to_orbit_distance + each.orbit_to_data_distance)
        / (each.neighbor_distance + 1e-300)
        for each in segment_model.stabilities
    ]
    return [segment_model.members[index] for index in np.argsort(scores, kind="stable")]


def _find_driven_map(
    data: TrainingSet, settings: Settings, members: list[StateSpaceModel]
) -> list[StateSpaceModel]:
    """Return a model of few inputs that shows process noise, if there is one.

    It has no log transform, under which additive observation noise passes for process noise.
    """
    model = min(members, key=lambda each: each.dim, default=None)
    dim = model.dim if model else settings.dim
    if dim is None or dim > _MAX_DRIVEN_DIM or not settings.allows_global_model:
        return []
    if model is None or model.data.transform.log_offset is not None:
        model = None if settings.is_quick else _fit_global_model(data, replace(settings, dim=dim))
    if model is None:
        return []
    ratio = model.process_variances[0] / model.observation_variances[0]
    return [model] if ratio > _MIN_PROCESS_VARIANCE_RATIO else []


def _fit_global_model(data: TrainingSet, settings: Settings) -> StateSpaceModel | None:
    """Fit all of `data`, without a log transform. Return None if it has too few steps."""
    if data.is_flow:
        dim = round(_FLOW_WINDOW * data.cycle / (data.stride * data.lag))
        dim = min(max(dim, _MIN_FLOW_DIM), _MAX_FLOW_DIM)
    else:
        dim = data.profile.dim + 1  # Smoothing needs a coordinate to spare.
    dim = settings.dim or dim
    if data.lag > 1 and (data.profile.bandwidth.stride > 1 or (dim - 1) * data.lag >= _MAX_DIM):
        # The model's inputs are consecutive steps, so a step becomes one delay.
        training_data = TrainingData.build(data.recording[:, None], data.lag, min(data.lag, 4))
    else:
        dim = (dim - 1) * data.lag + 1
        training_data = TrainingData.build(data.series[:, None])
        if data.stride > 1:
            training_data = replace(training_data, stride=data.stride, phase_count=data.phase_count)
    if not training_data.can_fit(dim):
        return None
    slope_penalty = _FLOW_SLOPE_PENALTY if data.is_flow else MAP_SLOPE_PENALTY
    model = fit_state_space(training_data, Hyperparameters(dim, slope_penalty=slope_penalty))
    center_count = min(_CENTERS_PER_INPUT * dim, _MAX_CENTER_COUNT)
    return refine_state_space(model, center_count, _ITERATION_COUNT)


def _fit_local_candidates(
    data: TrainingSet, settings: Settings, smoother: ModelCandidate | None
) -> Iterator[ModelCandidate]:
    """Fit the recording itself, or the trajectory that `smoother` found in it."""
    trajectory, workers = smoother.trajectory if smoother else data.series, data.profile.workers
    # Three coordinates forecast a flow well, but blur it where its sheets nearly touch.
    least = _LOCAL_FLOW_DIM if data.is_flow else min(data.profile.dim, _LOCAL_MAP_DIM)
    # On an intricate map with little noise, detail matters more than averaging.
    detailed = least > 2 and not (smoother or data.is_flow)
    # Where the plain fit's orbits escape, a more cautious one in a larger space may hold.
    plans = [(settings.dim or least, CAUTION), (settings.dim or least + 1, 10 * CAUTION)]
    for kind in ["quadratic", "linear"] if settings.model == "auto" else [settings.model]:
        # Caution would flatten a linear model's only terms, and its exponent with them.
        for dim, caution in plans[: 1 if kind == "linear" else None]:
            steps = index_steps(trajectory, dim, data.lag)
            states, targets = trajectory[steps[:, :-1]], trajectory[steps[:, -1]]
            fewest = fewest_neighbors(dim, kind)
            wanted = fewest + 4 if detailed and caution == CAUTION else 2 * fewest
            wanted = max(wanted, 20 if kind == "neural" else 0) * (4 if smoother else 1)
            neighbors = settings.neighbors or max(fewest, min(wanted, len(states) // 4))
            options: dict[str, Any] = {
                "neighbors": neighbors, "model": kind, "caution": caution, "workers": workers,
            }  # fmt: skip
            model = fit_local_model(states, targets, lag=data.lag, refit=settings.refit, **options)
            rows = spread(np.arange(len(states)), min(len(states) // 8, 400))
            misfits = held_out_errors(states, targets, rows, **options)
            raw_noise = 1.1 * typical_size(misfits) * data.stride**0.5
            candidate = ModelCandidate(
                kind, model, neighbors, data.stride, trajectory,
                # Forecasts of a smoothed trajectory leave out the noise taken from it.
                errors=np.hypot(misfits, smoother.error) if smoother else misfits,
                misfits=misfits,
                uncertainty=smoother.uncertainty if smoother else 0.0,
                noise=smoother.noise if smoother else raw_noise,
                exponent=compute_exponent_along(model, trajectory[:3000]),
                is_accurate=bool(np.abs(misfits).mean() < NEGLIGIBLE_ERROR * targets.std()),
            )  # fmt: skip
            yield candidate
            if settings.allows_global_model and isinstance(model, LocalModel):
                yield replace(candidate, model=replace(model, is_confined=True))
