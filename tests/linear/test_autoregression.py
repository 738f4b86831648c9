import numpy as np
import pytest
from scipy.signal import lfilter
from scipy.stats import norm, rankdata

import chaostat as cs
from chaostat.linear.autoregression import autoregress, best_autoregression
from chaostat.linear.transform import from_normal_scores, normal_scores


@pytest.fixture
def gapped():
    x = 5 + cs.systems.autoregressive(20_000, rng=0)
    x[np.random.default_rng(1).random(x.size) < 0.1] = np.nan
    return x


def test_the_fit_passes_over_gaps(gapped):
    model = best_autoregression(gapped)
    assert model.coefficients == pytest.approx([1.6, -0.8], abs=0.02)
    assert (model.mean, model.variance) == pytest.approx((5, 1), abs=0.1)


@pytest.mark.parametrize("ahead", [1, 2, 7])
def test_residuals_against_stepping_the_model(gapped, ahead):
    model, x = best_autoregression(gapped), gapped[:300]
    expected = np.full(x.size, np.nan)
    for t in range(ahead + 1, x.size):
        path = list(x[t - ahead - 1 : t - ahead + 1] - model.mean)
        for _ in range(ahead):
            path.append(model.coefficients @ path[:-3:-1])
        expected[t] = x[t] - model.mean - path[-1]
    np.testing.assert_allclose(model.residuals(x, ahead), expected, atol=1e-10)


def test_driving_a_model_is_recursive_filtering():
    shocks = np.random.default_rng(0).normal(size=50)
    expected = lfilter([1], [1, -1.6, 0.8], shocks)
    np.testing.assert_allclose(autoregress(shocks, np.array([1.6, -0.8])), expected)


def test_normal_scores_keep_ties_and_gaps_and_can_be_undone(gapped):
    x = gapped.round()
    scores, ranks = normal_scores(x), rankdata(x, nan_policy="omit")
    np.testing.assert_allclose(scores, norm.ppf((ranks - 0.5) / np.isfinite(x).sum()))
    np.testing.assert_allclose(from_normal_scores(scores, x), x)


def test_each_column_gets_its_own_normal_scores():
    columns = np.random.default_rng(0).integers(0, 6, (40, 4)).astype(float)
    columns[::7, 0], columns[:, 1], columns[:, 2] = np.nan, 5, np.nan
    ranks = rankdata(columns, axis=0, nan_policy="omit") - 0.5
    expected = norm.ppf(ranks / np.maximum(np.isfinite(columns).sum(axis=0), 1))
    np.testing.assert_allclose(normal_scores(columns), expected, atol=1e-12)
