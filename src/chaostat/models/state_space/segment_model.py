"""The model of one segment: a state-space model at each of two orders.

Two fits that agree are the main safeguard against an exponent that the system does not have.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from chaostat._core.blas import serial_blas
from chaostat._core.threads import run_all
from chaostat._core.vectors import unbroken_starts
from chaostat.models.state_space.fitting import fit_state_space, refine_state_space
from chaostat.models.state_space.model import Hyperparameters, NoiseLevels, StateSpaceModel
from chaostat.models.state_space.order_selection import OrderSelection, select_order
from chaostat.models.state_space.stability import Stability, measure_stability
from chaostat.models.state_space.training_data import TrainingData
from chaostat.profile.profile import Profile

MAX_STEP_COUNT, MAX_CHANNEL_COUNT = 3000, 3
_MIN_STEP_COUNT, _SAMPLES_PER_LAG, _MAX_INPUT_COUNT = 16, 12, 24
_MAP_LAG_COUNTS = (1, 2, 3, 4, 5, 6, 8)
MAP_SLOPE_PENALTY = 0.01
# For each of a flow's two orders: its steps per cycle, its window in cycles, and the weight of the
# mean interval between peaks in the length of that cycle.
_FLOW_WINDOWS = ((10.0, 0.95, 0.0), (8.5, 1.3, 0.7))
_MAX_MAP_CYCLE, _SHORT_SAMPLE_COUNT = 8.0, 400
_MIN_CENTER_COUNT, _MAX_CENTER_COUNT, _CENTERS_PER_INPUT, _STEPS_PER_CENTER = 90, 250, 60, 4
_ITERATION_COUNT = 4
# Coarse enough that a change of units or a large offset leaves the training data identical.
_RESOLUTION = 2.0**-14

type _Setup = tuple[TrainingData, Hyperparameters]


@dataclass(frozen=True, eq=False)
class SegmentModel:
    members: tuple[StateSpaceModel, ...]
    """Two, of which the first has the finer step or the more probable order."""
    stabilities: tuple[Stability, ...]
    selection: OrderSelection | None
    """None for an oversampled flow, whose orders follow from its time scale."""

    @property
    def noise_levels(self) -> NoiseLevels:
        """Each is the smaller of the members', since a model's own error inflates them all."""
        return NoiseLevels(*np.min([each.noise_levels for each in self.members], axis=0).tolist())


@serial_blas()
def fit_model(profile: Profile) -> SegmentModel | None:
    """Return None if the segment has too few steps without gaps."""
    setups, selection = [], None
    if profile.timescale.is_flow:
        setups = [each for window in _FLOW_WINDOWS if (each := _set_up_flow(profile, *window))]
    if setups and setups[0][0].stride > 1:
        alternatives = [setups[:1], setups[-1:]]
    elif selection := select_map_order(profile):
        alternatives = _list_alternatives(profile, setups, selection)
    else:
        return None
    workers = profile.workers if len(alternatives[0][0][0].series) > _SHORT_SAMPLE_COUNT else 1
    members, stabilities = zip(*run_all(_fit_member, alternatives, workers), strict=True)
    return SegmentModel(members, stabilities, selection)


def _list_alternatives(
    profile: Profile, flow_setups: list[_Setup], selection: OrderSelection
) -> list[list[_Setup]]:
    """Return, for each member, the setups among which the marginal likelihood is to choose."""
    first, untransformed, second = _list_map_setups(selection)
    # A short window predicts a smooth flow best, and gives it a spurious exponent. No chaotic flow
    # fits in a plane, so a model that does is of a map that turns slowly.
    may_be_map = (
        first[1].lag_count * first[0].channel_count <= 2
        or profile.timescale.cycle < _MAX_MAP_CYCLE
        or profile.whole.present < _SHORT_SAMPLE_COUNT
    )
    # Noise in the inputs makes a plain regression's errors uneven, which favors the logarithm.
    map_setups = [first] if first[0] is untransformed[0] else [first, untransformed]
    alternatives = [
        map_setups + flow_setups[:1] if may_be_map or not flow_setups else flow_setups[:1],
        flow_setups[1:] or [second],
    ]
    if selection.log_bayes_factor > 0:
        return alternatives
    # More data would only refine a function that is linear.
    return [[(_shorten(data, each), each) for data, each in setups] for setups in alternatives]


def _shorten(data: TrainingData, hyperparameters: Hyperparameters) -> TrainingData:
    starts = unbroken_starts(data.series, hyperparameters.lag_count + 1)[:_SHORT_SAMPLE_COUNT]
    shortened = replace(data, series=data.series[: starts[-1] + hyperparameters.lag_count + 1])
    return shortened if _leaves_enough_steps(shortened, hyperparameters.lag_count) else data


def _fit_member(alternatives: list[_Setup]) -> tuple[StateSpaceModel, Stability]:
    """Refine the most likely of `alternatives`."""
    models = [fit_state_space(*setup, _count_centers(*setup) * 2 // 5) for setup in alternatives]
    model = max(models, key=lambda each: each.log_likelihood)
    center_count = _count_centers(model.data, model.hyperparameters)
    model = refine_state_space(model, center_count, _ITERATION_COUNT)
    return model, measure_stability(model)


def _count_centers(data: TrainingData, hyperparameters: Hyperparameters) -> int:
    input_count = hyperparameters.lag_count * data.channel_count
    count = min(_CENTERS_PER_INPUT * input_count, data.series.size // _STEPS_PER_CENTER)
    return int(np.clip(count, _MIN_CENTER_COUNT, _MAX_CENTER_COUNT))


def _build_training_data(profile: Profile, stride: int) -> TrainingData:
    # One channel keeps its sign, so that the model's orbits are on the recording's scale.
    source = profile.recording if profile.recording.channels == 1 else profile.whole
    channel_count = min(source.channels, MAX_CHANNEL_COUNT)
    sample_count = round(MAX_STEP_COUNT / math.sqrt(channel_count))
    values = source.excerpt(sample_count * stride).values
    return TrainingData.build(values[:, :channel_count], stride, resolution=_RESOLUTION)


def _set_up_flow(
    profile: Profile, steps_per_cycle: float, window: float, peak_weight: float
) -> _Setup | None:
    cycle = profile.timescale.cycle
    if peak_weight and profile.events.spacing:
        cycle *= (profile.events.spacing / cycle) ** peak_weight
    stride = round(min(cycle, profile.whole.present / 6) / steps_per_cycle) or 1
    data = _build_training_data(profile, stride)
    lag_count = window * np.clip(cycle / stride, 0.8 * steps_per_cycle, 1.5 * steps_per_cycle)
    lag_count = min(round(lag_count / data.channel_count), _MAX_INPUT_COUNT // data.channel_count)
    while lag_count > 1 and not _leaves_enough_steps(data, lag_count):
        lag_count -= 1
    return (data, Hyperparameters(lag_count)) if lag_count > 1 else None


def select_map_order(profile: Profile) -> OrderSelection | None:
    """Search the orders of the undecimated series. None if it has too few steps without gaps."""
    data = _build_training_data(profile, 1)
    max_input_count = np.clip(profile.whole.present // _SAMPLES_PER_LAG, 3, _MAP_LAG_COUNTS[-1])
    lag_counts = [
        count
        for count in _MAP_LAG_COUNTS
        if (count - 1) * data.channel_count < max_input_count and _leaves_enough_steps(data, count)
    ]
    return select_order(data, lag_counts, profile.whole.step) if lag_counts else None


def _leaves_enough_steps(data: TrainingData, lag_count: int) -> bool:
    """True if a third of the samples start a step without gaps, and the outputs vary."""
    starts = unbroken_starts(data.series, lag_count + 1)
    required = max(_MIN_STEP_COUNT, 3 * lag_count, np.isfinite(data.series[:, 0]).sum() / 3)
    return len(starts) >= required and bool(np.ptp(data.series[starts + lag_count], axis=0).all())


def _list_map_setups(selection: OrderSelection) -> list[_Setup]:
    """Return the most probable candidate: of all, without a logarithm, and of another order."""
    best, *others = selection.candidates
    lag_count = best.hyperparameters.lag_count
    second = next((each for each in others if each.hyperparameters.lag_count != lag_count), best)
    plain = next(each for each in selection.candidates if each.data.transform.log_offset is None)
    return [
        (each.data, each.hyperparameters._replace(slope_penalty=MAP_SLOPE_PENALTY))
        for each in (best, plain, second)
    ]
