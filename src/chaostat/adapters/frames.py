"""pandas and Polars tables: time runs down the rows, and pandas labels carry over."""

from collections.abc import Callable
from typing import Any

from chaostat._core.errors import InputError
from chaostat.adapters.measure import Measure
from chaostat.recording.numbers import library_of
from chaostat.recording.tables.frames import Frame, split_frame

_AXES = {None: 0, 0: 0, -2: 0, "index": 0, 1: 1, -1: 1, "columns": 1}


def on_frame(x: Any, measure: Measure, axis: int | str | None, apply: Callable[..., Any]) -> Any:
    """Measure a table or one column of it. `apply(values, axis=)` measures a plain array."""
    is_pandas = library_of(x) == "pandas"
    if hasattr(type(x), "dtype"):
        frame = split_frame(x)
        result = apply(frame.values, axis=0 if axis == "index" else axis)
        if measure.window is None or not is_pandas:
            return result
        import pandas as pd

        name = measure.name if x.name is None else x.name
        return pd.Series(result, index=_window_times(x, frame, measure), name=name)
    if axis not in _AXES:
        raise InputError(f"axis must be 0 or 1 for a table, not {axis!r}.")
    if not is_pandas:
        return apply(split_frame(x, in_time_order=_AXES[axis] == 0).values, axis=_AXES[axis])
    if _AXES[axis] == 1:
        return _on_pandas(x.T, measure, apply).T
    return _on_pandas(x, measure, apply)


def _on_pandas(table: Any, measure: Measure, apply: Callable[..., Any]) -> Any:
    import pandas as pd

    frame = split_frame(table)
    result = apply(frame.values, axis=0)
    if measure.window is None:
        return pd.Series(result, index=frame.names, name=measure.name)
    return pd.DataFrame(result, index=_window_times(table, frame, measure), columns=frame.names)


def _window_times(x: Any, frame: Frame, measure: Measure) -> Any:
    import pandas as pd

    ends, line = measure.window_ends(len(frame.values)), frame.timeline
    if line is None:
        return x.index[ends]
    if x.index.nlevels > 1:
        return x.index[line.rows_at(ends)]
    times = line.labels_at(ends)
    return times if isinstance(times, pd.Index) else pd.Index(times, name=line.clock.name)
