"""The features command: its measures and their options, and its rows."""

import contextlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

import chaostat as cs
from chaostat._core.errors import InputError
from chaostat.adapters.batch import Batch
from chaostat.api.features import estimators_for, feature_columns
from chaostat.cli import jobs
from chaostat.cli.output import Row
from chaostat.io.reading import Signal
from chaostat.recording.tables.columns import quoted


def checked_job(given: dict[str, Any]) -> Callable[..., list[Row]]:
    """Take the measures out of `given`. A bad option is reported once, not for every column."""
    names = [
        name.strip().replace("-", "_") for each in given.pop("measures") for name in each.split(",")
    ]
    chosen = estimators_for("all" if "all" in names else names or None)
    measures = _with_options(list(chosen), given.pop("settings"))
    if given["window"] is None and given["step"] is not None:
        raise InputError("--step needs --window.")
    Batch.checked(
        list(estimators_for(measures).values()), given["window"], given["step"], "omit", None
    )
    return partial(_rows, measures)


def _with_options(names: Sequence[str], settings: Sequence[str]) -> dict[str, dict[str, Any]]:
    measures: dict[str, dict[str, Any]] = {name: {} for name in names}
    for setting in settings:
        target, has_value, text = setting.partition("=")
        name, _, option = target.replace("-", "_").partition(".")
        if name not in measures or not (option and has_value):
            raise InputError(
                f"--set takes MEASURE.OPTION=VALUE, not {quoted(setting)}. "
                f"The measures chosen are: {', '.join(names)}."
            )
        values = [_parsed(part) for part in text.split(",")]
        measures[name][option] = values if len(values) > 1 else values[0]
    return measures


def _parsed(text: str) -> Any:
    for kind in (int, float):
        with contextlib.suppress(ValueError):
            return kind(text)
    return {"true": True, "false": False, "none": None}.get(text.lower(), text)


def _rows(
    measures: Mapping[str, Mapping[str, Any]],
    path: str,
    signal: Signal,
    *,
    rounding: str,
    ectopic: float | None,
    window: int | None,
    step: int | None,
    dt: float | None,
    workers: int | None,
) -> list[Row]:
    if ectopic is not None:
        signal = replace(signal, values=cs.without_ectopic_beats(signal.values, ectopic))
    dt, unit = jobs.time_step(signal, dt)
    chosen = estimators_for(measures, rounding=rounding, dt=dt)
    batch = Batch.checked(list(chosen.values()), window, step or window, "omit", workers)
    if window is None:
        values = jobs.trimmed(signal)
        places: list[Row] = [{"samples": signal.values.size}]
        missing = [int(np.count_nonzero(~np.isfinite(signal.values)))]
    else:
        values, (places, missing) = signal.values, jobs.window_places(signal, window, batch.step)
    columns = feature_columns(chosen, batch, values)
    per = {"lyapunov_per": unit or "unit of time"} if "lyapunov" in chosen else {}
    found = zip(*(column.tolist() for column in columns.values()), strict=True)
    return [
        place | {"missing": count} | dict(zip(columns, cells, strict=True)) | per
        for place, count, cells in zip(places, missing, found, strict=True)
    ]
