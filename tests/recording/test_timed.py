"""One clock gives one answer, whether it is in a file, pandas, Polars or xarray."""

import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest
import xarray as xr

import chaostat as cs
from chaostat.recording.series import as_numbers
from chaostat.recording.timed import timed

N = 400
RNG = np.random.default_rng(0)
X = RNG.normal(size=N).round(4)
K = np.arange(N)
KEPT = np.delete(K, [57, *range(200, 230)])
GAPPY = np.where(np.isin(K, KEPT), X, np.nan)
HOURS = pd.date_range("2024-01-01", periods=N, freq="h")


def in_file(frame, folder):
    frame.to_csv(folder / "table.csv", index=False)
    return cs.read_signal(folder / "table.csv")


def in_parquet(frame, folder):
    frame.to_parquet(folder / "table.parquet")
    return cs.read_signal(folder / "table.parquet")


HOLDERS = {
    "file": in_file,
    "Parquet": in_parquet,
    "pandas column": lambda frame, _: frame,
    "pandas index": lambda frame, _: frame.set_index(frame.columns[0])["x"],
    "MultiIndex": lambda frame, _: frame.assign(site="a").set_index(["site", frame.columns[0]]),
    "Polars": lambda frame, _: pl.from_pandas(frame),
    "LazyFrame": lambda frame, _: pl.from_pandas(frame).lazy(),
    "xarray index": lambda frame, _: frame.set_index(frame.columns[0])["x"].to_xarray(),
    "xarray coordinate": lambda frame, _: xr.DataArray(
        frame["x"].to_numpy(), {frame.columns[0]: ("obs", frame.iloc[:, 0].to_numpy())}, "obs"
    ),
}
CLOCKS = {
    "seconds": ("Time (s)", K / 100, 0.01, "s", 0.0),
    "no unit": ("t", 5 + K / 8, 0.125, None, 5.0),
    "day numbers": ("Day Number", K + 1, 1, "day", 1.0),
    "nanoseconds": ("time_ns", 2**60 + 1001 * K, 1001, "ns", 2.0**60),
    "dates": ("when", HOURS, 3600, "s", "2024-01-01"),
    "dates as text": ("when", HOURS.strftime("%d.%m.%Y %H:%M"), 3600, "s", "2024-01-01"),
    "months": ("when", pd.date_range("1990", periods=N, freq="MS"), 30.437, "day", "1990-01-01"),
    "durations": ("when", HOURS - HOURS[0], 3600, "s", 0.0),
    "durations as text": ("when", (HOURS - HOURS[0]).astype(str), 3600, "s", 0.0),
}


@pytest.fixture(params=HOLDERS)
def hold(request, tmp_path):
    def held(name, times, values=X):
        return HOLDERS[request.param](pd.DataFrame({name: times, "x": values}), tmp_path)

    return held


@pytest.mark.parametrize("clock", CLOCKS)
def test_the_clock_gives_order_gaps_and_step(hold, clock):
    name, times, dt, unit, origin = CLOCKS[clock]
    for rows, expected in ((K, X), (KEPT[::-1], GAPPY), (RNG.permutation(KEPT), GAPPY)):
        held = hold(name, times[rows], X[rows])
        found = timed(held)
        np.testing.assert_array_equal(found.values.ravel(), expected)
        np.testing.assert_array_equal(as_numbers(held).ravel(), expected)
        assert found.dt == pytest.approx(dt, rel=3e-4)
        assert (found.time_unit, found.origin, found.uneven) == (unit, origin, None)


def test_uneven_times_give_no_step_and_say_why(hold):
    found = timed(hold("time", RNG.exponential(size=N).cumsum()))
    np.testing.assert_array_equal(found.values.ravel(), X)
    assert found.dt is None
    assert "uneven" in found.uneven


@pytest.mark.parametrize(
    ("name", "times"),
    [
        ("day", K % 100),
        ("day", np.tile([0, 1, 3, 7, 14, 28, 56, 90], N // 8)),
        ("when", HOURS[K % 200]),
        ("time", K % 200 + RNG.uniform(0, 0.3, N)),
    ],
)
def test_stacked_experiments_are_refused(hold, name, times):
    with pytest.raises(cs.InputError, match="stacked"):
        timed(hold(name, times))


def test_weekends_and_holidays_are_no_gaps_but_a_lost_month_is(hold):
    days = pd.bdate_range("2023-01-02", periods=N + 4).delete([68, 69, 255, 256])
    found = timed(hold("date", days))
    np.testing.assert_array_equal(found.values.ravel(), X)
    assert (found.dt, found.time_unit) == (1, "day")
    lost = (K >= 100) & (K < 122)
    found = timed(hold("date", days[~lost], X[~lost]))
    np.testing.assert_array_equal(found.values.ravel(), np.where(lost, np.nan, X))


@pytest.mark.parametrize(
    ("times", "dt"),
    [
        ((K / 400).round(3), 1 / 400),
        ((K / 360).round(3), 1 / 360),
        ((K / 600).round(3), 1 / 600),
        (K + np.random.default_rng(1).normal(0, 0.1, N), 1),
        (1.7e9 + K / 100, 0.01),
    ],
)
def test_rounded_and_jittery_times_are_even_and_still_show_a_loss(times, dt):
    for rows in (K, np.r_[:200, 230:N]):
        found = timed(pd.Series(X[rows], pd.Index(times[rows], name="time")))
        assert found.dt == pytest.approx(dt, rel=3e-3)
        np.testing.assert_array_equal(found.values[~np.isnan(found.values)], X[rows])
        assert found.values.size == N


def test_a_lost_second_among_stamps_that_ten_rows_share():
    rows = np.r_[3:200, 210:397]
    found = timed(pd.Series(X[rows], pd.to_datetime(rows // 10, unit="s")))
    assert found.dt == 0.1
    np.testing.assert_array_equal(found.values, np.where(K // 10 == 20, np.nan, X)[3:397])


def test_a_loggers_small_errors_may_add_up_but_heartbeats_are_uneven():
    noise = np.random.default_rng(0).normal(size=5000)
    logged, beats = (pd.Index((1 + sd * noise).cumsum(), name="time") for sd in (0.02, 0.07))
    assert timed(pd.Series(noise, logged)).dt == pytest.approx(1, abs=2e-3)
    assert timed(pd.Series(noise, beats)).dt is None


def test_times_kept_to_four_significant_digits_are_even():
    times = pd.Index([float(f"{i / 36:.4g}") for i in range(9000)], name="time")
    found = timed(pd.Series(np.resize(X, 9000), times))
    assert (found.dt, found.values.size) == (pytest.approx(1 / 36, rel=1e-3), 9000)


@pytest.mark.parametrize("lost", [K % 5 == 2, np.random.default_rng(0).random(N) < 0.6])
def test_many_absent_days_are_still_gaps(lost):
    found = timed(pd.DataFrame({"day": K, "x": X})[~lost])
    span = slice(K[~lost][0], K[~lost][-1] + 1)
    np.testing.assert_array_equal(found.values[:, 0], np.where(lost, np.nan, X)[span])


def test_a_vast_gap_is_shortened():
    found = timed(pd.Series(X, pd.Index(K + 10**12 * (K > 99), name="time")))
    assert (found.dt, found.values.size) == (1, 1_000_000 + N)


@pytest.mark.parametrize(
    ("index", "dt", "unit"),
    [
        (pd.date_range("2024-01-01", periods=N, freq="D", tz="Europe/Rome"), 1, "day"),
        (pd.date_range("2024-03-25", periods=N, freq="h", tz="Europe/Rome"), 3600, "s"),
        (pd.period_range("2024-01-01", periods=N, freq="W"), 7, "day"),
        (pd.date_range("2024-01-01", periods=N).date, 1, "day"),
        (pd.CategoricalIndex(HOURS), 3600, "s"),
        (HOURS.astype("timestamp[s][pyarrow]"), 3600, "s"),
        (pd.Index(HOURS.normalize()[0] + pd.to_timedelta(K, "D"), "date32[pyarrow]"), 1, "day"),
        (K / 4, 0.25, None),
        (
            pd.MultiIndex.from_arrays([HOURS.normalize(), HOURS.hour], names=["d", "hour"]),
            3600,
            "s",
        ),
    ],
    ids=range(9),
)
def test_each_kind_of_pandas_index(index, dt, unit):
    found = timed(pd.Series(X, index)[::-1])
    np.testing.assert_array_equal(found.values, X)
    assert (found.dt, found.time_unit) == (dt, unit)


def test_integer_labels_and_signals_named_like_time_are_left_alone():
    assert timed(pd.Series(X, K[::-1])).values[0] == X[0]
    table = pd.DataFrame({"T": X, "S": np.exp(-K / 50), "ramp": K, "reaction time": X**2})
    found = timed(table)
    np.testing.assert_array_equal(found.values, table)
    assert (found.names, found.dt) == (tuple(table), None)


@pytest.mark.parametrize("label", [["a", "b"], [3, 7]])
def test_series_that_take_turns_are_refused(label):
    table = pd.DataFrame({"time": K // 2, "sensor": label * (N // 2), "x": X})
    for held in (table, table.set_index(["time", "sensor"]), pl.from_pandas(table)):
        with pytest.raises(cs.InputError, match="several values of 'sensor'"):
            timed(held)


def test_channels_of_a_cube_come_out_as_columns():
    pair = np.c_[X, -X]
    for cube in (xr.DataArray(pair), xr.DataArray(pair.T, {"site": ["a", "b"], "when": HOURS})):
        np.testing.assert_array_equal(timed(cube).values, pair)
    assert timed(cube).names == ("a", "b")


def test_an_array_is_passed_through_and_loads_no_library():
    assert timed(X).values is X
    script = (
        "import sys, numpy; from chaostat.recording.timed import timed; timed(numpy.ones(3)); "
        "timed([1, 2]); assert not {'pandas', 'polars', 'xarray', 'mne'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
