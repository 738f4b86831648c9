"""MNE's Raw, Epochs and Evoked give what a pandas table of their channels would."""

from collections.abc import Callable
from typing import Any

import numpy as np

from chaostat._core.errors import InputError
from chaostat.adapters.extras import require
from chaostat.adapters.measure import Measure
from chaostat.recording.channels import channel_data


def on_mne(x: Any, measure: Measure, axis: int | str | None, apply: Callable[..., Any]) -> Any:
    """Channels are columns. Epochs, and windows by their time in seconds, are rows."""
    if axis not in (None, -1, "time"):
        raise InputError(f"MNE's objects know their time axis. Leave out axis={axis!r}.")
    pd = require("pandas", "Labelling the results of MNE's objects")
    data, names = channel_data(x)
    result, channels = apply(data, axis=-1), pd.Index(names, name="channel")
    levels = [pd.Index(x.selection, name="epoch")] if data.ndim == 3 else []
    if measure.window is not None:
        levels.append(pd.Index(x.times[measure.window_ends(len(x.times))], name="time"))
        result = np.swapaxes(result, -1, -2).reshape(-1, len(names))
    if not levels:
        return pd.Series(result, index=channels, name=measure.name)
    rows = levels[0] if len(levels) == 1 else pd.MultiIndex.from_product(levels)
    return pd.DataFrame(result, index=rows, columns=channels)
