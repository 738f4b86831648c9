import math

import numpy as np
import pytest
from scipy.signal import lfilter
from scipy.special import expit, logit

import chaostat as cs
from chaostat.analysis.statistic_labels import describe_statistic
from chaostat.classification.classifier import classify_findings


def build_coefficients(chaotic=0.0, regular=0.0, nonstationary=-9.0):
    """Each model is one term that rises from 0 at x=0 to the given log odds at x=sinh(1)."""
    log_odds = {"chaotic": chaotic, "regular": regular, "nonstationary": nonstationary}
    models = {
        name: {"x": {"scale": 1, "knots": [0, 1], "values": [0, value], "missing": -1}}
        for name, value in (log_odds | {"high_dimensional": -9.0}).items()
    }
    return {"models": models, "ranges": {"y": [0, 10]}}


@pytest.mark.parametrize(("x", "term"), [(math.sinh(0.25), 1), (1e9, 4), (math.nan, -1)])
def test_a_term_is_interpolated_saturates_and_has_a_value_for_nan(x, term):
    result = classify_findings({"x": x, "y": 1}, 0.95, build_coefficients(chaotic=4))
    assert result.contributions == {"x": pytest.approx(term)}
    assert result.probabilities["chaotic"] == pytest.approx(expit(term))
    assert sum(result.probabilities.values()) == pytest.approx(1)


@pytest.mark.parametrize(
    ("log_odds", "level", "verdict"),
    [
        ((2.5, 0), 0.95, "chaotic"),
        ((2.5, 0), 0.99, "inconclusive"),
        ((1.2, 0), 0.95, "inconclusive"),
        ((1.2, 0), 0.9, "chaotic"),
        ((-5, 4), 0.95, "regular"),
        ((-5, -4), 0.95, "stochastic"),
        ((-5, 0.5), 0.95, "inconclusive"),
        ((-0.5, 0), 0.01, "inconclusive"),
    ],
)
def test_the_confidence_level_sets_the_threshold(log_odds, level, verdict):
    assert (
        classify_findings({"x": 9, "y": 1}, level, build_coefficients(*log_odds)).verdict == verdict
    )


@pytest.mark.parametrize(
    ("y", "nonstationary", "exception"),
    [(1, 3, "nonstationary"), (11, -9, "outside_corpus"), (math.nan, -9, "outside_corpus")],
)
def test_a_series_of_no_class_has_no_probable_class(y, nonstationary, exception):
    result = classify_findings({"x": 9, "y": y}, 0.95, build_coefficients(9, 0, nonstationary))
    assert (result.verdict, result.exception) == ("inconclusive", exception)
    assert max(result.probabilities.values()) < 0.4


def test_the_contributions_sum_to_the_log_odds_and_the_reason_names_the_largest():
    a = cs.analyze(cs.systems.add_noise(cs.systems.henon(400), 0.05, rng=0), n_resamples=9)
    assert a.verdict == "chaotic"
    assert sum(a.contributions.values()) == pytest.approx(logit(a.probabilities["chaotic"]))
    assert a.regimes[0].probabilities == pytest.approx(a.probabilities)
    largest = max(a.contributions, key=a.contributions.get)
    assert describe_statistic(largest, a.findings[largest]) in a.reason
    assert "Probabilities: chaotic" in str(a)


def analyze_verdict(values, **options):
    return cs.analyze(values, n_resamples=9, **options).verdict


def draw_red_noise(length, coefficient, rng):
    scale = math.sqrt(1 - coefficient**2)
    return lfilter([scale], [1, -coefficient], rng.standard_normal(length + 500))[500:]


def test_short_censored_noise_is_not_chaotic():
    rng = np.random.default_rng(0)
    series = [np.exp(1.2 * np.maximum(draw_red_noise(60, 0.6, rng), 0.2)) for _ in range(25)]
    assert "chaotic" not in {analyze_verdict(values) for values in series}


@pytest.mark.parametrize("period", [3.8, 5.3])
def test_undersampled_pulses_with_a_diffusing_phase_are_not_chaotic(period):
    rng = np.random.default_rng(1)
    pulses = np.exp(6 * np.cos(2 * np.pi * np.cumsum(rng.normal(1, 0.12, 400)) / period))
    assert analyze_verdict(cs.systems.add_noise(pulses, 0.02, rng=rng)) != "chaotic"


def test_sinusoids_under_red_noise_are_regular():
    phases = 2 * np.pi * np.arange(6000)[:, None] / [17.3, 16.1, 41.9, 8.2]
    noise = 0.25 * draw_red_noise(6000, 0.98, np.random.default_rng(0))
    assert analyze_verdict(np.cos(phases) @ [1, 0.4, 0.7, 0.2] + noise) == "regular"


@pytest.mark.parametrize("period", [40, 170])
def test_a_train_of_single_samples_is_regular(period):
    pulses = np.arange(3000) % period == 5
    assert analyze_verdict(pulses + np.random.default_rng(0).normal(0, 0.015, 3000)) == "regular"


@pytest.mark.parametrize("gain", [2.6, 3.4])
def test_a_strange_nonchaotic_attractor_is_not_chaotic(gain):
    values = [0.5]
    for drive in np.cos(np.pi * (math.sqrt(5) - 1) * np.arange(2500)):
        values.append(gain * math.tanh(values[-1]) * drive)
    assert analyze_verdict(cs.systems.add_noise(values[500:], 0.01, rng=0)) != "chaotic"


@pytest.mark.parametrize(("name", "columns"), [("henon", [0, 0]), ("lorenz", [0, 1, 2, 1])])
def test_a_second_sensor_on_one_variable_keeps_chaos(name, columns):
    states = cs.systems.generate(name, 1500, state=True, rng=3)[:, columns]
    assert (
        analyze_verdict(cs.systems.add_noise(states, 0.03, rng=1), multichannel=True) == "chaotic"
    )


def test_the_tide_the_weather_and_the_circuit(recordings):
    assert analyze_verdict(np.loadtxt(recordings / "HNL2010.asc")[:, 1]) == "regular"
    weather = np.loadtxt(
        recordings / "seattle-weather.csv", delimiter=",", skiprows=1, usecols=(1, 2, 3, 4)
    )
    assert analyze_verdict(weather, multichannel=True) == "stochastic"
    assert analyze_verdict(np.loadtxt(recordings / "Chua_ai0_6_10.dat")) == "chaotic"
