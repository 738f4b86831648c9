import numpy as np
import pytest
from scipy.linalg import toeplitz

import chaostat as cs
from chaostat.linear.autoregression import Autoregression
from chaostat.linear.interpolation import conditional_draw
from chaostat.resampling.noise.schemes import NOISE_SCHEMES
from chaostat.resampling.surrogates.methods import NULL_HYPOTHESES


def gapped(x, seed=0):
    x = np.where(np.random.default_rng(seed).random(x.size) < 0.05, np.nan, x)
    x[:3] = x[x.size // 3 : x.size // 2] = x[-1] = np.nan
    return x


def entropy(x):
    return cs.permutation_entropy(x, 4, ties="time_ordered", nan_policy="omit")


def test_a_conditional_draw_has_the_gaussian_mean_and_covariance():
    correlations = [1, 1.6 / 1.8]
    while len(correlations) < 14:
        correlations.append(1.6 * correlations[-1] - 0.8 * correlations[-2])
    covariance = toeplitz(correlations) / (1 - 1.6 * correlations[1] + 0.8 * correlations[2])
    x, gaps = cs.systems.autoregressive(14, rng=0), np.isin(np.arange(14), [0, 1, 4, 6, 7, 13])
    gain = np.linalg.solve(covariance[~gaps][:, ~gaps], covariance[~gaps][:, gaps]).T
    model, rng = Autoregression(np.array([1.6, -0.8]), 0, 1, 0), np.random.default_rng(0)
    draws = np.array([conditional_draw(np.where(gaps, np.nan, x), model, rng) for _ in range(1500)])
    left = covariance[gaps][:, gaps] - gain @ covariance[~gaps][:, gaps]
    np.testing.assert_allclose(draws[:, gaps].mean(axis=0), gain @ x[~gaps], atol=0.12)
    np.testing.assert_allclose(np.cov(draws[:, gaps].T), left, atol=0.1, rtol=0.12)


@pytest.mark.filterwarnings("ignore:On a series as smooth")
@pytest.mark.parametrize("method", NULL_HYPOTHESES)
def test_surrogates_have_the_gaps_of_the_series(method):
    x = gapped(cs.systems.henon(600))

    def checked(row):
        assert np.array_equal(np.isnan(row), np.isnan(x))
        return entropy(row)

    test = cs.surrogate_test(x, checked, 19, method=method, nan_policy="omit", rng=0)
    assert (test.value, test.failures) == (entropy(x), 0)
    assert method == "pseudo_periodic" or test.value < test.distribution.min()


@pytest.mark.parametrize("record", [lambda x: x, lambda x: np.rint(4 * x), np.exp])
def test_gaps_do_not_make_linear_noise_look_nonlinear(record):
    scores = []
    for seed in range(10):
        x = cs.systems.autoregressive(800, coefficients=(1.916, -0.941), rng=seed)
        x = gapped(record(x / x.std()), seed)
        test = cs.surrogate_test(x, entropy, 19, nan_policy="omit", rng=seed)
        scores.append((test.value - test.distribution.mean()) / test.distribution.std())
    assert abs(np.mean(scores)) < 1


@pytest.mark.parametrize("method", NOISE_SCHEMES)
def test_the_error_of_a_mean_allows_for_the_gaps(method):
    x = gapped(cs.systems.autoregressive(4000, coefficients=(0.6,), rng=0))
    found = cs.bootstrap(x, np.nanmean, method=method, nan_policy="omit", rng=0)
    assert found.value == np.nanmean(x)
    assert found.standard_error == pytest.approx(1 / 0.4 / (4000 * 5 / 6) ** 0.5, rel=0.25)


def test_a_statistic_is_told_of_gaps_or_asked_to_skip_them():
    x, options = gapped(cs.systems.white_noise(500, rng=0)), {"method": "sieve", "rng": 0}
    found = cs.bootstrap(x, cs.permutation_entropy, 19, nan_policy="omit", **options)
    assert found.value == cs.permutation_entropy(x, nan_policy="omit")
    with pytest.raises(cs.ResamplingError, match="nanmean"):
        cs.bootstrap(x, np.mean, nan_policy="omit", **options)
    for function in (cs.bootstrap, cs.surrogate_test):
        with pytest.raises(ValueError, match=r"gap .* at position 0"):
            function(x, np.nanmean)
