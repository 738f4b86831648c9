"""The one routine that fits a state-space model and smooths its series.

Each Gauss–Newton iteration linearizes the transition function along the smoothed series, updates
the noise variances, solves for the weights by generalized least squares, and smooths again.
"""

import math
from dataclasses import replace

import numpy as np
from scipy.linalg import block_diag
from scipy.linalg.lapack import dpotrf, dpotrs, dtrtri

from chaostat._core.arrays import Floats
from chaostat._core.vectors import spread
from chaostat.models.protocol import index_steps
from chaostat.models.state_space.basis import Transition, build_basis
from chaostat.models.state_space.model import Hyperparameters, StateSpaceModel
from chaostat.models.state_space.noise_variances import update_variances
from chaostat.models.state_space.regression import LOG_VARIANCE_MEAN
from chaostat.models.state_space.smoother import Covariance, Linearization
from chaostat.models.state_space.training_data import TrainingData

INITIAL_CENTER_COUNT, INITIAL_ITERATION_COUNT = 100, 3
_MIN_CANDIDATE_COUNT, _CANDIDATES_PER_CENTER, _SLOPE_PROBE_COUNT = 1500, 6, 500
_MAX_LEVERAGE = 0.8
# An innovation beyond this many sd is attributed to process noise, not to observation noise.
_OUTLIER_SDS = 3.0
_RELATIVE_RIDGE = 1e-15


def fit_state_space(
    data: TrainingData,
    hyperparameters: Hyperparameters,
    center_count: int = INITIAL_CENTER_COUNT,
    iteration_count: int = INITIAL_ITERATION_COUNT,
) -> StateSpaceModel:
    """Fit from a plain regression. With `iteration_count=0` there is no observation noise."""
    fit = _Fit(data, hyperparameters)
    input_count = hyperparameters.lag_count * data.channel_count
    fit.place_centers(center_count, np.diag(compute_lag_weights(hyperparameters, input_count)))
    fit.regress()
    for _ in range(iteration_count):
        fit.iterate()
    return fit.build_model()


def refine_state_space(
    model: StateSpaceModel, center_count: int, iteration_count: int
) -> StateSpaceModel:
    """Continue a fit with a new basis, which is densest where `model` errs most.

    The metric becomes a root of the gradients' covariance (Radhakrishnan et al. 2024).
    """
    fit = _Fit.resume(model)
    if iteration_count:
        fit.iterate(center_count)
    else:
        fit.adapt_basis(center_count, model.transition.predict(model.states, fit.channels)[1])
        fit.regress()
    for _ in range(iteration_count - 1):
        fit.iterate()
    return fit.build_model()


def smooth_series(model: StateSpaceModel, series: Floats, iteration_count: int) -> Floats:
    """Smooth other (samples, channels) on the model's scale, with the transition held fixed."""
    if not len(index_steps(series.ravel(), model.dim)):
        return series
    fit = _Fit.resume(model, replace(model.data, series=series))
    # The first linearization is along noisy values, so it must not be trusted as exact.
    fit.process_variances = np.maximum(model.process_variances, model.observation_variances)
    for _ in range(iteration_count):
        fit.iterate(fixed_transition=True)
    return fit.smoothed.reshape(series.shape)


def compute_lag_weights(hyperparameters: Hyperparameters, input_count: int) -> Floats:
    return np.geomspace(1, hyperparameters.oldest_weight, input_count)[::-1]


class _Fit:
    """The mutable state of a fit. See `StateSpaceModel` for the attributes."""

    def __init__(self, data: TrainingData, hyperparameters: Hyperparameters) -> None:
        self.data, self.hyperparameters = data, hyperparameters
        self.observed = self.smoothed = data.series.ravel()
        self.steps = data.index_steps(hyperparameters.lag_count)
        self.channels = self.steps[:, -1] % data.channel_count
        self.observation_variances = np.zeros(data.channel_count)
        self.process_variances = np.full(data.channel_count, 1e-2)
        self.outlier_variances = np.zeros(len(self.steps))
        self.kernel_variance, self.leverage = hyperparameters.kernel_variance, 0.0

    @classmethod
    def resume(cls, model: StateSpaceModel, data: TrainingData | None = None) -> _Fit:
        fit = cls(data or model.data, model.hyperparameters)
        fit.transition, fit.leverage = model.transition, model.leverage
        fit.observation_variances = model.observation_variances
        fit.process_variances = model.process_variances
        if data is None:
            fit.smoothed, fit.outlier_variances = model.smoothed, model.outlier_variances
            fit.innovations = model.innovations
        return fit

    @property
    def states(self) -> Floats:
        return self.smoothed[self.steps[:, :-1]]

    def build_model(self) -> StateSpaceModel:
        data = self.data
        slopes = data.transform.compute_slopes(data.series).ravel()[self.steps[:, -1]]
        return StateSpaceModel(
            data, self.hyperparameters._replace(kernel_variance=self.kernel_variance),
            self.transition, self.posterior_root, self.observation_variances,
            self.process_variances, self.steps, self.smoothed, self.innovations,
            self.outlier_variances, self.leverage,
            self.log_likelihood - float(np.log(np.abs(slopes)).mean()),
        )  # fmt: skip

    def regress(self) -> None:
        """Fit the observed series as if it had no observation noise."""
        for _ in range(1 + (self.data.channel_count > 1)):
            sds = np.sqrt(self.process_variances)[self.channels]
            features = self._compute_features() / sds[:, None]
            whitened = self._solve(features, self.observed[self.steps[:, -1]] / sds, sds, 0.0, 3)
            self.innovations = whitened * sds
            squares = np.bincount(self.channels, self.innovations**2) / np.bincount(self.channels)
            self.process_variances = np.maximum(squares / (1 - self.leverage), 1e-16)

    def iterate(self, center_count: int | None = None, fixed_transition: bool = False) -> None:
        """With `center_count`, the basis is adapted before the weights are solved for."""
        values, gradients = self.transition.predict(self.states, self.channels)
        linearization = Linearization(self.steps, gradients)
        targets = self.smoothed[self.steps[:, -1]]
        targets = targets + linearization.multiply(self.observed - self.smoothed)
        covariance = self._update_noise(linearization, targets - values)
        variances = np.tile(self.observation_variances, len(self.data.series))
        if fixed_transition:
            whitened = covariance.whiten(targets - values)
        else:
            if center_count is not None:
                self.adapt_basis(center_count, gradients)
            features = self._compute_features()
            covariance.whiten_columns(features)
            whitened = self._solve(
                features, covariance.whiten(targets), covariance.innovation_sds,
                self.hyperparameters.slope_penalty, 1 if center_count is None else 2,
            )  # fmt: skip
        self.innovations = whitened * covariance.innovation_sds
        multipliers = covariance.solve_whitened(whitened)
        corrections = linearization.multiply_transposed(multipliers, len(self.observed))
        self.smoothed = self.observed - variances * corrections

    def adapt_basis(self, center_count: int, gradients: Floats) -> None:
        channel_count = self.data.channel_count
        by_channel = gradients.reshape(-1, channel_count, gradients.shape[1])
        gradients = (by_channel - by_channel.mean(axis=0)).reshape(gradients.shape)
        norms = np.linalg.norm(gradients, axis=1, keepdims=True) + 1e-300
        gradients /= np.maximum(norms, np.quantile(norms, 0.8))
        powers, axes = np.linalg.eigh(gradients.T @ gradients)
        metric = (axes * (powers.clip(0) / (powers[-1] + 1e-300) + 1e-4) ** 0.25).T
        errors = np.abs(self.innovations)
        self.place_centers(center_count, metric, errors + 0.3 * errors.mean() + 1e-300)

    def place_centers(self, count: int, metric: Floats, priorities: Floats | None = None) -> None:
        channel_count = self.data.channel_count
        # Steps come in whole samples, so these are the first channel's.
        candidate_count = max(_MIN_CANDIDATE_COUNT, _CANDIDATES_PER_CENTER * count)
        rows = spread(np.arange(0, len(self.steps), channel_count), candidate_count)
        states = self.states
        size = math.sqrt((states[rows] @ metric.T).var(axis=0).sum())
        metric = metric / (max(size, 1e-3) * self.hyperparameters.length_scale)
        # With a center for every step, the function could interpolate the noise.
        count = min(count // channel_count, len(self.steps) // channel_count * 2 // 3)
        bases = [
            build_basis(states[at], metric, count, 1.0 if priorities is None else priorities[at])
            for at in rows + np.arange(channel_count)[:, None]
        ]
        self.prior_precision = block_diag(*(basis.compute_prior_precision() for basis in bases))
        weights = np.zeros((channel_count, len(self.prior_precision) // channel_count))
        centers = np.array([basis.centers for basis in bases])
        self.transition = Transition(bases[0].metric, centers, weights)
        self._slope_precision: Floats | None = None

    def _compute_features(self) -> Floats:
        """Return the rows that multiply the flattened weights."""
        states, (channel_count, width) = self.states, self.transition.weights.shape
        if channel_count == 1:
            return self.transition.get_basis(0).compute_features(states)
        features = np.zeros((len(states), channel_count, width))
        for channel in range(channel_count):
            rows, basis = slice(channel, None, channel_count), self.transition.get_basis(channel)
            features[rows, channel] = basis.compute_features(states[rows])
        return features.reshape(len(states), -1)

    def _get_slope_precision(self) -> Floats:
        """Return the sum of squared gradients over the steps, as a quadratic form in the weights.

        The data do not constrain slopes across the attractor, and steep ones would give the model
        an exponent that the system does not have.
        """
        if self._slope_precision is None:
            channel_count, blocks = self.data.channel_count, []
            rows = np.arange(0, len(self.steps), channel_count)
            probes = np.resize(spread(rows, _SLOPE_PROBE_COUNT), _SLOPE_PROBE_COUNT)
            directions = _draw_directions(self.transition.input_count)
            for channel in range(channel_count):
                basis, states = self.transition.get_basis(channel), self.states[probes + channel]
                derivatives = basis.compute_directional_features(states, directions)
                blocks.append(derivatives.T @ derivatives * (len(rows) / _SLOPE_PROBE_COUNT))
            self._slope_precision = block_diag(*blocks)
        return self._slope_precision

    def _solve(
        self, features: Floats, targets: Floats, sds: Floats, slope_penalty: float, count: int
    ) -> Floats:
        """Solve whitened equations, with `count` updates of the kernel variance (MacKay 1992).

        `sds` are what whitening divided by. Return the whitened residuals.
        """
        gram, overlaps = features.T @ features, features.T @ targets
        phase_count, identity = self.data.phase_count, np.eye(len(gram))
        ridge, scale = _RELATIVE_RIDGE * np.trace(gram), 1.0
        for _ in range(count):
            penalty = self.prior_precision * (scale * phase_count / self.kernel_variance)
            if slope_penalty:
                penalty += slope_penalty * self._get_slope_precision()
            while (result := dpotrf(gram + penalty + ridge * identity, lower=1, clean=1))[1]:
                ridge *= 10
            penalty += ridge * identity
            weights = dpotrs(result[0], overlaps, lower=1)[0]
            root = dtrtri(result[0], lower=1)[0]
            parameter_count = max(len(gram) - np.vdot(root.T @ root, penalty), 1.0)
            residuals = targets - features @ weights
            self.leverage = min(parameter_count * phase_count / len(targets), _MAX_LEVERAGE)
            scale = max(float(np.mean(residuals**2)) / (1 - self.leverage), 1e-16)
            # The prior counts as one more parameter, of the typical variance.
            norm = weights @ self.prior_precision @ weights + math.exp(LOG_VARIANCE_MEAN)
            self.kernel_variance = float(norm / (parameter_count + 1))
        prior_factor = dpotrf(penalty, lower=1)[0]
        occam = np.log(np.abs(np.diag(result[0]) / np.diag(prior_factor))).sum()
        misfit = (residuals @ residuals + weights @ penalty @ weights) / len(targets)
        self.log_likelihood = -float(
            (math.log(2 * math.pi * misfit + 1e-300) + 1) / 2
            + np.log(sds).mean()
            + occam * phase_count / len(targets)
        )
        self.posterior_root = root * math.sqrt(scale * phase_count)
        self.transition = self.transition._replace(
            weights=weights.reshape(self.transition.weights.shape)
        )
        return residuals

    def _update_noise(self, linearization: Linearization, residuals: Floats) -> Covariance:
        self.observation_variances, self.process_variances, band, covariance = update_variances(
            linearization, residuals / math.sqrt(1 - self.leverage), self.observation_variances,
            self.process_variances, self.outlier_variances,
        )  # fmt: skip
        sds = covariance.innovation_sds
        thresholds = (covariance.whiten(residuals) * sds / _OUTLIER_SDS) ** 2
        self.outlier_variances = np.maximum(thresholds - (sds**2 - self.outlier_variances), 0)
        return Covariance(band, self.process_variances[self.channels] + self.outlier_variances)


def _draw_directions(input_count: int) -> Floats:
    return np.random.default_rng(0).standard_normal((_SLOPE_PROBE_COUNT, input_count))
