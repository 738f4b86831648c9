"""A fitted state-space model.

    x[t] = f(x[t - dim], ..., x[t - 1]) + process noise
    y[t] = x[t] + observation noise

`y` is the interleaved training series, and each channel has its own two noise variances.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from chaostat._core.arrays import Floats, Ints
from chaostat.models.protocol import ESCAPE_MARGIN
from chaostat.models.simulation import Innovations, iterate_transition
from chaostat.models.state_space.basis import Transition
from chaostat.models.state_space.training_data import TrainingData


class Hyperparameters(NamedTuple):
    lag_count: int
    length_scale: float = 1.0
    """The kernel's, relative to the rms distance of the states from their mean."""
    oldest_weight: float = 0.4
    """The weight of the oldest input in the initial metric, where the newest has 1."""
    kernel_variance: float = 4.5
    """The initial value. It is then estimated."""
    slope_penalty: float = 0.3
    """The precision of a prior on each step's gradient, which is centered on 0."""


class NoiseLevels(NamedTuple):
    """Standard deviations on the recording's scale, as fractions of its own."""

    observation: float
    """Of one sample, before decimation."""
    process: float
    """Of one step of the model, including the error of the transition function."""
    prediction: float
    """Of a held-out one-step prediction, as it would be before decimation."""


@dataclass(frozen=True, eq=False)
class StateSpaceModel:
    """Fields are on the scale of `data.series`. The `Model` methods take the recording's scale."""

    data: TrainingData
    hyperparameters: Hyperparameters
    transition: Transition
    """The posterior mean."""
    posterior_root: Floats
    """R such that the posterior covariance of the flattened weights is `R.T @ R`."""
    observation_variances: Floats
    process_variances: Floats
    """One for each channel. The second includes the error of the transition function."""
    steps: Ints
    """See `TrainingData.index_steps`."""
    smoothed: Floats
    """The posterior mean of the interleaved series without observation noise."""
    innovations: Floats
    """The error of each step's prediction from all earlier observations."""
    outlier_variances: Floats
    """The additional process variance of each step, which gives that noise heavy tails."""
    leverage: float
    """The effective number of parameters for each independent step."""
    log_likelihood: float
    """The log marginal likelihood for each step, on the recording's scale."""
    lag = 1

    @property
    def dim(self) -> int:
        return self.transition.input_count

    @property
    def states(self) -> Floats:
        """The smoothed inputs of each step."""
        return self.smoothed[self.steps[:, :-1]]

    @property
    def step_channels(self) -> Ints:
        return self.steps[:, -1] % self.data.channel_count

    @cached_property
    def bounds(self) -> Floats:
        """For each channel, the values beyond which an orbit has escaped."""
        low, high = np.nanmin(self.data.series, axis=0), np.nanmax(self.data.series, axis=0)
        margin = ESCAPE_MARGIN * (high - low)
        return np.column_stack([low - margin, high + margin])

    @cached_property
    def noise_levels(self) -> NoiseLevels:
        """Of the first channel."""
        data, steps = self.data, slice(None, None, self.data.channel_count)
        samples = data.series[self.steps[steps, -1] // data.channel_count]
        slopes = data.transform.compute_slopes(samples)[:, 0]
        slopes = slopes / (data.transform.invert(samples)[:, 0].std() + 1e-300)
        variances = (
            self.observation_variances[0] * data.stride,
            self.process_variances[0] + self.outlier_variances[steps],
            (self.innovations[steps] / (1 - self.leverage)) ** 2 * data.stride,
        )
        return NoiseLevels(*(math.sqrt(np.mean(each * slopes**2)) for each in variances))

    def predict_next(self, states: Floats) -> Floats:
        """With several channels, this is the first channel of the next sample."""
        values = self.transition.predict(self._transform_rows(states), 0)[0]
        return self.data.transform.invert(values[:, None])[:, 0]

    def compute_jacobians(self, states: Floats) -> Floats:
        transformed, transform = self._transform_rows(states), self.data.transform
        values, gradients = self.transition.predict(transformed, 0)
        input_slopes = transform.compute_slopes(self._split_channels(transformed))
        output_slopes = transform.compute_slopes(values[:, None].repeat(len(transform.sds), 1))
        return gradients * output_slopes[:, :1] / input_slopes.reshape(states.shape)

    def simulate_orbits(self, orbits: Floats, *, with_process_noise: bool = False) -> None:
        """`with_process_noise`, the rest of each row must hold uniform numbers in [0, 1)."""
        transformed = np.array(orbits, order="C")
        transformed[:, : self.dim] = self._transform_rows(orbits[:, : self.dim])
        if with_process_noise:
            innovations = self.process_innovations
            bounds = np.ascontiguousarray(innovations.predictions[:, [0, -1]])
            iterate_transition(self.transition, transformed, bounds, innovations=innovations)
        else:
            iterate_transition(self.transition, transformed, self.bounds)
            transformed[np.logical_or.accumulate(self.mark_escapes(transformed), axis=1)] = np.nan
        values = self.data.transform.invert(self._split_channels(transformed[:, self.dim :]))
        orbits[:, self.dim :] = values.reshape(len(orbits), -1)

    def sample_posterior(self, count: int, rng: np.random.Generator) -> list[Self]:
        return [
            replace(self, transition=self.transition._replace(weights=weights))
            for weights in self.sample_weights(count, rng)
        ]

    def sample_weights(self, count: int, rng: np.random.Generator) -> Floats:
        """Return posterior draws of `transition.weights`, stacked along a new first axis."""
        offsets = rng.standard_normal((count, len(self.posterior_root))) @ self.posterior_root
        return self.transition.weights + offsets.reshape(count, *self.transition.weights.shape)

    def mark_escapes(self, orbits: Floats) -> np.ndarray:
        """Mark the values of interleaved `orbits`, on the model's scale, that reach `bounds`."""
        values = self._split_channels(orbits)
        inside = (values > self.bounds[:, 0]) & (values < self.bounds[:, 1])
        return ~inside.reshape(orbits.shape)

    @cached_property
    def process_innovations(self) -> Innovations:
        predictions, residuals = [], []
        for channel, variance in enumerate(self.process_variances):
            steps = self.steps[self.step_channels == channel]
            values = self.transition.predict(self.smoothed[steps[:, :-1]], channel)[0]
            errors, order = self.smoothed[steps[:, -1]] - values, np.argsort(values, kind="stable")
            # Smoothing shrinks the residuals, and the fit absorbs a part of them.
            errors *= max(np.sqrt(variance / (np.mean(errors**2) + 1e-300)), 1)
            predictions.append(values[order])
            residuals.append(errors[order])
        return Innovations(np.array(predictions), np.array(residuals))

    def _split_channels(self, rows: Floats) -> Floats:
        return rows.reshape(len(rows), -1, self.data.channel_count)

    def _transform_rows(self, rows: Floats) -> Floats:
        return self.data.transform.apply(self._split_channels(rows)).reshape(rows.shape)
