from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import chaostat as cs
from chaostat.linear.interpolation import close_loop
from chaostat.resampling.surrogates.latent import fit_latent
from chaostat.resampling.surrogates.rank_test import rank_pvalue


def smooth(n, seed):
    return cs.systems.autoregressive(n, coefficients=(1.916, -0.941), rng=seed)


def entropy(x):
    return cs.permutation_entropy(x, dim=4, ties="time_ordered")


def test_p_values_add_one_and_count_ties_against_rejecting():
    others = np.arange(1.0, 20.0)
    assert rank_pvalue(0, others, "less") == 1 / 20
    assert rank_pvalue(0, others, "greater") == 1
    assert rank_pvalue(0, others, "two-sided") == 2 / 20
    assert rank_pvalue(19, others, "greater") == 2 / 20
    assert cs.surrogate_test(1 + smooth(200, 0) ** 2, np.sum, method="shuffle", rng=0).pvalue == 1


@pytest.mark.parametrize("method", ["shuffle", "fourier", "aaft", "iaaft", "latent"])
def test_a_chaotic_map_is_rejected(method):
    test = cs.surrogate_test(cs.systems.henon(500), entropy, 39, method=method, rng=0)
    assert test.pvalue == 0.05
    assert test.value == entropy(cs.systems.henon(500)[test.start : test.stop])


@pytest.mark.parametrize(
    "record",
    [lambda x: x, lambda x: np.rint(4 * x), lambda x: np.exp(x), lambda x: np.maximum(x, 0)],
)
def test_linear_noise_sits_among_its_surrogates_however_it_is_recorded(record):
    scores = []
    for seed in range(12):
        x = smooth(800, seed)
        test = cs.surrogate_test(record(x / x.std()), entropy, 19, rng=seed)
        scores.append((test.value - test.distribution.mean()) / test.distribution.std())
    assert abs(np.mean(scores)) < 1


def test_a_method_that_is_biased_on_smooth_series_says_so():
    with pytest.warns(cs.ChaostatWarning, match="too often"):
        cs.surrogate_test(smooth(300, 0), entropy, 3, method="iaaft", rng=0)


def test_a_closed_loop_joins_as_smoothly_as_any_other_step():
    for seed in range(20):
        x = smooth(1000, seed)
        loop = close_loop(x, np.random.default_rng(seed))
        assert np.array_equal(loop[:1000], x)
        assert loop.size < 1300
        assert np.abs(np.diff(np.tile(loop, 2), 2)).max() < 4.5 * np.diff(x, 2).std()


def test_the_default_surrogates_are_as_smooth_as_linear_noise():
    scores = []
    for seed in range(12):
        x = np.exp(smooth(800, seed) / 20)
        others = [entropy(row) for row in cs.surrogates(x, 19, rng=seed)]
        scores.append((entropy(x) - np.mean(others)) / np.std(others))
    assert abs(np.mean(scores)) < 1


def test_the_latent_series_rounds_to_the_recording_and_is_as_smooth_as_the_truth():
    x = smooth(3000, 0)
    recording = np.rint(x / 4)
    latent, transform, quantizer = fit_latent(recording, bend=False)
    assert np.allclose(quantizer(transform.to_values(latent)), recording)
    unrounded = quantizer.scale.restore(latent)
    assert np.diff(unrounded, 2).std() == pytest.approx(np.diff(x / 4, 2).std(), rel=0.25)


def test_the_fitted_transform_undoes_a_bent_scale():
    x = smooth(2000, 1)
    latent, _, _ = fit_latent(np.exp(x / x.std()), bend=True)
    assert np.corrcoef(x, latent)[0, 1] > 0.999
    assert not fit_latent(x, bend=True)[1].bends


def test_an_executor_gives_the_same_numbers():
    x = smooth(300, 0)
    with ThreadPoolExecutor(2) as executor:
        there = cs.surrogate_test(x, entropy, 19, rng=4, executor=executor)
    here = cs.surrogate_test(x, entropy, 19, rng=4, workers=1)
    assert np.array_equal(here.distribution, there.distribution)
    assert f"p = {here.pvalue:.3g}" in str(here)
