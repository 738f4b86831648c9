"""Choosing a forecaster's window, its smoothing and its ensemble spread on held-out data."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from chaostat._core.arrays import Floats, Ints
from chaostat.forecasting.backtest import gather_futures
from chaostat.forecasting.dynamics_fit import fit_dynamics
from chaostat.forecasting.ensemble import MAX_VALID_ERROR, EnsembleForecaster
from chaostat.forecasting.local_dynamics import LocalDynamics
from chaostat.forecasting.preparation import NOISE_FLOOR
from chaostat.linear.decimation import INTERPOLATION_RADIUS, Interpolator, decimate
from chaostat.models.state_space.model import StateSpaceModel
from chaostat.models.state_space.training_data import TrainingData
from chaostat.profile.profile import Profile

_STEPS_PER_CYCLE, _MAX_INTERPOLATION_ERROR = 8, 0.03
# A flow's length scale and initial lag count, below and above `_MAX_LOW_NOISE`.
_LOW_NOISE_KERNEL, _NOISY_KERNEL, _MAX_LOW_NOISE = (0.6, 9), (1.0, 6), 0.006
_TARGET_STEP_COUNT = 4500
_TRIAL_CENTER_COUNT, _FINAL_CENTER_COUNT, _ITERATION_COUNT = 350, 800, 7
_FLOW_LAG_COUNTS, _MAP_LAG_COUNTS = (3, 4, 6, 9, 13, 19, 28), (1, 2, 3, 4, 5, 7, 10)
_MAX_INPUT_COUNT = 32
# A value falls outside the range of 19 exchangeable ones with a probability of 0.1.
_MEMBER_COUNT, _OUTSIDE_PROBABILITY, _MAX_LATE_OUTSIDE_FRACTION = 19, 0.1, 0.2
_MIN_INFLATION, _MAX_INFLATION, _MIN_ORIGINS_TO_DEFLATE = 0.5, 64.0, 20
_MAX_REFIT_INFLATION = 1.5
_NEGLIGIBLE_ERROR, _SCORED_ERRORS = 0.02, (0.1, 0.25, MAX_VALID_ERROR)
# Held-out forecasts are few, so a longer window or local models must lower the loss by this.
_WINDOW_PENALTY, _LOCAL_PENALTY = 0.01, 0.1


class _HeldOutData(NamedTuple):
    series: Floats
    """The whole series, decimated."""
    stops: Ints
    truth: Floats
    """The samples from each stop on."""


@dataclass(frozen=True, eq=False)
class ForecasterSearch:
    """The forecasters that may suit a recording. Values are standardized (samples, channels)."""

    stride: int
    interpolator: Interpolator | None
    length_scale: float | None
    """None for a map."""
    initial_lag_count: int
    smoothing_options: tuple[bool, ...]

    @classmethod
    def configure(cls, values: Floats, profile: Profile) -> Self:
        is_flow, noise = profile.pace.flow, profile.noise / profile.sd
        stride = round(profile.timescale.cycle / _STEPS_PER_CYCLE) if is_flow else 1
        interpolator = None
        while stride > 1:  # Spikes need a finer step than the cycle suggests.
            interpolator = Interpolator.fit(values, stride)
            if interpolator.rms_error < math.hypot(noise, _MAX_INTERPOLATION_ERROR):
                break
            stride, interpolator = stride * 3 // 4, None
        if not is_flow:
            return cls(
                1, None, None, profile.dim, (False, True) if noise > NOISE_FLOOR else (False,)
            )
        length_scale, lag_count = _LOW_NOISE_KERNEL if noise < _MAX_LOW_NOISE else _NOISY_KERNEL
        lag_count = round(lag_count / values.shape[1] ** 0.5)
        # Smoothing also suits a noise-free flow: it discounts steps that the window leaves open.
        return cls(max(stride, 1), interpolator, length_scale, lag_count, (True,))

    def select_forecaster(
        self, values: Floats, origins: Ints, lead_count: int, advance: Callable[[], object]
    ) -> EnsembleForecaster | None:
        """Fit before the first of `origins`, and return what forecasts best from all of them.

        None if there is too little training data.
        """
        training = values[: origins[0]]
        data, series = self._build_data(training), decimate(values, self.stride)
        lag_counts = self._list_lag_counts(data)
        if not lag_counts or not np.nanstd(data.series, axis=0).all():
            return None
        stops = (origins - len(values) % self.stride) // self.stride
        truth = gather_futures(series, stops, -(-lead_count // self.stride))
        held_out = _HeldOutData(series, stops, truth)
        trials: dict[tuple[int, bool], tuple[float, EnsembleForecaster]] = {}

        def run_trial(index: int, is_smoothed: bool) -> None:
            if not 0 <= index < len(lag_counts) or (index, is_smoothed) in trials:
                return
            model = self._fit(data, lag_counts[index], _TRIAL_CENTER_COUNT, is_smoothed)
            fitted = EnsembleForecaster(model, self.interpolator)
            loss = _compute_loss(fitted, held_out)
            if not is_smoothed and (local := LocalDynamics.build(training, model.dim)):
                rival = replace(fitted, local=local)
                rival_loss = _compute_loss(rival, held_out)
                if rival_loss + _LOCAL_PENALTY < loss and _covers_late_leads(rival, held_out):
                    fitted, loss = rival, rival_loss
            trials[index, is_smoothed] = loss + _WINDOW_PENALTY * index, fitted
            advance()

        def find_best() -> tuple[int, bool]:
            return min(trials, key=lambda key: trials[key][0])

        initial_index = int(np.abs(np.array(lag_counts) - self.initial_lag_count).argmin())
        for is_smoothed in self.smoothing_options:
            run_trial(initial_index, is_smoothed)
        best = None
        while best != (best := find_best()):
            run_trial(best[0] - 1, best[1])
            if best == find_best():
                run_trial(best[0] + 1, best[1])
        return _calibrate_inflation(trials[best][1], held_out)

    def refit(self, selected: EnsembleForecaster, values: Floats) -> EnsembleForecaster:
        """Fit the settings of `selected` to all of `values`, with more centers."""
        lag_count = selected.model.hyperparameters.lag_count
        is_smoothed = bool(selected.model.observation_variances.any())
        model = self._fit(self._build_data(values), lag_count, _FINAL_CENTER_COUNT, is_smoothed)
        local = selected.local and LocalDynamics.build(values, lag_count)
        inflation = selected.inflation
        if self.length_scale:  # More centers shrink the residuals further than the held-out errors.
            ratio = selected.model.process_variances.sum() / model.process_variances.sum()
            inflation *= min(max(ratio, 1.0) ** 0.5, _MAX_REFIT_INFLATION)
        return replace(selected, model=model, local=local, inflation=inflation)

    def _build_data(self, values: Floats) -> TrainingData:
        phase_count = np.clip(round(_TARGET_STEP_COUNT * self.stride / values.size), 1, self.stride)
        return TrainingData.build(values, self.stride, int(phase_count))

    def _list_lag_counts(self, data: TrainingData) -> list[int]:
        counts: tuple[int, ...] = _FLOW_LAG_COUNTS if self.length_scale else _MAP_LAG_COUNTS
        if self.length_scale and self.stride == 1 and data.channel_count > 1:
            counts = (1, 2, *counts)
        max_count = max(_MAX_INPUT_COUNT // data.channel_count, INTERPOLATION_RADIUS)
        return [count for count in counts if count <= max_count and data.can_fit(count)]

    def _fit(
        self, data: TrainingData, lag_count: int, center_count: int, is_smoothed: bool
    ) -> StateSpaceModel:
        iteration_count = _ITERATION_COUNT * is_smoothed
        return fit_dynamics(data, lag_count, self.length_scale, center_count, iteration_count)


def _compute_errors(forecaster: EnsembleForecaster, held_out: _HeldOutData) -> Floats:
    """Return the absolute errors of the noise-free orbits. An escaped one forecasts the mean."""
    series, stops, truth = held_out
    orbits = forecaster.simulate(series, stops, truth.shape[1])[:, 0, -truth.shape[1] :]
    return np.abs(np.nan_to_num(orbits) - truth)


def _count_valid_steps(errors: Floats, max_error: float) -> Ints:
    """Count the steps before the first large error, so that later chance hits do not count."""
    return (np.maximum.accumulate(np.nan_to_num(errors), axis=1) < max_error).sum(axis=1)


def _compute_loss(forecaster: EnsembleForecaster, held_out: _HeldOutData) -> float:
    errors = _compute_errors(forecaster, held_out)
    short_term = np.nanmean(np.log(errors[:, :3] + _NEGLIGIBLE_ERROR))
    counts = [_count_valid_steps(errors, max_error) for max_error in _SCORED_ERRORS]
    return float(short_term / 4 - np.log1p(counts).mean())


def _measure_outside_fraction(
    forecaster: EnsembleForecaster, held_out: _HeldOutData, leads: slice
) -> float:
    """Return the fraction of the values at `leads` that lie outside the range of the members."""
    rng, truth = np.random.default_rng(0), held_out.truth[:, leads]
    orbits = forecaster.simulate(held_out.series, held_out.stops, leads.stop, _MEMBER_COUNT, rng)
    orbits = forecaster.add_observation_noise(orbits[:, :, -truth.shape[1] :], rng)
    is_outside = (truth < orbits.min(axis=1)) | (truth > orbits.max(axis=1))
    return float(is_outside.sum() / max(np.isfinite(truth).sum(), 1))


def _covers_late_leads(forecaster: EnsembleForecaster, held_out: _HeldOutData) -> bool:
    """Local orbits have no process noise, so only chaos keeps their ensemble from collapsing."""
    leads = slice(held_out.truth.shape[1] * 3 // 4, held_out.truth.shape[1])
    return _measure_outside_fraction(forecaster, held_out, leads) < _MAX_LATE_OUTSIDE_FRACTION


def _calibrate_inflation(
    forecaster: EnsembleForecaster, held_out: _HeldOutData
) -> EnsembleForecaster:
    """Scale the members' perturbations until their range has its nominal coverage."""
    counts = _count_valid_steps(_compute_errors(forecaster, held_out), MAX_VALID_ERROR)
    leads = slice(min(max(int(np.median(counts)), 2), held_out.truth.shape[1]))

    def compute_excess(inflation: float) -> float:
        inflated = replace(forecaster, inflation=inflation)
        return _measure_outside_fraction(inflated, held_out, leads) - _OUTSIDE_PROBABILITY

    inflation, excess = 1.0, compute_excess(1.0)
    factor, may_deflate = 2.0 if excess > 0 else 0.5, len(held_out.stops) > _MIN_ORIGINS_TO_DEFLATE
    while _MIN_INFLATION < inflation < _MAX_INFLATION and (excess > 0 or may_deflate):
        next_excess = compute_excess(inflation * factor)
        if (next_excess > 0) != (excess > 0):
            inflation *= math.pow(factor, excess / (excess - next_excess))
            break
        inflation, excess = inflation * factor, next_excess
    # The model was selected on these same forecasts, a bias that grows as they get fewer.
    return replace(forecaster, inflation=inflation * (1 + 2 / len(held_out.stops)))
