"""What an analysis keeps for drawing, and the times that it speaks in."""

import numpy as np
import pytest

import chaostat as cs
from chaostat.analysis.timing import TimeAxis


def test_a_rhythm_recurs_after_whole_periods_and_its_peaks_repeat():
    x = cs.systems.add_noise(5 + 2 * np.sin(2 * np.pi * np.arange(2000) / 40), 0.01, rng=0)
    a = cs.analyze(x, n_resamples=9)
    lags = np.diff(a.recurrences.pairs) * a.recurrences.step
    assert not (lags % 40).any()
    assert len(lags) == pytest.approx(0.05 * a.recurrences.states**2 / 2, rel=0.02)
    np.testing.assert_allclose(a.peak_pairs, 7, atol=0.1)


def test_the_excerpt_passes_over_a_long_early_gap():
    x = cs.systems.white_noise(9000, rng=0)
    x[20:4000] = np.nan
    a = cs.analyze(x, nan_policy="omit")
    assert a.excerpt_start == 4000
    np.testing.assert_allclose(a.excerpt, x[4000:7000], atol=1e-12)
    np.testing.assert_array_equal(a.missing, np.isnan(x).reshape(600, -1).sum(axis=1))
    np.testing.assert_array_equal(a.envelope[:, 1], np.fmax.reduce(x.reshape(600, -1), axis=1))
    assert (a.peak_pairs, a.recurrences) == (None, None)


def test_a_cycle_under_noise_is_named_in_the_recordings_time():
    weather = cs.systems.generate("autoregressive", 1800, rng=0)
    x = np.sin(2 * np.pi * np.arange(1800) / 360) + 0.6 * weather / weather.std()
    a = cs.analyze(x, dt=1, time_unit="day")
    assert max(a.probabilities, key=a.probabilities.get) == "stochastic"
    assert "a cycle of about 360 days" in a.reason
    assert "Strongest cycle        360 days" in str(a)


@pytest.mark.parametrize(
    ("time", "stretch", "duration"),
    [
        (TimeAxis(), "samples 1,000 to 1,999", "11 samples"),
        (TimeAxis(1, "year", 700), "years 1700 to 2699", "11 years"),
        (TimeAxis(0.1, "s"), "100 to 199.9 s", "1.1 s"),
        (TimeAxis(0.5), "times 500 to 999.5", "5.5 units of time"),
        (TimeAxis(1, "day", 0, "2000-01-01", 86400), "2002-09-27 to 2005-06-22", "11 days"),
        (
            TimeAxis(1, "day", 0, "2000-01-01", 2 * 86400),
            "about 2005-06-23 to 2010-12-12",
            "11 days",
        ),
    ],
)
def test_times_are_spoken_in_their_unit(time, stretch, duration):
    assert (time.stretch(1000, 2000), time.duration(11)) == (stretch, duration)
