import itertools
import pickle

import numpy as np
import pytest
from numpy.random import default_rng

import chaostat as cs
from chaostat.linear.autoregression import best_autoregression
from chaostat.resampling.noise.blocks import best_block_length
from chaostat.resampling.noise.neighbor_walks import neighbor_bootstrap
from chaostat.resampling.noise.schemes import NOISE_SCHEMES, prepare_noise_scheme
from chaostat.resampling.noise.sieve import sieve_bootstrap
from studies import noise_processes as noises
from tests.naive import inference as naive
from tests.resampling.test_surrogates import AWKWARD, red


def test_burg_matches_its_naive_twin():
    x = cs.systems.autoregressive(2000, coefficients=(0.5, -0.4, 0.3), rng=0)
    np.testing.assert_allclose(
        best_autoregression(x, mean=0).coefficients, naive.burg(x, 3), atol=1e-10
    )


def test_the_block_length_is_near_the_theoretical_optimum():
    optimum = (2 * 0.7 / (1 - 0.7**2)) ** (2 / 3) * 5000 ** (1 / 3)
    series = [cs.systems.autoregressive(5000, coefficients=(0.7,), rng=seed) for seed in range(15)]
    found = np.median([best_block_length(x, stationary=True) for x in series])
    assert found == pytest.approx(optimum, rel=0.2)


@pytest.mark.parametrize("method", ["block", "stationary"])
def test_blocks_have_the_length_asked_for_and_cover_the_series_evenly(method):
    draw = prepare_noise_scheme(np.arange(500), method, block_length=20)
    rows = np.array([draw(default_rng(seed)) for seed in range(400)])
    assert np.mean(np.diff(rows) % 500 != 1) == pytest.approx(1 / 20, rel=0.06)
    np.testing.assert_allclose(np.bincount(rows.ravel()), 400, rtol=0.25)


def test_the_jth_neighbor_is_followed_with_odds_one_over_j():
    x = default_rng(0).random(300)
    draw = neighbor_bootstrap(x, dim=1, neighbors=4)
    places = []
    for seed in range(20):
        row = draw(default_rng(seed))
        for now, after in itertools.pairwise(row):
            places.append(x[1:][np.argsort(np.abs(x[:-1] - now))].tolist().index(after))
    odds = 1 / np.arange(1, 5)
    np.testing.assert_allclose(np.bincount(places) / len(places), odds / odds.sum(), atol=0.02)


@pytest.mark.parametrize("method", NOISE_SCHEMES)
def test_the_standard_error_of_a_mean_is_near_theory(method):
    draw = prepare_noise_scheme(cs.systems.autoregressive(4000, coefficients=(0.6,), rng=0), method)
    error = np.std([draw(default_rng(seed)).mean() for seed in range(200)])
    assert error == pytest.approx(1 / 0.4 / 4000**0.5, rel=0.25)
    assert np.array_equal(pickle.loads(pickle.dumps(draw))(default_rng(7)), draw(default_rng(7)))


def test_the_sieve_invents_no_jumps():
    x = noises.narrow_band(3000, default_rng(0), 40, 0.97)
    sieve = sieve_bootstrap(x)
    entropies = [cs.permutation_entropy(sieve(default_rng(seed)), dim=4) for seed in range(50)]
    assert abs(np.mean(entropies) - cs.permutation_entropy(x, dim=4)) < 2 * np.std(entropies)
    assert np.abs(np.diff(sieve(default_rng(0)), 2)).max() < 1.5 * np.abs(np.diff(x, 2)).max()


@pytest.mark.parametrize(
    ("process", "phrase"),
    [
        (lambda n, rng: rng.standard_normal(n), "order 0 and independent"),
        (lambda n, rng: np.cumsum(rng.standard_normal(n)), "random walk"),
        (lambda n, rng: noises.fractional_gaussian(n, rng, 0.8), "long memory (d = 0.3"),
        (lambda n, rng: noises.garch(n, rng, 0.1, 0.85), "volatility"),
        (lambda n, rng: np.exp(noises.unit_red(n, rng, 0.8)), "non-Gaussian"),
        (lambda n, rng: noises.threshold(n, rng, (0, -0.5, 0), (0, 0.7, 0)), "blocks"),
    ],
)
def test_the_sieve_finds_the_layers_that_are_there(process, phrase):
    assert phrase in sieve_bootstrap(process(3000, default_rng(0))).description


def test_the_sieve_puts_ties_back_whatever_the_units():
    x = np.rint(3 * np.maximum(red(3000), 0))
    rows = np.array([sieve_bootstrap(x)(default_rng(seed)) for seed in range(5)])
    np.testing.assert_allclose(rows, np.rint(rows), atol=1e-9)
    assert np.mean(rows == 0) == pytest.approx(np.mean(x == 0), abs=0.05)
    np.testing.assert_allclose(sieve_bootstrap(7 + x / 1000)(default_rng(0)), 7 + rows[0] / 1000)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("method", NOISE_SCHEMES)
@pytest.mark.parametrize("name", AWKWARD)
def test_awkward_series_give_finite_replicates(method, name):
    row = prepare_noise_scheme(AWKWARD[name], method)(default_rng(0))
    assert row.shape == AWKWARD[name].shape
    assert np.isfinite(row).all()


def test_bad_requests_are_named():
    with pytest.raises(ValueError, match="needs 30 values"):
        prepare_noise_scheme(red(20), "sieve")
    with pytest.raises(ValueError, match="block_length"):
        prepare_noise_scheme(red(100), "block", block_length=90)
    with pytest.raises(ValueError, match="block_length"):
        prepare_noise_scheme(red(100), "sieve", block_length=9)


@pytest.mark.parametrize(
    "process",
    [
        lambda n, rng: np.exp(rng.standard_normal(n)),
        lambda n, rng: noises.garch(n, rng, 0.06, 0.93),
    ],
)
def test_the_sieve_allows_for_bursts_that_a_calm_recording_lacks(process):
    rng = default_rng(0)
    series = sorted((process(1000, rng) for _ in range(300)), key=np.std)
    truth = np.mean([x.std() for x in series])
    calm = [cs.bootstrap(x, np.std, 59, method="sieve", rng=0) for x in series[30:60:3]]
    assert sum(found.low < truth < found.high for found in calm) >= 7


def test_huge_values_get_a_finite_interval():
    small, huge = (
        cs.bootstrap(unit * red(200), np.median, 19, method="block", rng=0) for unit in (1, 1e300)
    )
    assert huge.high == pytest.approx(1e300 * small.high)
