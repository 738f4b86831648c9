"""Writing records as a table to read, as CSV or as JSON, to standard output or a whole file."""

import csv
import io
import json
import math
import os
import sys
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from chaostat._core.arrays import Array
from chaostat._core.errors import InputError
from chaostat._core.files import replacing, write_text
from chaostat._core.text import plain

type Row = dict[str, Any]

_VALUES_AT_ONCE = 1_000_000
_SEPARATORS = {"csv": ",", "tsv": "\t"}


def check_destinations(outputs: Sequence[str | None], inputs: Sequence[str]) -> None:
    """Refuse, before any work is done, an output that cannot or must not be written."""
    paths = [Path(path) for path in outputs if path is not None]
    if len({path.resolve() for path in paths}) < len(paths):
        raise InputError("Two outputs have the same path.")
    for path in paths:
        if not path.parent.is_dir():
            raise InputError(f"{path}: There is no folder {path.parent}.")
        if path.is_file() and any(_is_same_file(path, source) for source in inputs):
            raise InputError(f"{path} is an input. Choose another name for the output.")


def choose_style(style: str | None, output: str | None, for_pipes: str = "csv") -> str:
    if style is not None:
        return style
    return "table" if output is None and sys.stdout.isatty() else for_pipes


def emit(text: str, output: str | None) -> None:
    if output is None:
        sys.stdout.write(text + "\n")
        sys.stdout.flush()
    else:
        write_text(output, text + "\n")


def formatted(rows: Sequence[Row], style: str, hidden: Sequence[str] = ()) -> str:
    """`hidden` names the fields that a table to read does without."""
    if style == "json":
        records = [json.dumps({k: _strict(v) for k, v in row.items()}) for row in rows]
        return "[\n" + ",\n".join(records) + "\n]"
    names = list(dict.fromkeys(name for row in rows for name in row))
    if style in _SEPARATORS:
        text = io.StringIO()
        writer = csv.writer(text, delimiter=_SEPARATORS[style], lineterminator="\n")
        writer.writerow(names)
        writer.writerows([_csv_cell(row.get(name)) for name in names] for row in rows)
        return text.getvalue().removesuffix("\n")
    shown = [n for n in names if n not in hidden and any(row.get(n) is not None for row in rows)]
    columns = [_aligned(name, [row.get(name) for row in rows]) for name in shown]
    return "\n".join("  ".join(cells).rstrip() for cells in zip(*columns, strict=True))


def write_series(columns: dict[str, Array], output: str | None, style: str | None = None) -> None:
    """Write CSV in pieces, so that the text is never in memory all at once."""
    import polars as pl

    frame, separator = pl.DataFrame(columns), _SEPARATORS[style or "csv"]
    with _binary(output) as stream:
        for i, piece in enumerate(frame.iter_slices(_VALUES_AT_ONCE // frame.width + 1)):
            stream.write(piece.write_csv(include_header=i == 0, separator=separator).encode())


def write_array(array: Array, output: str) -> None:
    with replacing(output) as stream:
        np.save(stream, array)


@contextmanager
def _binary(output: str | None) -> Iterator[BinaryIO]:
    if output is None:
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
    else:
        with replacing(output) as stream:
            yield stream


def _is_same_file(path: Path, source: str) -> bool:
    try:
        other = os.fstat(sys.stdin.fileno()) if source == "-" else os.stat(source)
    except OSError:
        return False
    return os.path.samestat(path.stat(), other)


def _strict(value: Any) -> Any:
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _csv_cell(value: Any) -> Any:
    if isinstance(value, tuple | list):
        value = " ".join(value)
    if isinstance(value, str):
        return as_text(value)
    return _strict(value)


def as_text(cell: str) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    is_formula = cell != "-" and cell.lstrip().startswith(("=", "+", "-", "@"))
    return "'" * is_formula + plain(cell)


def _aligned(name: str, values: Sequence[Any]) -> list[str]:
    cells = [name.replace("_", " "), *map(_readable, values)]
    lengths = [len(cell) if cell.isascii() else _display_width(cell) for cell in cells]
    widest, is_text = max(lengths), any(isinstance(value, str) for value in values)
    pads = [" " * (widest - length) for length in lengths]
    return [cell + pad if is_text else pad + cell for cell, pad in zip(cells, pads, strict=True)]


def _display_width(text: str) -> int:
    wide = sum(unicodedata.east_asian_width(c) in "WF" for c in text)
    return len(text) + wide - sum(map(bool, map(unicodedata.combining, text)))


def _readable(value: Any) -> str:
    if _strict(value) is None:
        return "-"
    if isinstance(value, float):
        return (
            f"{value:.4f}"
            if 0.01 <= abs(value) < 1000
            else f"{value:.10g}"
            if abs(value) >= 1000
            else f"{value:.4g}"
        )
    return plain(str(value))
