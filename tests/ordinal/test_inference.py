"""Intervals, tests and forbidden patterns. `studies.ordinal_inference` measures the rates."""

import numpy as np
import pytest

import chaostat as cs
from chaostat.ordinal.ties.rules import RULES


@pytest.mark.parametrize("measure", ["entropy", "complexity"])
def test_intervals_cover_and_are_no_wider_than_needed(measure):
    long = cs.systems.autoregressive(10**6, rng=0)
    truth = getattr(cs.ordinal_distribution(long, 4), measure)()
    found = [cs.ordinal_interval(x, 4, measure=measure) for x in long.reshape(500, -1)[:100]]
    assert np.mean([f.low <= truth <= f.high for f in found]) >= 0.88
    scatter = np.std([f.value for f in found])
    assert np.mean([f.high - f.low for f in found]) == pytest.approx(4 * scatter, rel=0.25)


def test_intervals_near_entropy_one(rng):
    found = [cs.ordinal_interval(rng.random(2000), 4) for _ in range(40)]
    assert all(0.98 < f.low <= f.value <= f.high <= 1 for f in found)
    assert sum(f.high == 1 for f in found) >= 34


@pytest.mark.parametrize("ties", RULES)
def test_intervals_hold_the_estimate_under_every_rule(ties, tied):
    x = tied.copy()
    x[500:900], x[2000] = 1, np.nan
    options = {"ties": ties, "nan_policy": "omit"}
    wide, narrow = (cs.ordinal_interval(x, 4, confidence_level=c, **options) for c in (0.99, 0.3))
    assert wide.value == pytest.approx(cs.permutation_entropy(x, 4, **options))
    assert wide.low < narrow.low <= wide.value <= narrow.high < wide.high


def test_intervals_of_degenerate_series():
    assert cs.ordinal_interval(np.arange(500)).high == 0
    cycle = cs.ordinal_interval(np.arange(3002) % 3)
    assert cycle.high - cycle.low < 0.001
    with pytest.raises(ValueError, match="too short to judge"):
        cs.ordinal_interval(np.arange(20) % 7)


def test_dependence_is_exact_with_ties(rng):
    pvalues = [
        cs.dependence_test(rng.integers(0, 2, 60), n_resamples=19, rng=rng).pvalue
        for _ in range(300)
    ]
    assert 0.01 < np.mean(np.array(pvalues) <= 0.05) < 0.09
    assert np.mean(pvalues) == pytest.approx(0.525, abs=0.06)
    sticky = np.cumsum(rng.random(600) < 0.35) % 2
    assert cs.dependence_test(sticky, rng=0).pvalue == 0.005


def test_dependence_repeats_at_any_worker_count(rng):
    x = rng.integers(0, 9, 3000)
    assert (
        len({cs.dependence_test(x, n_resamples=49, rng=5, workers=n).pvalue for n in (1, 3)}) == 1
    )


def test_difference(rng):
    pairs = cs.systems.autoregressive(300_000, rng=0).round().reshape(100, -1)
    same = [cs.difference_test(x[:1000], x[1000:], n_resamples=19, rng=rng).pvalue for x in pairs]
    assert np.mean(same) == pytest.approx(0.525, abs=0.09)
    other = cs.systems.autoregressive(3000, coefficients=(0.9,), rng=0).round()
    assert cs.difference_test(pairs[0], other, rng=0).pvalue == 0.001


def test_forbidden_against_missing(rng):
    curve = cs.missing_patterns(cs.systems.logistic(50_000), 5, rng=0)
    assert (curve.forbidden, curve.shuffled[-1], curve.lengths[-1]) == (89, 0, 50_000)
    short = cs.missing_patterns(rng.random(2000), 6, rng=0)
    assert short.missing[-1] > 0
    assert short.forbidden is None


@pytest.mark.parametrize("ties", RULES)
def test_noise_has_no_minimum_dimension(ties, rng):
    for x in (rng.random(20_000), rng.integers(0, 6, 20_000), rng.integers(0, 3, 20_000)):
        assert cs.minimum_dimension(x, ties=ties, rng=0) is None


def test_minimum_dimension_of_maps():
    assert cs.minimum_dimension(np.floor(100 * cs.systems.logistic(50_000)), rng=0) == 3
    assert cs.minimum_dimension(cs.systems.delayed_logistic(50_000), rng=0) == 4


def test_a_slight_change_of_gain_is_no_difference_but_real_ties_are(rng):
    def pvalue(x, y, **rule):
        return cs.difference_test(x, y, 4, n_resamples=39, rng=rng, **rule).pvalue

    series = [cs.systems.colored_noise(6000, rng=rng) for _ in range(60)]
    pairs = [
        (np.round(5 * x), np.round(6 * y)) for x, y in zip(series[:30], series[30:], strict=True)
    ]
    assert sum(pvalue(*pair) <= 0.05 for pair in pairs) <= 4
    assert sum(pvalue(*pair, ties="distinct") <= 0.05 for pair in pairs) >= 15
    assert pvalue(rng.poisson(0.3, 3000), rng.poisson(0.5, 3000)) == 0.025


def test_intervals_on_rounded_maps_hold_the_unrounded_entropy():
    held = []
    for name in cs.systems.names("map"):
        x = cs.systems.generate(name, 30_000, rng=4)
        found = cs.ordinal_interval(np.round(6 * x[:5000] / x.std()), 4)
        if found.ties == "auto":
            held.append(found.low <= cs.permutation_entropy(x, 4) <= found.high)
    assert np.mean(held) > 0.85
