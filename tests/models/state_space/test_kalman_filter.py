import numpy as np
import pytest

from chaostat.models.state_space.basis import Transition
from chaostat.models.state_space.kalman_filter import MAX_INNOVATION_SD, filter_series

AUTOREGRESSION = Transition(np.eye(2), np.empty((1, 2, 0)), np.array([[-0.5, 0.9, 0.0]]))


def filter_with_matrices(transition, series, observation_variances, process_variances):
    """The textbook extended Kalman filter. Yields the mean, covariance, innovation and variance."""
    size, channel_count = transition.input_count, series.shape[1]
    mean, covariance = np.zeros(size), np.eye(size)
    for t, value in enumerate(series.ravel()):
        channel, jacobian = t % channel_count, np.eye(size, k=1)
        prediction, variance = 0.0, 1.0
        if t >= size:
            (prediction,), (jacobian[-1],) = transition.predict(mean[None], channel)
            variance = process_variances[channel]
        mean, covariance = np.append(mean[1:], prediction), jacobian @ covariance @ jacobian.T
        covariance[-1, -1] += variance
        innovation, total = value - prediction, covariance[-1, -1] + observation_variances[channel]
        if np.isfinite(value):
            gain = covariance[-1] / total
            mean, covariance = mean + gain * innovation, covariance - np.outer(gain, covariance[-1])
        yield mean, covariance, innovation, total


@pytest.mark.parametrize("channel_count", [1, 2])
@pytest.mark.parametrize("center_count", [0, 7])
def test_filter_matches_the_reference_implementation(channel_count, center_count):
    rng, size = np.random.default_rng(0), 2 * channel_count
    transition = Transition(
        rng.normal(size=(size, size)),
        rng.normal(size=(channel_count, size, center_count)),
        rng.normal(0, 0.25, (channel_count, center_count + size + 1)),
    )
    series, stops = rng.uniform(-0.5, 0.5, (80, channel_count)), np.array([3, 71, 71, 80])
    series[[70, 78]] = np.nan
    variances = np.array([[0.3, 0.05], [0.2, 0.4]])[:, :channel_count]
    result = filter_series(transition, series, *variances, stops)
    means, covariances, innovations, totals = map(
        np.array, zip(*filter_with_matrices(transition, series, *variances), strict=True)
    )
    np.testing.assert_allclose(result.means, means[stops * channel_count - 1], atol=1e-9)
    np.testing.assert_allclose(
        result.covariances, covariances[stops * channel_count - 1], atol=1e-9
    )
    innovations[:size] = np.nan
    np.testing.assert_allclose(result.innovations, innovations, atol=1e-9)
    np.testing.assert_allclose(result.innovation_variances, totals + 0 * innovations, atol=1e-9)


def test_large_innovation_inflates_the_covariance():
    series, variance = np.append(np.zeros(30), 2.0)[:, None], np.array([1e-4])
    result = filter_series(AUTOREGRESSION, series, variance, variance, np.array([31]))
    expected_gain = 1 - variance[0] / (2 / MAX_INNOVATION_SD) ** 2
    assert result.means[0, -1] == pytest.approx(2 * expected_gain)


def test_unstable_model_stays_finite_across_a_long_gap():
    transition = AUTOREGRESSION._replace(weights=np.array([[0.0, 3.0, 0.0]]))
    series, variance = np.full((1000, 1), np.nan), np.array([0.01])
    series[:5] = 0.1
    result = filter_series(transition, series, variance, variance, np.array([1000]))
    assert np.abs(result.means).max() < 1.1 and np.abs(result.covariances).max() < 1.1**2
