"""Counting a series that arrives in chunks, with exactly the result of the whole."""

import copy
from typing import Any, Self

import numpy as np

from chaostat._core.arrays import Array, Floats, Ints
from chaostat._core.errors import InputError
from chaostat._core.options import one_of, whole_number
from chaostat.ordinal.measures.distribution import Distribution
from chaostat.ordinal.measures.estimate import (
    check_varies,
    first_gap,
    under_auto,
    under_rule,
    with_atom,
    with_comparison,
)
from chaostat.ordinal.patterns.alphabet import LABELS
from chaostat.ordinal.patterns.counts import count_windows
from chaostat.ordinal.patterns.windows import window_count, window_offsets
from chaostat.ordinal.ties.auto import resolve, size_of_excerpt
from chaostat.ordinal.ties.excerpt import as_floats, excerpt_positions
from chaostat.ordinal.ties.flats import Runs, count_outside, longest_explained_run
from chaostat.ordinal.ties.rules import RULES
from chaostat.recording.series import NAN_POLICIES, as_numbers, one_series, refuse_gap
from chaostat.recording.ties import find_atom, sampled_positions

COUNTING, SAMPLING, FINDING_RUNS, RECOUNTING = range(4)
MOST_PASSES = 4


class ChunkedCounts:
    """What one pass has found in consecutive chunks. It pickles, and `a + b` joins neighbours.

    One pass serves every named rule. On a series with ties, "auto" needs more: see `next_pass`.
    """

    def __init__(self, dim: int = 3, delay: int = 1, *, nan_policy: str = "raise") -> None:
        self._offsets = window_offsets(dim, delay)
        self.dim, self.delay = self._offsets.size, self._offsets.item(1)
        self.nan_policy = one_of("nan_policy", nan_policy, NAN_POLICIES)
        self._earlier: tuple[Any, ...] = ()
        """The outcome of each finished pass."""
        self._whole_length = 0
        self._aim: Any = None
        """What this pass looks for: positions, the longest explained run, or the flat runs."""
        self.first_gap: int | None = None
        self._clear(0)

    def at(self, start: int) -> Self:
        """An empty state of the same pass, for the chunks from position `start` on."""
        blank = copy.copy(self)
        blank._clear(whole_number("start", start, least=0))
        return blank

    def update(self, chunk: Any, *, workers: int | None = None) -> Self:
        """Take in the next chunk."""
        values = one_series(as_numbers(chunk))
        if values.size:
            start, reach = self.start + self.length, self._offsets.item(-1)
            part = self.at(start)
            if self._stage == COUNTING and (gap := first_gap(values)) is not None:
                part.first_gap = start + gap
                if self.nan_policy == "raise":
                    refuse_gap(start + gap)
            part.length, part._found = values.size, self._scan(values, start, workers)
            part._head, part._tail = values[:reach].copy(), values[-reach:].copy()
            vars(self).update(vars(self + part))
        return self

    def __add__(self, later: Self) -> Self:
        if (self.dim, self.delay, self._stage) != (later.dim, later.delay, later._stage):
            raise InputError("Only counts of one dimension, delay and pass can be joined.")
        if not (self.length and later.length):
            return copy.copy(self if self.length else later)
        end, reach = self.start + self.length, self._offsets.item(-1)
        if self._stage != COUNTING and later.start != end:
            raise InputError(
                f"The counts end at position {end:,} and go on at {later.start:,}. "
                "After the first pass, begin each part with at(start)."
            )
        parts = [self._found, later._found]
        if self._stage in (COUNTING, RECOUNTING):
            parts.append(
                self._scan(np.concatenate((self._tail, later._head)), end - self._tail.size)
            )
        parts = [part for part in parts if part is not None]
        joined = copy.copy(self)
        joined.length += later.length
        joined.first_gap = later.first_gap if self.first_gap is None else self.first_gap
        joined._found = sum(parts[1:], parts[0]) if parts else None
        joined._head = np.concatenate((self._head, later._head))[:reach]
        joined._tail = np.concatenate((self._tail, later._tail))[-reach:]
        return joined

    def next_pass(self) -> Self | None:
        """An empty state to feed the whole series again, or None if "auto" has all it needs."""
        self._check_complete()
        following = self.at(0)
        following._earlier, following._whole_length = (*self._earlier, self._found), self.length
        if self._stage == COUNTING and self._found.census[1]:
            positions = [following._positions(delay)[0] for delay in {1, self.delay}]
            following._aim = np.unique(np.concatenate([*positions, sampled_positions(self.length)]))
        elif self._stage == SAMPLING:
            following._earlier = (*self._earlier, (self._aim, np.concatenate(self._found)))
            following._aim = longest_explained_run(following._excerpt(1))
        elif self._stage == FINDING_RUNS and self._found.flat().size:
            following._aim = self._found.flat()
        else:
            return None
        return following

    def distribution(self, ties: str = "auto", *, labels: str = "index") -> Distribution:
        one_of("ties", ties, RULES)
        one_of("labels", labels, LABELS)
        self._check_complete()
        outcomes: list[Any] = [*self._earlier, self._found, None, None, None]
        counts, _, runs, outside = outcomes[:MOST_PASSES]
        check_varies(counts)
        if ties != "auto" or not counts.census[1]:
            return with_comparison(under_rule(counts, self.delay, ties, labels), counts)
        if self.next_pass() is not None:
            raise InputError(
                'The series has ties, so ties="auto" needs another pass: feed the chunks to '
                "next_pass() until it returns None. A named rule needs no more."
            )
        if found := find_atom(self._sampled(sampled_positions(self.length))):
            result = with_atom(under_rule(counts, self.delay, "distinct"), found)
        else:
            excerpt = self._excerpt(self.delay)
            placement = resolve(counts, self.delay, self.length, excerpt, runs.flat(), outside)
            result = under_auto(placement, self.delay, labels)
        return with_comparison(result, counts)

    def __repr__(self) -> str:
        return (
            f"{type(self).__name__}(dim={self.dim}, delay={self.delay}): "
            f"{self.length:,} values in pass {self._stage + 1}"
        )

    @property
    def _stage(self) -> int:
        return len(self._earlier)

    def _clear(self, start: int) -> None:
        self.start, self.length = start, 0
        self._found: Any = None
        self._head: Array = np.empty(0)
        self._tail = self._head

    def _scan(self, values: Array, start: int, workers: int | None = 1) -> Any:
        if self._stage == SAMPLING:
            first, stop = np.searchsorted(self._aim, (start, start + values.size))
            return (values[self._aim[first:stop] - start],)
        if self._stage == FINDING_RUNS:
            return Runs.find(values, start, self._aim)
        if values.size <= self._offsets[-1]:
            return None
        if self._stage == COUNTING:
            return count_windows(values, self._offsets, workers)
        return count_outside(values, start, self._offsets, self._aim)

    def _positions(self, delay: int) -> tuple[Ints, Ints]:
        size = size_of_excerpt(self._whole_length, self._earlier[COUNTING])
        return excerpt_positions(self._whole_length, size, delay)

    def _sampled(self, positions: Ints) -> Array:
        sampled, values = self._earlier[SAMPLING]
        return values[np.searchsorted(sampled, positions)]

    def _excerpt(self, delay: int) -> Floats:
        positions, breaks = self._positions(delay)
        return as_floats(self._sampled(positions), breaks)

    def _check_complete(self) -> None:
        if self._stage != COUNTING and (self.start, self.length) != (0, self._whole_length):
            raise InputError(
                f"This pass has seen {self.length:,} values, and the first saw "
                f"{self._whole_length:,}. Feed it the whole series."
            )
        window_count(self.length, self._offsets)
