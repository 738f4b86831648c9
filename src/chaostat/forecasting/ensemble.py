"""Ensemble forecasts from a fitted model: filter to the present, simulate, and interpolate."""

from dataclasses import dataclass

import numpy as np

from chaostat._core.arrays import Floats, Ints
from chaostat.forecasting.local_dynamics import LocalDynamics
from chaostat.linear.decimation import INTERPOLATION_RADIUS, Interpolator, decimate
from chaostat.models.simulation import iterate_transition
from chaostat.models.state_space.kalman_filter import filter_series
from chaostat.models.state_space.model import StateSpaceModel

MAX_VALID_ERROR = 0.5
"""A forecast with a larger error, in sd, has lost the true orbit."""
_FILTERED_SAMPLE_COUNT = 300
# Larger residuals belong to a few states, and resampled elsewhere they would scatter members.
_MAX_RESIDUAL_SD = 4.0
# The point forecast blends into the ensemble mean over this range of diverged members.
_DIVERGED_DISTANCE, _BLENDED_FRACTIONS = 1.0, (0.4, 0.9)


@dataclass(frozen=True, eq=False)
class EnsembleForecaster:
    """Values are standardized (samples, channels), and forecasts (forecasts, steps, channels)."""

    model: StateSpaceModel
    interpolator: Interpolator | None
    local: LocalDynamics | None = None
    """If present, it simulates the orbits, and `model` only estimates their starts."""
    inflation: float = 1.0
    """The factor on the sd of every perturbation of the members."""

    def expected(self, values: Floats, origins: Ints, steps: int, count: int = 128) -> Floats:
        """Forecast from just before each of `origins`, which lie whole strides before the end.

        Each is the noise-free orbit while most members stay near it, and then their mean.
        """
        stride, length = self.model.data.stride, self._count_model_steps(steps)
        series, stops = decimate(values, stride), (origins - len(values) % stride) // stride
        central = self.simulate(series, stops, length)
        members = self.simulate(series, stops, length, count, np.random.default_rng(0))
        has_diverged = ~(np.maximum.accumulate(abs(members - central), axis=2) < _DIVERGED_DISTANCE)
        weights = np.interp(has_diverged.mean(axis=1), _BLENDED_FRACTIONS, (0, 1))
        blend = weights * members.mean(axis=1) + (1 - weights) * np.nan_to_num(central[:, 0])
        return self._interpolate(blend, steps)

    def members(self, values: Floats, steps: int, count: int, rng: np.random.Generator) -> Floats:
        """Return `count` possible recordings of the `steps` samples after `values`."""
        series, length = decimate(values, self.model.data.stride), self._count_model_steps(steps)
        orbits = self.simulate(series, np.array([len(series)]), length, count, rng)[0]
        return self._interpolate(self.add_observation_noise(orbits, rng), steps, rng)

    def simulate(
        self,
        series: Floats,
        stops: Ints,
        steps: int,
        count: int = 1,
        rng: np.random.Generator | None = None,
    ) -> Floats:
        """Continue decimated `series`, with shape (stops, count, lag count + steps, channels).

        Without `rng` the orbits are free of noise, and NaN after an escape. With it, an escaped
        orbit carries no information, and continues with random samples of the training data.
        """
        model, first = self.model, max(stops[0] - _FILTERED_SAMPLE_COUNT, 0)
        transform = model.data.transform
        filtered = filter_series(
            model.transition, transform.apply(series[first:]), model.observation_variances,
            model.process_variances, stops - first,
        )  # fmt: skip
        starts = filtered.means[:, None].repeat(count, axis=1)
        shape = len(stops) * count, model.hyperparameters.lag_count + steps, series.shape[1]
        orbits = np.zeros(shape) if rng is None else rng.random(shape)
        if rng is not None:
            variances, axes = np.linalg.eigh(filtered.covariances)
            sds = np.sqrt(variances.clip(0))
            sds = np.minimum(sds * self.inflation, np.maximum(sds, MAX_VALID_ERROR))
            # The symmetric root does not depend on the signs of the eigenvectors.
            starts += rng.standard_normal(starts.shape) @ (axes * sds[:, None] @ axes.mT)
        rows = orbits.reshape(len(orbits), -1)
        rows[:, : model.dim] = starts.reshape(len(orbits), -1)
        if self.local is None:
            self._iterate(rows, with_process_noise=rng is not None)
        orbits = transform.invert(orbits)
        if self.local is not None:
            self.local.simulate(orbits[:, :, 0], self.inflation, rng)
        if rng is not None:
            has_escaped = np.isnan(orbits[:, :, 0])
            samples = transform.invert(model.smoothed.reshape(-1, shape[2]))
            orbits[has_escaped] = rng.choice(samples[np.isfinite(samples[:, 0])], has_escaped.sum())
        return orbits.reshape(len(stops), count, *shape[1:])

    def add_observation_noise(self, orbits: Floats, rng: np.random.Generator) -> Floats:
        sds = np.sqrt(self.model.observation_variances) * self.model.data.transform.sds
        return orbits + sds * rng.standard_normal(orbits.shape)

    def _iterate(self, rows: Floats, with_process_noise: bool) -> None:
        model, innovations = self.model, None
        if with_process_noise:
            innovations = model.process_innovations
            limits = _MAX_RESIDUAL_SD * np.sqrt(model.process_variances)[:, None]
            residuals = self.inflation * innovations.residuals.clip(-limits, limits)
            innovations = innovations._replace(residuals=residuals)
        iterate_transition(model.transition, rows, model.bounds, innovations=innovations)
        samples = rows.reshape(len(rows), -1, model.data.channel_count)
        has_escaped = model.mark_escapes(rows).reshape(samples.shape).any(axis=2)
        has_escaped[:, : model.hyperparameters.lag_count] = False
        samples[np.logical_or.accumulate(has_escaped, axis=1)] = np.nan

    def _count_model_steps(self, steps: int) -> int:
        if self.interpolator is None:
            return steps
        return -(-steps // self.model.data.stride) + INTERPOLATION_RADIUS

    def _interpolate(
        self, orbits: Floats, steps: int, rng: np.random.Generator | None = None
    ) -> Floats:
        lag_count = self.model.hyperparameters.lag_count
        if self.interpolator is None:
            return orbits[:, lag_count:]
        means = orbits[:, lag_count - INTERPOLATION_RADIUS :]
        return self.interpolator.interpolate(means, rng)[:, :steps]
