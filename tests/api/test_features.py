import dask.array as da
import mne
import numpy as np
import pandas as pd
import polars as pl
import pytest
import xarray as xr
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.utils.estimator_checks import parametrize_with_checks

import chaostat as cs

X = np.random.default_rng(0).normal(size=(2, 3, 400)).cumsum(axis=2)
TIMES = pd.date_range("2024", periods=400, freq="h")
FRAME = pd.DataFrame(X[0].T, TIMES, list("abc"))
CUBE = xr.DataArray(X, {"trial": [7, 8], "site": list("abc"), "time": TIMES})
SLIDING = {"window": 200, "step": 200}
NAME = "higuchi_dimension"
WINDOWS = cs.higuchi_dimension(X, **SLIDING)


def test_an_array_gets_the_places_of_its_series_and_windows():
    table = cs.features(np.moveaxis(X, 2, 0), NAME, axis=0, **SLIDING)
    assert table.columns == ["series_0", "series_1", "start", "stop", NAME, "reason"]
    assert table.row(9) == (1, 1, 200, 400, WINDOWS[1, 1, 1], None)
    assert cs.features(X[0, 0], NAME).columns == [NAME, "reason"]


@pytest.mark.parametrize(
    ("x", "options", "labels", "place"),
    [
        (FRAME, {}, {"column": "b", "time": TIMES[399]}, (0, 1, 1)),
        (FRAME.T, {"axis": 1}, {"series": "c", "time": TIMES[199]}, (0, 2, 0)),
        (FRAME["b"], {}, {"time": TIMES[199]}, (0, 1, 0)),
        (CUBE.T, {}, {"trial": 8, "site": "a", "time": TIMES[399]}, (1, 0, 1)),
        (CUBE.chunk(time=150), {}, {"trial": 8, "site": "c", "time": TIMES[199]}, (1, 2, 0)),
        (CUBE.to_dataset("site"), {}, {"variable": "b", "trial": 8, "start": 200}, (1, 1, 1)),
        (
            mne.EpochsArray(X, mne.create_info(list("abc"), 100, "eeg"), verbose="error"),
            {},
            {"epoch": 1, "channel": "b", "start": 0},
            (1, 1, 0),
        ),
    ],
)
def test_labels_name_the_rows(x, options, labels, place):
    table = cs.features(x, NAME, **SLIDING, **options).set_index(list(labels))
    assert table.index.is_unique
    key = tuple(labels.values()) if len(labels) > 1 else labels["time"]
    assert table.loc[key, NAME] == pytest.approx(WINDOWS[place])


def test_whole_series_of_tables():
    expected = cs.higuchi_dimension(X[0])
    for table in (FRAME, pl.from_pandas(FRAME.rename_axis("when").reset_index())):
        found = cs.features(table, NAME)
        assert list(found["column"]) == list("abc")
        assert_allclose(found[NAME], expected)
    assert_allclose(cs.features(FRAME["a"], NAME)[NAME], expected[:1])
    assert list(cs.features(CUBE[0, 1], NAME)["site"]) == ["b"]


def test_reasons_survive_dask():
    x = np.vstack([X[0], np.ones(400)])
    with pytest.warns(cs.ChaostatWarning, match="1 of 4 rows") as caught:
        table = cs.features(da.from_array(x, (3, 150)))
    assert len(caught) == 1
    assert table["reason"].is_null().to_list() == [True, True, True, False]
    assert "constant" in table["reason"][3]


def test_the_invariants_are_optional_and_those_of_their_functions():
    x = cs.systems.henon(2000)
    assert "lyapunov" not in cs.features(x).columns
    with pytest.warns(cs.ChaostatWarning):
        table = cs.features(
            [x, np.ones(2000)], {"lyapunov": {"dt": 0.5}, "correlation_dimension": {}}
        )
    assert table.row(0)[1:3] == (cs.lyapunov(x, dt=0.5).value, cs.correlation_dimension(x).value)
    assert np.isnan(table.row(1)[1:3]).all()


def test_curves_of_a_batch_have_their_scale_last():
    plain = cs.multiscale_sample_entropy(X[0], scales=[1, 3])
    assert_allclose(plain[1], cs.multiscale_sample_entropy(X[0, 1], scales=[1, 3]))
    assert cs.multiscale_sample_entropy(FRAME, scales=[1, 3]).values.loc["b", 3] == pytest.approx(
        plain[1, 1]
    )
    assert cs.multifractal_dfa(CUBE).values.dims == ("trial", "site", "q")
    windowed = cs.multifractal_dfa(FRAME, q=[1, 2], **SLIDING)
    assert_allclose(windowed.alpha[1, 2], cs.multifractal_dfa(X[0, 2, 200:], q=[1, 2]).alpha)


def test_cross_measures_pair_the_series_of_two_containers():
    pairs = [cs.cross_sample_entropy(x, y) for x, y in zip(*X, strict=True)]
    assert_array_equal(cs.cross_sample_entropy(*X), pairs)
    assert_allclose(cs.cross_sample_entropy(da.from_array(X[0], 150), X[1]), pairs)
    assert_allclose(cs.cross_sample_entropy(CUBE[0].T, CUBE[1]), pairs)
    assert cs.cross_sample_entropy(FRAME, X[1, 2])["c"] == pytest.approx(pairs[2])
    windows = cs.cross_recurrence(*X, dim=2, delay=1, **SLIDING).laminarity
    assert windows[1, 1] == cs.cross_recurrence(*X[:, 1, 200:], dim=2, delay=1).laminarity
    with pytest.raises(cs.InputError, match="same shape"):
        cs.cross_sample_entropy(X[0], X[1, :2])


@pytest.mark.parametrize(
    ("measures", "message"),
    [
        (["entropy"], "sample_entropy"),
        ({"dfa": {"dim": 2}}, "no option 'dim'"),
        ([], "at least one"),
    ],
)
def test_a_wrong_measure_is_named(measures, message):
    with pytest.raises(cs.InputError, match=message):
        cs.features(X, measures)


def test_sizes_past_a_limit_are_refused():
    with pytest.raises(cs.LimitError, match="window="):
        cs.recurrence(np.arange(1_000_001) % 97)


def test_the_transformer_gives_the_table_by_channel():
    transformer = cs.SeriesFeatures(["dfa", NAME]).set_output(transform="pandas")
    assert_allclose(transformer.fit_transform(X)["channel2_dfa_alpha1"], cs.dfa(X[:, 2]).alpha1)


@pytest.mark.filterwarnings("ignore::chaostat.ChaostatWarning")
@parametrize_with_checks([cs.SeriesFeatures()])
def test_scikit_learn_conventions(estimator, check):
    check(estimator)
