import pickle

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

import chaostat as cs
from chaostat._core.streams import seed_words

PAPER = {"dim": 2, "delay": 1, "neighbors": 20}


@pytest.fixture(scope="module")
def noisy_henon():
    x = cs.systems.add_noise(cs.systems.henon(2000, rng=1), 0.03, rng=2)
    x = np.rint(100 * x).astype(np.int16)
    return x, cs.fit_dynamics(x)


@pytest.mark.parametrize(
    "options", [{}, {"model": "neural"}, {"refit": True}, {"model": "quadratic"}]
)
def test_resampled_series_obey_the_true_map_and_are_new(options):
    x = cs.systems.logistic(500, rng=0)
    ensemble = cs.resample(x, 10, rng=0, **PAPER, **options)
    assert ensemble.shape == (10, 500)
    assert np.abs(ensemble[:, 1:] - 4 * ensemble[:, :-1] * (1 - ensemble[:, :-1])).max() < 2e-3
    recorded, new = sliding_window_view(x, 30), sliding_window_view(ensemble[0], 30)
    assert np.abs(recorded[:, None] - new).max(axis=2).min() > 0.05


def test_a_horizon_leaps():
    ensemble = cs.resample(cs.systems.logistic(2000), 3, dim=1, horizon=2, rng=0)
    once = 4 * ensemble * (1 - ensemble)
    assert np.abs(ensemble[:, 1:] - (4 * once * (1 - once))[:, :-1]).max() < 1e-2


def test_noise_and_rounding_are_put_back(noisy_henon):
    x, model = noisy_henon
    ensemble = model.resample(20, rng=0)
    np.testing.assert_array_equal(ensemble, np.rint(ensemble))
    assert model.diagnostics.noise == pytest.approx(0.03 * x.std(), rel=0.1)
    assert model.diagnostics.rounding_step == pytest.approx(1)
    assert all(comparison.agrees for comparison in model.diagnostics.comparisons)
    assert "correlation dimension" in repr(model)


def test_orbits_stay_valid_at_a_hundred_times_the_length(noisy_henon):
    x, model = noisy_henon
    last = model.resample(1, length=100 * len(x), rng=0)[0, -10_000:]
    assert cs.lyapunov(last).value == pytest.approx(0.419, rel=0.12)


def test_a_model_at_the_edge_of_escape_gives_long_orbits():
    x = cs.systems.add_noise(cs.systems.logistic(2000, rng=0), 0.05, rng=0)
    orbit = cs.resample(x, 1, length=100_000, rng=0)[0]
    assert orbit[-5000:].std() == pytest.approx(x.std(), rel=0.04)


def test_results_do_not_depend_on_workers_or_pickling(noisy_henon):
    x, model = noisy_henon
    expected = model.resample(40, rng=3, workers=1)
    np.testing.assert_array_equal(cs.resample(x, 40, rng=3, workers=3), expected)
    np.testing.assert_array_equal(
        pickle.loads(pickle.dumps(model)).resample(5, rng=3), expected[:5]
    )


def test_an_oversampled_flow_with_gaps_is_resampled_at_its_own_step():
    x = cs.systems.lorenz(8000, dt=0.015, rng=0)
    gappy = x.copy()
    gappy[[1000, 4000]] = np.nan
    ensemble = cs.resample(gappy, 5, nan_policy="omit", rng=0)
    assert np.diff(ensemble).std() == pytest.approx(np.diff(x).std(), rel=0.1)


def test_the_laser_collapses_as_recorded(recordings):
    from studies.laser_and_chua import collapses

    x = np.load(recordings / "santafe_laser.npy")
    ensemble = cs.resample(x, 10, rng=0)
    assert np.mean([collapses(row) for row in ensemble]) == pytest.approx(
        collapses(x[:, 0]), rel=0.5
    )
    assert ensemble.min() >= 0


@pytest.mark.parametrize("options", [{}, PAPER])
@pytest.mark.parametrize("name", ["white_noise", "autoregressive", "random_walk"])
def test_noise_is_refused(name, options):
    with pytest.raises(cs.ResamplingError, match="no determinism"):
        cs.fit_dynamics(cs.systems.generate(name, 1500, rng=0), **options)


@pytest.mark.parametrize("x", [cs.systems.logistic(600, r=3.5), cs.systems.van_der_pol(600)])
def test_a_cycle_is_not_copied(x):
    with pytest.raises(cs.ResamplingError):
        cs.fit_dynamics(x)


@pytest.mark.parametrize(
    ("rule", "size"),
    [
        (lambda x, shock: 3.7 * x * (1 - x) + shock, 0.01),
        (lambda x, shock: x * np.exp(2.3 * (1 - x) + shock), 0.1),
    ],
    ids=["chaotic", "stable"],
)
def test_a_system_that_noise_drives_is_resampled_with_that_noise(rule, size):
    x = [0.3]
    for shock in np.random.default_rng(0).normal(0, size, 1500):
        x.append(rule(x[-1], shock))
    model = cs.fit_dynamics(x)
    series = model.resample(4, rng=0, workers=1)
    true, drawn = (np.std(a[..., 1:] - rule(a[..., :-1], 0)) for a in (np.array(x), series))
    assert drawn == pytest.approx(true, rel=0.15)
    assert model.diagnostics.driving_noise == pytest.approx(true, rel=0.15)
    assert series.std() == pytest.approx(np.std(x), rel=0.05)
    np.testing.assert_array_equal(series, model.resample(4, rng=0, workers=2))


def test_a_model_with_too_few_dimensions_is_refused():
    with pytest.raises(cs.ResamplingError):
        cs.fit_dynamics(cs.systems.henon(1000, rng=3), dim=1, delay=1, neighbors=20)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"dim": 49}, "limit"),
        ({"length": 10**9}, "limit"),
        ({"model": "cubic"}, "one of"),
        ({"model": "global", "refit": True}, "local models"),
        ({"delay": 3, "horizon": 2}, "multiple"),
        ({"dim": 12, "delay": 100}, "too short"),
        ({"dim": 2, "neighbors": 3}, "at least"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(cs.InputError, match=message):
        cs.resample(cs.systems.logistic(500), 10, **options)


def test_shadowing_owns_up_to_the_error_that_noise_leaves_in_the_model():
    model = cs.fit_dynamics(cs.systems.add_noise(cs.systems.henon(3000), 0.02, rng=0))
    orbit = model._scaled.restore(model._trial.resampler.orbits(seed_words(0, 1), 3000)[0][0])
    true_error = np.std(orbit[2:] - (1 - 1.4 * orbit[1:-1] ** 2 + 0.3 * orbit[:-2]))
    shadowing = model.shadowing(rng=0)
    assert 1 / 5 < shadowing.one_step_error / true_error < 5
    assert shadowing.smallest_radius > shadowing.noise


def test_linear_models_that_cannot_hold_the_logistic_map_are_refused():
    with pytest.raises(cs.ResamplingError, match="escaped"):
        cs.resample(cs.systems.logistic(500), dim=2, delay=1, neighbors=20, model="linear")


def test_an_orbit_that_keeps_escaping_near_one_place_is_rewound_further():
    from studies.recorded import record

    rng = np.random.default_rng([400, 4, 3])
    series = cs.resample(record("lorenz", 5000, "5% noise", rng), 30, rng=rng)
    assert np.isfinite(series).all()


def test_the_coarsely_sampled_chua_circuit_is_resampled(recordings):
    x = np.loadtxt(recordings / "Chua_ai0_6_10.dat")
    assert cs.resample(x, 5, rng=0, workers=1).std() == pytest.approx(x.std(), rel=0.1)


def test_the_laser_gets_an_ensemble_in_an_analysis(recordings):
    analysis = cs.analyze(np.load(recordings / "santafe_laser.npy").ravel(), workers=1)
    assert analysis.refusal is None
    assert analysis.diagnostics.model == "global"
