"""The ordinal entropies as estimators. They read the raw values, in one pass and without a copy."""

import contextlib
import math
from collections.abc import Callable, Sequence
from functools import partial, reduce
from typing import Any

import numpy as np

from chaostat._core.arrays import Array, Floats
from chaostat._core.errors import InputError, warn
from chaostat._core.options import number_between, one_of
from chaostat.measures.epochs import Epochs
from chaostat.measures.estimator import Estimates, Estimator, Fields, Piecewise, warn_of_unanswered
from chaostat.ordinal.measures import amplitude
from chaostat.ordinal.measures.assignment import Assignment, assign
from chaostat.ordinal.measures.batch import (
    COLUMNS,
    NATS,
    SKIPPED,
    TIED,
    WINDOWS,
    entropy_of,
    summarise_rows,
    summarise_series,
    summary_of,
    summary_or_nan,
)
from chaostat.ordinal.measures.chunked import MOST_PASSES, ChunkedCounts
from chaostat.ordinal.measures.distribution import Distribution
from chaostat.ordinal.measures.functionals import entropy_unit
from chaostat.ordinal.measures.network import network
from chaostat.ordinal.measures.sliding import summarise_sliding
from chaostat.ordinal.patterns.alphabet import alphabet_size
from chaostat.ordinal.patterns.counts import NoPatternsError
from chaostat.ordinal.patterns.windows import window_offsets
from chaostat.ordinal.ties.rules import RULES
from chaostat.recording.series import refuse_gap

WINDOWS_A_PATTERN = 5
MOST_TIED_FOR_DATA_DRIVEN = 0.35
_NO_PATTERNS = "The series is constant, or holds no usable window."
_VALUES_A_BLOCK = 2**19


class OrdinalEntropy(Estimator):
    """The numbers are the columns of a summary. One series without patterns is an error."""

    def __init__(self, dim: int, delay: int, ties: str, normalize: bool, base: float) -> None:
        self.offsets = window_offsets(dim, delay)
        self.dim, self.delay = self.offsets.size, self.offsets.item(1)
        self.ties = one_of("ties", ties, RULES)
        unit = entropy_unit(1, False, base)
        self.unit = None if normalize else unit
        self.shortest = self.offsets.item(-1) + 1

    def summary(self, values: Array, nan_policy: str, workers: int | None) -> Sequence[float]:
        raise NotImplementedError

    def describe(
        self,
        values: Array,
        partner: Array | None = None,
        *,
        nan_policy: str = "omit",
        workers: int | None = None,
    ) -> Fields:
        nats, windows, tied, _, size = self.summary(values, nan_policy, workers)
        self._warn(windows, tied / windows)
        return {"value": nats / self.unit if self.unit else min(nats / math.log(size), 1.0)}

    def many(self, epochs: Epochs) -> Estimates:
        height, length = epochs.raw.shape
        if length >= self.shortest:
            return self._estimates(self._summaries(epochs.raw, epochs.workers))
        blank = np.zeros((height, COLUMNS))
        blank[:, NATS] = np.nan
        return Estimates(blank, epochs.unusable(self.shortest))

    def check_axis(self, length: int) -> None:
        if length < self.shortest:
            raise InputError(
                f"The series are too short: time is taken to run along an axis of {length:,} "
                f"values, and one window spans {self.shortest:,}. For columns, pass axis=0."
            )

    def caveats(self, numbers: Floats) -> None:
        """Warn of the shortest and the most tied."""
        answered = ~np.isnan(numbers[:, NATS])
        if answered.any():
            windows = numbers[answered, WINDOWS]
            self._warn(windows.min(), (numbers[answered, TIED] / windows).max())

    def _summaries(self, rows: Array, workers: int | None) -> Floats:
        summaries = np.full((len(rows), COLUMNS), np.nan)
        for summary, row in zip(summaries, rows, strict=True):
            with contextlib.suppress(NoPatternsError):
                summary[:] = self.summary(row, "omit", workers)
        return summaries

    def _estimates(self, summaries: Floats) -> Estimates:
        summaries[:, NATS] = entropy_of(summaries, self.unit)
        unanswered = np.isnan(summaries[:, NATS]).nonzero()[0].tolist()
        return Estimates(summaries, dict.fromkeys(unanswered, _NO_PATTERNS))

    def _warn(self, windows: float, tied_share: float) -> None:
        warn_of_caveats(self.dim, self.ties, windows, tied_share)


class PermutationEntropy(OrdinalEntropy):
    label = "entropy"
    gap_column = SKIPPED

    def summary(self, values: Array, nan_policy: str, workers: int | None) -> Sequence[float]:
        return summarise_series(values, self.offsets, self.ties, nan_policy, workers)

    def sliding(self, values: Array, window: int, step: int, workers: int | None) -> Estimates:
        return self._estimates(
            summarise_sliding(values, self.offsets, self.ties, window, step, workers)
        )

    def piecewise(self, nan_policy: str, workers: int | None) -> Piecewise:
        passes = MOST_PASSES if self.ties == "auto" else 1
        return Piecewise(
            passes,
            partial(self._tally, nan_policy, workers),
            _merge,
            partial(self._finish, nan_policy),
        )

    def rows_at_once(self, length: int) -> int:
        return max(_VALUES_A_BLOCK // max(length, 1), 1)

    def _summaries(self, rows: Array, workers: int | None) -> Floats:
        return summarise_rows(rows, self.offsets, self.ties, workers)

    def _tally(
        self, nan_policy: str, workers: int | None, values: Array, start: int, previous: Any
    ) -> Array:
        """One pass over one chunk of time. A series that needs no more keeps its last state."""
        states = np.empty(values.shape[:-1], object)
        for index in np.ndindex(states.shape):
            if previous is None:  # Only the whole of a channel shows whether it is gappy or empty.
                blank = ChunkedCounts(
                    self.dim, self.delay, nan_policy="omit" if index else nan_policy
                )
            elif (following := previous[index].next_pass()) is not None:
                blank = following
            else:
                states[index] = previous[index] if start == 0 else previous[index].at(start)
                continue
            states[index] = blank.at(start).update(values[index], workers=workers)
        return states

    def _finish(self, nan_policy: str, states: Array) -> Floats:
        summaries = np.empty((states.size, COLUMNS))
        for summary, (index, state) in zip(summaries, np.ndenumerate(states), strict=True):
            estimate = partial(state.distribution, self.ties)
            summary[:] = summary_or_nan(estimate) if index else summary_of(estimate())
            if nan_policy == "raise" and state.first_gap is not None and summary[WINDOWS]:
                refuse_gap((*index, state.first_gap))
        found = self._estimates(summaries)
        warn_of_unanswered(found, "series", states.shape)
        self.caveats(summaries)
        return summaries[:, NATS].reshape(states.shape)


class WeightedEntropy(OrdinalEntropy):
    label = "weighted entropy"
    weigh: Callable[[Array, Assignment], Distribution] = staticmethod(amplitude.by_variance)

    def summary(self, values: Array, nan_policy: str, workers: int | None) -> Sequence[float]:
        found = assign(values, self.dim, self.delay, self.ties, nan_policy, workers)
        return summary_of(self.weigh(values, found))


class AmplitudeAwareEntropy(WeightedEntropy):
    label = "amplitude-aware entropy"

    def __init__(
        self,
        dim: int,
        delay: int,
        balance: float,
        origin: float | None,
        ties: str,
        normalize: bool,
        base: float,
    ) -> None:
        super().__init__(dim, delay, ties, normalize, base)
        balance = float(balance) if balance in (0, 1) else number_between("balance", balance, 0, 1)
        if origin is not None:
            origin = number_between("origin", origin, -math.inf)
        self.weigh = partial(amplitude.by_amplitude, balance=balance, origin=origin)


class ConditionalEntropy(OrdinalEntropy):
    label = "conditional entropy"

    def __init__(self, dim: int, delay: int, ties: str, base: float) -> None:
        super().__init__(dim, delay, ties, False, base)

    def summary(self, values: Array, nan_policy: str, workers: int | None) -> Sequence[float]:
        dim, delay = self.dim, self.delay
        found = network(values, dim, delay, delay, self.ties, "rank", nan_policy, workers)
        return found.conditional_entropy(), values.size - dim * delay, 0, 0, 0

    def _warn(self, windows: float, tied_share: float) -> None:
        warn_of_caveats(self.dim + 1, self.ties, windows, tied_share)


def _merge(parts: Sequence[Array]) -> Array:
    return np.asarray(reduce(np.add, parts), object)


def warn_of_caveats(dim: int, ties: str, windows: float, tied_share: float) -> None:
    size = alphabet_size(dim, ties)
    used = round(windows * (1 - tied_share)) if ties == "complete" else int(windows)
    if used < WINDOWS_A_PATTERN * size:
        warn(
            f"The series is short for dimension {dim}: {used:,} windows for {size:,} patterns. "
            f"With under {WINDOWS_A_PATTERN} windows a pattern, entropy is biased low and patterns "
            "go missing by chance."
        )
    if ties == "data_driven" and tied_share >= MOST_TIED_FOR_DATA_DRIVEN:
        warn(
            f"{tied_share:.0%} of the windows are tied. The data-driven rule is not advised from "
            f'{MOST_TIED_FOR_DATA_DRIVEN:.0%} on; ties="auto" is more accurate.'
        )
