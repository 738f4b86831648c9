"""Batches, sliding windows and chunks, each against the one-series result."""

import pickle
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from functools import partial, reduce
from itertools import pairwise
from operator import add

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from numpy.testing import assert_allclose

import chaostat as cs
from chaostat.ordinal.ties.rules import RULES


def one_by_one(rows, dim, **options):
    def entropy(row):
        try:
            return cs.ordinal_distribution(row, dim, **options).entropy()
        except ValueError:
            return np.nan

    return np.apply_along_axis(entropy, -1, rows)


@pytest.mark.parametrize("ties", RULES)
@pytest.mark.parametrize("dim", [3, 5, 8])
def test_any_axis(ties, dim, tied):
    block = tied.reshape(2, 3, 1000)
    expected = one_by_one(block, dim, ties=ties)
    for axis in range(3):
        moved = np.ascontiguousarray(np.moveaxis(block, -1, axis))
        assert_allclose(cs.permutation_entropy(moved, dim, ties=ties, axis=axis), expected)


@pytest.mark.parametrize("ties", RULES)
@pytest.mark.parametrize(("dim", "delay", "step"), [(3, 1, 1), (4, 2, 7), (8, 1, 9), (3, 1, 90)])
@pytest.mark.filterwarnings("ignore:.*sliding windows are constant")
def test_sliding_windows(ties, dim, delay, step, tied):
    x = tied[:330].copy() * 3 + (np.arange(330) % 3 if dim == 8 else 0)
    x[40], x[100:170] = np.nan, 2 if dim < 8 else np.nan
    options = {"delay": delay, "ties": ties, "nan_policy": "omit"}
    expected = one_by_one(sliding_window_view(x, 60)[::step], dim, **options)
    found = cs.permutation_entropy(x, dim, window=60, step=step, **options)
    assert_allclose(found, expected, atol=1e-12)


@pytest.mark.parametrize(
    "measure", [cs.weighted_permutation_entropy, cs.amplitude_aware_entropy, cs.conditional_entropy]
)
def test_variants_take_batches(measure, tied):
    columns = tied.reshape(3, -1).T.copy()
    columns[:, 1] = 4
    with pytest.warns(cs.ChaostatWarning, match="1 of 3 series"):
        found = measure(columns, axis=0)
    assert_allclose(found, [measure(columns[:, 0]), np.nan, measure(columns[:, 2])])


def test_several_delays(tied):
    expected = [cs.permutation_entropy(tied, 4, delay) for delay in (1, 2, 5)]
    assert cs.permutation_entropy(tied, 4, [1, 2, 5]).tolist() == expected


@pytest.mark.parametrize("dim", [3, 9])
def test_flat_and_empty_channels_give_nan_and_one_warning(dim, rng):
    rows = rng.random((4, 200))
    rows[1], rows[3] = 5, np.nan
    with pytest.warns(cs.ChaostatWarning, match="2 of 4 series") as caught:
        found = cs.permutation_entropy(rows, dim)
    assert np.isnan(found).tolist() == [False, True, False, True]
    assert sum("NaN" in str(warning.message) for warning in caught) == 1
    rows[2, 77] = np.inf
    with pytest.raises(ValueError, match=r"position \(2, 77\)"):
        cs.permutation_entropy(rows, dim)


@pytest.mark.parametrize(("dim", "delay"), [(3, 1), (5, 4), (9, 1), (3, 700)])
@pytest.mark.parametrize("seed", range(3))
def test_chunks_merge_to_the_one_pass_result(dim, delay, seed, tied):
    rng, x = np.random.default_rng(seed), tied.copy()
    x[1000:1900], x[4000] = 3, np.nan
    edges = np.sort(np.r_[0, 1500, 1500, 1501, rng.integers(0, x.size, 9), x.size])
    following = cs.OrdinalCounts(dim, delay, nan_policy="omit")
    while following is not None:
        parts = [following.at(a).update(x[a:b]) for a, b in pairwise(edges)]
        parts = pickle.loads(pickle.dumps(parts))
        counts = reduce(add, parts[:5]) + reduce(add, parts[5:])
        following = counts.next_pass()
    for ties in ("auto", "time_ordered", "distinct"):
        found = counts.distribution(ties)
        whole = cs.ordinal_distribution(x, dim, delay, ties=ties, nan_policy="omit")
        assert np.array_equal(found.weights, whole.weights)
        assert repr(found) == repr(whole)


def test_chunks_say_what_they_lack(tied):
    counts = cs.OrdinalCounts().update(tied)
    with pytest.raises(ValueError, match="needs another pass"):
        counts.distribution()
    with pytest.raises(ValueError, match="Feed it the whole series"):
        counts.next_pass().update(tied[:100]).next_pass()
    with pytest.raises(ValueError, match="position 6001"):
        counts.update([1, np.nan])
    with pytest.raises(ValueError, match="one dimension"):
        counts + cs.OrdinalCounts(dim=4)


@pytest.mark.parametrize("dim", [3, 6, 9])
def test_workers_and_threads_change_nothing(dim, rng):
    x = rng.integers(0, 200, 300_000)
    entropy = partial(cs.permutation_entropy, x, dim, ties="auto" if dim < 9 else "time_ordered")
    with ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(lambda n: entropy(workers=n), (1, 2, 3, None)))) == 1


@pytest.mark.parametrize("delay", [1, 10**6])
def test_memory_grows_with_neither_length_nor_delay(delay, rng, tmp_path):
    rng.integers(0, 99, 8 * 10**6, np.int16).tofile(tmp_path / "series")
    x = np.memmap(tmp_path / "series", np.int16, "r")
    cs.permutation_entropy(x[:200_000], 4, ties="random")
    tracemalloc.start()
    entropy = cs.permutation_entropy(x, 4, delay, ties="random", workers=2)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert entropy > 0.9999
    assert peak < x.nbytes / 2
