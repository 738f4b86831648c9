"""Counts of patterns in consecutive blocks of windows. Raw values are never cut or joined."""

from collections.abc import Callable

import numpy as np

from chaostat._core.arrays import Array, Floats, Ints
from chaostat._core.errors import InputError
from chaostat._core.threads import run_all
from chaostat.ordinal.measures.distribution import Distribution
from chaostat.ordinal.patterns.counts import Counts, count_windows, merged
from chaostat.ordinal.patterns.windows import window_count, window_offsets
from chaostat.ordinal.ties.flats import without_flats

FEWEST_BLOCKS = 8
_THREADED_FROM = 200_000


def block_number(length: int, dim: int, delay: int, most: int) -> int:
    """A power of two up to `most`, such that blocks are long beside a window."""
    windows, span = window_count(length, window_offsets(dim, delay)), (dim - 1) * delay + 1
    if windows < FEWEST_BLOCKS * span:
        raise InputError(
            f"The series is too short to judge its sampling error: it has {windows:,} windows, and "
            f"{FEWEST_BLOCKS * span:,} are needed at this dimension and delay."
        )
    while most > FEWEST_BLOCKS and windows < most * 8 * span:
        most //= 2
    return most


def count_blocks(x: Array, whole: Distribution, blocks: int, workers: int | None) -> list[Counts]:
    offsets = window_offsets(whole.dim, whole.delay)
    edges = np.arange(blocks + 1) * window_count(x.size, offsets) // blocks

    def count(block: int) -> Counts:
        start, stop = edges[block : block + 2].tolist()
        values = without_flats(x[start : stop + offsets[-1]], start, whole.findings.flat_bounds)
        return count_windows(values, offsets, 1)

    return run_all(count, range(blocks), workers if x.size > _THREADED_FROM else 1)


def selector(blocks: list[Counts]) -> tuple[Counts, Callable[[Floats], Ints]]:
    """Return the total, and a function that adds up the blocks marked 1, on the total's codes."""
    from scipy.sparse import csc_array

    total = merged(blocks)
    rows = np.searchsorted(total.codes, np.concatenate([block.codes for block in blocks]))
    starts = np.cumsum([0] + [block.codes.size for block in blocks])
    counts = np.concatenate([block.counts for block in blocks])
    matrix = csc_array((counts, rows, starts), (total.codes.size, len(blocks)))
    table = matrix.toarray().astype(np.float64) if total.codes.size <= 1000 else matrix
    return total, lambda marks: (table @ marks).astype(np.int64)
