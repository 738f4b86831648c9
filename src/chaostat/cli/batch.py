"""Running one job over many files and columns, here or on a cluster, losing none to a bad one."""

import contextlib
import io
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from chaostat._core.errors import InputError, collecting_warnings
from chaostat._core.threads import progress, run_all
from chaostat.adapters.extras import require
from chaostat.cli.output import Row
from chaostat.cli.terminal import describe, is_expected
from chaostat.io.options import ReadOptions
from chaostat.io.reading import OpenFile, Signal
from chaostat.io.source import opened
from chaostat.recording.tables.columns import Column, quoted

_FILES_IN_FLIGHT = 64
_CONNECT_SECONDS = 10


@dataclass(frozen=True)
class Task:
    job: Callable[[str, Signal], list[Row]]
    """Called with a file's path and one of its signals. It must pickle."""
    columns: Sequence[str]
    reading: ReadOptions
    only_one: bool = False
    """Whether to ask which column is meant, where several could be."""
    workers: int | None = None
    joint: bool = False
    """Whether the job takes all the columns at once, as channels."""


@dataclass
class Outcome:
    rows: list[Row] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)


@contextlib.contextmanager
def cluster(address: str | None) -> Iterator[Any]:
    """Yield a Dask client, or None without an address."""
    if address is None:
        yield None
        return
    distributed = require("distributed", "--scheduler")
    try:
        client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {quoted(address)}: {error}") from error
    with client:
        yield client


def run_files(task: Task, paths: Sequence[str], client: Any = None) -> Outcome:
    if client is None:
        outcomes = run_all(lambda path: _run_file(task, path), paths, task.workers, "Files")
    else:
        outcomes = list(_on_cluster(task, paths, client))
    return _joined(outcomes)


def _on_cluster(task: Task, paths: Sequence[str], client: Any) -> Iterator[Outcome]:
    """The files' bytes travel with the work, so the cluster needs no shared folder."""
    waiting: deque[tuple[str, Any]] = deque()
    with progress("Files", len(paths)) as advance:
        for count, path in enumerate(paths, 1):
            try:
                with opened(path) as stream:
                    waiting.append((path, client.submit(_run_file, task, path, stream.read())))
            except OSError as error:
                waiting.append((path, Outcome(errors=[describe(error)])))
            while len(waiting) > (_FILES_IN_FLIGHT if count < len(paths) else 0):
                yield _collect(*waiting.popleft())
                advance()


def _collect(path: str, future: Any) -> Outcome:
    try:
        return future if isinstance(future, Outcome) else future.result()
    except Exception as error:  # Such as a file that ends every worker that tries it.
        return Outcome(errors=[f"{path}: The cluster failed: {error}"])


def _run_file(task: Task, path: str, content: bytes | None = None) -> Outcome:
    try:
        with opened(path) if content is None else io.BytesIO(content) as stream:
            recording = OpenFile(stream, task.reading)
        if task.only_one and not task.columns:
            columns = [recording.choose_one(None)]
        else:
            columns = recording.choose(task.columns)
    except Exception as error:
        return _failure(error, "" if getattr(error, "filename", None) else f"{path}: ")

    runs = columns[:1] if task.joint else columns

    def run(column: Column) -> Outcome:
        place = f"{path}: "
        try:
            signal = recording.signal(column)
            if task.joint:
                signal = _as_channels([signal, *map(recording.signal, columns[1:])])
            place = f"{path}, column {quoted(column.name)}: " if len(runs) > 1 else place
            with collecting_warnings() as caveats:
                rows = task.job(path, signal)
            shared = {"file": path, "column": signal.name}
            notes = {"notes": (*signal.notes, *dict.fromkeys(caveats))}
            return Outcome([shared | row | notes for row in rows])
        except Exception as error:
            return _failure(error, place)

    return _joined(run_all(run, runs, task.workers, "Columns"))


def _as_channels(signals: Sequence[Signal]) -> Signal:
    if len({(each.values.size, each.dt) for each in signals}) > 1:
        raise InputError("--joint needs columns of one length and one sampling step.")
    names = tuple(each.name for each in signals)
    return replace(
        signals[0],
        values=np.column_stack([each.values for each in signals]),
        name=", ".join(names),
        names=names,
        notes=tuple(dict.fromkeys(note for each in signals for note in each.notes)),
    )


def _failure(error: Exception, place: str) -> Outcome:
    fault = "" if is_expected(error) else f"A fault in chaostat ({type(error).__name__}): "
    return Outcome(errors=[place + fault + describe(error)])


def _joined(outcomes: Sequence[Outcome]) -> Outcome:
    return Outcome(
        [row for outcome in outcomes for row in outcome.rows],
        [error for outcome in outcomes for error in outcome.errors],
    )
