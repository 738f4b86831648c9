import numpy as np
import pandas as pd
import polars as pl
import pytest
import xarray as xr
from matplotlib.figure import Figure

import chaostat as cs

pytestmark = pytest.mark.filterwarnings("error")

HENON = cs.systems.henon(620)
NOISY = cs.systems.add_noise(HENON, 0.05, rng=0)
NOISE = np.random.default_rng(0).standard_normal(120)


def rms(errors):
    return np.sqrt(np.nanmean(np.square(errors)))


def test_a_clean_map_is_forecast_far_ahead_and_then_by_its_mean():
    ahead = cs.forecast(HENON[:500], 120, rng=0)
    assert ahead.method == "dynamics"
    assert np.abs(ahead.value - HENON[500:])[:12].max() < 0.05
    assert ahead.horizon > 15
    assert ahead.skill.linear > 0.5 and ahead.skill.persistence > 0.5
    assert (ahead.high - ahead.low)[0] < 0.01
    assert np.abs(ahead.value[80:] - HENON.mean()).max() < 0.3
    assert np.mean((ahead.low <= HENON[500:]) & (HENON[500:] <= ahead.high)) > 0.8
    assert "learnt dynamics" in repr(ahead)


def test_an_oversampled_noisy_flow_is_forecast_across_gaps_and_a_spike():
    truth = cs.systems.generate("rossler", 2100, dt=0.15, rng=0)
    x = cs.systems.add_noise(truth, 0.02, rng=0)[:2000]
    x[100::97], x[-3:], x[1990] = np.nan, np.nan, 60
    ahead = cs.forecast(x, 100, rng=0)
    assert ahead.method == "dynamics"
    assert 1990 in [each.start for each in ahead.set_aside]
    assert rms(ahead.value - truth[2000:]) < 0.1 * truth.std()


def test_channels_are_forecast_and_denoised_together_in_their_own_units():
    truth = cs.systems.generate("ikeda", 803, state=True, rng=0) * [1, 1000]
    ahead = cs.forecast(truth[:800], 3, multichannel=True, rng=0)
    assert (np.abs(ahead.value - truth[800:]) < 0.05 * truth.std(axis=0)).all()
    noise = 0.05 * truth.std(axis=0) * np.random.default_rng(0).standard_normal(truth.shape)
    found = cs.denoise(truth + noise, multichannel=True)
    assert ((found.values - truth).std(axis=0) < 0.5 * noise.std(axis=0)).all()
    np.testing.assert_allclose(found.noise, noise.std(axis=0), rtol=0.15)


def test_each_channel_has_its_own_noise_level():
    truth = cs.systems.generate("henon", 1000, state=True, rng=0)
    noise = [0.02, 0.08] * truth.std(axis=0) * np.random.default_rng(0).standard_normal(truth.shape)
    result = cs.denoise(truth + noise, multichannel=True)
    np.testing.assert_allclose(result.noise, noise.std(axis=0), rtol=0.15)
    assert ((result.values - truth).std(axis=0) < 0.5 * noise.std(axis=0)).all()


def test_channels_without_noise_or_without_dynamics_stay_unchanged():
    white = np.random.default_rng(1).standard_normal(len(HENON) - 1)
    x = np.column_stack([NOISY[:-1], HENON[1:], white])
    values = cs.denoise(x, multichannel=True).values
    assert rms(values[:, 0] - HENON[:-1]) < 0.35 * rms(NOISY - HENON)
    np.testing.assert_allclose(values[:, 1], x[:, 1], atol=1e-3)
    np.testing.assert_array_equal(values[:, 2], white)


def test_interval_of_a_stable_map_keeps_its_process_noise_at_long_leads():
    x = np.full(1200, 0.5)
    for t, innovation in enumerate(np.random.default_rng(0).normal(0, 0.02, 1199)):
        x[t + 1] = x[t] * np.exp(2.6 * (1 - x[t]) + innovation)
    result = cs.forecast(x[:1000], 200, rng=0)
    assert result.method == "dynamics"
    assert np.mean((result.low <= x[1000:]) & (x[1000:] <= result.high)) > 0.8


def test_thirty_points_are_enough():
    x = cs.systems.logistic(32)
    ahead = cs.forecast(x[:30], 2, rng=0)
    assert ahead.method == "dynamics"
    assert np.abs(ahead.value - x[30:]).max() < 0.05


def test_noise_gets_the_linear_forecast_and_its_band():
    shocks, x = np.random.default_rng(1).standard_normal(3000), np.zeros(3000)
    for t in range(1, 3000):
        x[t] = 0.8 * x[t - 1] + shocks[t]
    ahead, decay = cs.forecast(x, 30, rng=0), 0.8 ** np.arange(1, 31)
    assert (ahead.method, ahead.skill.linear) == ("linear", 0)
    assert 3 <= ahead.horizon <= 8  # The error reaches 95% of the mean's at the sixth step.
    np.testing.assert_allclose(ahead.value, x[-1] * decay, atol=0.2)
    widths = 2 * 1.645 * np.sqrt((1 - decay**2) / 0.36)
    np.testing.assert_allclose(ahead.high - ahead.low, widths, rtol=0.2)
    walk = cs.forecast(np.cumsum(shocks), 100, rng=0)
    assert (walk.high - walk.low)[-1] == pytest.approx(32.9, rel=0.2)


def test_a_band_stops_where_the_values_pile_up():
    assert cs.forecast(NOISE.clip(0), 5, rng=0).low.min() == 0


@pytest.mark.parametrize(
    "index",
    [
        pd.date_range("2001-01-31", periods=123, freq="ME"),
        pd.date_range("2001-01-01", periods=123, freq="QS", name="quarter"),
        pd.date_range("2001-01-01", periods=123, freq="B"),
        pd.date_range("2001-03-21", periods=123, freq="h", tz="Europe/Paris"),
        pd.period_range("2001", periods=123, freq="M"),
        pd.timedelta_range(0, periods=123, freq="5ms"),
        pd.Index(np.arange(123) / 4, name="time"),
        pd.Index(1900 + np.arange(123), name="year"),
        pd.Index(10 + 5 * np.arange(123)),
    ],
    ids=lambda index: str(index[1]),
)
def test_the_index_is_carried_on(index):
    for known in (index[:120], index[list(range(120))].delete(0).insert(0, index[0])):
        value = cs.forecast(pd.Series(NOISE, known, name="volts"), 3, rng=0).value
        assert (list(value.index), value.name) == (list(index[120:]), "volts")


def test_tables_keep_their_kind_their_order_and_their_labels():
    dates = pd.date_range("2001", periods=620)
    table = pd.DataFrame({"date": dates, "volts": NOISY}).drop(index=300)[::-1]
    found = cs.denoise(table).values
    assert found.index.equals(table.index) and found["date"].equals(table["date"])
    assert rms(found["volts"] - HENON[table.index]) < 0.02
    polars = cs.denoise(pl.from_pandas(table)).values
    np.testing.assert_array_equal(polars["volts"], found["volts"])
    cube = xr.DataArray(NOISE, {"time": dates[:120]}, name="volts", attrs={"units": "V"})
    xr.testing.assert_identical(cs.denoise(cube).values, cube)
    ahead = cs.forecast(cube, 2).low
    assert (list(ahead.indexes["time"]), ahead.units) == (list(dates[120:122]), "V")
    assert cs.forecast(pl.Series("volts", NOISE), 2).high.name == "volts"


def test_units_and_workers_do_not_matter():
    levels = np.rint(NOISY[:300] * 80)
    first, second = cs.forecast(levels, 5, rng=1), cs.forecast(3e-9 * levels, 5, rng=1, workers=1)
    np.testing.assert_allclose(second.high / 3e-9, first.high, atol=0.01)
    huge = cs.denoise(1e200 * levels).values / 1e200
    np.testing.assert_allclose(huge, cs.denoise(levels.astype(np.int8)).values, atol=1e-6)


def test_noise_is_taken_out_and_measured():
    found = cs.denoise(NOISY)
    assert rms(found.values - HENON) < 0.35 * rms(NOISY - HENON)
    assert found.noise == pytest.approx(0.05 * HENON.std(), rel=0.1)
    assert found.looks_like_noise and found.reason is None
    np.testing.assert_allclose(found.values + found.removed, NOISY)


def test_rounding_is_undone_within_each_cell():
    rounded = np.rint(HENON * 20) / 20
    values = cs.denoise(rounded).values
    assert rms(values - HENON) < 0.4 * rms(rounded - HENON)
    assert np.abs(values - rounded).max() <= 0.025 + 1e-12


def test_a_long_oversampled_flow_is_denoised_in_pieces(monkeypatch):
    monkeypatch.setattr("chaostat.forecasting.model_averaging._MAX_TRAINING_VALUES", 1000)
    monkeypatch.setattr("chaostat.forecasting.model_averaging._CHUNK_VALUES", 700)
    truth = cs.systems.generate("rossler", 8003, dt=0.08, rng=0)
    values = cs.denoise(cs.systems.add_noise(truth, 0.05, rng=0)).values
    assert rms(values - truth) < 0.012 * truth.std()


def _driven():
    x = np.full(600, 0.3)
    for t, shock in enumerate(np.random.default_rng(0).normal(0, 0.01, 599)):
        x[t + 1] = 3.7 * x[t] * (1 - x[t]) + shock
    return x


@pytest.mark.parametrize(
    ("x", "reason"),
    [
        (NOISE, "no dynamics"),
        (np.cumsum(NOISE), "no dynamics"),
        (HENON, "less noise"),
        (cs.systems.generate("ikeda", 1000, rng=0), "less noise"),
        (_driven(), "drives the system"),
    ],
    ids=["white", "walk", "clean", "clean but folded", "driven"],
)
def test_a_series_with_nothing_to_remove_comes_back_unchanged(x, reason):
    found = cs.denoise(x)
    np.testing.assert_array_equal(found.values, x)
    assert reason in found.reason and "Not denoised" in repr(found)


def test_results_draw_themselves():
    for result in (cs.forecast(NOISE, 5), cs.denoise(NOISY[:200])):
        assert len(result.plot(Figure().subplots()).lines) >= 2
    assert "no dynamics" in cs.denoise(NOISE).plot(Figure().subplots()).texts[0].get_text()


@pytest.mark.parametrize(
    ("x", "options", "message"),
    [
        (NOISE[:29], {}, "too short"),
        (np.ones(50), {}, "constant"),
        (NOISE.reshape(60, 2), {}, "one series"),
        (NOISE, {"steps": 0}, "steps"),
        (NOISE, {"steps": 10**6}, "at most"),
        (NOISE, {"confidence_level": 90}, "confidence_level"),
    ],
)
def test_bad_input_is_refused(x, options, message):
    with pytest.raises(cs.InputError, match=message):
        cs.forecast(x, **{"steps": 5} | options)


@pytest.mark.parametrize(
    "x",
    [
        np.arange(40.0),
        np.arange(200) % 2,
        np.arange(300) % 7,
        np.append(np.zeros(90), NOISE[:10]),
        np.append(NOISE[:10], np.zeros(90)),
        np.where(np.arange(120) % 2, NOISE, np.nan),
        np.exp(np.arange(60) / 9),
    ],
    ids=["ramp", "flip", "saw", "late start", "early end", "every other", "growth"],
)
def test_degenerate_series_get_finite_answers(x):
    ahead = cs.forecast(x, 4, rng=0)
    assert np.isfinite([ahead.value, ahead.low, ahead.high]).all()
    np.testing.assert_array_equal(cs.denoise(x).values, x)


def test_a_ramp_and_a_cycle_are_carried_on():
    np.testing.assert_allclose(cs.forecast(np.arange(40.0), 3).value, [40, 41, 42], atol=0.01)
    np.testing.assert_allclose(cs.forecast(np.arange(301) % 7, 3).value, [0, 1, 2], atol=0.01)
