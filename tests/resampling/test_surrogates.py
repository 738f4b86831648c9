import pickle

import numpy as np
import pytest

import chaostat as cs
from chaostat.resampling.surrogates.methods import NULL_HYPOTHESES, prepare_surrogates
from tests.naive import inference as naive

METHODS = list(NULL_HYPOTHESES)


def red(n, seed=0):
    return cs.systems.autoregressive(n, coefficients=(0.9,), rng=seed)


@pytest.mark.parametrize("method", ["shuffle", "aaft", "iaaft"])
@pytest.mark.parametrize(
    "x",
    [
        red(301),
        red(300).astype(np.float32),
        (red(300) + 240).astype(np.uint8),
        red(300).astype(np.int64) + 2**62,
        red(300) > 0,
        red(300) * 1e300,
        red(300) * 1e-300,
        red(600).astype(">f8")[::2],
    ],
)
def test_reorderings_keep_the_values_exactly(method, x):
    for row in cs.surrogates(x, 2, method=method, rng=0):
        assert np.array_equal(np.sort(row), np.sort(x))
        assert not np.array_equal(row, x)


def test_a_shuffle_sends_each_value_anywhere_with_equal_odds():
    rows = cs.surrogates(np.arange(16), 4000, method="shuffle", rng=0)
    counts = np.array([np.bincount(column, minlength=16) for column in rows.T])
    assert np.abs(counts - 250).max() < 4.5 * 250**0.5


@pytest.mark.parametrize("n", [256, 257])
def test_fourier_keeps_the_spectrum_and_the_mean(n):
    x = 5 + red(n)
    for row in cs.surrogates(x, 3, method="fourier", rng=0):
        assert naive.spectrum_error(x, row) < 1e-12
        assert row.mean() == pytest.approx(x.mean())
        assert np.corrcoef(x, row)[0, 1] < 0.7


@pytest.mark.parametrize(
    "x",
    [
        red(1009),
        np.rint(red(1000)),
        np.exp(red(1000) / 3),
        cs.systems.lorenz(1000, dt=0.05),
        cs.systems.quantize(cs.systems.rossler(2000), bits=8),
        np.random.default_rng(0).standard_t(3, 1000),
    ],
)
def test_iaaft_matches_the_spectrum_as_well_as_the_plain_iteration(x):
    rng = np.random.default_rng(0)
    plain = np.mean([naive.spectrum_error(x, naive.iaaft(x, rng)) for _ in range(4)])
    assert (
        np.mean(
            [naive.spectrum_error(x, row) for row in cs.surrogates(x, 4, method="iaaft", rng=0)]
        )
        <= plain
    )


def test_iaaft_of_a_spiky_series_is_no_shifted_or_reversed_copy():
    x = np.exp(red(1000) / 2.3)
    phases = np.exp(1j * np.angle(np.fft.rfft(x)))
    for row in cs.surrogates(x, 10, method="iaaft", rng=0):
        other = np.exp(1j * np.angle(np.fft.rfft(row)))
        assert max(np.fft.irfft(phases * turn).max() for turn in (other, other.conj())) < 0.6


def test_latent_surrogates_keep_rounding_and_real_ties():
    rain = np.maximum(red(3000), 0) ** 2
    for x in (rain, rain.round(1)):
        rows = cs.surrogates(x, 10, method="latent", rng=0)
        assert rows.min() == 0
        assert np.mean(rows == 0) == pytest.approx(np.mean(x == 0), abs=0.05)
    np.testing.assert_allclose(rows, rows.round(1), atol=1e-9)


def test_pseudo_periodic_surrogates_keep_the_cycle_and_leave_the_track():
    x = cs.systems.add_noise(cs.systems.rossler(3000), 0.01, rng=0)
    order = np.argsort(x)
    for row in cs.surrogates(x, 3, method="pseudo_periodic", rng=0):
        sources = order[np.searchsorted(x[order], row)]
        assert np.array_equal(x[sources], row)
        assert np.mean(np.diff(sources) == 1) == pytest.approx(0.5, abs=0.1)
        assert np.diff(row).std() == pytest.approx(np.diff(x).std(), rel=0.15)


@pytest.mark.parametrize("method", METHODS)
def test_one_seed_gives_one_answer(method):
    x = np.rint(4 * red(400))
    rows = cs.surrogates(x, 5, method=method, rng=1, workers=1)
    assert np.array_equal(rows, cs.surrogates(x, 5, method=method, rng=1, workers=3))
    assert np.array_equal(rows[:2], cs.surrogates(x, 2, method=method, rng=1))
    assert len(np.unique(rows, axis=0)) == 5
    draw = prepare_surrogates(x, method)
    assert np.array_equal(
        pickle.loads(pickle.dumps(draw))(np.random.default_rng(7)), draw(np.random.default_rng(7))
    )


AWKWARD = {
    "short": red(30),
    "one blip": np.eye(1, 200, 77)[0].astype(int),
    "first blip": np.eye(1, 200, 0)[0],
    "flat stretch": np.concatenate([red(100), np.zeros(300), red(100, 1)]),
    "alternating": np.arange(200) % 2,
    "ramp": np.arange(200.0),
    "sine": np.sin(np.arange(300) * 0.3),
    "outlier": np.append(red(200), 1e12),
    "huge": red(200) * 1e300,
}


@pytest.mark.filterwarnings("error::RuntimeWarning", "ignore:On a series as smooth")
@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("name", AWKWARD)
def test_awkward_series_give_finite_surrogates_and_a_p_value(method, name):
    x = AWKWARD[name]
    rows = cs.surrogates(x, 2, method=method, rng=0)
    assert rows.shape == (2, x.size)
    assert np.isfinite(rows).all()
    assert 0 < cs.surrogate_test(x, lambda y: y[3], 5, method=method, rng=0).pvalue <= 1


@pytest.mark.parametrize(
    ("x", "options", "message"),
    [
        (np.append(red(50), np.nan), {}, "position 50"),
        (np.append(red(50), np.inf), {}, "position 50"),
        (np.ma.masked_greater(np.arange(50.0), 48), {}, "position 49"),
        (np.ones(50), {}, "constant"),
        (red(8), {}, "too short"),
        (red(100).reshape(50, 2), {}, "one series"),
        (red(50), {"method": "wavelet"}, "method must be"),
        (red(50), {"dim": 3}, "belong to"),
        (red(50), {"method": "pseudo_periodic", "dim": 49, "delay": 1}, "too short"),
        (red(50), {"n_surrogates": 0}, "at least 1"),
        (red(1000), {"n_surrogates": 10**6}, "limit"),
        (red(50).astype(np.int64) + 2**62, {"method": "fourier"}, "offset"),
    ],
)
def test_bad_input_is_named(x, options, message):
    with pytest.raises(ValueError, match=message):
        cs.surrogates(x, **options)
