"""Each input of the classifier, on series for which its value is known."""

import math
from functools import cache

import numpy as np
import pytest

import chaostat as cs
from chaostat.analysis.segment import SegmentAnalysis
from chaostat.analysis.statistic_labels import describe_statistic
from chaostat.classification.classifier import load_coefficients
from chaostat.classification.statistics.periodicity import compute_repeat_errors
from chaostat.profile.profile import Profile
from chaostat.recording.recording import as_recording

TIMES = np.arange(2000)
NOISE = np.random.default_rng(0).standard_normal(2000)
SINE = math.sqrt(2) * np.sin(2 * np.pi * TIMES / 20)
# Noise of sd 0.1 on a signal of sd 1, as a fraction of their sum's sd.
SINE_NOISE = 0.1 / math.hypot(1, 0.1)
LOGISTIC_EXPONENT, HENON_EXPONENT = 0.354, 0.419


def iterate_noisy(step, sd):
    values = [0.3]
    for innovation in sd * NOISE:
        values.append(step(values[-1]) + innovation)
    return np.array(values[1:])


def add_feedback(lag):
    values = NOISE.copy()
    values[lag:] += 0.6 * NOISE[:-lag] ** 2
    return values


def restart_leaky_orbits():
    """The map's peak of 4.2 / 4 lies beyond the unit interval, so every orbit escapes."""
    rng, values = np.random.default_rng(0), [0.3]
    while len(values) < 2000:
        value = values[-1]
        values.append(4.2 * value * (1 - value) if value > 0 else np.nan)
        if math.isnan(value):
            values[-1] = rng.uniform(0.05, 0.95)
    return np.array(values)


SERIES = {
    "white": lambda: NOISE,
    "censored": lambda: np.maximum(NOISE, 0),
    "growing": lambda: NOISE * np.repeat([1, 2, 3, 4], 500),
    "stepped": lambda: NOISE + 2 * (TIMES >= 1000),
    "chirp": lambda: np.sin(np.linspace(10, 30, 2000) ** 2),
    "sine": lambda: SINE + 0.1 * NOISE,
    "late noise": lambda: SINE + np.where(TIMES < 1500, 0.1, 0.3) * NOISE,
    "cubed sine": lambda: (SINE + 0.1 * NOISE) ** 3,
    "alternating": lambda: SINE * (1 + 0.2 * np.cos(np.pi * (TIMES - 5) / 20)) + 0.001 * NOISE,
    "diffusing": lambda: np.sin(np.cumsum(2 * np.pi / 20 + 0.08 * NOISE)) + 0.02 * NOISE[::-1],
    "sawtooth": lambda: TIMES / 17.3 % 1 + 0.01 * NOISE,
    "remote": lambda: add_feedback(40),
    "recent": lambda: add_feedback(1),
    "linear": lambda: iterate_noisy(lambda x: 0.6 * x, 1.0),
    "lognormal": lambda: np.exp(iterate_noisy(lambda x: 0.6 * x, 1.0)),
    "logistic": lambda: cs.systems.add_noise(cs.systems.logistic(2000, r=3.7), 0.03, rng=0),
    "driven logistic": lambda: iterate_noisy(lambda x: 3.7 * x * (1 - x), 0.006),
    "driven cycle": lambda: iterate_noisy(lambda x: 3.2 * x * (1 - x), 0.02),
    "clean henon": lambda: cs.systems.henon(2000),
    "rossler": lambda: cs.systems.add_noise(cs.systems.rossler(3000, dt=0.4), 0.01, rng=0),
    "leaky": restart_leaky_orbits,
}


@cache
def compute_findings(name):
    return SegmentAnalysis(Profile(as_recording(SERIES[name](), nan_policy="omit"))).findings


def bracket(value, relative=0.1):
    return value * (1 - relative), value * (1 + relative)


def bracket_growth(name, exponent):
    """Return a function that gives the range of a map's growth per cycle."""
    return lambda: bracket(exponent * np.clip(compute_findings(name).cycle, 2, 8))


EXPECTED_RANGES = {
    "samples": {"white": (2000, 2000)},
    "fitted_cycle_count": {"rossler": bracket(3000 * 0.4 / 5.9, 0.15)},
    "peak_interval": {"sine": bracket(1.0)},
    "kurtosis": {"white": bracket(3.0), "sine": bracket(1.5, 0.05)},
    "tied_fraction": {"white": (0, 0), "censored": bracket(0.5)},
    "sd_ratio": {"white": (0.9, 1), "growing": bracket(0.25)},
    "mean_shift": {"white": (0, 0.06), "stepped": bracket(math.sqrt(0.5))},
    "return_spread": {"logistic": bracket(1.0), "chirp": (0, 0.3)},
    "line_share": {"sine": (0.97, 1)},
    "line_pedestal": {"sine": (0.3, 3), "diffusing": (20, math.inf)},
    "harmonic_period_count": {"sine": bracket(100, 0.01)},
    "harmonic_error": {"sine": bracket(SINE_NOISE), "white": bracket(1.0)},
    "harmonic_error_growth": {"sine": bracket(1.0), "late noise": (1.5, 3.0)},
    "near_repeat_error": {"sine": bracket(SINE_NOISE), "white": bracket(1.0)},
    "near_rank_error": {
        "cubed sine": lambda: bracket(compute_findings("sine").near_rank_error, 1e-6)
    },
    "repeat_error_growth": {"sine": bracket(1.0), "diffusing": (1.8, math.inf)},
    "periodic_error_ratio": {"sine": bracket(1.0, 0.25), "logistic": (5, math.inf)},
    "aperiodic_fraction": {"sine": (0, 0.005), "white": (0.5, 1), "logistic": (0.3, 1)},
    "remote_feedback_ratio": {"remote": (5, math.inf), "recent": (0, 0.3)},
    "irreversibility": {"lognormal": (0, 3), "sawtooth": (20, math.inf)},
    "min_return_map_gain": {"rossler": (0.5, math.inf), "diffusing": (-math.inf, 0.05)},
    # Every second cycle is the same, so on that section only the noise varies.
    "cycle_variation": {"alternating": (0, 0.002), "rossler": (0.03, 0.3)},
    "nonlinear_evidence": {"logistic": (200, math.inf), "lognormal": (-math.inf, 1)},
    "order": {"clean henon": (2, 2)},
    "observation_noise": {"logistic": bracket(0.03)},
    "process_noise": {"driven logistic": bracket(0.006 / 0.203, 0.2), "logistic": (0, 0.01)},
    "noise_ratio": {"driven logistic": (2, math.inf), "logistic": (0, 0.3)},
    "error_ratio": {"linear": bracket(1.0), "logistic": (0, 0.3)},
    "gaussian_error_ratio": {"lognormal": (0.9, math.inf), "logistic": (0, 0.3)},
    "min_exponent": {
        "clean henon": bracket_growth("clean henon", HENON_EXPONENT),
        "linear": (-math.inf, -0.5),
    },
    "posterior_score": {"logistic": (10, math.inf), "linear": (-math.inf, -3)},
    "max_free_exponent": {"logistic": bracket_growth("logistic", LOGISTIC_EXPONENT)},
    "asymptotic_exponent": {
        "logistic": bracket_growth("logistic", LOGISTIC_EXPONENT),
        "driven cycle": (-math.inf, 0),
    },
    "exponent_disagreement": {"clean henon": (0, 0.03), "driven cycle": (0.05, math.inf)},
    "chaotic_fraction": {"logistic": (0.85, 1), "driven cycle": (0, 0)},
    "escape_fraction": {"logistic": (0, 0), "leaky": (0.9, 1)},
    "data_to_orbit_distance": {"clean henon": (0.5, 1.5), "linear": (3, math.inf)},
}


@pytest.mark.parametrize(
    ("statistic", "series"),
    [(key, name) for key in EXPECTED_RANGES for name in EXPECTED_RANGES[key]],
)
def test_statistic_has_its_known_value(statistic, series):
    expected = EXPECTED_RANGES[statistic][series]
    low, high = expected() if callable(expected) else expected
    assert low <= compute_findings(series)[statistic] <= high


def test_every_input_is_computed_tested_and_described():
    inputs = {name for terms in load_coefficients()["models"].values() for name in terms}
    assert inputs == set(EXPECTED_RANGES)
    findings = compute_findings("rossler")
    assert set(findings) - inputs == {"cycle", "flow", "line_period", "harmonic_period"}
    assert len({describe_statistic(name, 1) for name in inputs}) == len(inputs)


def test_repeat_errors_match_direct_sums_across_gaps():
    values = np.column_stack([SINE + 0.3 * NOISE, NOISE[::-1] / 4])[:300]
    values[::17] = np.nan
    centered, expected = values - np.nanmean(values, axis=0), []
    for lag in range(76, 201):
        early, late = centered[:-lag], centered[lag:]
        paired = np.isfinite(early + late)
        expected.append(((early - late)[paired] ** 2).sum() / (early**2 + late**2)[paired].sum())
    assert compute_repeat_errors(values)[2] == pytest.approx(math.sqrt(min(expected)))
