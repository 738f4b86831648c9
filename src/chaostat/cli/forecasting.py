"""The commands that write a series: its forecast, or the series without its noise."""

import json
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

import chaostat as cs
from chaostat._core.arrays import Array
from chaostat.cli.batch import Outcome, Task, run_files
from chaostat.cli.output import Row, as_text, check_destinations, emit, write_array, write_series
from chaostat.cli.terminal import say
from chaostat.io.options import ReadOptions
from chaostat.io.reading import Signal
from chaostat.recording.clock import iso_dates


def forecast_rows(
    path: str, signal: Signal, *, seed: int, confidence: float, **given: Any
) -> list[Row]:
    found = cs.forecast(signal, confidence_level=confidence, rng=seed, **_channels(signal), **given)
    places: dict[str, Array] = {"step": np.arange(1, len(found.value) + 1)}
    if (times := found.times) is not None:
        places["time"] = iso_dates(times) if times.dtype.kind == "M" else times
    skill = {name: getattr(found.skill, name) for name in ("linear", "persistence", "mean")}
    about = {"method": found.method, "horizon": found.horizon, "skill": skill}
    about |= {"confidence_level": confidence, "seed": seed}
    parts = {"forecast": found.value, "low": found.low, "high": found.high}
    return [about | {"places": places, "parts": _by_channel(parts, signal), "summary": repr(found)}]


def denoised_rows(path: str, signal: Signal, **given: Any) -> list[Row]:
    found = cs.denoise(signal, **_channels(signal), **given)
    about = {"unchanged": found.reason, "looks_like_noise": found.looks_like_noise}
    about["noise"] = None if found.reason else np.asarray(found.noise).tolist()
    places = {} if signal.times is None else {"time": signal.times}
    parts = _by_channel({"denoised": found.values, "removed": found.removed}, signal)
    return [about | {"places": places, "parts": parts, "summary": repr(found)}]


def run(
    job: Callable[..., list[Row]],
    file: str,
    columns: Sequence[str],
    reading: ReadOptions,
    style: str | None,
    output: str | None,
    **settings: Any,
) -> Outcome:
    check_destinations([output], [file])
    task = Task(partial(job, **settings), columns, reading, only_one=True, joint=len(columns) > 1)
    outcome = run_files(task, [file])
    for row in outcome.rows:
        parts, summary = row.pop("parts"), row.pop("summary")
        table = {
            name: np.array([as_text(str(each)) for each in column])
            if column.dtype.kind in "OUT" and style != "json"
            else column
            for name, column in row.pop("places").items()
        } | parts
        if style == "json":
            lists = {name: [None if v != v else v for v in c.tolist()] for name, c in table.items()}
            emit(json.dumps(row | lists, default=str), output)
        elif output is not None and style == "npy":
            write_array(np.column_stack(list(parts.values())), output)
        else:
            write_series(table, output, style)
        for line in summary.split("\n"):
            say(line)
    return outcome


def _channels(signal: Signal) -> dict[str, bool]:
    return {"multichannel": signal.values.ndim == 2}


def _by_channel(parts: dict[str, Array], signal: Signal) -> dict[str, Array]:
    """A part's name comes first, so that no heading can be taken for a formula."""
    if signal.values.ndim == 1:
        return parts
    return {
        as_text(f"{part} {name}"): values[:, channel]
        for channel, name in enumerate(signal.names)
        for part, values in parts.items()
    }
