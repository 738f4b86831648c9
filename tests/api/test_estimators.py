"""The checks that every registered measure passes."""

import pickle
from functools import partial

import dask.array as da
import numpy as np
import pandas as pd
import pytest
import xarray as xr
from numpy.testing import assert_allclose, assert_array_equal

import chaostat as cs
from chaostat.api.registry import registrations
from tests.api.disguises import disguises

pytestmark = [
    pytest.mark.filterwarnings("error"),
    pytest.mark.filterwarnings("ignore::chaostat.ChaostatWarning"),
]

ROWS = np.array([np.rint((cs.systems.henon(400, rng=i) + 1.3) * 15) for i in range(3)]).astype(
    np.uint8
)
SLIDING = {"window": 250, "step": 75}
# These take one series only, and are held to their own functions in test_features.py.
INVARIANTS = ("lyapunov", "correlation_dimension")
QUICKER = {"recurrence": {"dim": 2, "delay": 1}, "multiscale_sample_entropy": {"scales": 2}}
NAMES = [name for name in registrations() if name not in INVARIANTS]
ORDINAL = [name for name in NAMES if ".ordinal." in registrations()[name].module]
each_measure = pytest.mark.parametrize("name", NAMES)


def measure(name, x, **options):
    """The headline number."""
    found = getattr(cs, name)(x, **QUICKER.get(name, {}), **options)
    return found.value if hasattr(type(found), "_draw") else found


@each_measure
def test_batches_and_windows_give_each_series_own_value(name):
    alone = [measure(name, row) for row in ROWS]
    assert all(type(value) is float and np.isfinite(value) for value in alone)
    assert_allclose(measure(name, ROWS), alone, rtol=1e-10)
    assert_allclose(measure(name, ROWS.T[:, None], axis=0), [alone], rtol=1e-10)
    assert measure(name, ROWS[:0]).shape == (0,)
    windows = [[measure(name, row[t : t + 250]) for row in ROWS] for t in (0, 75, 150)]
    assert_allclose(measure(name, ROWS.T, axis=0, **SLIDING), windows, rtol=1e-10)
    assert_array_equal(
        measure(name, ROWS, workers=1, **SLIDING), measure(name, ROWS, workers=3, **SLIDING)
    )


@each_measure
def test_labelled_and_lazy_arrays(name):
    whole, windows = measure(name, ROWS), measure(name, ROWS, **SLIDING)
    times = pd.date_range("2024", periods=400, freq="h")
    assert measure(name, pd.DataFrame(ROWS.T, times, list("abc")))["b"] == pytest.approx(whole[1])
    cube = xr.DataArray(ROWS, {"site": list("abc"), "time": times})
    found = measure(name, cube.chunk(time=130, site=2), **SLIDING)
    assert isinstance(found.data, da.Array)
    assert list(found.indexes["time"]) == list(times[249::75])
    assert_allclose(found, windows, rtol=1e-10)
    assert_allclose(measure(name, da.from_array(ROWS, (2, 130))), whole, rtol=1e-10)


@each_measure
def test_units_type_and_layout_do_not_matter(name):
    expected = measure(name, ROWS[0])
    for x in (
        *disguises(ROWS[0]),
        ROWS[0].astype(np.int64) + 2**62,
        0.1 * ROWS[0] - 7,
        ROWS[0].tolist(),
    ):
        assert measure(name, x) == pytest.approx(expected, rel=1e-6)


@each_measure
def test_gaps_are_named_or_never_crossed(name):
    x = ROWS.astype(float)
    x[1, 200] = np.inf
    with pytest.raises(cs.InputError, match=r"position \(1, 200\)"):
        measure(name, x)
    with pytest.raises(cs.InputError, match="position 200"):
        measure(name, np.ma.masked_invalid(x[1]))
    found = measure(name, x, nan_policy="omit")
    assert found[0] == pytest.approx(measure(name, ROWS[0]))
    assert found[1] == pytest.approx(measure(name, ROWS[1]), rel=0.15, abs=0.1)
    assert found[1] != measure(name, np.delete(ROWS[1], 200))


@each_measure
def test_flat_and_empty_channels_give_nan_and_one_warning(name):
    with pytest.warns(cs.ChaostatWarning, match="2 of 3 series") as caught:
        found = measure(name, [ROWS[0], np.full(400, 0.1), np.full(400, np.nan)])
    assert np.isnan(found).tolist() == [False, True, True]
    assert len(caught) == 1


@pytest.mark.parametrize("name", [name for name in NAMES if name not in ORDINAL])
def test_one_flat_or_short_series_gives_nan_and_the_reason(name, recwarn):
    for x, cause in ((np.ones(400), "constant"), ([1.0], "too short"), ([], "too short")):
        found = getattr(cs, name)(x)
        assert np.isnan(getattr(found, "value", found))
        assert cause in (
            found.reason if hasattr(found, "reason") else str(recwarn.list[-1].message)
        )


@each_measure
def test_no_awkward_series_gives_an_infinity_or_an_unexplained_nan(name):
    rng, t = np.random.default_rng(0), np.arange(300)
    series = [t, t % 2, t % 7, t > 150, t == 100, 0.5**t, np.where(t == 9, 1e300, rng.random(300))]
    series += [
        np.where(t % 4, rng.random(300), np.nan),
        np.sin(t),
        (-1) ** t * 1e308 * rng.random(300) ** 0.5,
    ]
    tables = [cs.features(np.array(series, float), [name], nan_policy="omit")]
    tables += [cs.features(ROWS[:, :length], [name]) for length in (2, 4, 7, 12, 31, 64, 128)]
    for table in tables:
        numbers = table.drop("series", "reason").to_numpy()
        assert not np.isinf(numbers).any()
        assert_array_equal(np.isnan(numbers).any(axis=1), table["reason"].is_not_null())


@each_measure
def test_it_serves_as_a_statistic(name):
    statistic = partial(getattr(cs, name), **QUICKER.get(name, {}))
    test = cs.surrogate_test(ROWS[0], statistic, 5, method="shuffle", rng=0)
    assert (test.value, test.failures) == (measure(name, ROWS[0]), 0)
    interval = cs.bootstrap(ROWS[0], statistic, 9, method="sieve", rng=0)
    assert interval.low < interval.high


@each_measure
def test_the_table_holds_the_functions_value(name):
    estimator = registrations()[name].estimator(QUICKER.get(name, {}))
    assert pickle.loads(pickle.dumps(estimator)).outputs == estimator.outputs
    table = cs.features(ROWS, {name: QUICKER.get(name, {})})
    column = {"recurrence": "recurrence_determinism", "poincare": "poincare_ratio"}.get(name, name)
    assert_array_equal(table[column], measure(name, ROWS))


@each_measure
def test_bad_options_are_named(name):
    for options in (
        {"nan_policy": "skip"},
        {"step": 3},
        {"window": 401},
        {"window": 1},
        {"workers": 0},
    ):
        with pytest.raises(cs.InputError, match=next(iter(options))):
            measure(name, ROWS, **options)
