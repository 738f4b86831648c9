"""With rounding ignored, each measure is its naive twin's and its peers'."""

import antropy
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pytest import approx

import chaostat as cs
from chaostat.measures import matches
from chaostat.measures.recurrence.quantification import recurrence_of
from tests.naive import measures as naive

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

X = cs.systems.autoregressive(700, rng=0)
X /= X.std()
Y = cs.systems.henon(333)
GAPPY = np.where(np.isin(np.arange(700), [0, 17, 19, 300, 301, 650]), np.nan, X)
SERIES = {"plain": X, "tied": np.rint(2 * X), "gappy": GAPPY}
each_series = pytest.mark.parametrize("x", SERIES.values(), ids=SERIES)
TEXTBOOK = {"rounding": "ignore", "nan_policy": "omit"}


@each_series
@pytest.mark.parametrize(("dim", "delay", "radius"), [(2, 1, 1), (1, 3, 0.3), (3, 2, 0.5)])
def test_template_entropies(x, dim, delay, radius):
    """A radius of 1 falls exactly on the tied series' differences."""
    for name in ("sample_entropy", "approximate_entropy"):
        found = getattr(cs, name)(x, dim, delay, radius=radius, **TEXTBOOK)
        assert found == approx(getattr(naive, name)(x, dim, delay, radius), rel=1e-12)
    found = cs.cross_sample_entropy(x, 3 * Y, dim, delay, radius=radius, **TEXTBOOK)
    assert found == approx(naive.sample_entropy(x, dim, delay, radius, 3 * Y), rel=1e-12)


@pytest.mark.parametrize("x", [X, np.rint(X)])
def test_counting_in_several_tasks_changes_nothing(x, monkeypatch):
    x = np.r_[x, x[::-1], -x]
    expected = [f(x, workers=1) for f in (cs.sample_entropy, cs.approximate_entropy)]
    monkeypatch.setattr(matches, "_QUERIES_A_TASK", 512)
    assert [f(x, workers=2) for f in (cs.sample_entropy, cs.approximate_entropy)] == expected


@pytest.mark.parametrize(
    ("dim", "radius", "power"), [(2, 0.2, 1), (3, 0.3, 2), (2, 1e-3, 1), (1, 1, 1), (3, 1, 1)]
)
def test_fuzzy_entropy(dim, radius, power):
    found = cs.fuzzy_entropy(GAPPY, dim, 2, radius=radius, power=power, **TEXTBOOK)
    assert found == approx(naive.fuzzy_entropy(GAPPY, dim, 2, radius, power), rel=1e-10)


def test_multiscale_entropy_keeps_the_radius_of_the_first_scale():
    radius, means = 0.2 * np.nanstd(GAPPY), GAPPY[:699].reshape(-1, 3).mean(axis=1)
    coarse = cs.multiscale_sample_entropy(GAPPY, scales=3, **TEXTBOOK)
    assert coarse[2] == approx(naive.sample_entropy(means, 2, 1, radius))
    assert coarse.value == approx(sum(coarse))
    refined = cs.multiscale_sample_entropy(
        GAPPY, scales=[4], method="refined_composite", **TEXTBOOK
    )
    assert refined[0] == approx(naive.refined_composite(GAPPY, 4, radius))


def test_a_scale_without_matches_is_nan_with_a_reason():
    found = cs.multiscale_sample_entropy(X, scales=[1, 300])
    assert np.isnan(found.values).tolist() == [False, True]
    assert "scale 300" in found.reason


def test_lempel_ziv():
    rng = np.random.default_rng(0)
    for size, length in zip(rng.integers(2, 5, 150), rng.integers(8, 90, 150), strict=True):
        x = np.r_[0, 1, rng.integers(size, size=length)].repeat(rng.integers(1, 3)).astype(float)
        x[4:][rng.random(x.size - 4) < rng.choice([0, 0.1])] = np.nan
        text = "".join(" " if np.isnan(value) else str(int(value)) for value in x)
        assert cs.lempel_ziv(x, threshold=None, normalize=False, **TEXTBOOK) == naive.phrases(text)


def test_a_binary_series_of_mostly_ones_keeps_its_symbols():
    bits = np.random.default_rng(0).random(500) < 0.7
    assert cs.lempel_ziv(bits) == cs.lempel_ziv(bits, threshold=None) > 0.8


@pytest.mark.parametrize("order", [1, 3])
@pytest.mark.parametrize("x", [X.cumsum(), GAPPY])
def test_fluctuations(x, order):
    scales, q = [9, 32, 101], [-3, 0, 2.5]
    found = cs.dfa(x, scales=scales, order=order, **TEXTBOOK)
    expected = [naive.window_variances(x, scale, order).mean() ** 0.5 for scale in scales]
    assert_allclose(found.fluctuations, expected, rtol=1e-9)
    assert found.value == approx(np.polyfit(np.log(scales), np.log(expected), 1)[0])
    variances = [naive.window_variances(x, scale, order, both_ends=True) for scale in scales]
    expected = [
        [np.mean(v ** (k / 2)) ** (1 / k) if k else np.exp(np.log(v).mean() / 2) for v in variances]
        for k in q
    ]
    found = cs.multifractal_dfa(x, q=q, scales=scales, order=order, **TEXTBOOK)
    assert_allclose(found.fluctuations, expected, rtol=1e-8)


def test_the_heartbeat_slopes_have_their_ranges():
    found = cs.dfa(X)
    assert found.alpha1 == approx(cs.dfa(X, scales=range(4, 17)).value)
    assert found.alpha2 == approx(cs.dfa(X, scales=range(16, 65)).value, abs=0.03)


def test_a_binomial_cascade_has_its_known_exponents():
    weights, q = np.ones(1), np.array([-3, -1, 2, 4])
    for _ in range(14):
        weights = np.kron(weights, [0.25, 0.75])
    found = cs.multifractal_dfa(weights, q=q, scales=2 ** np.arange(7, 12), order=2)
    # Finite windows lower every exponent alike.
    missed = found.values - (1 - np.log2(0.25**q + 0.75**q)) / q
    assert np.ptp(missed) < 1e-3
    assert abs(missed[0]) < 0.1


@each_series
@pytest.mark.parametrize(("dim", "delay", "theiler"), [(1, 1, 0), (3, 2, 0), (2, 70, 65)])
def test_recurrence(x, dim, delay, theiler):
    apart = naive.state_distances(x, x, dim, delay, theiler)
    found = cs.recurrence(
        x, dim=dim, delay=delay, radius=1, theiler=theiler, min_length=3, **TEXTBOOK
    )
    matrix, size = apart <= 1, len(apart)
    assert_array_equal(found.image(size), matrix)
    assert_array_equal(found.vertical_counts, naive.line_counts(matrix.T))
    counts = naive.line_counts(matrix.diagonal(k) for k in range(1 - size, size) if k)
    assert_array_equal(found.line_counts, counts)
    points, shares = counts * np.arange(counts.size), counts[3:][counts[3:] > 0] / counts[3:].sum()
    assert found.rate == approx(matrix.sum() / np.isfinite(apart).sum())
    assert found.determinism == approx(points[3:].sum() / points.sum())
    assert found.mean_line == approx(points[3:].sum() / counts[3:].sum())
    assert found.line_entropy == approx(-shares @ np.log(shares))

    ascending = np.sort(apart[np.isfinite(apart)])
    beyond = ascending[int(0.3 * (ascending.size - 1))]
    found = cs.recurrence(x, dim=dim, delay=delay, rate=0.3, theiler=theiler, **TEXTBOOK)
    assert found.rate == approx(np.mean(ascending < beyond), rel=1e-12)


def test_cross_recurrence():
    matrix = naive.state_distances(GAPPY, Y, 2, 3) <= 0.4
    found = cs.cross_recurrence(GAPPY, Y, dim=2, delay=3, radius=0.4, **TEXTBOOK)
    assert_array_equal(found.image(700), matrix)
    assert_array_equal(found.vertical_counts, naive.line_counts(matrix.T))
    assert_array_equal(found.line_counts, naive.line_counts(map(matrix.diagonal, range(-700, 333))))
    assert cs.cross_recurrence(X, 100 + 9 * Y, dim=2, delay=3).rate == approx(0.05, abs=1e-4)


def test_the_picture_of_a_plain_array_holds_the_rate():
    found = recurrence_of(X[:641], dim=2, delay=1)
    assert found.image(64).shape == (64, 64)
    assert found.image(64).mean() == approx(found.rate)


def test_recurrence_is_the_same_on_any_number_of_threads():
    x = cs.systems.henon(4500)
    one, many = (cs.recurrence(x, dim=2, delay=1, workers=workers) for workers in (1, 3))
    assert_array_equal(one.line_counts, many.line_counts)
    assert_array_equal(one.vertical_counts, many.vertical_counts)


def test_the_simple_statistics():
    changes = (GAPPY[1:] - GAPPY[:-1])[np.isfinite(GAPPY[1:] + GAPPY[:-1])]
    assert cs.poincare(GAPPY, **TEXTBOOK).sd1 == approx(changes.std(ddof=1) / 2**0.5)
    assert cs.poincare(X).sd2 == approx((X[1:] + X[:-1]).std(ddof=1) / 2**0.5)
    assert cs.irreversibility(GAPPY, **TEXTBOOK) == approx(
        np.mean(changes**3) / np.mean(changes**2) ** 1.5
    )
    assert cs.higuchi_dimension(X, max_lag=13) == approx(naive.higuchi_dimension(X, 13))
    assert cs.prediction_error(X, 3, 2, horizon=2) == approx(
        naive.prediction_error(X, 3, 2, 2, 5, 6)
    )


def test_return_maps_of_a_damped_wave():
    times = np.arange(600.0)
    wave = np.exp(-times / 900) * np.cos(2 * np.pi * times / 30.3)
    for found in (cs.return_map(wave), cs.return_map(wave, section=0)):
        assert len(found.points) >= 18
        assert_allclose(
            found.points[:, 1] / found.points[:, 0],
            np.exp(-30.3 / 900),
            rtol=(2 * np.pi / 30.3) ** 2 / 8,
        )
        assert_allclose(np.diff(found.times), 30.3, atol=0.05)
    wave[290:350] = np.nan
    broken = cs.return_map(wave, nan_policy="omit")
    assert len(broken.points) == len(broken.values) - 2
    assert cs.return_map([0, 9, 8.9, 9, 0, 5, 5, 0]).times.tolist() == [2, 5.5]
    assert "never has two peaks" in cs.return_map(times).reason


@pytest.mark.parametrize("x", [X, np.rint(7 * X)])
def test_antropy_agrees(x):
    assert cs.sample_entropy(x, **TEXTBOOK) == approx(antropy.sample_entropy(x))
    assert cs.approximate_entropy(x, **TEXTBOOK) == approx(antropy.app_entropy(x))
    assert cs.dfa(x, **TEXTBOOK).value == approx(antropy.detrended_fluctuation(x))
    assert cs.higuchi_dimension(x, **TEXTBOOK) == approx(antropy.higuchi_fd(x))
    assert cs.lempel_ziv(x, **TEXTBOOK) == approx(
        antropy.lziv_complexity(x > np.median(x), normalize=True)
    )


def test_neurokit_agrees():
    neurokit = pytest.importorskip("neurokit2")
    assert cs.fuzzy_entropy(X, radius=0.2) == approx(neurokit.entropy_fuzzy(X, tolerance=0.2)[0])
    assert cs.sample_entropy(X, radius=0.2) == approx(neurokit.entropy_sample(X, tolerance=0.2)[0])


def test_mfdfa_agrees():
    found = cs.multifractal_dfa(X, q=[-4, 1, 3], order=2)
    theirs = pytest.importorskip("MFDFA").MFDFA(X, found.scales, order=2, q=found.q)[1]
    assert_allclose(found.fluctuations, theirs.T, rtol=1e-8)


@pytest.mark.parametrize("x", [X, np.rint(7 * X)])
def test_pyunicorn_agrees(x):
    plots = pytest.importorskip("pyunicorn.timeseries")
    theirs = plots.RecurrencePlot(x, dim=3, tau=2, recurrence_rate=0.05, silence_level=2)
    ours = cs.recurrence(x, dim=3, delay=2, **TEXTBOOK)
    for name, method in {
        "rate": "recurrence_rate",
        "determinism": "determinism",
        "laminarity": "laminarity",
        "mean_line": "average_diaglength",
        "longest_line": "max_diaglength",
        "line_entropy": "diag_entropy",
        "trapping_time": "trapping_time",
        "longest_vertical": "max_vertlength",
    }.items():
        assert getattr(ours, name) == approx(getattr(theirs, method)(), rel=1e-6), name
