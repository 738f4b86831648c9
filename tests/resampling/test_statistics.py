import multiprocessing
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from types import SimpleNamespace

import numpy as np
import pytest

from chaostat._core.errors import InputTypeError, LimitError, ResamplingError
from chaostat._core.streams import spawn_seeds
from chaostat.resampling.statistics import observed_value, replicate_statistic


def uniform(seed):
    return np.random.default_rng(seed).random(20)


def test_values_follow_the_seeds_on_any_number_of_threads():
    expected = [uniform(seed).mean() for seed in spawn_seeds(3, 150)]
    for workers in (None, 1, 3):
        found = replicate_statistic(uniform, np.mean, 150, rng=3, workers=workers)
        assert found.values.tolist() == expected
    with ThreadPoolExecutor(2) as executor:
        found = replicate_statistic(uniform, np.mean, 150, rng=3, executor=executor)
    assert found.values.tolist() == expected


def test_other_processes_give_the_same_bits():
    from chaostat.resampling.surrogates.methods import prepare_surrogates

    draw = prepare_surrogates(uniform(0), "fourier")
    with ProcessPoolExecutor(1, mp_context=multiprocessing.get_context("spawn")) as executor:
        found = replicate_statistic(draw, np.max, 9, rng=3, executor=executor)
    assert np.array_equal(found.values, replicate_statistic(draw, np.max, 9, rng=3).values)


def test_failures_are_counted():
    def fragile(x):
        if x[0] < 0.03:
            raise ZeroDivisionError
        return SimpleNamespace(value=np.nan if x[0] > 0.97 else x[0])

    firsts = np.array([uniform(seed)[0] for seed in spawn_seeds(0, 400)])
    kept = firsts[(firsts >= 0.03) & (firsts <= 0.97)]
    found = replicate_statistic(uniform, fragile, 400, rng=0)
    assert np.array_equal(found.values, kept)
    assert found.failed == 400 - kept.size > 0


def test_too_many_failures_refuse_early_with_the_reason():
    calls = []

    def hopeless(x):
        calls.append(x)
        return SimpleNamespace(value=np.nan, reason="Nothing scales.")

    with pytest.raises(ResamplingError, match="Nothing scales"):
        replicate_statistic(uniform, hopeless, 100, rng=0, workers=1)
    assert len(calls) == 11


def test_the_statistic_cannot_change_the_recording():
    x = np.arange(5.0)
    assert observed_value(lambda y: np.negative(y, out=y).sum(), x) == -10
    assert x.sum() == 10


def test_bad_requests_are_named():
    x = np.arange(5.0)
    with pytest.raises(InputTypeError, match="function"):
        observed_value("mean", x)
    with pytest.raises(InputTypeError, match=r"shape \(5,\)"):
        observed_value(np.sort, x)
    with pytest.raises(ResamplingError, match="series itself"):
        observed_value(lambda y: np.inf, x)
    with pytest.raises(InputTypeError, match="submit"):
        replicate_statistic(uniform, np.mean, 9, executor=4)
    with pytest.raises(LimitError):
        replicate_statistic(uniform, np.mean, 10**9)
