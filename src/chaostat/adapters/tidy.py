"""One table, with a row for each series or window of any container, and the labels that name it."""

import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from chaostat._core.arrays import Array, Ints
from chaostat.adapters.batch import Batch
from chaostat.adapters.dispatch import along_time
from chaostat.adapters.measure import Measure
from chaostat.recording.numbers import library_of

type Columns = dict[str, Any]


def tidy_table(
    x: Any, axis: int | str | None, batch: Batch, measure: Callable[[Any], Mapping[str, Array]]
) -> Any:
    """`measure` turns an array with time last into columns, in the order of `batch.shape`.

    The table is pandas' if `x` has labels from pandas, xarray or MNE, and otherwise Polars'.
    """
    parts: list[Columns] = []
    shapes: list[tuple[int, ...]] = []

    def numbered(values: Any) -> Ints:
        """Stand in for the results with their row numbers, which the container then labels."""
        before, shape = sum(map(math.prod, shapes)), batch.shape(values)
        rows = np.arange(math.prod(shape))
        bounds = {}
        if batch.window is not None:
            starts = rows % shape[-1] * batch.step
            bounds = {"start": starts, "stop": starts + batch.window}
        parts.append(bounds | dict(measure(values)))
        shapes.append(shape)
        return (before + rows).reshape(shape)

    rows = along_time(x, Measure("row", numbered, batch.window, batch.step), axis)
    columns = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    if library_of(x) in ("pandas", "xarray", "mne"):
        import pandas as pd

        is_sideways = library_of(x) == "pandas" and axis in (1, -1, "columns")
        return pd.DataFrame(_labels(rows, batch.window is not None, is_sideways)).assign(**columns)
    import polars as pl

    texts = [pl.Series(n, c.tolist(), pl.String) for n, c in columns.items() if c.dtype == object]
    numbers = {name: column for name, column in columns.items() if column.dtype != object}
    places = _places(x, axis, shapes[0], batch.window is not None)
    return pl.DataFrame(places | numbers).hstack(texts)


def _places(x: Any, axis: Any, shape: tuple[int, ...], has_windows: bool) -> Columns:
    """Where each row's series is in an array: as "series", or as "series_0", "series_1" and on."""
    count = len(shape) - has_windows
    places = np.indices(shape).reshape(len(shape), math.prod(shape))[:count]
    if count == 1 and library_of(x) == "polars" and axis in (None, 0, -2, "index"):
        from chaostat.recording.tables.frames import split_frame

        return {"column": np.array(split_frame(x).names)[places[0]]}
    return {"series" if count == 1 else f"series_{i}": each for i, each in enumerate(places)}


def _labels(rows: Any, has_windows: bool, is_sideways: bool) -> Any:
    """The labels of `rows`, as a pandas table in the order of their numbers."""
    import pandas as pd

    if library_of(rows) == "xarray":
        if hasattr(type(rows), "data_vars"):
            tables = {name: _labels(each, has_windows, False) for name, each in rows.items()}
            return pd.concat(tables, names=["variable"]).reset_index(0).reset_index(drop=True)
        if not rows.ndim:
            return {name: [label.values[()]] for name, label in rows.coords.items()}
        table = rows.to_dataframe("_row").reset_index()
        return table.sort_values("_row").drop(columns="_row").reset_index(drop=True)
    if library_of(rows) != "pandas":
        return {}
    series = "series" if is_sideways else "column"
    defaults = ["time" if has_windows else series] if rows.ndim == 1 else ["time", series]
    defaults = defaults[:: -1 if is_sideways else 1]
    places = np.unravel_index(np.argsort(rows.to_numpy(), axis=None), rows.shape)
    labels = [
        {
            name or default + f"_{level}" * (index.nlevels > 1): index.get_level_values(level)[
                place
            ]
            for level, name in enumerate(index.names)
        }
        for index, default, place in zip(rows.axes, defaults, places, strict=True)
    ]
    return labels[0] | labels[-1] if is_sideways else labels[-1] | labels[0]
