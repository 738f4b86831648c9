import math

import numpy as np
import pytest

import chaostat as cs


def recorded(name, length=2000, **options):
    x = cs.systems.add_noise(cs.systems.generate(name, length, rng=0, **options), 0.02, rng=1)
    return cs.systems.quantize(x, bits=8)


@pytest.mark.parametrize(
    ("verdict", "make"),
    [
        ("chaotic", lambda: recorded("ricker")),
        ("chaotic", lambda: recorded("rossler", dt=0.5)),
        ("chaotic", lambda: recorded("logistic", r=3.6)),
        ("regular", lambda: recorded("logistic", r=3.835)),
        ("regular", lambda: recorded("van_der_pol")),
        ("regular", lambda: recorded("quasi_periodic")),
        ("regular", lambda: np.arange(2000) / 37.3 % 1),
        ("stochastic", lambda: recorded("autoregressive", coefficients=(1.9, -0.98))),
        ("stochastic", lambda: np.exp(recorded("colored_noise"))),
        ("stochastic", lambda: recorded("random_walk")),
        ("stochastic", lambda: recorded("white_noise") * np.repeat([1, 3, 1, 0.3], 500)),
        ("inconclusive", lambda: recorded("mackey_glass", delay=200.0, dt=4.0)),
        ("inconclusive", lambda: np.sin(np.linspace(10, 30, 2000) ** 2)),
        ("stochastic", lambda: recorded("white_noise", 54)),
        ("inconclusive", lambda: cs.systems.lorenz(2000, dt=0.001)),
    ],
)
def test_verdicts(verdict, make):
    findings = cs.analyze(make(), n_resamples=9)
    assert findings.verdict == verdict
    assert any("Stationarity" in sentence for sentence in findings.evidence)


def test_intervals_hold_the_true_invariants_in_units_of_time():
    a = cs.analyze(recorded("lorenz", 4000, dt=0.05), dt=0.05, n_resamples=19)
    assert 0.6 < a.lyapunov.low < 0.9056 < a.lyapunov.high < 1.2
    assert 1.6 < a.correlation_dimension.low < 2.06 < a.correlation_dimension.high < 2.6
    assert "resampled orbits" in a.entropy.method
    assert "Verdict: chaotic" in str(a)


def test_noise_has_no_exponent_and_the_refusal_is_a_finding():
    a = cs.analyze(recorded("autoregressive"), name="a\x1b[31m")
    assert (a.lyapunov, a.correlation_dimension, a.diagnostics) == (None, None, None)
    assert a.entropy.low < a.entropy.value < a.entropy.high
    assert "no determinism" in " ".join(a.summary(verbose=True).split())
    assert "\x1b" not in str(a)


def test_units_dtype_and_workers_change_nothing():
    levels = np.rint(100 * cs.systems.henon(1000)).astype(np.int64)
    first = cs.analyze(levels, n_resamples=9, workers=1)
    for other in (levels + 2**62, levels * 1e-300, (levels + 129).astype(">u2")):
        second = cs.analyze(other, n_resamples=9, workers=2)
        assert second.lyapunov.high == pytest.approx(first.lyapunov.high, rel=1e-9)
        assert second.entropy.low == pytest.approx(first.entropy.low, rel=1e-9)


def test_gaps_and_a_flat_stretch_are_left_out():
    x = recorded("henon", 3000)
    x[::200], x[1000:1600] = np.nan, 0.5
    a = cs.analyze(x, nan_policy="omit", n_resamples=9)
    assert (a.verdict, a.gaps) == ("chaotic", 12)
    assert a.lyapunov.value == pytest.approx(0.419, rel=0.12)


@pytest.mark.parametrize("length", [30, 41, 54])
@pytest.mark.parametrize("name", ["logistic", "white_noise", "lorenz"])
def test_very_short_series_get_an_answer(name, length):
    a = cs.analyze(cs.systems.generate(name, length, rng=0))
    noise_verdict = "inconclusive" if length == 41 else "stochastic"
    expected = {"logistic": "chaotic", "white_noise": noise_verdict, "lorenz": "inconclusive"}
    assert a.verdict == expected[name]
    assert math.isfinite(a.entropy.value)


def test_a_nearly_constant_series_is_not_random():
    x = np.zeros(2000, np.uint8)
    x[[300, 1500]] = 1
    a = cs.analyze(x)
    assert a.verdict != "chaotic"
    assert a.entropy.value < 0.05


def test_recordings(recordings):
    laser = cs.analyze(np.loadtxt(recordings / "laser.dat"))
    assert laser.verdict == "chaotic"
    assert 1.7 < laser.correlation_dimension.low < laser.correlation_dimension.high < 2.6
    assert cs.analyze(np.load(recordings / "SampleNNISeriesLong.npy")).verdict != "chaotic"
    rain = cs.analyze(
        np.loadtxt(recordings / "seattle-weather.csv", delimiter=",", skiprows=1, usecols=1)
    )
    assert (rain.verdict, rain.ordinal.ties) == ("stochastic", "distinct")
