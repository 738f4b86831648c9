"""The recurrence matrix, one row of bits at a time: its lines, and its picture.

The columns within the radius of a sample are a stretch of the sorted values. Sets of the lowest
values are kept at intervals, so any stretch is two of them and a few single bits. A row of the
matrix is the intersection of such sets, one for each coordinate, shifted by its delay.
"""

from typing import NamedTuple

import numpy as np

from chaostat._core.arrays import Array, Floats, Ints
from chaostat._core.jit import kernel
from chaostat._core.threads import run_all, spans, worker_count, workers_for
from chaostat._core.vectors import unbroken_starts
from chaostat.measures.bits import ONE, WORD, bit_count, lowest_bit
from chaostat.measures.matches import intervals, ranked

_KEPT_SETS = 512
_WIDEST_STRIP = 1024  # In words. Ctrl-C is heard between strips.


class Matrix(NamedTuple):
    """Rows are the states of x, and columns those of y."""

    stretches: Array
    """For each sample of x, where its neighbours start and stop in `order`."""
    order: Ints
    lowest: Array
    """Row k is the set of the first k * stride samples of `order`."""
    stride: int
    has_row: Array
    has_column: Array
    """As bits: the states that touch no gap."""
    dim: int
    delay: int
    band: int
    """States nearer in time than this never recur."""


class Lines(NamedTuple):
    points: int
    counts: Ints
    """How many lines there are of each length."""


def recurrence_matrix(
    x: Floats, y: Floats, dim: int, delay: int, radius: float, band: int
) -> Matrix:
    order = y.argsort()
    levels, ranks = ranked(x, order if x is y else x.argsort())
    ascending = y[order][: np.count_nonzero(y == y)]
    stretches = intervals(levels, ascending, np.array([radius]))[0][ranks]
    stride, words = max(y.size // _KEPT_SETS, 4), y.size // WORD + 3
    lowest = np.zeros((y.size // stride + 2, words), np.uint64)
    _fill_lowest(order, stride, lowest)
    span = (dim - 1) * delay + 1
    has_column = np.zeros(words * WORD, bool)
    has_column[: y.size - span + 1] = unbroken(y, span)
    bits = np.packbits(has_column, bitorder="little").view("<u8")
    return Matrix(stretches, order, lowest, stride, unbroken(x, span), bits, dim, delay, band)


def unbroken(values: Floats, span: int) -> Array:
    marked = np.zeros(values.size - span + 1, bool)
    marked[unbroken_starts(values, span)] = True
    return marked


def vertical_lines(matrix: Matrix, workers: int | None) -> Lines:
    return _lines(matrix, 0, 0, workers)


def diagonal_lines(matrix: Matrix, first: int, workers: int | None) -> Lines:
    """On the diagonals from `first` upwards, where the main one is 0."""
    return _lines(matrix, 1, first, workers)


def _lines(matrix: Matrix, slope: int, offset: int, workers: int | None) -> Lines:
    words = matrix.order.size // WORD + 1
    parts = worker_count(workers_for(matrix.order.size, workers))

    def scan(span: tuple[int, int]) -> Ints:
        counts = np.zeros(matrix.has_row.size + 2, np.int64)
        _scan(matrix, slope, offset + span[0] * WORD, span[1] - span[0], counts)
        return counts

    # Diagonals shorten towards the corner, so they need more pieces to share out evenly.
    size = max(-(-words // (parts * (1 + slope))), 32) if parts > 1 else words
    counts = np.sum(run_all(scan, spans(words, min(size, _WIDEST_STRIP)), parts), axis=0)
    points, counts[0] = int(counts[0]), 0
    counts[1] = points - counts @ np.arange(counts.size)
    return Lines(points, counts)


def picture(matrix: Matrix, columns: int, pixels: int) -> Floats:
    """The share of recurrent pairs in each cell of a grid at most `pixels` wide and high."""
    down, across = (
        np.arange(min(size, pixels) + 1) * size // min(size, pixels)
        for size in (matrix.has_row.size, columns)
    )
    counts = np.zeros((down.size - 1, across.size - 1))
    _paint(matrix, down, across, counts)
    return counts / np.outer(np.diff(down), np.diff(across))


@kernel(_nrt=False)
def _fill_lowest(order: Ints, stride: int, lowest: Array) -> None:
    for k in range(1, len(lowest)):
        row, before = lowest[k], lowest[k - 1]
        for w in range(row.size):
            row[w] = before[w]
        for t in order[(k - 1) * stride : k * stride]:
            row[t >> 6] |= ONE << np.uint64(t & 63)


@kernel(_nrt=False)
def _keep(row: Array, source: Array, shift: int, words: int) -> None:
    """Intersect `row` with `source` from its bit `shift` on, which is under 64."""
    right, left, following = np.uint64(shift), np.uint64(63 - shift), source[1:]
    for w in range(words):
        row[w] &= (source[w] >> right) | (following[w] << left << ONE)


@kernel(_nrt=False)
def _row(matrix: Matrix, i: int, first: int, row: Array, spare: Array) -> None:
    """Fill `row` with the matrix's row `i`, from column `first` on."""
    stretches, order, lowest, stride, has_row, has_column, dim, delay, band = matrix
    is_there = i < has_row.size and has_row[i]
    words = max(min(row.size, (order.size - (dim - 1) * delay - first + 63) >> 6), 0) * is_there
    for w in range(row.size):
        row[w] = ~np.uint64(0) if w < words else np.uint64(0)
    if not words:
        return
    _keep(row, has_column[first >> 6 :], first & 63, words)
    for c in range(dim):
        start, low, high = (
            first + c * delay,
            stretches[i + c * delay, 0],
            stretches[i + c * delay, 1],
        )
        near_low, near_high = (low + stride // 2) // stride, (high + stride // 2) // stride
        inner, outer = lowest[near_low, start >> 6 :], lowest[near_high, start >> 6 :]
        for w in range(words + 1):
            spare[w] = inner[w] ^ outer[w]
        for exact, near in ((low, near_low * stride), (high, near_high * stride)):
            for t in order[min(exact, near) : max(exact, near)]:
                # A sample outside these columns goes to a word that is never read.
                word = min(np.uint64((t >> 6) - (start >> 6)), np.uint64(words + 1))
                spare[word] ^= ONE << np.uint64(t & 63)
        _keep(row, spare, start & 63, words)
    for j in range(max(i - band + 1 - first, 0), min(i + band - first, words * WORD)):
        row[j >> 6] &= ~(ONE << np.uint64(j & 63))


@kernel
def _scan(matrix: Matrix, slope: int, first: int, words: int, counts: Ints) -> None:
    """Count the lines of two points or more down a strip, which may slant, and at 0 all points."""
    now, last, before = (
        np.zeros(words, np.uint64),
        np.zeros(words, np.uint64),
        np.zeros(words, np.uint64),
    )
    spare, starts = np.zeros(words + 2, np.uint64), np.empty(words * WORD, np.int32)
    busy, points = np.empty(words + 1, np.uint32), 0
    for i in range(matrix.has_row.size + 1):
        _row(matrix, i, first + slope * i, now, spare)
        count = np.uint64(0)
        for w in range(words):
            points += bit_count(now[w])
            busy[count] = w
            count += np.uint64(last[w] & (now[w] ^ before[w]) != 0)
        for k in range(count):
            w = busy[k]
            # A line's second point and its end are met in one loop, to halve the wrong guesses.
            events = last[w] & (now[w] ^ before[w])
            while events:
                bit = np.uint64(lowest_bit(events))
                column, has_ended = np.uint64(w) * np.uint64(WORD) + bit, (before[w] >> bit) & ONE
                counts[np.uint64(i - starts[column]) * has_ended] += 1
                starts[column] = i - 1
                events &= events - ONE
        now, last, before = before, now, last
    counts[0] = points


@kernel
def _paint(matrix: Matrix, down: Ints, across: Ints, counts: Floats) -> None:
    row = np.zeros(across[-1] // WORD + 1, np.uint64)
    spare = np.zeros(row.size + 2, np.uint64)
    for pixel in range(len(counts)):
        for i in range(down[pixel], down[pixel + 1]):
            _row(matrix, i, across[0], row, spare)
            w = whole = passed = 0
            for k in range(counts.shape[1]):
                edge = across[k + 1]
                while w < edge >> 6:
                    whole, w = whole + bit_count(row[w]), w + 1
                reached = whole + bit_count(row[w] & ((ONE << np.uint64(edge & 63)) - ONE))
                counts[pixel, k] += reached - passed
                passed = reached
