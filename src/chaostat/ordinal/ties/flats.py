"""Runs of one value that rounding cannot explain: flat lines, dropouts and clipping."""

import functools
from dataclasses import dataclass

import numpy as np

from chaostat._core.arrays import Array, Bools, Floats, Ints
from chaostat._core.jit import kernel
from chaostat._core.threads import spans
from chaostat.ordinal.patterns.counts import Counts, count_windows
from chaostat.ordinal.patterns.windows import PIECE, readable
from chaostat.ordinal.ties.excerpt import as_floats
from chaostat.recording.grid import value_range

# A smooth peak stays in its rounding cell up to 4.83 times as long as in the cell below.
_SLACK = 5


@dataclass(eq=False, slots=True)
class Runs:
    """The long runs of a stretch, with its first and last runs, which its neighbours may extend."""

    longest_explained: int
    bounds: Ints
    """One (start, stop) a row."""
    first_value: float
    last_value: float

    @classmethod
    def find(cls, x: Array, start: int, longest_explained: int) -> Runs:
        found = None
        for first in range(0, x.size, 4 * PIECE):
            piece = readable(x[first : first + 4 * PIECE])
            bounds = _long_runs(piece, start + first, longest_explained)
            runs = cls(longest_explained, bounds, x.item(first), x.item(first + piece.size - 1))
            found = runs if found is None else found + runs
        assert found is not None
        return found

    def __add__(self, later: Runs) -> Runs:
        bounds, seam = np.concatenate((self.bounds, later.bounds)), len(self.bounds)
        kept = np.ones(len(bounds), bool)
        if self.last_value - later.first_value == 0:
            bounds[seam - 1, 1], kept[seam] = bounds[seam, 1], False
        bounds = bounds[kept]
        kept = bounds[:, 1] - bounds[:, 0] > self.longest_explained
        kept[[0, -1]] = True
        return Runs(self.longest_explained, bounds[kept], self.first_value, later.last_value)

    def flat(self) -> Ints:
        bounds, explained = self.bounds, self.longest_explained
        first = int(bounds.item(1) - bounds.item(0) <= explained)
        last = bounds.item(-1) - bounds.item(-2) <= explained
        return bounds[first : len(bounds) - last]


def inside(flat: Ints, positions: Ints) -> Bools:
    return np.searchsorted(flat.ravel(), positions, side="right") % 2 == 1


def without_flats(x: Array, start: int, flat: Ints) -> Array:
    """Turn the flat runs into gaps. `x` begins at position `start`."""
    if not flat.size:
        return x
    lengths: Array = np.diff(np.clip(flat.ravel() - start, 0, x.size), prepend=0, append=x.size)
    return as_floats(x, np.repeat(np.arange(lengths.size) % 2 == 1, lengths))


def count_outside(x: Array, start: int, offsets: Ints, flat: Ints) -> Counts:
    """Count the windows again, skipping those that touch a flat run."""
    parts = (
        count_windows(without_flats(x[first : stop + offsets[-1]], start + first, flat), offsets, 1)
        for first, stop in spans(x.size - offsets.item(-1), 4 * PIECE)
    )
    return functools.reduce(Counts.__add__, parts)


@kernel
def longest_explained_run(excerpt: Floats) -> int:
    """Judge by the runs of the other values how long a run can be.

    The extremes may be clipped, and the longest run's value may mark dropouts, so they do not vote.
    """
    low, high = value_range(excerpt)
    values, lengths = np.empty(excerpt.size), np.empty(excerpt.size, np.int64)
    later, repeats, length = excerpt[1:], np.uint64(0), 1
    for t in range(later.size):  # List each repeat, with the length of its run so far.
        same = later[t] - excerpt[t] == 0
        length = length * same + 1
        values[repeats], lengths[repeats] = later[t], length
        repeats += np.uint64(same)
    longest, suspect = 1, np.nan
    for i in range(repeats):
        if lengths[i] > longest:
            longest, suspect = lengths[i], values[i]
    reaching = np.zeros(longest + 2, np.int64)  # How many runs have this many samples, or more.
    for _ in range(2):
        voters = 0
        for t in range(excerpt.size):
            voters += (low < excerpt[t]) & (excerpt[t] < high) & (excerpt[t] != suspect)
        if voters:
            break
        low, high = -np.inf, np.inf  # With so few levels, the extremes must vote.
    others = np.zeros(longest + 2, np.int64)
    for i in range(repeats):
        votes = (low < values[i]) & (values[i] < high) & (values[i] != suspect)
        reaching[lengths[i]] += votes
        others[lengths[i]] += not votes
        voters -= votes
    reaching[1] = voters
    ordinary = 1
    for length in range(2, longest + 1):
        usual = 2 * reaching[length] > reaching[1]
        if usual or (reaching[length] > reaching[length + 1] and length <= _SLACK * ordinary):
            ordinary = length
    explained = _SLACK * ordinary
    # A value whose runs are mostly short, as beside a fixed point, now and then has a longer one.
    if others[2] > 4 * max(others[min(explained, longest) + 1], 1):
        return 4 * explained
    return explained


@kernel
def has_flat_run(x: Floats) -> bool:
    run = longest = 1
    for t in range(1, x.size):
        run = run * (x[t] - x[t - 1] == 0) + 1
        longest = max(longest, run)
    return longest > _SLACK and longest > longest_explained_run(x)


@kernel(inline="always")
def _alike(x: Array, t: int, stride: int) -> bool:
    value = x[np.uint64(t)]
    return (value == x[np.uint64(t + stride)]) & (value == x[np.uint64(t + 1)])


@kernel
def _long_runs(x: Array, start: int, longest_explained: int) -> Ints:
    bounds = np.empty((x.size // (longest_explained + 1) + 2, 2), np.int64)
    found = t = 0
    stride, last = (longest_explained + 1) // 2, x.size - 1  # A long run holds two probes.
    while t <= last:
        if t == 0 or t + stride > last or _alike(x, t, stride):
            t = t if t == 0 or t + stride <= last else last
            first = stop = t
            while first > 0 and x[first - 1] - x[t] == 0:
                first -= 1
            while stop < last and x[stop + 1] - x[t] == 0:
                stop += 1
            if first == 0 or stop == last or stop - first >= longest_explained:
                bounds[found, 0], bounds[found, 1] = start + first, start + stop + 1
                found += 1
            t = stop + 1 if stop == last else min(max(stop + 1, t + stride), last)
        else:
            t += stride
    return bounds[:found]
