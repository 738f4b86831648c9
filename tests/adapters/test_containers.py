import dask.array as da
import numpy as np
import pandas as pd
import polars as pl
import pytest
import xarray as xr

import chaostat as cs

X = np.random.default_rng(0).normal(size=(600, 3)).cumsum(axis=0).round()
TIMES = pd.date_range("2024-01-01", periods=600, freq="h")
FRAME = pd.DataFrame(X, TIMES, list("abc"))
CUBE = xr.DataArray(X, {"time": TIMES, "site": list("abc")})
WHOLE = [cs.permutation_entropy(column) for column in X.T]
SLIDING = {"window": 200, "step": 150}
WINDOWS = np.array([[cs.permutation_entropy(c[i : i + 200]) for c in X.T] for i in (0, 150, 300)])
ENDS = TIMES[[199, 349, 499]]


@pytest.mark.parametrize("table", [FRAME, FRAME.reset_index(), FRAME.astype({"b": "Int64"})])
def test_pandas_labels_and_window_times_come_out(table):
    expected = pd.Series(WHOLE, list("abc"), name="entropy")
    pd.testing.assert_series_equal(cs.permutation_entropy(table), expected)
    windows = cs.permutation_entropy(table, **SLIDING)
    np.testing.assert_allclose(windows, WINDOWS)
    assert (list(windows.index), list(windows)) == (list(ENDS), list("abc"))


def test_a_pandas_column_and_a_table_on_its_side():
    assert cs.permutation_entropy(FRAME["a"]) == WHOLE[0]
    assert list(cs.permutation_entropy(FRAME["a"], **SLIDING).index) == list(ENDS)
    assert cs.permutation_entropy(FRAME.T, axis=1).to_dict() == pytest.approx(
        dict(zip("abc", WHOLE, strict=True))
    )


def test_polars_runs_down_the_rows():
    table = pl.DataFrame({"when": TIMES.to_numpy(), **dict(zip("abc", X.T, strict=True))})
    np.testing.assert_allclose(cs.permutation_entropy(table), WHOLE)
    np.testing.assert_allclose(cs.permutation_entropy(table, **SLIDING), WINDOWS)
    assert cs.permutation_entropy(table["b"]) == WHOLE[1]


@pytest.mark.parametrize("cube", [CUBE, CUBE.T, CUBE.chunk(time=250)])
def test_xarray_finds_time_and_keeps_the_other_coordinates(cube):
    xr.testing.assert_allclose(cs.permutation_entropy(cube), xr.DataArray(WHOLE, [CUBE.site]))
    windows = cs.permutation_entropy(cube, **SLIDING)
    expected = xr.DataArray(WINDOWS, {"time": ENDS, "site": CUBE.site})
    xr.testing.assert_allclose(windows, expected.transpose(*cube.dims))
    assert isinstance(windows.data, type(cube.data))


def test_each_variable_of_a_dataset_is_measured():
    assert cs.permutation_entropy(CUBE.to_dataset("site"))["c"] == WHOLE[2]


def test_several_delays_are_labelled():
    expected = cs.permutation_entropy(X[:, 1], delay=3)
    assert cs.permutation_entropy(FRAME, delay=[1, 3]).loc[3, "b"] == pytest.approx(expected)
    labelled = cs.permutation_entropy(CUBE, delay=[1, 3])
    assert labelled.sel(delay=3, site="b").item() == pytest.approx(expected)


def test_large_integers_stay_exact_beside_floats():
    table = pd.DataFrame({"big": X[:, 0].astype(int) + 2**62, "small": X[:, 1]})
    np.testing.assert_allclose(cs.permutation_entropy(table), WHOLE[:2])


@pytest.mark.parametrize(
    "backwards",
    [
        FRAME[::-1],
        FRAME.astype({"b": int})[::-1],
        FRAME.reset_index()[::-1],
        CUBE[::-1],
        pl.DataFrame({"when": TIMES.to_numpy(), "a": X[:, 0]}).reverse(),
    ],
)
def test_time_that_runs_backwards_is_put_in_order(backwards):
    windows = np.asarray(cs.permutation_entropy(backwards, **SLIDING))
    np.testing.assert_allclose(windows[:, 0], WINDOWS[:, 0])


def test_a_column_of_numbers_named_time_is_the_clock():
    table = FRAME.reset_index(drop=True).assign(time=np.arange(600) / 2)
    windows = cs.permutation_entropy(table, **SLIDING)
    assert (list(windows.index), list(windows)) == ([99.5, 174.5, 249.5], list("abc"))


@pytest.mark.parametrize("whole", [FRAME, FRAME.tz_localize("UTC"), CUBE, CUBE.T.chunk(time=250)])
def test_windows_keep_their_times_across_absent_rows(whole):
    kept = np.r_[:340, 360:600]
    gappy = whole.iloc[kept] if isinstance(whole, pd.DataFrame) else whole.isel(time=kept)
    x = np.where(np.isin(np.arange(600), kept)[:, None], X, np.nan)
    options = SLIDING | {"nan_policy": "omit"}
    windows = cs.permutation_entropy(gappy, **options)
    windows = (
        windows if isinstance(whole, pd.DataFrame) else windows.transpose("time", ...).to_pandas()
    )
    np.testing.assert_allclose(windows, cs.permutation_entropy(x, axis=0, **options))
    assert list(windows.index.tz_localize(None)) == list(ENDS)
    with pytest.raises(ValueError, match="absent time"):
        np.asarray(cs.permutation_entropy(gappy))


def test_xarray_finds_time_by_its_dates():
    cube = xr.DataArray(X, {"valid_time": TIMES, "longitude": [0.0, 1.0, 2.0]})
    np.testing.assert_allclose(cs.permutation_entropy(cube), WHOLE)
    np.testing.assert_allclose(cs.permutation_entropy(cube.to_dataset(name="t2m"))["t2m"], WHOLE)


def test_a_lazy_polars_table_with_wide_integers():
    table = pl.LazyFrame(X, list("abc")).cast({"a": pl.Int128})
    np.testing.assert_allclose(cs.permutation_entropy(table), WHOLE)


def test_a_text_column_is_named():
    with pytest.raises(TypeError, match="Column 'weather'"):
        cs.permutation_entropy(FRAME.assign(weather="rain"))


@pytest.mark.filterwarnings("ignore::chaostat.ChaostatWarning")
@pytest.mark.parametrize("ties", ["auto", "data_driven", "distinct"])
@pytest.mark.parametrize(
    "chunks", [(600, 1), (70, 2), ((1, 2, 590, 1, 6), 3), ((0, 300, 0, 300), 3)]
)
@pytest.mark.parametrize("sliding", [{}, SLIDING, {"window": 590}])
def test_dask_equals_memory_however_it_is_chunked(ties, chunks, sliding):
    x = X.copy()
    x[100, 0], x[300:380, 1] = np.nan, 4
    options = {"delay": 2, "ties": ties, "axis": 0, "nan_policy": "omit", **sliding}
    lazy = cs.permutation_entropy(da.from_array(x, chunks), **options)
    expected = cs.permutation_entropy(x, **options)
    assert lazy.shape == expected.shape
    np.testing.assert_allclose(lazy.compute(), expected, rtol=1e-12)


def test_a_masked_dask_array_keeps_its_gaps():
    x = np.ma.masked_greater(X[:, 0], np.quantile(X[:, 0], 0.9))
    lazy = cs.permutation_entropy(da.from_array(x, 70), nan_policy="omit")
    assert lazy.compute() == pytest.approx(cs.permutation_entropy(x, nan_policy="omit"))


def test_a_sliced_or_rechunked_dask_array():
    x = da.from_array(X[:, 0], 100)
    for lazy, values in ((x[50:], X[50:, 0]), (x.rechunk(250), X[:, 0])):
        expected = cs.permutation_entropy(values)
        assert cs.permutation_entropy(lazy).compute() == pytest.approx(expected, rel=1e-12)


def test_dask_computes_nothing_until_asked():
    def fail(block):
        raise RuntimeError("computed")

    x = da.from_array(X[:, 0], 100).map_blocks(fail, meta=X[:0, 0])
    for lazy in (cs.permutation_entropy(x), cs.permutation_entropy(x, **SLIDING)):
        with pytest.raises(RuntimeError, match="computed"):
            lazy.compute()


def test_a_gap_in_a_later_chunk_is_named_by_its_place_in_the_whole():
    x = np.where(np.arange(600) == 432, np.nan, X[:, 0])
    with pytest.raises(ValueError, match="position 432"):
        cs.permutation_entropy(da.from_array(x, 100)).compute()


def test_one_series_in_many_chunks():
    lazy = cs.permutation_entropy(da.from_array(X[:, 0], 25))
    assert lazy.compute() == pytest.approx(WHOLE[0], rel=1e-12)
