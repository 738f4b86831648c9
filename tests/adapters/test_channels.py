import mne
import numpy as np
import pytest

import chaostat as cs
from chaostat.recording.timed import timed

X = np.random.default_rng(0).normal(size=(4, 900))
INFO = mne.create_info(["Cz", "Pz", "loose", "STI"], 250, ["eeg", "misc", "eeg", "stim"])
INFO["bads"] = ["loose"]
CUT = X.reshape(4, 3, 300).swapaxes(0, 1)


@pytest.fixture
def raw():
    return mne.io.RawArray(X.copy(), INFO, first_samp=500, verbose="error")


def test_raw_gives_its_rate_and_its_good_channels(raw):
    found = timed(raw)
    np.testing.assert_array_equal(found.values, X[:2].T)
    assert (found.dt, found.time_unit, found.names) == (0.004, "s", ("Cz", "Pz"))
    assert cs.permutation_entropy(raw)["Pz"] == pytest.approx(cs.permutation_entropy(X[1]))
    windows = cs.permutation_entropy(raw, window=300, step=300)
    assert windows.loc[599 / 250, "Pz"] == pytest.approx(cs.permutation_entropy(X[1, 300:600]))
    assert timed(raw.pick("Cz")).values.shape == (900,)


def test_bad_spans_and_joins_are_gaps(raw):
    joined = mne.concatenate_raws([raw.copy(), raw.copy()], verbose="error")
    assert np.flatnonzero(np.isnan(timed(joined).values[:, 0])).tolist() == [900]
    raw.set_annotations(mne.Annotations([1.0], [0.02], ["BAD_blink"]))
    assert np.flatnonzero(np.isnan(timed(raw).values[:, 0])).tolist() == [*range(250, 255)]


def test_epochs_are_measured_one_by_one_and_never_joined():
    epochs = mne.EpochsArray(CUT, INFO, tmin=-0.2, verbose="error")
    table = cs.permutation_entropy(epochs)
    assert table.loc[2, "Pz"] == pytest.approx(cs.permutation_entropy(CUT[2, 1]))
    windows = cs.permutation_entropy(epochs, window=150, step=150)
    expected = cs.permutation_entropy(CUT[2, 1, 150:])
    assert windows.loc[(2, epochs.times[-1]), "Pz"] == pytest.approx(expected)
    assert np.flatnonzero(np.isnan(timed(epochs).values[:, 0])).tolist() == [300, 601]
    assert timed(epochs.average()).origin == -0.2
