"""The state-space fit that forecasts and denoising use: many centers, added in stages."""

from chaostat.models.state_space.fitting import fit_state_space, refine_state_space
from chaostat.models.state_space.model import Hyperparameters, StateSpaceModel
from chaostat.models.state_space.order_selection import select_order
from chaostat.models.state_space.training_data import TrainingData

_FLOW_SLOPE_PENALTY, _MAP_SLOPE_PENALTY = 0.03, 0.003
_INITIAL_CENTER_COUNT, _INTERMEDIATE_CENTER_COUNT, _ITERATIONS_PER_STAGE = 120, 280, 2
_MAP_CENTERS_PER_INPUT = 80


def fit_dynamics(
    data: TrainingData,
    lag_count: int,
    length_scale: float | None,
    center_count: int,
    iteration_count: int,
) -> StateSpaceModel:
    """Fit on the scale of `data`. With `iteration_count=0` there is no observation noise.

    A flow needs a `length_scale`, since order selection would choose one too long to smooth with.
    A map passes None.
    """
    if length_scale is None:
        # Observation noise is additive on this scale, so the log transforms are left out.
        candidates = select_order(data, [lag_count]).candidates
        settings = next(each.hyperparameters for each in candidates if each.data is data)
        settings = settings._replace(slope_penalty=_MAP_SLOPE_PENALTY)
        center_count = min(center_count, _MAP_CENTERS_PER_INPUT * lag_count * data.channel_count)
    else:
        settings = Hyperparameters(lag_count, length_scale, slope_penalty=_FLOW_SLOPE_PENALTY)
    stage_length = min(iteration_count, _ITERATIONS_PER_STAGE)
    model = fit_state_space(data, settings, min(center_count, _INITIAL_CENTER_COUNT), stage_length)
    if length_scale is not None:  # A flow's long window needs a second estimate of its metric.
        model = refine_state_space(model, _INTERMEDIATE_CENTER_COUNT, stage_length)
        iteration_count -= stage_length
    return refine_state_space(model, center_count, iteration_count - stage_length)
