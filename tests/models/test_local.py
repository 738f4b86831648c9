import pickle
from dataclasses import replace

import numpy as np
import pytest

from chaostat import systems
from chaostat._core.vectors import delay_vectors
from chaostat.models.local.local_fits import MODELS
from chaostat.models.local.precomputed import fit_local_model, held_out_errors
from chaostat.models.protocol import get_history_length
from chaostat.recording.grid import unit_scale
from tests.naive import local as naive

every_kind = pytest.mark.parametrize(
    ("model", "refit"), [(model, refit) for model in MODELS for refit in (False, True)]
)


def surface(count=400):
    states = np.random.default_rng(0).random((count, 2))
    return states, 0.5 + 0.4 * np.sin(3 * states[:, 0]) * np.cos(2 * states[:, 1])


def fit_series(x, dim, lag=1, neighbors=20, **options):
    x = unit_scale(x).values
    states = delay_vectors(x[:-1], dim, lag)
    return x, fit_local_model(states, x[-len(states) :], lag=lag, neighbors=neighbors, **options)


def free_run(model, x, count, length):
    span, rng = get_history_length(model), np.random.default_rng(0)
    orbits = np.empty((count, length))
    orbits[:, :span] = x[rng.integers(len(x) - span, size=(count, 1)) + np.arange(span)]
    orbits[:, :span] += 1e-6 * rng.standard_normal((count, span))
    model.simulate_orbits(orbits)
    return orbits


@pytest.mark.parametrize("model", ["linear", "quadratic"])
@pytest.mark.parametrize("refit", [False, True])
def test_polynomials_match_the_naive_forecast(model, refit):
    states, targets = surface()
    fitted = fit_local_model(
        states, targets, lag=1, neighbors=15, model=model, refit=refit, caution=0
    )
    points = np.random.default_rng(1).random((30, 2))
    for point, value in zip(points, fitted.predict_next(points), strict=True):
        around = point if refit else states[naive.nearest_rows(states, point, 1)[0]]
        rows = naive.nearest_rows(states, around, 15)
        assert value == pytest.approx(naive.forecast(states, targets, rows, point, model), abs=1e-7)


@every_kind
def test_the_gradient_is_that_of_the_prediction(model, refit):
    fitted = fit_local_model(*surface(), lag=1, neighbors=20, model=model, refit=refit)
    points = np.random.default_rng(1).random((20, 2))
    rises = [
        fitted.predict_next(points + h) - fitted.predict_next(points - h) for h in 1e-6 * np.eye(2)
    ]
    assert fitted.compute_jacobians(points) == pytest.approx(np.transpose(rises) / 2e-6, abs=1e-5)


@every_kind
def test_a_run_is_repeated_prediction_and_survives_pickling(model, refit):
    x, fitted = fit_series(systems.lorenz(600, dt=0.05), 3, 2, 25, model=model, refit=refit)
    orbits = free_run(fitted, x, 4, 40)
    copy = pickle.loads(pickle.dumps(fitted))
    for orbit in orbits:
        assert np.array_equal(copy.predict_next(delay_vectors(orbit[:-1], 3, 2)), orbit[5:])


@every_kind
def test_workers_change_no_bit(model, refit):
    options = {"model": model, "refit": refit}
    x, serial = fit_series(systems.henon(600), 2, workers=1, **options)
    _, threaded = fit_series(systems.henon(600), 2, workers=3, **options)
    assert np.array_equal(free_run(serial, x, 3, 60), free_run(threaded, x, 3, 60), equal_nan=True)


@every_kind
def test_an_escaped_orbit_turns_to_nan_alone(model, refit):
    states = np.linspace(0, 1, 50)[:, None]
    fitted = fit_local_model(
        states, 2 * states[:, 0], lag=1, neighbors=10, model=model, refit=refit
    )
    orbits = np.asfortranarray([[0.25, 0, 0, 0, 0], [0.01, 0, 0, 0, 0], [np.nan, 0, 0, 0, 0]])
    fitted.simulate_orbits(orbits)
    expected = [[0.25, 0.5, 1, np.nan, np.nan], [0.01, 0.02, 0.04, 0.08, 0.16], [np.nan] * 5]
    np.testing.assert_allclose(orbits, expected, atol=1e-5)


@every_kind
def test_identical_neighbours_give_their_mean(model, refit):
    states, targets = np.full((20, 2), 0.5), np.tile([0.2, 0.4], 10)
    fitted = fit_local_model(states, targets, lag=1, neighbors=20, model=model, refit=refit)
    assert fitted.predict_next(np.array([[0.5, 0.5], [0.6, 0.4]])) == pytest.approx(0.3)


@pytest.mark.parametrize("model", ["neural", "quadratic"])
@pytest.mark.parametrize(("name", "dim", "lag"), [("sine", 2, 1), ("lorenz", 4, 2)])
def test_orbits_stay_on_an_attractor_with_spare_dimensions(model, name, dim, lag):
    x = systems.generate(name, 1500, rng=0)
    x, fitted = fit_series(x, dim, lag, 10 * dim, model=model, refit=False)
    orbits = free_run(fitted, x, 40, 500)
    kept = orbits[np.isfinite(orbits[:, -1])]
    assert len(kept) >= 32
    assert kept.std() == pytest.approx(x.std(), rel=0.05)


def test_held_out_errors_never_see_their_own_target():
    states, targets = surface()
    errors = held_out_errors(
        states, targets, np.array([50]), neighbors=15, model="quadratic", theiler=3, caution=0
    )
    others = np.r_[:47, 54:400]
    rows = others[naive.nearest_rows(states[others], states[50], 15)]
    expected = targets[50] - naive.forecast(states, targets, rows, states[50], "quadratic")
    assert errors[0] == pytest.approx(expected, abs=1e-8)


@pytest.mark.parametrize(
    ("neighbors", "model", "words"),
    [(6, "quadratic", "at least 7"), (401, "linear", "too short"), (20, "cubic", "one of")],
)
def test_impossible_models_are_refused(neighbors, model, words):
    with pytest.raises(ValueError, match=words):
        fit_local_model(*surface(), lag=1, neighbors=neighbors, model=model, refit=False)


def test_refitting_meets_more_neighbour_sets_than_it_can_keep():
    states, targets = np.random.default_rng(0).random((3000, 3)), np.linspace(0, 1, 3000)
    fitted = fit_local_model(states, targets, lag=1, neighbors=8, model="linear", refit=True)
    orbits = np.random.default_rng(1).random((40_000, 4))
    fitted.simulate_orbits(orbits)
    expected = fitted.predict_next(orbits[:, :3])
    kept = np.abs(expected - 0.5) <= 0.75
    assert np.array_equal(orbits[:, 3], np.where(kept, expected, np.nan), equal_nan=True)


@every_kind
def test_posterior_draws_scatter_like_fits_to_new_noise(model, refit):
    states, targets = surface()
    rng, points = np.random.default_rng(2), np.random.default_rng(1).uniform(0.2, 0.8, (30, 2))
    options = {"lag": 1, "neighbors": 40, "model": model, "refit": refit, "workers": 1}
    fits = [fit_local_model(states, rng.normal(targets, 0.02), **options) for _ in range(12)]
    expected = np.std([each.predict_next(points) for each in fits], axis=0).mean()
    draws = [each.predict_next(points) for each in fits[0].sample_posterior(12, rng)]
    assert np.std(draws, axis=0).mean() == pytest.approx(expected, rel=0.3)


def test_a_confined_model_stays_within_its_neighbors_targets():
    states = np.linspace(0, 1, 50)[:, None]
    fitted = fit_local_model(
        states, 1.1 * states[:, 0], lag=1, neighbors=10, model="linear", refit=False
    )
    confined, orbits = replace(fitted, is_confined=True), np.full((1, 12), 0.8)
    confined.simulate_orbits(orbits)
    np.testing.assert_allclose(orbits[0], np.minimum(0.8 * 1.1 ** np.arange(12), 1.1), atol=1e-5)
    np.testing.assert_array_equal(confined.predict_next(orbits[0, :-1, None]), orbits[0, 1:])
