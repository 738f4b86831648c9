"""The histogram of window codes, from which every tie rule starts."""

import functools
from dataclasses import dataclass
from typing import Any

import numpy as np

from chaostat._core.arrays import Array, Ints
from chaostat._core.errors import InputError
from chaostat._core.jit import kernel, trailing_zeros
from chaostat._core.threads import run_all, spans, worker_count
from chaostat.ordinal.patterns.codes import BLOCK, FLAT, PLACES, code_block, encode_block, is_tied
from chaostat.ordinal.patterns.windows import pieces, tasks, window_codes, window_count

_LARGEST_DENSE_DIM = 8
_LARGEST_LANED_SIZE = 1000
_SORTED_AT_ONCE = 2**22


class NoPatternsError(InputError):
    """The series is flat or empty, or has no window that the rule can use."""


@dataclass(eq=False, slots=True)
class Counts:
    """How often each code occurs. Counts of separate windows add with `+`."""

    dim: int
    codes: Ints
    """In rising order, each with a count above zero."""
    counts: Array
    skipped: int = 0
    """Windows that touch a gap."""
    _census: tuple[int, int, int] | None = None

    def __add__(self, other: Counts) -> Counts:
        return merged([self, other])

    @property
    def census(self) -> tuple[int, int, int]:
        """The numbers of windows, of tied windows, and of windows whose values are all equal."""
        if self._census is None:
            self._census = _census(self.codes, self.counts, self.dim)
        return self._census

    @property
    def windows(self) -> int:
        return int(np.add.reduce(self.counts))


def count_windows(x: Array, offsets: Ints, workers: int | None = None) -> Counts:
    """Count the codes of a one-dimensional array in one pass."""
    dim, total = offsets.size, window_count(x.size, offsets)
    size = PLACES.item(dim)
    sparse = dim > _LARGEST_DENSE_DIM or size > 8 * total + _LARGEST_LANED_SIZE

    def count(span: tuple[int, int]) -> Counts:
        start, stop = span
        if sparse:
            return tally(window_codes(x[start : stop + offsets[-1]], offsets, workers), dim)
        bins = empty_bins(size)
        for values, windows, local in pieces(x, offsets, start, stop):
            add_windows(values, windows, local, bins, code_block(dim))
        return _from_bins(bins, dim, stop - start)

    # Merging sparse counts costs more than sorting them, so they are taken in large pieces.
    work = spans(total, _SORTED_AT_ONCE) if sparse else tasks(total, dim, workers)
    if len(work) == 1:
        return count(work[0])
    at_once = 4 * worker_count(workers)  # Merging as it goes keeps memory flat.
    rounds = (run_all(count, work[i : i + at_once], workers) for i in range(0, len(work), at_once))
    return functools.reduce(Counts.__add__, map(merged, rounds))


def tally(codes: Ints, dim: int) -> Counts:
    """Count an array of codes."""
    size = PLACES.item(dim)
    if size <= 4 * codes.size:
        totals = np.bincount(codes)
        found = np.flatnonzero(totals)
        totals = totals[found]
    else:
        found, totals = np.unique(codes, return_counts=True)
    if found.size and found[-1] == size:
        return Counts(dim, found[:-1], totals[:-1], int(totals[-1]))
    return Counts(dim, found, totals)


def index_codes(codes: Ints, dim: int) -> tuple[Ints, Ints]:
    """Return the distinct codes in rising order, and the place of each of `codes` among them."""
    if PLACES[dim] > 64 * codes.size or dim > _LARGEST_DENSE_DIM:
        distinct, places = np.unique(codes, return_inverse=True)
        return distinct, places
    occurs, lookup = np.zeros(PLACES[dim] + 1, bool), np.empty(PLACES[dim] + 1, np.int64)
    occurs[codes] = True
    distinct = np.flatnonzero(occurs)
    lookup[distinct] = np.arange(distinct.size)
    return distinct, lookup[codes]


def _from_bins(bins: Array, dim: int, windows: int) -> Counts:
    size = PLACES.item(dim)
    room = min(size, windows) + 1
    codes, counts = np.empty(room, np.int64), np.empty(room, np.int64)
    found, skipped = drain(bins, size, codes, counts)
    return Counts(dim, codes[:found], counts[:found], skipped)


def merged(parts: list[Counts]) -> Counts:
    if len(parts) == 1:
        return parts[0]
    codes, counts = add_up(
        np.concatenate([part.codes for part in parts]),
        np.concatenate([part.counts for part in parts]),
    )
    return Counts(parts[0].dim, codes, counts, sum(part.skipped for part in parts))


def add_up(keys: Array, amounts: Array) -> tuple[Array, Array]:
    """Return the distinct keys in rising order, and the total amount of each."""
    if not keys.size:
        return keys, amounts
    order = keys.argsort()
    keys = keys[order]
    firsts = np.flatnonzero(np.concatenate(([True], keys[1:] != keys[:-1])))
    return keys[firsts], np.add.reduceat(amounts[order], firsts)


@kernel
def empty_bins(size: int) -> Array:
    """A small histogram has four lanes, so that a repeated code does not wait for itself."""
    return np.zeros((size + 1) * (4 if size <= _LARGEST_LANED_SIZE else 1), np.uint32)


@kernel
def add_windows(x: Array, count: int, offsets: Ints, bins: Array, codes: Array) -> None:
    clean_from: Any = np.int64(-1)
    for start in range(0, count, BLOCK):
        size = min(BLOCK, count - start)
        clean_from = encode_block(x, start, size, offsets, codes, clean_from)
        add_codes(codes, size, bins, PLACES[offsets.size])


@kernel
def add_codes(codes: Array, count: int, bins: Array, size: int) -> None:
    lane = size + 1 if bins.size > size + 1 else 0
    second, third, fourth = bins[lane:], bins[2 * lane :], bins[3 * lane :]
    for t in range(count >> 2):
        bins[np.uint64(codes[4 * t])] += 1
        second[np.uint64(codes[4 * t + 1])] += 1
        third[np.uint64(codes[4 * t + 2])] += 1
        fourth[np.uint64(codes[4 * t + 3])] += 1
    for t in range(count & ~3, count):
        bins[codes[t]] += 1


@kernel(_nrt=False)
def drain(bins: Array, size: int, codes: Ints, counts: Ints) -> tuple[Any, Any]:
    """Move the bins' contents to a list. Return its length, and the windows with gaps."""
    for start in range(size + 1, bins.size, size + 1):
        lane = bins[start:]
        for code in range(size + 1):
            bins[code] += lane[code]
            lane[code] = 0
    found = np.uint64(0)
    for first in range(0, size, 32):  # Large histograms are mostly empty.
        group, occupied = bins[first:size], np.uint32(0)
        for i in range(min(32, group.size)):
            occupied = np.uint32(occupied | np.uint32(np.uint32(group[i] != 0) << np.uint32(i)))
        while occupied:
            at = np.uint64(trailing_zeros(occupied))
            codes[found], counts[found], group[at] = first + np.int64(at), group[at], 0
            found, occupied = found + np.uint64(1), np.uint32(occupied & (occupied - np.uint32(1)))
    skipped, bins[size] = np.int64(bins[size]), 0
    return np.int64(found), skipped


@kernel
def _census(codes: Ints, counts: Ints, dim: int) -> tuple[int, int, int]:
    tied = is_tied(codes, dim)
    windows = tied_windows = flat_windows = 0
    for row in range(codes.size):
        windows += counts[row]
        tied_windows += counts[row] * tied[row]
        flat_windows += counts[row] * (codes[row] == FLAT[dim])
    return windows, tied_windows, flat_windows
