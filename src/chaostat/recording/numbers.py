"""Turning values of any type into an array of numbers, with NaN at the gaps. Labels are ignored."""

import re
from decimal import Decimal
from itertools import chain
from numbers import Integral, Real
from typing import Any, NoReturn

import numpy as np

from chaostat._core.arrays import Array, Bools
from chaostat._core.errors import InputError, InputTypeError

_LARGEST_EXACT_FLOAT = 2**53
_LIBRARIES = ("pandas", "polars", "xarray", "dask", "mne")


def plain_numbers(x: Any) -> Array:
    """Return `x`, of any shape, as native integers, float32 or float64; a view where possible.

    Masked and null entries become NaN. Infinities stay, and count as gaps too. The values are not
    scanned, so that a kernel can look for gaps in its own pass.
    """
    if type(x) is not np.ndarray:
        x = _unwrap(x)
    kind = x.dtype.kind
    if kind == "O":
        return _from_objects(x)
    if kind in "UST":
        _refuse_text(x.flat[:1000].tolist())
    if kind == "b":
        return x.view(np.uint8)
    if kind not in "iuf":
        raise InputTypeError(f"The series must hold real numbers, not {x.dtype}.")
    if kind == "f" and x.dtype.itemsize not in (4, 8):
        return x.astype(np.float64)
    return x if x.dtype.isnative else x.astype(x.dtype.newbyteorder("="))


def library_of(x: Any) -> str | None:
    """Name the library that `x` comes from, without importing any."""
    for kind in type(x).__mro__:
        if (package := kind.__module__.partition(".")[0]) in _LIBRARIES:
            return package
    return None


def with_gaps(values: Array, gaps: Bools) -> Array:
    if not gaps.any():
        return values
    marked = np.where(gaps, np.nan, values)
    if values.dtype.kind != "f":
        _check_exact(marked)
    return marked


def _unwrap(x: Any) -> Array:
    if isinstance(x, np.ma.MaskedArray):
        mask = np.ma.getmaskarray(x)
        return with_gaps(plain_numbers(np.asarray(x.filled(0) if mask.any() else x.data)), mask)
    if isinstance(x, str | bytes):
        _refuse_text([x])
    if isinstance(x, list | tuple):
        return _from_sequence(x)
    library, dtype = library_of(x), str(getattr(x, "dtype", ""))
    if library == "xarray" and hasattr(x, "dtype"):
        return plain_numbers(x.data)
    if library == "dask" and hasattr(x, "compute"):  # NumPy's conversion would drop a mask.
        return plain_numbers(x.compute())
    if library == "polars" and dtype.endswith("Int128"):  # NumPy has no such type.
        return np.array(x.to_list(), object)
    values = _as_array(x)
    if values.dtype.kind == "f" and "int" in dtype.lower():
        _check_exact(values)  # A nullable integer column, which its library turned into floats.
    return values


def _as_array(x: Any) -> Array:
    try:
        return np.asarray(x)
    except ValueError as error:
        raise InputError("The rows of the input differ in length.") from error


def _from_sequence(items: list[Any] | tuple[Any, ...]) -> Array:
    """NumPy by itself would drop the items' masks, and round integers of mixed range."""
    kinds = set(map(type, items))
    if type(np.ma.masked) in kinds:
        return np.array([None if item is np.ma.masked else item for item in items], object)
    if kinds <= {list, tuple} and set(map(type, chain.from_iterable(items))) <= {float}:
        return _as_array(items)
    if any(hasattr(kind, "__len__") and not issubclass(kind, str | bytes) for kind in kinds):
        return _as_array([plain_numbers(item) for item in items])
    values = _as_array(items)
    if values.dtype.kind == "f" and any(issubclass(kind, Integral) for kind in kinds):
        is_large = np.abs(values) >= _LARGEST_EXACT_FLOAT
        return np.array(items, object) if is_large.any() else values
    return values


def _from_objects(items: Array) -> Array:
    flat = items.ravel().tolist()
    gaps = np.array([_is_missing(item) for item in flat], bool)
    present = [item for item, gap in zip(flat, gaps, strict=True) if not gap]
    for item in present:
        if isinstance(item, str | bytes):
            _refuse_text([each for each in present if isinstance(each, str | bytes)][:1000])
        if not isinstance(item, Real | Decimal | np.bool_):
            raise InputTypeError(f"The series must hold numbers, not {type(item).__name__}.")
    if items.ndim == 0:
        raise InputTypeError(f"Expected a series of values, not {items.item()!r}.")
    if all(isinstance(item, Integral | np.bool_) for item in present):
        known = exact_integers(list(map(int, present)))
    else:
        known = np.array(present, np.float64)
    values = np.zeros(len(flat), known.dtype)
    values[~gaps] = known
    return with_gaps(values, gaps).reshape(items.shape)


def exact_integers(integers: list[int]) -> Array:
    """In whichever type holds them exactly. Floats do, if no two that differ become equal."""
    low, high = min(integers, default=0), max(integers, default=0)
    for dtype in (np.int64, np.uint64):
        if np.iinfo(dtype).min <= low and high <= np.iinfo(dtype).max:
            return np.array(integers, dtype)
    if max(-low, high).bit_length() < 1024:
        values = np.array(integers, np.float64)
        if np.unique(values).size == len(set(integers)):
            return values
    raise InputError(
        "The integers do not fit in 64 bits, and rounding would tie some. Subtract an offset."
    )


def _is_missing(item: object) -> bool:
    is_nan = isinstance(item, float) and item != item
    return item is None or is_nan or type(item).__name__ in ("NAType", "MaskedConstant")


def _check_exact(former_integers: Array) -> None:
    if (np.abs(former_integers) >= _LARGEST_EXACT_FLOAT).any():
        raise InputError(
            "Integers beyond 2**53 cannot stay exact beside missing values. Subtract an offset."
        )


def _refuse_text(cells: list[Any]) -> NoReturn:
    """The advice has to work on the very cells that were given."""
    texts = [cell.decode("latin-1") if isinstance(cell, bytes) else str(cell) for cell in cells]
    example = next((text for text in texts if not _is_float(text)), None)
    if example is None:
        example = texts[0] if texts else ""
        advice = "Convert it to numbers first, for example with numpy.asarray(x, dtype=float)."
    elif re.fullmatch(r"\s*[-+−]?[\d. ]*,[\d,.]+([eE][-+]?\d+)?\s*", example):
        advice = (
            'If the comma is a decimal mark, read the file with decimal="," (pandas) or '
            'decimal_comma=True (Polars); if it marks thousands, with thousands=",". '
            "chaostat.read_signal reads both."
        )
    else:
        advice = "Pass numbers, with NaN at the gaps. To read a file, use chaostat.read_signal."
    raise InputTypeError(f"The series holds text, such as {example[:40]!r}. {advice}")


def _is_float(text: str) -> bool:
    try:
        float(text)
    except ValueError:
        return False
    return True
