import numpy as np
import pytest

import chaostat as cs
from chaostat.measures.dimension.estimate import repeat_dimension
from chaostat.measures.lyapunov.phase_space import phase_space_replicates
from chaostat.measures.lyapunov.spectrum import kaplan_yorke
from chaostat.recording.recording import as_recording
from tests.shortfalls import UNDECIDED, mark_undecided

# Published exponents and dimensions. The logistic map's and Rössler's dimensions are the slopes
# from a million points, as they converge to the published ones too slowly.
KNOWN = {
    "logistic": (1.0, 0.6931, 0.93),
    "henon": (1.0, 0.4192, 1.22),
    "ikeda": (1.0, 0.5076, 1.69),
    "lorenz": (0.05, 0.9056, 2.05),
    "rossler": (0.5, 0.0714, 1.90),
}


def series(name, length=5000, seed=1, **options):
    dt = KNOWN[name][0]
    return cs.systems.generate(name, length, rng=seed, **({} if dt == 1 else {"dt": dt}), **options)


@pytest.mark.parametrize("name", KNOWN)
@pytest.mark.parametrize(
    ("record", "tolerance"),
    [
        (lambda x: x, 0.07),
        (lambda x: cs.systems.quantize(x, bits=8), 0.07),
        (lambda x: cs.systems.add_noise(x, 0.02, rng=0), 0.12),
    ],
    ids=["clean", "8-bit", "noisy"],
)
def test_defaults_find_the_known_values(name, record, tolerance):
    (dt, exponent, dimension), x = KNOWN[name], record(series(name))
    assert cs.lyapunov(x, dt=dt).value == pytest.approx(exponent, rel=tolerance)
    assert cs.correlation_dimension(x).value == pytest.approx(dimension, rel=tolerance)


@pytest.mark.parametrize("seed", range(8))
def test_twenty_turns_of_a_flow_are_enough(seed):
    x = cs.systems.lorenz(2000, dt=0.01, rng=seed)
    assert cs.lyapunov(x, dt=0.01).value == pytest.approx(0.9056, rel=0.3)


@pytest.mark.parametrize("name", [mark_undecided("burgers"), "delayed_logistic"])
def test_a_smoothly_turning_map_is_no_flow(name):
    x = cs.systems.generate(name, 4000, rng=1)
    assert cs.lyapunov(x).value == pytest.approx(cs.systems.info(name).lyapunov, rel=0.2)
    assert not cs.lyapunov(x).reconstruction.pace.flow
    assert cs.choose_embedding(x).delay == 1


@pytest.mark.parametrize("seed", range(5))
def test_a_nonlinear_sensor_does_not_make_noise_chaotic(seed):
    x = cs.systems.autoregressive(2000, rng=seed, coefficients=(1.89, -0.98))
    assert cs.lyapunov(x**3).reason


def test_more_rounded_data_does_not_inflate_the_exponent():
    x = cs.systems.quantize(series("logistic", 100_000), bits=5)
    result = cs.lyapunov(x)
    assert result.value == pytest.approx(0.693, rel=0.2)
    assert result.subsampled
    assert "Subsampled" in str(result)


@pytest.mark.parametrize("method", ["jacobian", "rosenstein", "kantz"])
def test_every_method_finds_the_henon_exponent(method):
    result = cs.lyapunov(series("henon"), method=method)
    assert result.method == method
    assert result.value == pytest.approx(0.4192, rel=0.06)


@UNDECIDED
def test_a_map_with_jumps_gets_its_exponent():
    result = cs.lyapunov(cs.systems.gauss(5000, rng=1))
    assert result.value == pytest.approx(2.373, rel=0.08)


def test_given_settings_are_used_and_recorded():
    x = series("lorenz")
    result = cs.lyapunov(x, dt=0.05, dim=5, delay=3, theiler=30)
    assert (result.dim, result.delay, result.theiler) == (5, 3, 30)
    assert result.value == pytest.approx(0.9056, rel=0.1)
    size = cs.correlation_dimension(x, dim=4, delay=3, method="takens")
    assert (size.dim, size.delay, size.metric, size.value) == (4, 3, "chebyshev", size.takens)
    assert size.value == pytest.approx(2.05, rel=0.06)


def test_a_given_fit_is_the_plain_slope_of_the_public_curve():
    x, settings = series("logistic", 500), {"dim": 2, "delay": 1, "theiler": 4}
    curve = cs.divergence_curve(x, steps=4, **settings).values
    expected = np.polyfit([1, 2, 3, 4], curve[1:], 1)[0] / 0.5
    assert cs.lyapunov(x, dt=0.5, fit=(1, 4), **settings).value == pytest.approx(expected)
    radii = np.geomspace(0.004, 0.04, 16)
    expected = np.polyfit(np.log(radii), np.log(cs.correlation_sum(x, radii, **settings)), 1)[0]
    assert cs.correlation_dimension(x, fit=(0.004, 0.04), **settings).value == pytest.approx(
        expected
    )


def test_the_reported_radii_give_the_reported_dimension():
    x = series("lorenz")
    first = cs.correlation_dimension(x)
    assert cs.correlation_dimension(x, fit=first.fit).value == pytest.approx(first.value, rel=1e-4)


@pytest.mark.parametrize("name", ["white_noise", "autoregressive", "colored_noise", "random_walk"])
def test_noise_has_no_invariants(name):
    x = cs.systems.generate(name, 2000, rng=3)
    for estimate in (cs.lyapunov, cs.correlation_dimension, cs.correlation_entropy):
        result = estimate(x)
        assert np.isnan(result.value)
        assert result.reason.split()[0] in str(result)
    assert cs.lyapunov_spectrum(x).exponents.size == 0


@pytest.mark.parametrize(
    ("x", "dimension"),
    [
        (np.sin(np.arange(3000) / 3.7), 1),
        (np.sin(np.arange(3000) * np.pi / 10), 1),
        (np.sin(np.arange(6000) / 3.7) + np.sin(np.arange(6000) / 3.7 / 2**0.5), 2),
        (cs.systems.add_noise(cs.systems.van_der_pol(3000), 0.05, rng=0), 1),
        (cs.systems.logistic(2000, r=3.5), 0),
        (np.tile([0, 1, 0, -1], 500), 0),
    ],
    ids=["sine", "sine in step", "torus", "noisy cycle", "period 4", "three levels"],
)
def test_regular_motion_has_no_positive_exponent(x, dimension):
    result = cs.lyapunov(x)
    assert result.regular
    assert result.upper_bound == pytest.approx(1.96 / len(x), rel=1e-3)
    assert cs.correlation_dimension(x).value == pytest.approx(dimension, abs=0.25)


def test_chaos_in_narrow_bands_is_not_regular():
    true = cs.systems.info("logistic", r=3.58).lyapunov
    assert cs.lyapunov(cs.systems.logistic(5000, r=3.58)).value == pytest.approx(true, rel=0.15)


@pytest.mark.parametrize(
    ("name", "dimension", "k2"),
    [("henon", 1.258, 0.32), ("ikeda", 1.707, 0.37), ("lorenz", 2.062, 0.9)],
)
def test_spectrum_and_entropy(name, dimension, k2):
    x, dt = series(name, 8000), KNOWN[name][0]
    spectrum = cs.lyapunov_spectrum(x, dt=dt)
    assert np.sign(spectrum.exponents).tolist() == ([1, -1] if dt == 1 else [1, 0, -1])
    assert spectrum.kaplan_yorke == pytest.approx(dimension, rel=0.05)
    assert cs.correlation_entropy(x, dt=dt).value == pytest.approx(k2, rel=0.15)


def test_kaplan_yorke():
    assert kaplan_yorke(np.array([1.0, 0.0, -4.0])) == 2.25
    assert kaplan_yorke(np.array([-1.0])) == 0
    assert kaplan_yorke(np.array([0.7])) == 1


def test_channels_in_unlike_units():
    states = series("lorenz", state=True) * [1, 1e6, 1e-6]
    spectrum = cs.lyapunov_spectrum(states, dt=0.05, multichannel=True)
    same_units = cs.lyapunov_spectrum(states / [1, 1e6, 1e-6], dt=0.05, multichannel=True)
    np.testing.assert_allclose(spectrum.exponents, same_units.exponents, rtol=1e-6)
    np.testing.assert_allclose(spectrum.exponents, [0.9056, 0, -14.57], rtol=0.1)
    assert spectrum.kaplan_yorke == pytest.approx(2.062, rel=0.02)
    assert cs.lyapunov(states, dt=0.05, multichannel=True).value == pytest.approx(0.9056, rel=0.05)
    assert cs.correlation_dimension(states, multichannel=True).value == pytest.approx(
        2.05, rel=0.05
    )


def test_the_spectrum_of_a_finely_sampled_state():
    states = cs.systems.generate("lorenz", 10_000, dt=0.01, rng=1, state=True)
    spectrum = cs.lyapunov_spectrum(states, dt=0.01, multichannel=True)
    np.testing.assert_allclose(spectrum.exponents, [0.9056, 0, -14.57], rtol=0.1)


@pytest.mark.parametrize("name", ["henon", "lorenz"])
def test_gaps_are_skipped_and_never_joined(name):
    pieces = [np.append(series(name, 400, seed), np.nan) for seed in range(15)]
    (dt, exponent, dimension), x = KNOWN[name], np.concatenate(pieces)
    assert cs.lyapunov(x, dt=dt, nan_policy="omit").value == pytest.approx(exponent, rel=0.07)
    assert cs.correlation_dimension(x, nan_policy="omit").value == pytest.approx(
        dimension, rel=0.07
    )


@pytest.mark.parametrize("name", ["henon", "lorenz"])
def test_frozen_settings_repeat_on_another_series(name):
    x, other = series(name), as_recording(series(name, seed=2))
    dimension = cs.correlation_dimension(x)
    assert repeat_dimension(dimension, other) == pytest.approx(dimension.value, rel=0.05)


def test_phase_space_replicates_scatter_like_independent_series():
    x = series("henon", 1000)
    record = cs.lyapunov(x)
    replicates = phase_space_replicates(record, as_recording(x), 200, rng=0)
    independent = [
        cs.lyapunov(series("henon", 1000, s), method="jacobian").value for s in range(30)
    ]
    assert replicates.mean() == pytest.approx(record.value, rel=0.01)
    assert 0.5 < replicates.std() / np.std(independent) < 2
    np.testing.assert_array_equal(
        phase_space_replicates(record, as_recording(x), 9, rng=0), replicates[:9]
    )
    noise = cs.systems.white_noise(500, rng=0)
    with pytest.raises(cs.ResamplingError, match="Noise drives the series"):
        phase_space_replicates(cs.lyapunov(noise), as_recording(noise), 9)


def test_the_laser_is_chaotic_and_heartbeats_are_not(recordings):
    laser = np.load(recordings / "santafe_laser.npy")
    assert 0.01 < cs.lyapunov(laser).value < 0.04
    assert 1.9 < cs.correlation_dimension(laser).value < 2.3
    assert cs.lyapunov(np.load(recordings / "SampleNNISeriesLong.npy")).reason


@pytest.mark.parametrize(("name", "true"), [mark_undecided("hadley", 0.166), ("halvorsen", 0.797)])
def test_a_coarsely_sampled_flow_is_not_read_from_a_passing_burst(name, true):
    dt = cs.systems.info(name).cycle / 6
    x = cs.systems.generate(name, 6000, dt=dt, rng=0, state=True)[:, 1]
    assert cs.lyapunov(x, dt=dt).value == pytest.approx(true, rel=0.25)
