"""What each command does: read, compute, write, and report what failed."""

import json
import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import click
import numpy as np

import chaostat as cs
from chaostat._core.arrays import Array
from chaostat._core.errors import InputError
from chaostat._core.files import write_text
from chaostat._core.streams import spawn_seeds
from chaostat._core.suffixes import check_page
from chaostat.cli import jobs
from chaostat.cli.batch import Outcome, Task, cluster, run_files
from chaostat.cli.output import (
    Row,
    check_destinations,
    choose_style,
    emit,
    formatted,
    write_array,
    write_series,
)
from chaostat.cli.terminal import announcing_compilation, say, typed_command
from chaostat.io.options import ReadOptions
from chaostat.io.source import opened
from chaostat.recording.tables.columns import quoted

_NOT_IN_TABLES = ("notes", "reason", "dt", "time_unit", "seed", "fit_from", "fit_to")
_MOST_NAMED = 6


@announcing_compilation()
def analyze(
    files: Sequence[str],
    columns: Sequence[str],
    reading: ReadOptions,
    report: str | None,
    verbose: bool,
    style: str | None,
    output: str | None,
    scheduler: str | None,
    seed: int,
    resamples: int | None,
    confidence: float,
    joint: bool,
    **settings: Any,
) -> None:
    is_single = len(files) == 1 and (joint or len(columns) < 2)
    check_destinations([report, output], files)
    check_page(report, is_typed=True)
    settings |= {"rng": seed, "confidence_level": confidence}
    settings |= {} if resamples is None else {"n_resamples": resamples}
    with cluster(scheduler) as client:
        # One series shares out its replicates; many are shared out whole.
        job = partial(
            jobs.analysis_rows,
            command=typed_command(),
            executor=client if is_single else None,
            **settings,
        )
        task = Task(
            job, columns, reading, only_one=not joint, workers=settings["workers"], joint=joint
        )
        outcome = run_files(task, files, None if is_single else client)
    rows = outcome.rows
    analyses = [row.pop("analysis") for row in rows]
    style = choose_style(style, output, "table" if is_single or verbose else "csv")
    if rows and style == "json":
        saved = [
            {"file": row["file"], "column": row["column"]} | json.loads(analysis.to_json())
            for row, analysis in zip(rows, analyses, strict=True)
        ]
        emit(json.dumps(saved[0] if is_single else saved), output)
    elif rows and style == "table" and (is_single or verbose):
        emit("\n\n\n".join(each.summary(verbose=verbose) for each in analyses), output)
        for row, analysis in zip(rows, analyses, strict=True):
            row["notes"] = [note for note in row["notes"] if note not in analysis.notes]
    elif rows:
        shown = list(map(_with_intervals_folded, rows)) if style == "table" else rows
        emit(formatted(shown, style, _NOT_IN_TABLES), output)
    if rows and report is not None:
        _write_report(analyses, report, outcome.errors)
        say(f"Wrote the report to {report}")
    _finish(outcome)


def entropy(window: int | None, step: int | None, **given: Any) -> None:
    from chaostat._core.options import one_of
    from chaostat.ordinal.patterns.windows import window_offsets
    from chaostat.ordinal.ties.rules import RULES

    # A bad option is reported once, not for every column.
    one_of("--ties", given["ties"], RULES)
    window_offsets(given["dim"], given["delay"])
    if window is None and step is not None:
        raise InputError("--step needs --window.")
    if window is None:
        _tabulate(jobs.entropy_rows, must_vary=True, **given)
    else:
        job = partial(jobs.window_rows, window=window, step=step or window)
        _tabulate(job, must_vary=True, **given)


def features(**given: Any) -> None:
    from chaostat.cli.features import checked_job

    _tabulate(checked_job(given), **given)


def lyapunov(**given: Any) -> None:
    _tabulate(jobs.lyapunov_rows, **given)


def dimension(**given: Any) -> None:
    _tabulate(jobs.dimension_rows, **given)


@announcing_compilation()
def resample(
    file: str,
    column: str | None,
    reading: ReadOptions,
    style: str | None,
    output: str | None,
    **settings: Any,
) -> None:
    check_destinations([output], [file])
    columns = () if column is None else (column,)
    task = Task(partial(jobs.ensemble_rows, **settings), columns, reading, only_one=True)
    outcome = run_files(task, [file])
    for row in outcome.rows:
        series = row.pop("series")
        named = {f"series_{i}": values for i, values in enumerate(series, 1)}
        _write_series(series, named, row, style, output)
        for line in row["diagnostics"].split("\n"):
            say(line)
        say(f"Seed {row['seed']}; {row['missing']:,} of {row['samples']:,} values were missing.")
    _finish(outcome)


@announcing_compilation()
def forecast(**given: Any) -> None:
    from chaostat.cli import forecasting

    _finish(forecasting.run(forecasting.forecast_rows, **given))


@announcing_compilation()
def denoise(**given: Any) -> None:
    from chaostat.cli import forecasting

    _finish(forecasting.run(forecasting.denoised_rows, **given))


@announcing_compilation()
def generate(
    system: str | None,
    length: int,
    dt: float | None,
    settings: Sequence[str],
    noise: float | None,
    bits: int | None,
    state: bool,
    seed: int,
    style: str | None,
    output: str | None,
) -> None:
    if system is None:
        for kind in ("map", "flow", "regular", "noise"):
            names = click.wrap_text(", ".join(cs.systems.names(kind)), 90, "  ", "  ")
            click.echo(f"{kind}:\n{names}")
        return
    check_destinations([output], [])
    system, parameters = system.lower().replace("-", "_"), dict(map(_parameter, settings))
    x = cs.systems.generate(system, length, dt=dt, rng=seed, state=state, **parameters)
    series = list(x.T) if state else [x]
    if noise is not None:
        seeds = spawn_seeds(seed, len(series))
        series = [cs.systems.add_noise(s, noise, rng=r) for s, r in zip(series, seeds, strict=True)]
    if bits is not None:
        series = [cs.systems.quantize(s, bits=bits) for s in series]
    named = {f"x{i}" if state else "x": s for i, s in enumerate(series, 1)}
    info = cs.systems.info(system, **parameters)
    if dt is not None or info.dt != 1:
        named = {"time": (np.arange(length) * (dt or info.dt)).round(12)} | named
    about = {"system": system, "parameters": parameters, "dt": dt or info.dt, "seed": seed}
    _write_series(np.stack(series, 1) if state else series[0], named, about, style, output)


def report(saved: str, page: str) -> None:
    check_destinations([page], [saved])
    check_page(page, is_typed=True)
    with opened(saved) as stream:
        _write_report(cs.load_analyses(stream.read()), page)


def _write_report(analyses: Sequence[Any], page: str, failures: Sequence[str] = ()) -> None:
    from chaostat.report.page import to_html

    write_text(page, to_html(analyses, failures))


@announcing_compilation()
def _tabulate(
    job: Callable[..., list[Row]],
    files: Sequence[str],
    columns: Sequence[str],
    reading: ReadOptions,
    style: str | None,
    output: str | None,
    scheduler: str | None,
    must_vary: bool = False,
    joint: bool = False,
    **settings: Any,
) -> None:
    check_destinations([output], files)
    task = Task(
        partial(job, **settings), columns, reading, workers=settings["workers"], joint=joint
    )
    with cluster(scheduler) as client:
        outcome = run_files(task, files, client)
    if must_vary and all(math.isnan(row["entropy"]) for row in outcome.rows):
        why = "Every window is constant or broken by gaps: there are no patterns."
        errors = [f"{row['file']}: {row.get('reason', why)}" for row in outcome.rows]
        outcome = Outcome(errors=errors + outcome.errors)
    if outcome.rows:
        emit(formatted(outcome.rows, choose_style(style, output), _NOT_IN_TABLES), output)
    _finish(outcome)


def _with_intervals_folded(row: Row) -> Row:
    """One cell for each estimate, so that the table fits a terminal."""
    folded = row | {"lyapunov_per": row["time_unit"]}
    for name in jobs.ESTIMATES:
        value, low, high = row[name], folded.pop(f"{name}_low"), folded.pop(f"{name}_high")
        interval = f" ({low:.3g} to {high:.3g})" if low <= high else ""
        bound = f"at most {high:.2g}" if low == -math.inf else None
        folded[name] = bound if np.isnan(value) else f"{value:.3g}{interval}"
    return folded


def _write_series(
    array: Array, named: dict[str, Array], about: Row, style: str | None, output: str | None
) -> None:
    if style == "json":
        emit(json.dumps(about | {"series": array.tolist()}), output)
    elif output is not None and style == "npy":
        write_array(array, output)
    else:
        write_series(named, output, style)


def _parameter(setting: str) -> tuple[str, Any]:
    name, _, text = setting.partition("=")
    try:
        values = tuple(float(part) for part in text.split(","))
    except ValueError:
        raise InputError(f"--set takes NAME=NUMBER, not {quoted(setting)}.") from None
    return name, values if len(values) > 1 else values[0]


def _finish(outcome: Outcome) -> None:
    """Say each remark once, with the series that it concerns, and then each error."""
    concerned: dict[tuple[str, str], dict[tuple[str, str], None]] = defaultdict(dict)
    for row in outcome.rows:
        for note in row["notes"]:
            concerned["Note", note][row["file"], row["column"]] = None
        if row.get("reason"):
            concerned["Warning", f"No value. {row['reason']}"][row["file"], row["column"]] = None
    everything = {(row["file"], row["column"]) for row in outcome.rows}
    several_files = len({path for path, _ in everything}) > 1
    for (kind, remark), places in concerned.items():
        names = [f"{path} " * several_files + quoted(column) for path, column in places]
        listed = ", ".join(names[:_MOST_NAMED])
        listed += f" and {len(names) - _MOST_NAMED} more" * (len(names) > _MOST_NAMED)
        say(
            f"{kind}: {remark}"
            if len(places) == len(everything)
            else f"{kind} on {listed}: {remark}"
        )
    for error in dict.fromkeys(outcome.errors):
        say(f"Error: {error}")
    if outcome.errors:
        raise click.exceptions.Exit(1)
