"""Rounded series give the value of the unrounded ones. studies/rounding.py has the full figures."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from pytest import approx

import chaostat as cs
from chaostat.measures.steps import rounding_steps
from chaostat.recording.ties import find_ties

RNG = np.random.default_rng(0)
SERIES = {
    "noise": cs.systems.autoregressive(6000, rng=0),
    "skewed": RNG.gamma(3, size=6000),
    "map": cs.systems.henon(6000),
    "flow": cs.systems.rossler(6000, dt=0.4),
}
SERIES = {name: x / x.std() for name, x in SERIES.items()}
each_series = pytest.mark.parametrize("x", SERIES.values(), ids=SERIES)


@each_series
@pytest.mark.parametrize(("steps", "within"), [(4.9, 0.06), (5.1, 0.06), (10.2, 0.02), (80, 0.005)])
def test_template_entropies(x, steps, within):
    for measure in (cs.sample_entropy, cs.approximate_entropy):
        assert measure(np.rint(steps * x)) == approx(measure(x), rel=within)


@each_series
def test_the_other_entropies(x):
    rounded = np.rint(9.8 * x)
    assert_allclose(*(cs.multiscale_sample_entropy(s, scales=4) for s in (rounded, x)), rtol=0.03)
    assert cs.fuzzy_entropy(rounded[:2000]) == approx(cs.fuzzy_entropy(x[:2000]), rel=0.03)
    crossed = [cs.cross_sample_entropy(s[:3000], s[3000:]) for s in (rounded, x)]
    assert crossed[0] == approx(crossed[1], rel=0.05)


@each_series
def test_recurrence(x):
    found, truth = (cs.recurrence(s[:2000], dim=3, delay=1) for s in (np.rint(5 * x), x))
    assert found.rate == approx(0.05, abs=1e-4)
    assert (found.determinism, found.laminarity) == approx(
        (truth.determinism, truth.laminarity), abs=0.03
    )


def test_recurrence_of_a_map_at_a_radius_under_one_step():
    x = cs.systems.tent(3000)
    found, truth = (cs.recurrence(s, dim=1) for s in (np.rint(5 * x / x.std()), x))
    assert found.determinism == approx(truth.determinism, abs=0.03)


@pytest.mark.parametrize("exponent", [1.7, 2])
def test_fluctuations_of_a_series_that_dwells_within_a_step(exponent):
    x = 5 * cs.systems.colored_noise(8000, exponent=exponent, rng=0)
    rounded, truth = np.rint(x), cs.dfa(x).alpha1
    assert abs(cs.dfa(rounded, rounding="ignore").alpha1 - truth) > 0.04
    assert cs.dfa(rounded).alpha1 == approx(truth, abs=0.03)
    assert cs.poincare(rounded).sd1 == approx(cs.poincare(x).sd1, rel=0.05)
    assert_allclose(cs.multifractal_dfa(rounded), cs.multifractal_dfa(x), atol=0.1)


def test_flat_windows_have_no_negative_moments_unless_rounding_made_them():
    rounded = np.rint(4 * cs.systems.colored_noise(8000, exponent=2.3, rng=0))
    textbook = cs.multifractal_dfa(rounded, q=[-2, 2], rounding="ignore")
    assert np.isnan(textbook.values).tolist() == [True, False]
    assert "flat" in textbook.reason
    assert np.isfinite(cs.multifractal_dfa(rounded, q=[-2, 2])).all()


@pytest.mark.filterwarnings("ignore::chaostat.ChaostatWarning")
@pytest.mark.parametrize(
    "x",
    [
        SERIES["noise"][:600],
        RNG.poisson(3, 600),
        RNG.integers(4, size=600),
        np.round(RNG.exponential(5, 600) * (RNG.random(600) < 0.4), 1),
    ],
    ids=["no grid", "counts", "symbols", "rainfall"],
)
def test_without_rounding_the_value_is_the_textbooks(x):
    names = ["sample_entropy", "fuzzy_entropy", "dfa", "recurrence", "poincare", "lempel_ziv"]
    assert cs.features(x, names).equals(cs.features(x, names, rounding="ignore"))


def test_the_quick_search_for_a_step_follows_the_finding_about_ties():
    rng = np.random.default_rng(1)
    rows = [
        np.rint(draw(size=400) * sd)
        for draw in (rng.normal, rng.exponential, rng.uniform)
        for sd in np.geomspace(1, 200, 25)
    ]
    expected = [0 if find_ties(row).real else 1 for row in rows]
    assert_allclose(rounding_steps(np.array(rows)), expected)


def test_heartbeats_give_one_entropy_at_any_resolution(recordings):
    beats = np.load(recordings / "SampleNNISeriesLong.npy")
    coarser = np.rint(np.rint(beats * 0.128) / 2 + 0.25)
    assert cs.sample_entropy(coarser) == approx(cs.sample_entropy(beats), rel=0.03)


def test_an_exact_cycle_stays_one():
    assert cs.recurrence(np.rint(8 * np.sin(np.arange(1000) * 2 * np.pi / 25))).determinism > 0.999
