import mne
import numpy as np
import pandas as pd
import pytest
from sklearn.utils.estimator_checks import (
    check_transformer_get_feature_names_out_pandas,
    parametrize_with_checks,
)

import chaostat as cs
from examples import bonn_eeg

X = np.random.default_rng(0).normal(size=(4, 300))


@pytest.mark.filterwarnings("ignore::chaostat.ChaostatWarning")
@parametrize_with_checks([cs.OrdinalFeatures(), cs.OrdinalFeatures(2, nan_policy="omit")])
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


@pytest.mark.filterwarnings("ignore::chaostat.ChaostatWarning")
def test_scikit_learns_check_of_feature_names():
    check_transformer_get_feature_names_out_pandas("OrdinalFeatures", cs.OrdinalFeatures())


def test_epochs_get_features_for_each_channel():
    cube, features = X.reshape(2, 2, 300), cs.OrdinalFeatures(measures=("entropy", "fisher"))
    expected = features.fit_transform(X).reshape(2, 4)
    np.testing.assert_array_equal(features.fit_transform(cube), expected)
    assert features.get_feature_names_out()[2] == "channel1_entropy_delay1"
    epochs = mne.EpochsArray(cube, mne.create_info(["Cz", "Pz"], 100, "eeg"), verbose="error")
    np.testing.assert_array_equal(features.fit_transform(epochs), expected)
    assert features.get_feature_names_out()[2] == "Pz_entropy_delay1"
    with pytest.raises(ValueError, match="channels differ"):
        features.transform(epochs.reorder_channels(["Pz", "Cz"]))


def test_features_are_those_of_each_row():
    features = cs.OrdinalFeatures(3, (1, 5), measures=("probabilities", "fisher"))
    table = features.set_output(transform="pandas").fit_transform(pd.DataFrame(X))
    d = cs.ordinal_distribution(X[2], dim=3, delay=5)
    assert table.shape == (4, 14)
    assert table.loc[2, "fisher_delay5"] == d.fisher()
    assert table.loc[2, "p021_delay5"] == d.probabilities[1]


def test_a_flat_row_gives_nan_and_one_warning():
    with pytest.warns(cs.ChaostatWarning, match="2 of 6 rows") as caught:
        features = cs.OrdinalFeatures().fit_transform(np.vstack([X, np.ones((2, 300))]))
    assert len(caught) == 1
    assert np.isnan(features).all(axis=1).tolist() == [False] * 4 + [True] * 2


def test_masked_entries_are_gaps():
    masked = np.ma.masked_greater(X, 2)
    for rows in (masked, list(masked)):
        with pytest.raises(ValueError, match="gap"):
            cs.OrdinalFeatures().fit(rows)


def test_the_example_separates_healthy_from_seizure_eeg(recordings):
    assert bonn_eeg.accuracy(recordings) > 0.95
