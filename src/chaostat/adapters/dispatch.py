"""Applying a measure along time, whichever library holds the data."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from chaostat._core.errors import InputTypeError
from chaostat._core.options import whole_number
from chaostat.adapters.measure import Measure
from chaostat.recording.numbers import library_of
from chaostat.recording.series import as_numbers
from chaostat.recording.timed import is_table


def along_time(x: Any, measure: Measure, axis: int | str | None = None) -> Any:
    """Measure `x` along `axis`. Labelled input gives labelled output, and lazy input lazy output.

    `axis=None` finds time: down the rows of a table, along `time` in xarray, else the last axis.
    Shape (n, 1) is one series.
    """
    if type(x) is np.ndarray:
        return _on_array(as_numbers(x), measure, axis)
    library = library_of(x)
    if library in ("pandas", "polars") and is_table(x):
        from chaostat.adapters.frames import on_frame

        return on_frame(x, measure, axis, partial(_on_array, measure=measure))
    if library == "xarray":
        from chaostat.adapters.labelled import on_xarray

        return on_xarray(x, measure, axis, partial(along_time, measure=measure))
    if library == "mne":
        from chaostat.adapters.channels import on_mne

        return on_mne(x, measure, axis, partial(_on_array, measure=measure))
    if library == "dask":
        from chaostat.adapters.lazy import as_dask_array

        data, axis = as_dask_array(x, axis)
        return _on_array(data, measure, axis)
    return _on_array(as_numbers(x), measure, axis)


def stacked(results: Sequence[Any], name: str, keys: Sequence[Any], last: bool = False) -> Any:
    """Join results of `along_time` along a new first or last axis, labelled by `keys`."""
    library = library_of(results[0])
    if library == "pandas":
        import pandas as pd

        if results[0].ndim == 1:
            table = pd.DataFrame(list(results), index=pd.Index(keys, name=name))
            return table.T if last else table
        return pd.concat(results, axis=int(last), keys=keys, names=[name])
    if library == "xarray":
        import xarray as xr

        cube = xr.concat(results, xr.DataArray(list(keys), dims=name, name=name))
        return cube.transpose(..., name) if last else cube
    return np.stack(results, -last)


def _on_array(values: Any, measure: Measure, axis: int | str | None) -> Any:
    compute = measure.compute
    if axis is None and values.ndim == 2 and values.shape[1] == 1:
        values = values[:, 0]
    if values.ndim == 0:
        raise InputTypeError("Expected a series of values, not a single number.")
    if axis is None:
        return compute(values)
    axis = whole_number("axis", axis, least=-values.ndim, most=values.ndim - 1)
    result = compute(np.moveaxis(values, axis, -1))
    return result if measure.window is None else np.moveaxis(result, -1, axis)
