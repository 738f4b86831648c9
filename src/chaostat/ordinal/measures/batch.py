"""The entropy of many series, or of the sliding windows of one."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from chaostat._core.arrays import Array, Floats, Ints
from chaostat._core.jit import kernel
from chaostat._core.threads import run_all, worker_count, workers_for
from chaostat.ordinal.measures.distribution import Distribution
from chaostat.ordinal.measures.estimate import distribution
from chaostat.ordinal.patterns.codes import FLAT, PLACES, code_block
from chaostat.ordinal.patterns.counts import NoPatternsError, add_windows, drain, empty_bins
from chaostat.ordinal.patterns.shannon import shannon
from chaostat.ordinal.patterns.windows import PIECE, readable, tasks, window_count
from chaostat.ordinal.ties.auto import NEGLIGIBLE_SHARE
from chaostat.ordinal.ties.crossings import place_crossings
from chaostat.ordinal.ties.excerpt import READ_WHOLE, as_floats
from chaostat.ordinal.ties.flats import has_flat_run
from chaostat.ordinal.ties.mixture import (
    PLACEMENTS,
    consult_experts,
    fitted_gate,
    mix_experts,
    recode_ties,
)
from chaostat.ordinal.ties.rules import (
    ACTIONS,
    AMONG_UNTIED,
    FIRST,
    LARGEST_TABULATED_DIM,
    weigh,
    whole_table,
)
from chaostat.recording.grid import snap_to_grid
from chaostat.recording.ties import BUCKETS, may_have_atom

NATS, WINDOWS, TIED, SKIPPED, ALPHABET, COLUMNS = range(6)
"""The columns of a summary. The entropy is NaN for a series that has no patterns.

The size of the alphabet differs among series, since "auto" keeps real ties.
"""
_FOR_PYTHON, _FOR_EXPERTS = 0, -1
"""These stand for the size of the alphabet while a row is not yet settled."""


def summarise_series(
    x: Array, offsets: Ints, ties: str, nan_policy: str, workers: int | None
) -> Sequence[float]:
    """Summarise one series, or raise what is wrong with it. A short one takes one compiled call."""
    count = window_count(x.size, offsets)
    if workers is not None:
        worker_count(workers)
    if _is_small(x.size, count, offsets.size) and (ties != "auto" or x.size <= READ_WHOLE):
        summary = np.empty((1, COLUMNS))
        _summarise_short(readable(x[None]), offsets, ties, summary)
        found = nats, _, _, skipped, size = summary.tolist()[0]
        if nats == nats and size > 0 and not skipped:
            return found
    dim, delay = offsets.size, offsets.item(1)
    return summary_of(distribution(x, dim, delay, ties, nan_policy=nan_policy, workers=workers))


def summarise_rows(rows: Array, offsets: Ints, ties: str, workers: int | None = None) -> Floats:
    """Summarise each row of a two-dimensional array."""
    dim, (height, length) = offsets.size, rows.shape
    count, summary = window_count(length, offsets), np.empty((height, COLUMNS))
    if not _is_small(length, count, dim):
        summarise_singly(rows, np.arange(height), offsets, ties, summary, workers)
        return summary
    at_once = max(PIECE // length, 16)

    def fill(span: tuple[int, int]) -> None:
        for first in range(*span, at_once):
            part = slice(first, min(first + at_once, span[1]))
            _summarise_short(readable(rows[part]), offsets, ties, summary[part])

    run_all(fill, tasks(height, length * dim, workers), workers)
    unsettled = np.flatnonzero(summary[:, ALPHABET] <= 0)
    summarise_singly(rows, unsettled, offsets, ties, summary, workers)
    return summary


def summarise_singly(
    rows: Array, chosen: Ints, offsets: Ints, ties: str, summary: Floats, workers: int | None
) -> None:
    def fill(row: int) -> None:
        dim, delay = offsets.size, offsets.item(1)
        summary[row] = summary_or_nan(
            lambda: distribution(rows[row], dim, delay, ties, workers=workers)
        )
        if math.isnan(summary[row, NATS]):
            summary[row, SKIPPED] = not np.isfinite(rows[row]).all()

    run_all(fill, chosen.tolist(), workers_for(rows.shape[1], workers))


def summary_or_nan(estimate: Callable[[], Distribution]) -> Sequence[float]:
    try:
        return summary_of(estimate())
    except NoPatternsError:
        return math.nan, 0, 0, 0, 2


def summary_of(found: Distribution) -> Sequence[float]:
    nats = shannon(found.weights)
    return nats, found.windows, found.tied_windows, found.gap_windows, found.alphabet_size


def entropy_of(summary: Floats, unit: float | None) -> Any:
    """The entropies in `unit` nats or, without one, each as a share of its alphabet's largest."""
    if unit is None:
        return np.minimum(summary[..., NATS] / np.log(summary[..., ALPHABET]), 1.0)
    return summary[..., NATS] / unit


def _is_small(length: int, count: int, dim: int) -> bool:
    """Whether a series is short, and its dense histogram still not much larger than it."""
    return (
        dim <= LARGEST_TABULATED_DIM
        and length <= 2 * PIECE
        and PLACES.item(dim) < 64 * count + 1000
    )


def _summarise_short(rows: Array, offsets: Ints, ties: str, summary: Floats) -> None:
    """Do as much as compiled code can."""
    dim, count = offsets.size, rows.shape[1] - offsets.item(-1)
    starts, targets, tied, symbols = whole_table(dim, ties)
    layout = (count, offsets, code_block(dim), starts, targets, tied, symbols.size)
    unsettled = _weigh_rows(rows, *layout, ACTIONS.get(ties, FIRST), summary)
    if unsettled and offsets.item(1) == 1 and rows.shape[1] <= READ_WHOLE:
        _place_rows(readable(as_floats(rows)), *layout, fitted_gate(), summary)


@kernel
def _weigh_rows(
    rows: Array,
    count: int,
    offsets: Ints,
    block: Array,
    starts: Array,
    targets: Array,
    tied: Array,
    size: int,
    action: int,
    summary: Floats,
) -> int:
    """Settle the rows that their counts suffice for, and return how many the experts should see."""
    bins, room = empty_bins(tied.size), min(count, tied.size) + 1
    codes, counts = np.empty(room, np.int64), np.empty(room, np.int64)
    weights, buckets, unsettled = np.empty((3, size)), np.empty(BUCKETS, np.uint32), 0
    for row in range(rows.shape[0]):
        add_windows(rows[row], count, offsets, bins, block)
        found, skipped = drain(bins, tied.size, codes, counts)
        seen = codes[:found]
        ties = weigh(seen, counts, starts, targets, tied, action, weights[0], weights[1])
        flat = found == 1 and codes[0] == FLAT[offsets.size]
        settled = flat or not ties or action != AMONG_UNTIED
        state = size if settled else _FOR_EXPERTS
        if not settled and may_have_atom(rows[row], buckets):
            state = _FOR_PYTHON
        elif not settled and offsets.size == 3:
            crossings = place_crossings(seen, counts, starts, targets, tied, ties, weights)
            state = size if crossings else state
        unsettled += state == _FOR_EXPERTS
        summary[row, NATS] = math.nan if flat else shannon(weights[0])
        summary[row, WINDOWS], summary[row, SKIPPED] = count - skipped, skipped
        summary[row, TIED], summary[row, ALPHABET] = ties, state
    return unsettled


@kernel
def _place_rows(
    rows: Floats,
    count: int,
    offsets: Ints,
    block: Array,
    starts: Array,
    targets: Array,
    tied: Array,
    size: int,
    gate: Floats,
    summary: Floats,
) -> None:
    """Run the experts on each unsettled row that lies on a grid, without a flat run.

    Going through `distribution` gives the same, and takes longer than the experts themselves.
    """
    bins, room = empty_bins(tied.size), min(count, tied.size) + 1
    codes, counts = np.empty(room, np.int64), np.empty(room, np.int64)
    levels, recoded = np.empty(rows.shape[1]), np.empty((4, count), block.dtype)
    for row in range(rows.shape[0]):
        x = rows[row]
        if summary[row, ALPHABET] != _FOR_EXPERTS or has_flat_run(x):
            continue
        add_windows(x, count, offsets, bins, block)
        found = drain(bins, tied.size, codes, counts)[0]
        if summary[row, TIED] > NEGLIGIBLE_SHARE * summary[row, WINDOWS]:
            if not snap_to_grid(x, levels):
                continue
            features, weights = np.zeros(len(gate) - 1), np.zeros((len(PLACEMENTS), size))
            placed, dim = recode_ties(levels, offsets, recoded, features), offsets.size
            consult_experts(
                codes[:found], counts, starts, targets, tied, placed, dim, weights, features
            )
            summary[row, NATS] = shannon(mix_experts(weights, features, dim, gate)[0])
        summary[row, ALPHABET] = size
