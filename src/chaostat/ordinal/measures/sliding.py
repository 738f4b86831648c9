"""Entropy in a sliding window, from counts that are updated as the window moves."""

import math

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from chaostat._core.arrays import Array, Floats, Ints
from chaostat._core.jit import kernel
from chaostat._core.threads import run_all, spans
from chaostat.ordinal.measures.batch import (
    ALPHABET,
    COLUMNS,
    NATS,
    SKIPPED,
    TIED,
    WINDOWS,
    summarise_rows,
)
from chaostat.ordinal.patterns.alphabet import alphabet_size
from chaostat.ordinal.patterns.codes import FLAT, PLACES
from chaostat.ordinal.patterns.counts import index_codes
from chaostat.ordinal.patterns.shannon import shannon
from chaostat.ordinal.patterns.windows import PIECE, tasks, window_codes, window_count
from chaostat.ordinal.ties.rules import (
    ACTIONS,
    BY_UNTIED,
    EVENLY,
    FIRST,
    LARGEST_TABULATED_DIM,
    table_for,
    weigh,
    whole_table,
)


def summarise_sliding(
    x: Array, offsets: Ints, ties: str, window: int, step: int, workers: int | None = None
) -> Floats:
    """Summarise `x[k * step : k * step + window]` for each k, as `summarise_rows` would."""
    dim, count = offsets.size, window_count(window, offsets)
    views = sliding_window_view(x, window)[::step]
    if 4 * step >= count:
        return summarise_rows(views, offsets, ties, workers)
    rule = "time_ordered" if ties == "auto" else ties
    summary = np.empty((len(views), COLUMNS))
    summary[:, ALPHABET] = alphabet_size(dim, ties)

    def fill(span: tuple[int, int]) -> None:
        rows = window_codes(x[span[0] * step : (span[1] - 1) * step + window], offsets)
        flat = FLAT.item(dim)
        if dim <= LARGEST_TABULATED_DIM:
            table = whole_table(dim, rule)
        else:
            codes, rows = index_codes(rows, dim)
            table = table_for(codes[codes < PLACES[dim]], dim, rule)[0]
            flat = int(np.searchsorted(codes, flat)) if flat in codes else -1
        ways = np.diff(table.starts) if ties == "random" else np.ones(1, np.uint32)
        unit = int(np.lcm.reduce(ways[ways > 0], dtype=np.int64, initial=1))
        action, size = ACTIONS.get(rule, FIRST), table.symbols.size
        _slide(rows, count, step, *table[:3], action, size, unit, flat, summary[slice(*span)])

    def redo(chosen: Ints) -> None:
        summary[chosen] = summarise_rows(views[chosen], offsets, ties, workers)

    run_all(fill, tasks(len(views), 8 * dim * step, workers), workers)
    if ties == "auto":
        tied = summary[:, TIED].nonzero()[0]
        groups = [tied[slice(*span)] for span in spans(tied.size, PIECE // window + 1)]
        run_all(redo, groups, workers)
    return summary


@kernel
def _slide(
    rows: Ints,
    count: int,
    step: int,
    starts: Array,
    targets: Array,
    tied: Array,
    action: int,
    size: int,
    unit: int,
    flat: int,
    summary: Floats,
) -> None:
    """A window weighs `unit`, and sums are whole numbers, so no error builds up along the way."""
    gap, scale = tied.size, 2.0**61 / (count * (math.log(count) + 1))
    weights, terms = np.zeros(size, np.int64), np.zeros(size, np.int64)
    changed, marks = np.empty(size + 1, np.int64), np.full(size, -1, np.int64)
    # Only the data-driven rule needs the list of rows present, to spread their ties anew.
    present, present_counts = np.empty(count + 1, np.int64), np.zeros(count + 1, np.int64)
    slots = np.zeros(gap if action == BY_UNTIED else 0, np.int64)
    spread, prior = np.empty(size), np.empty(size)
    listed = total = term_sum = ties = gaps = flats = 0
    for k in range(summary.shape[0]):
        changes = 0
        for sign in (-1, 1):
            stop = k * step + (count if sign > 0 else 0)
            for t in range(stop - step if k else 0, stop):
                row = np.uint64(rows[np.uint64(t)])
                if row == np.uint64(gap):
                    gaps += sign
                    continue
                ties += sign * tied[row]
                flats += sign * (np.int64(row) == flat)
                if action == BY_UNTIED:
                    slot = slots[row]
                    if slot >= listed or present[slot] != np.int64(row):
                        slot, slots[row] = listed, listed
                        present[slot], present_counts[slot] = row, 0
                        listed += 1
                    present_counts[slot] += sign
                    if present_counts[slot] == 0:
                        listed -= 1
                        present[slot] = present[listed]
                        present_counts[slot] = present_counts[listed]
                        slots[present[slot]] = slot
                first, ways, share = starts[row], 1, unit
                if action == EVENLY:
                    ways = starts[row + np.uint64(1)] - np.int64(first)
                    share = unit // ways
                elif action != FIRST:
                    share *= not tied[row]
                total += sign * share * ways
                for way in range(ways):
                    symbol = targets[np.uint64(first + way)]
                    weights[symbol] += sign * share
                    changed[np.uint64(changes)] = symbol
                    changes += marks[symbol] != k
                    marks[symbol] = k
        for i in range(changes):
            weight = weights[changed[i]] / unit
            term = np.int64(scale * weight * math.log(weight)) if weight > 0 else 0
            term_sum += term - terms[changed[i]]
            terms[changed[i]] = term
        nats = math.log(total / unit) - term_sum / scale / (total / unit) if total else math.nan
        if action == BY_UNTIED and ties:
            weigh(present[:listed], present_counts, starts, targets, tied, action, spread, prior)
            nats = shannon(spread)
        summary[k, NATS] = math.nan if flats + gaps == count else (0.0 if nats < 1e-14 else nats)
        summary[k, WINDOWS], summary[k, TIED], summary[k, SKIPPED] = count - gaps, ties, gaps
