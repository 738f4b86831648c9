"""Counting the pairs of templates that lie within a radius in every coordinate.

The values within a radius of a sample are an interval of ranks. Templates are sorted by their first
coordinate and cut into blocks. For each block and coordinate, a table holds the set of templates
below each rank, as bits. Two rows give an interval's set, and the sets' intersection the matches.
"""

from typing import NamedTuple

import numpy as np

from chaostat._core.arrays import Array, Floats, Ints
from chaostat._core.jit import kernel
from chaostat._core.threads import run_all, spans
from chaostat.measures.bits import ONE, WORD, WORDS, bit_count, full_set, narrowed, set_size

_BLOCK = WORDS * WORD
_QUERIES_A_TASK = 64 * _BLOCK


class Templates(NamedTuple):
    levels: Floats
    """The distinct values of the series, ascending."""
    ranks: Array
    """A row for each template, in sorted order: the level of each coordinate."""


@kernel
def ranked(values: Floats, order: Ints) -> tuple[Floats, Array]:
    """The distinct values, and each sample's place among them: -1 at a gap."""
    levels, ranks, count = np.empty(values.size), np.empty(values.size, np.int32), 0
    last = np.nan
    for t in order:
        value = values[t]
        if value == value:
            levels[count] = value
            count += value != last
            ranks[t], last = count - 1, value
        else:
            ranks[t] = -1
    return levels[:count], ranks


@kernel
def templates(values: Floats, order: Ints, length: int, delay: int) -> Templates:
    """Every `length` values, `delay` apart, whose span holds no gap."""
    levels, ranks = ranked(values, order)
    reach, count, run = (length - 1) * delay, 0, 0
    starts, spare = np.empty(values.size, np.int32), np.empty(values.size, np.int32)
    for t in range(values.size):
        run = run + 1 if ranks[t] >= 0 else 0
        starts[count] = t - reach
        count += run > reach
    # With few levels, sort by every coordinate, so that equal templates can share their count.
    places = np.empty(levels.size + 1, np.int32)
    for c in range(length - 1 if 50 * levels.size < values.size else 0, -1, -1):
        column = ranks[c * delay :]
        for level in range(places.size):
            places[level] = 0
        for i in range(count):
            places[column[starts[i]] + 1] += 1
        for level in range(levels.size):
            places[level + 1] += places[level]
        for i in range(count):
            level = column[starts[i]]
            spare[places[level]] = starts[i]
            places[level] += 1
        starts, spare = spare, starts
    rows = np.empty((count, length), np.int32)
    for i in range(count):
        for c in range(length):
            rows[i, c] = ranks[starts[i] + c * delay]
    return Templates(levels, rows)


@kernel
def intervals(centres: Floats, levels: Floats, radii: Floats) -> Array:
    """For each radius and ascending centre, the first level within reach and the first beyond."""
    found = np.empty((radii.size, centres.size, 2), np.int32)
    for k in range(radii.size):
        # Two merges side by side, without branches, which could not be predicted.
        i = j = low = high = np.uint64(0)
        while i < centres.size or j < centres.size:
            if i < centres.size:
                found[k, i, 0] = low
                passes = low < levels.size and centres[i] - levels[low] > radii[k]
                low, i = low + np.uint64(passes), i + np.uint64(not passes)
            if j < centres.size:
                found[k, j, 1] = high
                passes = high < levels.size and levels[high] - centres[j] <= radii[k]
                high, j = high + np.uint64(passes), j + np.uint64(not passes)
    return found


def matches_of_each(
    queries: Templates, targets: Templates, radii: Floats, workers: int | None, halve: bool = False
) -> Array:
    """Count each query's matches, without its last coordinate and with it: (radii, 2, queries).

    A template matches itself. With `halve`, for one set against itself, only the totals are right.
    """
    reach = intervals(queries.levels, targets.levels, radii)
    counts = np.zeros((radii.size, 2, len(queries.ranks)), np.int32)
    run_all(
        lambda span: _count(queries.ranks, targets, reach, halve, *span, counts),
        spans(len(queries.ranks), _QUERIES_A_TASK),
        workers,
    )
    return counts


def pair_counts(
    rows: Floats, orders: Ints, radii: Floats, length: int, delay: int, workers: int | None
) -> Floats:
    """For each series, the pairs of different templates that match: shape (series, radii, 2).

    `radii` has a row for each series. Those from the first NaN on are passed over.
    """
    totals = np.zeros((*radii.shape, 2))
    if rows.shape[1] <= _QUERIES_A_TASK:
        _count_rows(rows, orders, radii, length, delay, totals)
        return totals
    for values, order, wanted, total in zip(rows, orders, radii, totals, strict=True):
        own = templates(values, order, length, delay)
        counts = matches_of_each(own, own, wanted[~np.isnan(wanted)], workers, halve=True)
        total[: len(counts)] = (counts.sum(axis=2, dtype=np.int64) - len(own.ranks)) / 2
    return totals


@kernel
def _count_rows(
    rows: Floats, orders: Ints, radii: Floats, length: int, delay: int, totals: Floats
) -> None:
    for row in range(len(rows)):
        wanted = 0
        while wanted < radii.shape[1] and radii[row, wanted] == radii[row, wanted]:
            wanted += 1
        own = templates(rows[row], orders[row], length, delay)
        size = len(own.ranks)
        reach = intervals(own.levels, own.levels, radii[row, :wanted])
        counts = np.zeros((wanted, 2, size), np.int32)
        _count(own.ranks, own, reach, size >= 0, size - size, size, counts)  # No literal types.
        for k in range(wanted):
            for side in range(2):
                total = 0
                for i in range(size):
                    total += counts[k, side, i]
                totals[row, k, side] = (total - size) / 2


@kernel
def _count(
    queries: Array,
    targets: Templates,
    reach: Array,
    halve: bool,
    first: int,
    stop: int,
    counts: Array,
) -> None:
    ranks, length = targets.ranks, queries.shape[1]
    # Equal queries share a count, except across the edge of a block, where the halving changes.
    leaders, size = np.empty(stop - first + 1, np.int64), 0
    for i in range(first, stop):
        is_new = i % _BLOCK == 0
        for c in range(length):
            is_new |= queries[i, c] != queries[i - 1, c]
        leaders[size] = i
        size += is_new
    leaders[size] = stop
    wanted = np.empty((len(reach), size, length, 2), np.uint32)
    for k in range(len(reach)):
        for i in range(size):
            for c in range(length):
                level = np.uint32(queries[np.uint64(leaders[i]), c])
                wanted[k, i, c, 0], wanted[k, i, c, 1] = reach[k, level, 0], reach[k, level, 1]
    found = np.zeros((len(reach), size, 2), np.int32)
    held = np.empty((length, targets.levels.size // WORD + 1, 2), np.uint64)
    below = np.empty((length, _BLOCK + 1, WORDS), np.uint64)
    begins, ends = np.zeros(len(reach), np.int64), np.zeros(len(reach), np.int64)
    for start in range(first if halve else 0, len(ranks), _BLOCK):
        block, is_tabulated = ranks[start : start + _BLOCK], False
        last = start + _BLOCK if halve else stop
        for k in range(len(reach)):
            begin, end = begins[k], ends[k]
            while begin < size and wanted[k, begin, 0, 1] <= block[0, 0]:
                begin += 1
            while end < size and leaders[end] < last and wanted[k, end, 0, 0] <= block[-1, 0]:
                end += 1
            begins[k], ends[k] = begin, end
            if begin < end:
                if not is_tabulated:
                    _tabulate(block, held, below)
                    is_tabulated = True
                part = slice(begin, end)
                _ask(held, below, wanted[k, part], leaders[part], start * halve, found[k, part])
    for k in range(len(reach)):
        for i in range(size):
            for place in range(np.uint64(leaders[i]), np.uint64(leaders[i + 1])):
                counts[k, 0, place], counts[k, 1, place] = found[k, i, 0], found[k, i, 1]


@kernel(_nrt=False)
def _ask(
    held: Array, below: Array, wanted: Array, places: Ints, doubled: int, found: Array
) -> None:
    """Add a block's matches. Those of a query placed before `doubled` stand for both orders."""
    for i in range(len(wanted)):
        longer = shorter = full_set()
        for c in range(wanted.shape[1]):
            low, high = _place(held, c, wanted[i, c, 0]), _place(held, c, wanted[i, c, 1])
            shorter, longer = longer, narrowed(longer, below[c, low], below[c, high])
        times = 1 + (places[i] < doubled)
        found[i, 0] += times * set_size(shorter)
        found[i, 1] += times * set_size(longer)


@kernel(_nrt=False)
def _tabulate(block: Array, held: Array, below: Array) -> None:
    """`held` marks the ranks that the block holds, beside how many it holds before each word."""
    for c in range(block.shape[1]):
        for w in range(held.shape[1]):
            held[c, w, 0] = 0
        for j in range(len(block)):
            held[c, np.uint64(block[j, c] >> 6), 0] |= ONE << np.uint64(block[j, c] & 63)
        distinct = 0
        for w in range(held.shape[1]):
            held[c, w, 1] = distinct
            distinct += bit_count(held[c, w, 0])
        table = below[c]
        for place in range(distinct + 1):
            for w in range(WORDS):
                table[place, w] = 0
        for j in range(len(block)):
            table[_place(held, c, np.uint32(block[j, c])) + ONE, j >> 6] |= ONE << np.uint64(j & 63)
        for place in range(distinct):
            for w in range(WORDS):
                table[place + 1, w] |= table[place, w]


@kernel(_nrt=False)
def _place(held: Array, c: int, rank: np.uint32) -> np.uint64:
    """How many of the block's distinct ranks are below `rank`."""
    word, bit = np.uint64(rank >> 6), np.uint64(rank & 63)
    return held[c, word, 1] + np.uint64(bit_count(held[c, word, 0] & ((ONE << bit) - ONE)))
