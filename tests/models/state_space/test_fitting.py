import numpy as np
import pytest

import chaostat as cs
from chaostat.models.protocol import index_steps
from chaostat.models.state_space.fitting import fit_state_space, refine_state_space, smooth_series
from chaostat.models.state_space.model import Hyperparameters
from chaostat.models.state_space.order_selection import select_order
from chaostat.models.state_space.smoother import Covariance, Linearization
from chaostat.models.state_space.stability import measure_stability
from chaostat.models.state_space.training_data import TrainingData

LOGISTIC = cs.systems.logistic(1000, r=3.7)


def fit_map(values, lag_count, log_offset=None):
    data = TrainingData.build(values.reshape(len(values), -1))
    data = data if log_offset is None else data.take_logarithm(log_offset)
    model = fit_state_space(data, Hyperparameters(lag_count, 2.0, slope_penalty=0.01), 40)
    return refine_state_space(model, 90, 4)


def test_banded_algebra_matches_dense_matrices_across_gaps():
    rng, series, variances = np.random.default_rng(0), np.zeros(40), np.array([0.5, 2.0])
    series[16:18] = np.nan
    steps = index_steps(series, 4)
    gradients, process = rng.normal(size=(len(steps), 4)), rng.random(len(steps))
    dense = np.zeros((len(steps), 40))
    np.put_along_axis(dense, steps, np.c_[-gradients, np.ones(len(steps))], axis=1)
    linearization, vector = Linearization(steps, gradients), rng.normal(size=40)
    np.testing.assert_allclose(linearization.multiply(vector), dense @ vector)
    np.testing.assert_allclose(linearization.multiply_transposed(process, 40), process @ dense)
    root = np.linalg.cholesky(dense * np.tile(variances, 20) @ dense.T + np.diag(process))
    covariance = Covariance(linearization.compute_band(variances), process)
    np.testing.assert_allclose(covariance.solve_whitened(process), np.linalg.solve(root.T, process))
    matrix = gradients.copy()
    covariance.whiten_columns(matrix)
    np.testing.assert_allclose(matrix, np.linalg.solve(root, gradients))


def test_observation_noise_is_measured_and_removed():
    model = fit_map(cs.systems.add_noise(LOGISTIC, 0.05, rng=0), 1)
    assert model.noise_levels.observation == pytest.approx(0.05, rel=0.15)
    assert model.noise_levels.process < 0.015
    other = cs.systems.add_noise(LOGISTIC, 0.05, rng=1)[:, None]
    transform = model.data.transform
    for smoothed in (model.smoothed[:, None], smooth_series(model, transform.apply(other), 6)):
        assert np.std(transform.invert(smoothed)[:, 0] - LOGISTIC) < 0.025 * LOGISTIC.std()


def test_process_noise_is_measured():
    driven, rng = np.full(1000, 0.3), np.random.default_rng(0)
    for t in range(999):
        driven[t + 1] = 3.7 * driven[t] * (1 - driven[t]) + 0.01 * rng.standard_normal()
    levels = fit_map(driven, 1).noise_levels
    assert levels.process == pytest.approx(0.01 / driven.std(), rel=0.3)
    assert levels.observation < levels.process


def test_each_channel_has_its_own_observation_noise():
    states, sds = cs.systems.henon(800, state=True), np.array([0.02, 0.1])
    noise = sds * np.random.default_rng(0).normal(size=states.shape)
    model = fit_map(states / states.std(axis=0) + noise, 2)
    np.testing.assert_allclose(np.sqrt(model.observation_variances), sds, rtol=0.15)


@pytest.mark.parametrize("log_offset", [None, 0.5])
def test_the_protocol_works_on_the_scale_of_the_recording(log_offset):
    model, states = fit_map(LOGISTIC, 1, log_offset), np.linspace(0.35, 0.85, 7)[:, None]
    expected = 3.7 * states * (1 - states)
    np.testing.assert_allclose(model.predict_next(states), expected[:, 0], atol=3e-3)
    np.testing.assert_allclose(model.compute_jacobians(states), 3.7 * (1 - 2 * states), atol=0.1)
    orbits = np.pad(states, [(0, 0), (0, 2)])
    model.simulate_orbits(orbits)
    np.testing.assert_allclose(orbits[:, 2:], 3.7 * expected * (1 - expected), atol=0.01)


def test_posterior_draws_scatter_like_fits_to_new_noise():
    states = np.linspace(0.35, 0.85, 6)[:, None]
    models = [fit_map(cs.systems.add_noise(LOGISTIC[:200], 0.05, rng=k), 1) for k in range(20)]
    draws = models[0].sample_posterior(100, np.random.default_rng(0))
    actual, expected = (
        np.std([model.predict_next(states) for model in group], axis=0).mean()
        for group in (draws, models)
    )
    assert actual == pytest.approx(expected, rel=0.35)


def test_order_selection_finds_the_order_the_transform_and_nonlinearity():
    def select(values):
        return select_order(TrainingData.build(values[:, None]), [1, 2, 3, 4])

    henon = select(cs.systems.henon(300))
    assert henon.candidates[0].hyperparameters.lag_count >= 2
    assert select(LOGISTIC[:300]).candidates[0].hyperparameters.lag_count == 1
    assert henon.log_bayes_factor > 100
    linear = cs.systems.autoregressive(300, coefficients=(0.7,), rng=0)
    assert select(linear).log_bayes_factor < 0
    assert select(np.exp(linear)).candidates[0].data.transform.log_offset is not None


@pytest.mark.parametrize(("r", "is_chaotic"), [(3.7, True), (3.5, False)])
def test_stability_tells_chaos_from_a_cycle(r, is_chaotic):
    model = fit_map(cs.systems.add_noise(cs.systems.logistic(1000, r=r), 0.02, rng=0), 1)
    stability = measure_stability(model)
    assert stability.chaotic_fraction == pytest.approx(float(is_chaotic), abs=0.2)
    if is_chaotic:
        expected = cs.systems.info("logistic", r=r).lyapunov
        assert stability.exponent == pytest.approx(expected, rel=0.08)
        assert stability.free_exponent == pytest.approx(expected, rel=0.08)
    else:
        assert stability.exponent < 0
