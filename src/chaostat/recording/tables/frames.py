"""pandas and Polars tables, as their signals in time order beside their clock."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np

from chaostat._core.arrays import Array
from chaostat._core.errors import InputError, InputTypeError
from chaostat.recording.clock import Timeline
from chaostat.recording.numbers import library_of, plain_numbers
from chaostat.recording.tables.columns import Column
from chaostat.recording.tables.times import find_timeline
from chaostat.recording.tables.typed import array_column, polars_column


@dataclass(frozen=True)
class Frame:
    values: Array
    """Shape (samples,) for a Series, and else (samples, columns)."""
    names: Any
    """The signals' labels."""
    timeline: Timeline | None


def split_frame(x: Any, in_time_order: bool = True) -> Frame:
    frame = _split_pandas(x) if library_of(x) == "pandas" else _split_polars(x)
    if frame.timeline is None or not in_time_order:
        return frame
    return replace(frame, values=frame.timeline.arrange(frame.values))


def pandas_column(name: str, column: Any, is_index: bool = False) -> Column:
    """Of a Series or an Index, whose labels carry over."""
    import pandas as pd

    values = labels = pd.Index(column, copy=False, tupleize_cols=False)
    if isinstance(values, pd.CategoricalIndex):
        values = pd.Index(np.asarray(values))
    if isinstance(values, pd.PeriodIndex):
        values = values.to_timestamp()
    if values.dtype.kind in "Mm":  # Whatever its time zone or backend.
        values = pd.Index(values.to_numpy(f"{values.dtype.kind}8[{getattr(values, 'unit', 'us')}]"))
    found = array_column(name, np.asarray(values))
    return replace(found, labels=lambda: labels, is_index=is_index)


def _split_pandas(x: Any) -> Frame:
    index = _index_columns(x.index)
    if x.ndim == 1:
        return Frame(plain_numbers(x), [x.name], find_timeline(index, by_name=True)[0])
    columns = {
        _pandas_data(x, i, name, dtype): i
        for i, (name, dtype) in enumerate(x.dtypes.items())
        if isinstance(name, str) or dtype.kind not in "biuf"
    }
    line, clocks = find_timeline([*index, *columns], by_name=True)
    if dropped := [columns[column] for column in clocks if column in columns]:
        x = x.iloc[:, np.delete(np.arange(x.shape[1]), dropped)]
    dtypes = set(x.dtypes)
    if len(dtypes) == 1 and isinstance(dtype := dtypes.pop(), np.dtype) and dtype.kind in "biuf":
        return Frame(plain_numbers(x), x.columns, line)
    return Frame(_side_by_side(list(x.items())), x.columns, line)


def _pandas_data(table: Any, place: int, name: Any, dtype: Any) -> Column:
    if dtype.kind in "biuf":  # Most are signals, and need not be taken out one by one.
        return Column(name, "number", cache(lambda: plain_numbers(table.iloc[:, place])))
    return pandas_column(str(name), table.iloc[:, place])


def _index_columns(index: Any) -> list[Column]:
    """Integers without a name are labels, not times. Fractions that run one way are times."""
    if index.nlevels == 1 and index.name is None and index.dtype.kind in "biuf":
        runs = index.dtype.kind == "f" and (
            index.is_monotonic_increasing or index.is_monotonic_decreasing
        )
        return [pandas_column("time", index, is_index=True)] if runs else []
    return [
        pandas_column(str(i + 1 if name is None else name), index.get_level_values(i), True)
        if index.nlevels > 1
        else pandas_column("index" if name is None else str(name), index, True)
        for i, name in enumerate(index.names)
    ]


def _split_polars(x: Any) -> Frame:
    import polars as pl

    if isinstance(x, pl.Series):
        return Frame(plain_numbers(x), [x.name or None], None)
    if not isinstance(x, pl.DataFrame | pl.LazyFrame):
        raise InputTypeError(f"Expected a Polars Series or table, not {type(x).__name__}.")
    table = x.collect() if isinstance(x, pl.LazyFrame) else x
    columns = {polars_column(series): series for series in table.get_columns()}
    line, clocks = find_timeline(list(columns), by_name=True)
    signals = [(s.name, s) for column, s in columns.items() if column not in clocks]
    return Frame(_side_by_side(signals), [name for name, _ in signals], line)


def _side_by_side(named_columns: Sequence[tuple[Any, Any]]) -> Array:
    """Join columns of different types without rounding any."""
    if not named_columns:
        raise InputError("The table has no columns of numbers, other than time.")
    columns = []
    for name, column in named_columns:
        try:
            columns.append(plain_numbers(column))
        except InputTypeError as error:
            raise InputTypeError(f"Column {name!r}: {error}") from error
    if np.result_type(*{column.dtype for column in columns}).kind == "f":
        columns = [_exact_as_float(column) for column in columns]
    return np.stack(columns).T


def _exact_as_float(column: Array) -> Array:
    """Shift integers that a float cannot hold. No measure depends on the offset."""
    if column.dtype.kind == "f" or not column.size:
        return column
    low, high = int(column.min()), int(column.max())
    if high - low > 2**53:
        raise InputError(
            "Integers that span more than 2**53 cannot stay exact beside columns of floats. "
            "Pass that column by itself."
        )
    return column - column.min() if max(-low, high) > 2**53 else column
