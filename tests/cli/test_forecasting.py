import json
from pathlib import Path

import numpy as np
import pandas as pd

import chaostat as cs


def test_forecast_carries_the_clock_on_and_agrees_with_python(run):
    result = run("forecast henon.csv --stop 400 -n 3 -o next.csv")
    table = pd.read_csv("next.csv")
    assert list(table) == ["step", "time", "forecast", "low", "high"]
    assert list(table["time"]) == [200, 200.5, 201]
    expected = cs.forecast(cs.systems.henon(400), 3, rng=0)
    np.testing.assert_allclose(table["high"], expected.high)
    assert "learnt dynamics" in result.stderr


def test_forecast_of_dated_channels_as_json(run):
    months = pd.date_range("2001", periods=60, freq="MS", name="date")
    pd.DataFrame(np.random.default_rng(0).random((60, 2)), months, ["a", "b"]).to_csv("dated.csv")
    found = json.loads(run("forecast dated.csv -c a -c b -n 2 --json").stdout)
    assert (found["time"], found["method"]) == (["2006-01-01", "2006-02-01"], "linear")
    assert found["low b"] < found["forecast b"] < found["high b"]


def test_denoise_writes_the_series_or_says_why_it_is_unchanged(run):
    run("generate henon -n 400 --noise 0.05 -o noisy.csv")
    assert "looks like white noise" in run("denoise noisy.csv -o clean.csv").stderr
    assert pd.read_csv("clean.csv")["removed"].std() > 0.03
    result = run("denoise pair.csv -c b --json")
    assert "no dynamics" in json.loads(result.stdout)["unchanged"]
    before = Path("noisy.csv").read_bytes()
    assert "is an input" in run("denoise noisy.csv -o noisy.csv").stderr
    assert Path("noisy.csv").read_bytes() == before
