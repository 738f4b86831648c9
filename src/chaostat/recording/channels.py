"""MNE's Raw, Epochs and Evoked: the good channels, without triggers, and bad spans as gaps."""

from typing import Any

import numpy as np

from chaostat._core.arrays import Array
from chaostat._core.errors import InputError, InputTypeError
from chaostat.recording.numbers import plain_numbers
from chaostat.recording.timed import Timed


def channel_data(x: Any) -> tuple[Array, list[str]]:
    """Shape (channels, times) or (epochs, channels, times), and the channels' names."""
    import mne

    if not isinstance(x, mne.io.BaseRaw | mne.BaseEpochs | mne.Evoked):
        raise InputTypeError(f"Expected MNE's Raw, Epochs or Evoked, not {type(x).__name__}.")
    kinds = zip(x.ch_names, x.get_channel_types(), strict=True)
    picks = [i for i, (name, k) in enumerate(kinds) if k != "stim" and name not in x.info["bads"]]
    if not picks:
        raise InputError("Every channel is a trigger or is marked as bad.")
    if isinstance(x, mne.io.BaseRaw):
        data = x.get_data(picks, reject_by_annotation="NaN", verbose="error")
        data[:, _joins(x)] = np.nan
    else:
        data = (
            x.get_data(picks) if isinstance(x, mne.Evoked) else x.get_data(picks, verbose="error")
        )
    return plain_numbers(data), [x.ch_names[i] for i in picks]


def timed_channels(x: Any) -> Timed:
    """Epochs follow one another, with a gap between each and the next."""
    data, names = channel_data(x)
    if data.ndim == 3:
        data = np.hstack(list(np.pad(data, [(0, 0), (0, 0), (0, 1)], constant_values=np.nan)))
        data = data[:, :-1]
    values = data[0] if len(names) == 1 else data.T
    return Timed(values, 1 / x.info["sfreq"], "s", None, float(x.times[0]), tuple(names))


def _joins(raw: Any) -> Array:
    """Where recordings were concatenated. MNE's mark there has no length, so it masks nothing."""
    notes = raw.annotations
    is_join = [text.upper().startswith(("BAD BOUNDARY", "BOUNDARY")) for text in notes.description]
    samples = raw.time_as_index(notes.onset[is_join] - raw.first_time, use_rounding=True)
    return samples[(samples > 0) & (samples < raw.n_times)]
