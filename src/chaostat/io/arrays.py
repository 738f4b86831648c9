"""Files of named arrays: NumPy's, and what MATLAB's come down to."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import IO

import numpy as np

from chaostat._core.arrays import Array
from chaostat._core.errors import InputError, LimitError
from chaostat.io.options import ReadOptions
from chaostat.io.source import MOST_UNPACKED_BYTES
from chaostat.recording.tables.columns import Column, Table, enclosing, quoted
from chaostat.recording.tables.names import names_time
from chaostat.recording.tables.typed import array_column

_RATE_NAMES = ("fs", "srate", "sfreq", "fsample", "samplingrate", "samplerate", "samplingfrequency")
_MOST_PACKED_VALUES = MOST_UNPACKED_BYTES // 8


def check_count(values: int) -> None:
    """Refuse a compressed file that would unpack past the limit."""
    if values > _MOST_PACKED_VALUES:
        raise LimitError(
            f"The file holds {values:,} values, past the limit of {_MOST_PACKED_VALUES:,} for a "
            "compressed format. Save the part that you need."
        )


def read_numpy(stream: IO[bytes], options: ReadOptions) -> Table:
    content = np.load(stream, allow_pickle=False)
    if isinstance(content, np.ndarray):
        return from_variables({"": content})
    arrays, notes = {}, []
    for name in content:
        try:
            arrays[name] = content[name]
        except ValueError as error:
            if "allow_pickle" not in str(error):
                raise
            notes.append(f"Left out {quoted(name)}, which is pickled.")
    return from_variables(arrays, notes)


def from_variables(variables: Mapping[str, Array], notes: Sequence[str] = ()) -> Table:
    """A variable's name is its path, as in "run.volt"."""
    columns, notes = [], list(notes)
    for name, array in variables.items():
        array, scope = array.squeeze(), _scope(name)
        if array.dtype.names and array.ndim == 1:
            columns += [_column(f, array[f], "") for f in array.dtype.names if array[f].ndim == 1]
        elif array.ndim == 1 and array.size:
            columns.append(_column(name or "1", array, scope))
        elif array.ndim == 2 and array.size:
            if array.shape[0] < array.shape[1]:
                notes.append(f"Time is taken to run along the longer axis of shape {array.shape}.")
                array = array.T
            inside = f"{name}." if name else ""
            columns += [_column(f"{inside}{i}", x, inside) for i, x in enumerate(array.T, 1)]
        elif array.ndim > 2:
            notes.append(f"Left out {quoted(name or 'the array')}, of shape {array.shape}.")
    if not columns:
        raise InputError(" ".join(["The file holds no array of one or two dimensions.", *notes]))
    rates = {name: array.item() for name, array in variables.items() if _is_rate(name, array)}
    stated = _rates_by_scope(list(rates), columns)
    notes += [
        f"The sampling rate is taken from {quoted(name)}, in Hz."
        for name in dict.fromkeys(stated.values())
    ]
    columns = [
        replace(c, dt=1 / rates[stated[c.scope]]) if c.scope in stated else c for c in columns
    ]
    return Table(columns, notes)


def _rates_by_scope(rates: Sequence[str], columns: Sequence[Column]) -> dict[str, str]:
    """Each struct takes the nearest rate around it, unless a time variable is nearer still."""
    scopes = dict.fromkeys(column.scope for column in columns if column.kind == "number")
    timed = {column.scope for column in columns if names_time(column.title)}
    holding = {outer for scope in scopes for outer in enclosing(scope)}
    own: dict[str, list[str]] = {}
    for name in rates:  # A struct of settings holds no signal, and speaks for the one around it.
        scope = next((s for s in enclosing(_scope(name)) if s in holding), "")
        own.setdefault(scope, []).append(name)
    stated = {}
    for scope in scopes:
        nearest = next((s for s in enclosing(scope) if s in own or s in timed), None)
        found = own.get(nearest, []) if nearest is not None else []
        direct = [name for name in found if _scope(name) == nearest]
        if direct or len(found) == 1:
            stated[scope] = (direct or found)[0]
    return stated


def _is_rate(name: str, array: Array) -> bool:
    word = name.rpartition(".")[2].casefold().replace("_", "")
    is_number = array.size == 1 and array.dtype.kind in "iuf"
    return is_number and word in _RATE_NAMES and 0 < array.item() < np.inf


def _scope(name: str) -> str:
    return name[: name.rfind(".") + 1]


def _column(name: str, values: Array, scope: str) -> Column:
    return replace(array_column(name, values), scope=scope, length=values.size)
