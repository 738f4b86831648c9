"""From a file to its signals: chosen by name or number, in time order, with their gaps kept."""

import os
import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from importlib import import_module
from typing import IO, Any

import numpy as np

from chaostat._core.arrays import Array, Ints
from chaostat._core.errors import InputError, InputTypeError
from chaostat._core.files import PathLike
from chaostat._core.options import one_of
from chaostat._core.threads import spans
from chaostat.io.options import ReadOptions
from chaostat.io.source import opened, unpacked
from chaostat.recording.clock import Timeline, iso_dates, timeline
from chaostat.recording.series import as_numbers
from chaostat.recording.tables.columns import Column, Table, counted, enclosing, quoted
from chaostat.recording.tables.times import find_timeline, own_clocks
from chaostat.recording.timed import Timed

# Imported on use: a NumPy file need not wait for the text reader to load.
_READERS = {
    "text": "text.read_text",
    "spreadsheet": "sheets.read_spreadsheet",
    "Parquet": "sheets.read_parquet",
    "NumPy": "arrays.read_numpy",
    "MATLAB": "matlab.read_matlab",
    "MATLAB 7.3": "matlab.read_matlab_hdf5",
    "WAV": "channels.read_wav",
    "EDF": "channels.read_edf",
    "BDF": "channels.read_edf",
}
_SIGNALS = ("number", "duration")
_MOST_LISTED = 60
_USUAL_FILLERS = (-99.99, -999, -999.9, -999.99, -9999, -99999)

type _Group = tuple[str, int | None]


@dataclass(frozen=True, kw_only=True)
class Signal(Timed):
    """One column of a file, in time order, with NaN at the gaps."""

    name: str
    start: int
    """The position of the first value in the whole recording."""
    notes: tuple[str, ...]
    _timeline: Timeline | None = field(repr=False)
    _offset: int = field(repr=False)

    @cached_property
    def times(self) -> Array | None:
        """Each sample's entry in the time column."""
        return self.times_at(np.arange(self.values.size))

    def times_at(self, samples: Ints) -> Array | None:
        if self._timeline is None:
            return None
        labels = np.asarray(self._timeline.labels_at(self._offset + samples))
        return iso_dates(labels) if labels.dtype.kind == "M" else labels

    @property
    def missing(self) -> int:
        pieces = (self.values[start:stop] for start, stop in spans(len(self.values), 1 << 16))
        return self.values.size - sum(int(np.count_nonzero(np.isfinite(x))) for x in pieces)


class OpenFile:
    """An open file, whose columns are parsed as they are asked for."""

    def __init__(self, stream: IO[bytes], options: ReadOptions) -> None:
        one_of("empty_rows", options.empty_rows, ("auto", "skip", "gaps"))
        table = _read_table(stream, options)
        self._columns, self._options, self._notes = table.columns, options, list(table.notes)
        self._timelines: dict[_Group, Timeline | InputError | None] = {}
        self._clocks: list[Column] = []
        self._own_clocks: dict[Column, Column] = {}
        if (options.time or "").casefold() != "none":
            self._find_clocks(None if options.time is None else self._find(options.time))

    def choose(self, wanted: Sequence[str] = ()) -> list[Column]:
        """The columns asked for or, by default, every one that can be a signal."""
        if not wanted:
            columns = [c for c in self._columns if c.kind in _SIGNALS and c not in self._clocks]
            if not columns:
                raise InputError("The file has no column of numbers, other than time.")
            return columns
        columns = [self._find(name) for name in wanted]
        for column in columns:
            if column in self._clocks or column.kind in ("date", "time of day"):
                hint = " To analyse it anyway, pass --time none." * (column.kind == "number")
                raise InputError(f"Column {quoted(column.name)} tells the time.{hint}")
            if column.kind not in _SIGNALS:
                content = "text, not numbers" if column.kind == "text" else "no values"
                raise InputError(f"Column {quoted(column.name)} holds {content}.")
        return columns

    def choose_one(self, wanted: str | None) -> Column:
        columns = self.choose(() if wanted is None else (wanted,))
        if len(columns) > 1:
            raise InputError(
                f"There are {len(columns)} columns of numbers. Choose one with --column: "
                f"{self._listed(columns)}."
            )
        return columns[0]

    def signal(self, column: Column) -> Signal:
        values, line = column.read(), self._timeline_of(column)
        values = values if line is None else line.arrange(values)
        stretch = self._stretch(values.size)
        values, offset = values[stretch], stretch.start
        if line is not None and line.uneven and line.slots is None:  # A part may yet be even.
            line = timeline(line.clock.part(line.rows_at(np.arange(offset, stretch.stop))))
            values, offset = line.arrange(values), 0
        notes = [*self._notes, *(line.notes if line else ())]
        uneven, dt = line.uneven if line else None, column.dt
        unit: str | None = "s"
        if uneven or dt is None:
            dt, unit = (line.dt, line.unit) if line else (None, None)
        origin = stretch.start * column.dt if column.dt else None
        return Signal(
            self._with_gaps(values, notes),
            dt,
            unit,
            uneven,
            line.time_at(offset) if line and line.clock.gives_dt else origin,
            (column.name,),
            name=column.name,
            start=stretch.start,
            notes=tuple(notes),
            _timeline=line,
            _offset=offset,
        )

    def _find_clocks(self, chosen: Column | None) -> None:
        """Each struct, and each length of variable, has a clock of its own."""
        groups: dict[_Group, list[Column]] = {}
        for column in self._columns:
            is_chosen = chosen is not None and column.length == chosen.length
            scope = "" if is_chosen else column.scope
            groups.setdefault((scope, column.length), []).append(column)
        for group, columns in groups.items():
            try:
                line, clocks = find_timeline(
                    columns, chosen if chosen in columns else None, is_alone=len(groups) == 1
                )
            except InputError as error:
                if len(groups) == 1:
                    raise
                self._timelines[group] = error  # It concerns only the signals that it times.
            else:
                self._timelines[group] = line
                self._clocks += clocks
                self._own_clocks |= own_clocks(columns, clocks) if chosen is None else {}

    def _timeline_of(self, column: Column) -> Timeline | None:
        """That of the column's own struct, or else of the nearest one around it."""
        if clock := self._own_clocks.get(column):
            return find_timeline([clock], clock)[0]
        for scope in enclosing(column.scope):
            line = self._timelines.get((scope, column.length))
            if isinstance(line, InputError):
                raise line
            if line is not None:
                return line
        return None

    def _stretch(self, length: int) -> slice:
        start, stop, _ = slice(self._options.start, self._options.stop).indices(length)
        if start >= stop:
            raise InputError(f"--start and --stop leave none of the {counted(length, 'sample')}.")
        return slice(start, stop)

    def _with_gaps(self, values: Array, notes: list[str]) -> Array:
        if self._options.missing:
            marks = np.array(
                self._options.missing, values.dtype if values.dtype.kind == "f" else float
            )
            values = as_numbers(np.ma.masked_where(np.isin(values, marks), values))
        lowest = np.fmin.reduce(values)
        others = values[values > lowest].astype(float) if lowest in _USUAL_FILLERS else values[:0]
        if others.size and others.min() - lowest > np.ptp(others):
            notes.append(
                f"{lowest:g} lies far below the other values. If it marks a gap, pass "
                f"--missing {lowest:g}."
            )
        return values

    def _find(self, wanted: str) -> Column:
        for spelling in (str, _folded, _without_unit):
            found = [c for c in self._columns if spelling(c.name) == spelling(wanted) != ""]
            if len(found) == 1:
                return found[0]
            if found:
                raise InputError(
                    f"Several columns are named {quoted(wanted)}. Choose one by its number: "
                    f"{self._listed(found)}."
                )
        if wanted.isdecimal() and 1 <= int(wanted) <= len(self._columns):
            return self._columns[int(wanted) - 1]
        columns = [c for c in self._columns if c.kind != "empty" or c.named]
        raise InputError(f"No column is {quoted(wanted)}. There are: {self._listed(columns)}.")

    def _listed(self, columns: Sequence[Column]) -> str:
        numbered = [(str(self._columns.index(c) + 1), c.name) for c in columns[:_MOST_LISTED]]
        entries = [i if name == i else f"{i} {quoted(name)}" for i, name in numbered]
        return ", ".join(entries + ["..."] * (len(columns) > _MOST_LISTED))


def read_signal(path: PathLike, column: str | int | None = None, **options: Any) -> Signal:
    """Read one series from a file, as the command line does.

    `column` is a name, in any letter case, or a number from 1. The options are the command
    line's: `time`, `start`, `stop`, `decimal`, `missing`, `empty_rows`, `skip`, `sheet` and
    `encoding`.

    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "tide.csv")
    ...     _ = path.write_text("Time (s);Level\\n1,0;2,5\\n0,5;N/A\\n0,0;1,5\\n")
    ...     signal = read_signal(path)
    >>> signal.name, signal.values, signal.dt, signal.time_unit
    ('Level', array([1.5, nan, 2.5]), 0.5, 's')
    """
    with opened(os.fspath(path)) as stream:
        recording = OpenFile(stream, ReadOptions(**options))
    return recording.signal(recording.choose_one(None if column is None else str(column)))


def _read_table(stream: IO[bytes], options: ReadOptions) -> Table:
    kind = "an archive"
    try:
        kind, content = unpacked(stream)
        module, _, function = _READERS[kind].partition(".")
        reader: Callable[..., Table] = getattr(import_module(f"chaostat.io.{module}"), function)
        return reader(content, options)
    except InputError, InputTypeError, ImportError, MemoryError:
        raise
    except Exception as error:  # Each library has errors of its own for a damaged file.
        cause = str(error).partition("\n")[0] or type(error).__name__
        raise InputError(f"The file cannot be read as {kind}: {cause}") from error


def _folded(name: str) -> str:
    return re.sub(r"[\s_]+", " ", unicodedata.normalize("NFKC", name).casefold()).strip()


def _without_unit(name: str) -> str:
    return re.sub(r" ?[(\[].*", "", _folded(name))
