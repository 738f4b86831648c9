"""xarray: time is found by its name or its dates, and the other coordinates carry over."""

from collections.abc import Callable
from typing import Any

import numpy as np
import xarray as xr

from chaostat.adapters.measure import Measure
from chaostat.recording.clock import Timeline
from chaostat.recording.cubes import cube_timeline, time_dimension
from chaostat.recording.numbers import plain_numbers


def on_xarray(x: Any, measure: Measure, axis: int | str | None, apply: Callable[..., Any]) -> Any:
    """Measure a DataArray or each variable of a Dataset. `apply(data, axis=)` measures its data."""
    x = xr.DataArray(x) if isinstance(x, xr.Variable) else x
    time = time_dimension(x, axis)
    if isinstance(x, xr.Dataset):
        names = [name for name, variable in x.items() if time in variable.dims]
        return xr.Dataset({name: on_xarray(x[name], measure, time, apply) for name in names})
    line, place = cube_timeline(x, time), x.get_axis_num(time)
    data = x.data if line is None else _arranged(x.data, line, place)
    result = apply(data, axis=place)
    if measure.window is None:
        like = x.isel({time: 0}).drop_vars([c for c in x.coords if time in x[c].dims])
    else:
        ends = measure.window_ends(data.shape[place])
        like = x.isel({time: ends if line is None else line.rows_at(ends)})
        if line is not None and line.slots is not None and time in x.indexes:
            like = like.assign_coords({time: line.labels_at(ends, x.indexes[time])})
    return xr.DataArray(result, coords=like.coords, dims=like.dims, name=measure.name)


def _arranged(data: Any, line: Timeline, axis: int) -> Any:
    """In time order and with its gaps. A Dask array stays lazy."""
    data = np.moveaxis(data, axis, 0)
    if not hasattr(data, "dask"):
        data = line.arrange(plain_numbers(data))
    elif line.slots is None:
        data = data[line.rows]
    else:
        samples = np.arange(line.slots[-1] + 1)
        absent = np.where(np.isin(samples, line.slots), 0, np.nan)
        data = (data[line.rows_at(samples)].T + absent).T
    return np.moveaxis(data, 0, axis)
