"""Awkward and bad input, through every function that takes one series."""

from functools import partial

import numpy as np
import pandas as pd
import pytest

import chaostat as cs
from chaostat.ordinal.ties.rules import RULES

OTHER = np.random.default_rng(1).random(300)
FUNCTIONS = {
    "entropy": cs.permutation_entropy,
    "distribution": lambda x, **k: cs.ordinal_distribution(x, **k).complexity(),
    "weighted": cs.weighted_permutation_entropy,
    "amplitude": cs.amplitude_aware_entropy,
    "conditional": cs.conditional_entropy,
    "multiscale": partial(cs.multiscale_entropy, scales=2),
    "network": lambda x, **k: cs.ordinal_network(x, delay=2, **k).weights,
    "distance": partial(cs.ordinal_distance, OTHER),
    "missing": lambda x, **k: cs.missing_patterns(x, shuffles=1, rng=0, **k).shuffled,
    "interval": lambda x, **k: cs.ordinal_interval(x, **k).low,
    "dependence": lambda x, **k: cs.dependence_test(x, n_resamples=5, rng=0, **k).statistic,
    "difference": lambda x, **k: cs.difference_test(x, OTHER, n_resamples=5, rng=0, **k).statistic,
}
each_function = pytest.mark.parametrize("function", FUNCTIONS.values(), ids=FUNCTIONS)


@each_function
def test_types_and_layouts_agree(function, tied):
    x = (tied[:500] - tied[:500].min()).astype(np.int64)
    frozen = x.astype(float)
    frozen.flags.writeable = False
    expected = function(x)
    for same in (
        x + 2**62,
        x.astype(np.uint64) + np.uint64(2**63 - 9),
        (x + 255 - x.max()).astype(np.uint8),
        x.astype(">i2"),
        x.astype(np.int32),
        x.astype(np.float32),
        x * 1e300,
        x * 1e-300,
        frozen,
        x.tolist(),
        x[:, None],
        np.repeat(x, 3)[::3],
        x[::-1].copy()[::-1],
        pd.Series(x, index=np.arange(500)[::-1], dtype="Int64"),
    ):
        np.testing.assert_allclose(function(same), expected, rtol=1e-9)
    np.testing.assert_allclose(function(x % 2 == 1), function(x % 2), rtol=1e-9)


@each_function
def test_gaps(function, tied):
    x, gap = tied[:500], np.arange(500) == 123
    forms = [np.where(gap, value, x) for value in (np.nan, np.inf, -np.inf)]
    forms += [np.ma.array(x, mask=gap), pd.Series(x, dtype="Int64").mask(gap)]
    for form in forms:
        with pytest.raises(ValueError, match="position 123"):
            function(form)
    found = [function(form, nan_policy="omit") for form in forms]
    assert np.isfinite(found).all()
    np.testing.assert_allclose(found[1:], found[:-1])


@each_function
@pytest.mark.parametrize(
    ("x", "error", "message"),
    [
        (np.full(99, np.nan), ValueError, "missing or infinite"),
        (np.full(99, 3.0), ValueError, "constant"),
        ([1.0, 2.0], ValueError, "too short"),
        ([], ValueError, "too short|no values"),
        (["1", "2", "3"], TypeError, "text"),
        (3.0, TypeError, "single number"),
    ],
)
def test_refusals(function, x, error, message):
    with pytest.raises(error, match=message):
        function(x)


@each_function
def test_limits_and_two_columns(function, rng):
    with pytest.raises(cs.LimitError, match="49, past the limit of 16"):
        function(rng.random(2000), dim=49)
    with pytest.raises(TypeError, match="whole number"):
        function(rng.random(2000), dim=3.5)
    with pytest.raises(ValueError, match=r"single column|axis=0"):
        function(rng.random((200, 2)))


@each_function
def test_short_series_and_dimension_16(function, rng):
    assert np.isfinite(function(rng.integers(0, 9, 30))).all()
    assert np.isfinite(function(rng.random(2000), dim=16)).all()


@pytest.mark.parametrize("ties", RULES)
def test_a_constant_series_is_never_random(ties):
    with pytest.raises(ValueError, match="constant"):
        cs.permutation_entropy(np.ones(500), ties=ties)


def test_dimension_16_is_sparse(rng):
    d = cs.ordinal_distribution(rng.random(2000), 16)
    assert d.entropy(normalize=False) == pytest.approx(np.log(1985))
    assert d.observed()[0].shape == (1985, 16)
    assert d.fisher() == pytest.approx(1)
    with pytest.raises(cs.LimitError, match="observed"):
        _ = d.probabilities
    coins = rng.integers(0, 2, 2000)
    with pytest.raises(cs.LimitError, match="ways"):
        cs.permutation_entropy(coins, 16, ties="random")
    assert cs.permutation_entropy(coins, 16, normalize=False) == pytest.approx(
        np.log(1985), abs=0.05
    )


@pytest.mark.parametrize("dtype", [np.float64, np.int16])
def test_a_huge_delay(dtype, rng):
    x = rng.integers(0, 50, 2 * 10**6).astype(dtype)
    a, b, c = x[: -2 * 10**5], x[10**5 : -(10**5)], x[2 * 10**5 :]
    d = cs.ordinal_distribution(x, 3, 10**5, ties="complete")
    assert d.tied_windows == ((a == b) | (b == c) | (a == c)).sum()
    assert d.weights.sum() * d.probabilities[0] == pytest.approx(((a < b) & (b < c)).sum())
    assert cs.permutation_entropy(x, 3, 10**5) > 0.9999


def test_warnings(rng):
    with pytest.warns(cs.ChaostatWarning, match="short for dimension 6"):
        cs.permutation_entropy(rng.random(1000), 6)
    with pytest.warns(cs.ChaostatWarning, match="not advised from 35%"):
        cs.ordinal_distribution(rng.integers(0, 6, 1000), ties="data_driven")


@pytest.mark.parametrize(
    "options",
    [
        {"ties": "first"},
        {"delay": 0},
        {"dim": 1},
        {"base": 1},
        {"step": 2},
        {"window": 2},
        {"window": 999},
        {"axis": 1},
        {"nan_policy": "skip"},
        {"workers": 0},
    ],
)
def test_bad_options_are_named(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        cs.permutation_entropy(OTHER, **options)
