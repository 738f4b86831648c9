import numpy as np
import pytest
from scipy.stats import multivariate_normal

from chaostat.models.simulation import Innovations, iterate_transition
from chaostat.models.state_space.basis import LINEAR_PRIOR_SD, Transition, build_basis
from chaostat.models.state_space.regression import (
    LOG_VARIANCE_MEAN,
    compute_evidence,
    compute_whitened_features,
)

RNG = np.random.default_rng(0)
TRANSITION = Transition(
    RNG.normal(size=(3, 4)), RNG.normal(size=(2, 3, 9)), 0.3 * RNG.normal(size=(2, 14))
)
STATES, CHANNELS = RNG.normal(size=(60, 4)), np.arange(60) % 2
NO_BOUNDS = np.tile([-np.inf, np.inf], (2, 1))


def predict_reference(states, channels):
    squares = ((states @ TRANSITION.metric.T)[:, :, None] - TRANSITION.centers[channels]) ** 2
    features = np.column_stack([1 / (1 + squares.sum(axis=1)), states, np.ones(len(states))])
    return (features * TRANSITION.weights[channels]).sum(axis=1)


def test_values_and_gradients_match_the_formula():
    values, gradients = TRANSITION.predict(STATES, CHANNELS)
    np.testing.assert_allclose(values, predict_reference(STATES, CHANNELS))
    for axis, offset in enumerate(1e-6 * np.eye(4)):
        high, low = (predict_reference(STATES + each, CHANNELS) for each in (offset, -offset))
        np.testing.assert_allclose(gradients[:, axis], (high - low) / 2e-6, atol=1e-7)


def test_batch_features_agree_with_the_kernel():
    basis, weights = TRANSITION.get_basis(1), TRANSITION.weights[1]
    values, gradients = TRANSITION.predict(STATES, 1)
    np.testing.assert_allclose(basis.compute_features(STATES) @ weights, values)
    np.testing.assert_allclose(basis.compute_gradients(STATES, weights[:, None])[..., 0], gradients)
    derivatives = basis.compute_directional_features(STATES, STATES[::-1]) @ weights
    np.testing.assert_allclose(derivatives, (gradients * STATES[::-1]).sum(axis=1))


def test_each_center_is_the_farthest_from_the_earlier_ones():
    chosen = [0]
    for _ in range(14):
        chosen.append(np.linalg.norm(STATES[:, None] - STATES[chosen], axis=2).min(axis=1).argmax())
    np.testing.assert_array_equal(build_basis(STATES, np.eye(4), 15).centers.T, STATES[chosen])


def test_whitened_features_span_the_kernel_at_the_centers():
    states = STATES[:20]
    features = compute_whitened_features(build_basis(states, 0.7 * np.eye(4), 20), states)
    squares = (0.49 * (states[:, None] - states) ** 2).sum(axis=2)
    expected = 1 / (1 + squares) + LINEAR_PRIOR_SD**2 * (states @ states.T + 1)
    np.testing.assert_allclose(features @ features.T, expected, atol=1e-5)


def test_the_evidence_is_the_gaussian_marginal_likelihood():
    features = compute_whitened_features(build_basis(STATES, np.eye(4) / 2, 20), STATES)
    targets = np.sin(STATES[:, :2]) + [0.05, 0.5] * np.random.default_rng(1).normal(size=(60, 2))
    for target, *evidence in zip(targets.T, *compute_evidence(features, targets), strict=True):
        log_likelihood, noise_variance, kernel_variance = evidence
        covariance = kernel_variance * features @ features.T + noise_variance * np.eye(60)
        expected = multivariate_normal(cov=covariance).logpdf(target) + 30 * np.log(
            2 * np.pi * np.e
        )
        expected -= (np.log(kernel_variance) - LOG_VARIANCE_MEAN) ** 2 / 8
        assert log_likelihood == pytest.approx(expected)


def test_free_runs_follow_the_formula_and_record_its_gradients():
    orbits, gradients = np.pad(STATES[:3], [(0, 0), (0, 10)]), np.empty((3, 10, 4))
    iterate_transition(TRANSITION, orbits, NO_BOUNDS, gradients=gradients)
    for step in range(10):
        states, channels = orbits[:, step : step + 4], np.full(3, step % 2)
        np.testing.assert_allclose(orbits[:, step + 4], predict_reference(states, channels))
        np.testing.assert_allclose(gradients[:, step], TRANSITION.predict(states, channels)[1])


def test_free_runs_are_clipped_and_take_residuals_of_similar_predictions():
    predictions = np.tile(np.linspace(-1, 1, 400), (2, 1))
    orbits = np.hstack([STATES, np.random.default_rng(0).random((60, 1))])
    innovations = Innovations(predictions, 2 * predictions)
    iterate_transition(TRANSITION, orbits, np.tile([-0.5, 0.5], (2, 1)), innovations=innovations)
    expected = predict_reference(STATES, np.zeros(60, int)).clip(-0.5, 0.5)
    np.testing.assert_allclose(orbits[:, 4], 3 * expected, atol=0.07)
