"""Lempel–Ziv complexity (1976): how many phrases spell a sequence, each a copy and one symbol."""

import numpy as np

from chaostat._core.arrays import Array, Floats
from chaostat._core.errors import LimitError
from chaostat._core.jit import kernel
from chaostat._core.options import one_of
from chaostat.measures.epochs import Epochs, check_rounding
from chaostat.measures.estimator import Estimates, Estimator

THRESHOLDS = ("median", "mean")
MOST_SYMBOLS = 256
_MOST_ENTRIES = 1_000_000_000


class LempelZiv(Estimator):
    label = "Lempel–Ziv complexity"

    def __init__(self, threshold: str | None, normalize: bool, rounding: str) -> None:
        self.threshold = None if threshold is None else one_of("threshold", threshold, THRESHOLDS)
        self.normalize, self.rounding = normalize, check_rounding(rounding)

    def many(self, epochs: Epochs) -> Estimates:
        rows, present = epochs.scaled.values, epochs.scaled.present
        reasons, sizes = epochs.unusable(self.shortest), np.full(len(rows), 2)
        if len(reasons) == len(rows):
            return Estimates(np.full((len(rows), 1), np.nan), reasons)
        if self.threshold is None:
            symbols = np.empty(rows.shape, np.uint16)
            for row, values in enumerate(rows):
                levels = np.unique(values[~np.isnan(values)])
                sizes[row], symbols[row] = max(levels.size, 2), np.searchsorted(levels, values)
        else:
            symbols = self._is_high(epochs).astype(np.uint16)
        gap = int(sizes.max())
        if gap > MOST_SYMBOLS:
            raise LimitError(
                f"The series has {gap:,} distinct values, past the limit of {MOST_SYMBOLS} "
                'symbols. Pass threshold="median", or bin it first.'
            )
        has_gaps = bool(present.min() < rows.shape[1])
        if has_gaps:
            symbols[np.isnan(rows)] = gap
        width = gap + has_gaps + 2
        if 2 * rows.shape[1] * width > _MOST_ENTRIES:
            raise LimitError(
                f"With {gap} symbols, the limit is {_MOST_ENTRIES // 2 // width:,} values. "
                "Pass a stretch, or window=."
            )
        states, values = np.empty((2 * rows.shape[1] + 2, width), np.uint32), np.empty(len(rows))
        _count_each(symbols, gap, states, values)
        if self.normalize:
            counts = np.maximum(present, 1)
            values *= np.log(counts) / np.log(sizes) / counts
        values[list(reasons)] = np.nan
        return Estimates(values[:, None], reasons)

    def _is_high(self, epochs: Epochs) -> Array:
        rows, present = epochs.scaled.values, epochs.scaled.present
        if self.threshold == "mean":
            return rows > epochs.scaled.means[:, None]
        # What is above the lower of two middle values is above their mean.
        middles = (present[:, None] - 1) // 2
        medians = np.take_along_axis(np.partition(rows, np.unique(middles)), middles, 1)
        is_above, is_tied = rows > medians, rows == medians
        above, tied = (
            np.array([np.count_nonzero(row) for row in each]) for each in (is_above, is_tied)
        )
        # Unrounded, the tied values would be shared out to make equal halves: follow most.
        lifted = 2 * above + tied < present
        if lifted.any():
            lifted &= epochs.steps(self.rounding) > 0
        return is_above | (is_tied & (lifted | (above == 0))[:, None])


@kernel(_nrt=False)
def _count_each(rows: Array, gap: int, states: Array, counts: Floats) -> None:
    for row in range(len(rows)):
        for state in range(len(states)):
            for place in range(states.shape[1]):
                states[state, place] = 0
        counts[row] = _count_phrases(rows[row], gap, states)


@kernel(_nrt=False)
def _count_phrases(symbols: Array, gap: int, states: Array) -> int:
    """Grow a suffix automaton, which gives the longest suffix so far that has occurred before.

    A row of `states` is a suffix link, a length and the transitions. Row 1 is the root, 0 is none.
    """
    root, none = np.uint32(1), np.uint32(0)
    last, made, phrases, start = root, root, 0, 0
    for t in range(symbols.size):
        column, state = np.uint64(symbols[t] + 2), last
        last = made = np.uint32(made + 1)
        states[last, 1] = t + 1
        while state != none and states[state, column] == none:
            states[state, column] = last
            state = states[state, 0]
        link, repeated = root, 0
        if state != none:
            link, repeated = states[state, column], states[state, 1] + 1
            if states[link, 1] != repeated:
                made = np.uint32(made + 1)
                for place in range(states.shape[1]):
                    states[made, place] = states[link, place]
                states[made, 1] = repeated
                while state != none and states[state, column] == link:
                    states[state, column] = made
                    state = states[state, 0]
                states[link, 0] = link = made
        states[last, 0] = link
        if symbols[t] == gap:
            phrases, start = phrases + (start < t), t + 1
        elif repeated <= t - start:
            phrases, start = phrases + 1, t + 1
    return phrases + (start < symbols.size)
