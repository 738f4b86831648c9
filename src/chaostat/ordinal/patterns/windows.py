"""The layout of a window, and a series cut into pieces that the kernels can read."""

import functools
from collections.abc import Iterator

import numpy as np

from chaostat._core.arrays import Array, Ints
from chaostat._core.errors import InputError
from chaostat._core.options import whole_number
from chaostat._core.threads import run_all, spans, worker_count
from chaostat.ordinal.patterns.codes import LARGEST_DIM, encode_all

LONGEST_DELAY = 10**12
PIECE = 2**16
"""Values converted at a time."""

_SHORTEST_TASK, _LONGEST_TASK = 2**19, 2**25
_UNSIGNED = np.dtype("u8")
_READ_AS = {
    np.dtype(given): np.dtype(read)
    for given, read in (("f8", "f8"), ("i4", "f8"), ("u4", "f8"), ("i8", "i8"))
}
"""All narrower types are read as float32, which holds them exactly."""


def window_offsets(dim: object, delay: object) -> Ints:
    """Check a dimension and delay, and return the positions of a window's elements."""
    return _offsets(
        whole_number("dim", dim, 2, LARGEST_DIM), whole_number("delay", delay, 1, LONGEST_DELAY)
    )


@functools.lru_cache(maxsize=256)
def _offsets(dim: int, delay: int) -> Ints:
    return np.arange(dim) * delay


def window_count(length: int, offsets: Ints) -> int:
    """Count the windows of a series, and refuse one that has none."""
    reach = offsets.item(-1)
    if length <= reach:
        raise InputError(
            f"The series is too short: it has {length:,} values, and one window of dimension "
            f"{offsets.size} at delay {offsets[1]:,} spans {reach + 1:,}."
        )
    return length - reach


def readable(values: Array) -> Array:
    """Return the values in order-preserving form, as one of the three types that are compiled."""
    if values.dtype == _UNSIGNED:
        values = (values ^ np.uint64(2**63)).view(np.int64)
    view = np.ascontiguousarray(values, _READ_AS.get(values.dtype, np.float32)).view()
    view.setflags(write=False)  # Or read-only input would be compiled for separately.
    return view


def floats_if_exact(values: Array) -> Array:
    """For a job that also reads floats, and so is spared compiling for a second type."""
    large = values.dtype.kind != "f" and max(-int(values.min()), int(values.max())) > 2**53
    return values if large or values.itemsize > 8 else values.astype(np.float64, copy=False)


def pieces(x: Array, offsets: Ints, start: int, stop: int) -> Iterator[tuple[Array, int, Ints]]:
    """Yield (values, number of windows, offsets) for the windows from `start` to `stop`."""
    reach = offsets.item(-1)
    if x.flags.c_contiguous and x.dtype == _READ_AS.get(x.dtype, np.float32):
        yield readable(x[start : stop + reach]), stop - start, offsets
        return
    for first in range(start, stop, PIECE):
        count = min(PIECE, stop - first)
        if reach <= PIECE:
            yield readable(x[first : first + count + reach]), count, offsets
        else:  # Copy only what these windows hold, so that memory does not grow with the delay.
            parts = [x[first + offset : first + offset + count] for offset in offsets]
            yield readable(np.concatenate(parts)), count, np.arange(offsets.size) * count


def tasks(count: int, cost: int, workers: int | None) -> list[tuple[int, int]]:
    """Share out `count` items, each as costly as `cost` comparisons, if threads can gain."""
    if count * cost <= _SHORTEST_TASK and workers is None:
        return [(0, count)]
    even = -(-count // worker_count(workers))
    return spans(count, max(1, min(max(even, _SHORTEST_TASK // cost), _LONGEST_TASK // cost)))


def row_codes(rows: Array) -> Ints:
    """Return the code of each row, taken as one window."""
    count, dim = rows.shape
    return window_codes(rows.T.ravel(), np.arange(dim) * count)


def window_codes(x: Array, offsets: Ints, workers: int | None = 1) -> Ints:
    """Return the code of every window, in time order."""
    codes = np.empty(window_count(x.size, offsets), np.int64)

    def fill(span: tuple[int, int]) -> None:
        start = span[0]
        for values, count, local in pieces(x, offsets, *span):
            encode_all(values, count, local, codes[start:])
            start += count

    run_all(fill, tasks(codes.size, offsets.size, workers), workers)
    return codes
