"""Columns out of arrays that already have a type. Polars is loaded only for text."""

import datetime
from functools import cache, partial
from typing import Any

import numpy as np

from chaostat._core.arrays import Array
from chaostat.recording.numbers import plain_numbers
from chaostat.recording.tables.columns import Column

_SECOND = np.timedelta64(1, "s")
_JUDGED_ITEMS = 200


def array_column(name: str, values: Array) -> Column:
    kind = values.dtype.kind
    if kind in "Mm" and np.datetime_data(values.dtype)[0] in ("Y", "M", "W", "D", "h", "m"):
        values = values.astype(f"{kind}8[s]")  # Months and years have no one length.
    if kind == "M":
        return Column(name, "date", lambda: values, lambda: values)
    if kind == "m":
        return Column(name, "duration", cache(lambda: values / _SECOND))
    first = _first_item(values) if kind == "O" else None
    if hasattr(first, "calendar"):  # The dates of climate models, such as 30 February.
        return array_column(name, (values - values.min()).astype("m8[us]"))
    if kind in "SUT" or isinstance(first, str | datetime.date | datetime.time | datetime.timedelta):
        return _text_column(name, np.strings.decode(values, "latin-1") if kind == "S" else values)
    return Column(name, "text" if kind == "V" else "number", cache(partial(plain_numbers, values)))


def polars_column(series: Any) -> Column:
    import polars as pl

    from chaostat.recording.tables.texts import text_columns

    name, dtype = series.name, series.dtype
    if dtype == pl.Time:
        seconds = cache(lambda: series.to_physical().to_numpy() / 1e9)
        return Column(name, "time of day", seconds, partial(series.dt.to_string, "iso"))
    if dtype.is_temporal():
        return array_column(name, series.to_numpy())
    if dtype in (pl.String, pl.Categorical, pl.Enum):
        lines = pl.int_range(1, len(series) + 1, eager=True)
        return text_columns([series.cast(pl.String).str.strip_chars()], [lines], "\t", None)[0]
    if dtype.is_numeric() or dtype == pl.Boolean:
        series = series.cast(pl.Float64) if dtype.is_decimal() and dtype.scale else series
        return Column(name, "number", cache(partial(plain_numbers, series)))
    return Column(name, "empty" if dtype == pl.Null else "text", series.to_numpy)


def _text_column(name: str, items: Array) -> Column:
    import polars as pl

    from chaostat.recording.tables.cells import column_kind

    if column_kind(map(str, items[:: items.size // _JUDGED_ITEMS + 1])) == "text":
        return Column(name, "text", items.view, items.view)
    return polars_column(pl.Series(name, list(map(str, items.tolist())), pl.String))


def _first_item(objects: Array) -> Any:
    is_gap = ("NoneType", "NAType", "NaTType", "float")
    return next((item for item in objects if type(item).__name__ not in is_gap), None)
