"""What each command computes from one signal, as rows of a tidy table."""

import math
from dataclasses import replace
from pathlib import PurePath
from typing import Any

import numpy as np

import chaostat as cs
from chaostat._core.arrays import Array
from chaostat._core.errors import LimitError, warn
from chaostat._core.limits import ensemble_shape
from chaostat.cli.output import Row
from chaostat.io.reading import Signal
from chaostat.io.source import STANDARD_INPUT
from chaostat.recording.tables.columns import counted

MOST_WINDOWS = 1_000_000
ESTIMATES = ("entropy", "lyapunov", "correlation_dimension")


def entropy_rows(path: str, signal: Signal, *, workers: int | None, **settings: Any) -> list[Row]:
    from chaostat.ordinal.measures.estimate import NoPatternsError

    row: Row = {"entropy": math.nan, "complexity": math.nan, **settings}
    counts = dict.fromkeys(("windows", "tied_windows", "missing_patterns"))
    try:
        d = cs.ordinal_distribution(signal.values, nan_policy="omit", workers=workers, **settings)
    except NoPatternsError as error:
        return [row | counts | _about(signal) | {"reason": str(error)}]
    found = d.findings
    if found and found.flat_runs:
        warn(f"{found.flat_samples:,} samples lie in flat stretches, which are left out.")
    if found and found.dominant_value is not None:
        warn(
            f"{found.dominant_share:.0%} of the values are {found.dominant_value:g}. Such ties are "
            "real, not rounding, so they are kept as symbols."
        )
    row |= {"entropy": d.entropy(), "complexity": d.complexity(), "ties": d.ties}
    row |= {name: getattr(d, name) for name in counts}
    return [row | _about(signal) | {"reason": None}]


def window_rows(
    path: str, signal: Signal, *, window: int, step: int, workers: int | None, **settings: Any
) -> list[Row]:
    places, missing = window_places(signal, window, step)
    values = cs.permutation_entropy(
        signal.values, window=window, step=step, nan_policy="omit", workers=workers, **settings
    )
    return [
        place | {"entropy": value} | settings | {"missing": count}
        for place, count, value in zip(places, missing, values.tolist(), strict=True)
    ]


def window_places(signal: Signal, window: int, step: int) -> tuple[list[Row], list[int]]:
    """Where and when each window is, and how many of its values are missing."""
    starts = np.arange(0, signal.values.size - window + 1, step)
    if starts.size > MOST_WINDOWS:
        raise LimitError(
            f"{starts.size:,} windows are past the limit of {MOST_WINDOWS:,} rows for a column. "
            "Take a longer --step, or use chaostat from Python."
        )
    gaps = np.flatnonzero(~np.isfinite(signal.values))
    missing = np.searchsorted(gaps, starts + window) - np.searchsorted(gaps, starts)
    ends = starts + window - 1
    if (labels := signal.times_at(ends)) is not None:
        times = labels.tolist()
    else:
        times = ((signal.start + ends) * signal.dt).tolist() if signal.dt else [None] * len(ends)
    places = [
        {"start": start, "stop": start + window, "time": time}
        for start, time in zip((signal.start + starts).tolist(), times, strict=True)
    ]
    return places, missing.tolist()


def lyapunov_rows(path: str, signal: Signal, *, dt: float | None, **settings: Any) -> list[Row]:
    dt, unit = time_step(signal, dt)
    result = cs.lyapunov(trimmed(signal), dt=dt, **_as_read(signal), **settings)
    row = {"lyapunov": result.value, "per": unit or "unit of time", "method": result.method}
    return [row | _fit_fields(result) | _about(signal) | {"dt": dt, "time_unit": unit}]


def dimension_rows(path: str, signal: Signal, **settings: Any) -> list[Row]:
    result = cs.correlation_dimension(trimmed(signal), **_as_read(signal), **settings)
    return [{"correlation_dimension": result.value} | _fit_fields(result) | _about(signal)]


def analysis_rows(
    path: str, signal: Signal, *, dt: float | None, command: str, **settings: Any
) -> list[Row]:
    from chaostat.analysis.record import Source, unit_in

    has_clock = dt is None and signal.dt is not None
    dt, unit = time_step(signal, dt)
    name = "standard input" if path == STANDARD_INPUT else PurePath(path).name
    values, notes = trimmed(signal), signal.notes
    if cut := len(signal.values) - len(values):
        notes += (f"Left out {counted(cut, 'missing value')} at the ends of the series.",)
    analysis = cs.analyze(
        values,
        dt=dt,
        time_unit=None if unit == "sample" else unit,
        name=name if signal.name == "1" else f"{name}: {signal.name}",
        notes=notes,
        **_as_read(signal),
        **settings,
    )
    first, stop = _present_range(signal)
    origin, end = _times(signal, first, stop) if has_clock else ((signal.start + first) * dt, None)
    columns, place = signal.names or (signal.name,), (signal.start + first, signal.start + stop)
    source = Source(path, columns, unit_in(columns), *place, origin, end, command)
    analysis = replace(analysis, source=source)
    row = {"analysis": analysis, "verdict": analysis.verdict}
    for estimate in ESTIMATES:
        for part, suffix in (("value", ""), ("low", "_low"), ("high", "_high")):
            row[estimate + suffix] = getattr(getattr(analysis, estimate), part, math.nan)
    return [row | _about(signal) | {"dt": dt, "time_unit": unit, "seed": analysis.seed}]


def ensemble_rows(
    path: str, signal: Signal, *, count: int, length: int | None, seed: int, **model_options: Any
) -> list[Row]:
    values = trimmed(signal)
    ensemble_shape(count, length or values.size)
    model = cs.fit_dynamics(values, nan_policy="omit", **model_options)
    series = model.resample(count, length=length, rng=seed)
    return [_about(signal) | {"seed": seed, "diagnostics": str(model), "series": series}]


def time_step(signal: Signal, given: float | None) -> tuple[float, str | None]:
    if given is not None:
        return given, None
    return (1.0, "sample") if signal.dt is None else (signal.dt, signal.time_unit)


def _times(signal: Signal, first: int, stop: int) -> tuple[float | str | None, str | None]:
    """The time of sample `first` and, if that is a date, the last sample's too."""
    line, offset = signal._timeline, signal._offset  # `times_at` gives dates as they were written.
    if line is None or not isinstance(signal.origin, str):
        return float(signal.origin or 0) + first * (signal.dt or 1), None
    return line.time_at(offset + first), str(line.time_at(offset + stop - 1))


def trimmed(signal: Signal) -> Array:
    """Without the gaps at either end, as where a column is shorter than its table."""
    return signal.values[slice(*_present_range(signal))]


def _present_range(signal: Signal) -> tuple[int, int]:
    present = np.isfinite(signal.values).reshape(len(signal.values), -1).all(axis=1)
    return int(present.argmax()), present.size - int(present[::-1].argmax())


def _as_read(signal: Signal) -> dict[str, Any]:
    return {"nan_policy": "omit", "multichannel": signal.values.ndim == 2}


def _fit_fields(result: Any) -> Row:
    first, last = result.fit or (None, None)
    settings = {name: getattr(result, name) for name in ("dim", "delay", "theiler")}
    return settings | {"fit_from": first, "fit_to": last, "reason": result.reason or None}


def _about(signal: Signal) -> Row:
    size = {"samples": len(signal.values), "missing": signal.missing}
    return size | {"dt": signal.dt, "time_unit": signal.time_unit}
