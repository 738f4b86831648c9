"""Whether a series' equal values are real, or made equal by rounding.

Only the order and the frequency of the values count, so units and offset change nothing.
"""

import functools
from dataclasses import dataclass

import numpy as np

from chaostat._core.arrays import Array, Floats, Ints
from chaostat._core.jit import kernel

_STRETCHES, _STRETCH = 64, 128
READ_WHOLE = _STRETCHES * _STRETCH
# Only the start of a run votes: a dropout or a slow signal's plateau is one event, not many.
_VOTES_A_RUN = 8
_ATOM_SHARE, _ATOM_LEAD = 0.25, 3
# In levels. Counts with a mean of 5 have an sd of 2.2.
_LARGEST_DISCRETE_SD = 2.5
# Rounded noise thins out towards its lowest level. Counts and symbols start abruptly.
_FLOOR_SHARE, _FLOOR_VOTES = 0.01, 3
# Counts fall away from their floor to a top level this many times rarer. Symbols do not.
_TAIL_FALL = 10
BUCKETS = 256


@dataclass(frozen=True)
class Ties:
    atom: float | None = None
    """A value that holds far more mass than the grid explains, as zero does in rainfall."""
    atom_share: float = 0.0
    discrete: bool = False
    """Whether the values are small counts or symbols, with no finer signal behind them."""

    @property
    def real(self) -> bool:
        return self.discrete or self.atom is not None


def find_ties(series: Array) -> Ties:
    """Judge one series, which may have gaps, from a sample of bounded size."""
    sample = _sample(series)
    sample = sample[np.isfinite(sample)]
    times = np.arange(sample.size)
    run_starts = np.maximum.accumulate(times * (sample != np.roll(sample, 1)))
    levels, votes = np.unique(sample[times - run_starts < _VOTES_A_RUN], return_counts=True)
    if levels.size == sample.size:
        return Ties()
    shares, ranks = votes / votes.sum(), np.arange(levels.size)
    discrete = bool(
        shares @ (ranks - shares @ ranks) ** 2 < _LARGEST_DISCRETE_SD**2
        and shares[0] >= _FLOOR_SHARE
        and votes[0] >= _FLOOR_VOTES
    )
    top = int(votes.argmax())
    if votes[top] >= _ATOM_LEAD * np.delete(votes, top).max(initial=0):
        atom = top
    elif discrete and votes[0] >= _TAIL_FALL * votes[-1]:
        atom = 0
    else:
        return Ties(discrete=discrete)
    share = float(np.mean(sample == levels[atom]))
    if min(share, shares[atom]) < _ATOM_SHARE:
        return Ties(discrete=discrete)
    return Ties(float(levels[atom]), share, discrete)


def find_atom(series: Array) -> Ties | None:
    """`find_ties` where it would name an atom, else None, which is far quicker to tell."""
    if not may_have_atom(_sample(series).astype(np.float64), np.empty(BUCKETS, np.uint32)):
        return None
    found = find_ties(series)
    return None if found.atom is None else found


@kernel(_nrt=False)
def may_have_atom(values: Floats, buckets: Array) -> bool:
    """Hash the values. No value is commoner than the fullest bucket."""
    for bucket in range(BUCKETS):
        buckets[bucket] = 0
    present, fullest = 0, np.uint32(0)
    for t in range(values.size):
        value = np.float64(values[t]) + 0.0  # Which turns -0.0 into 0.0.
        bits, finite = np.float64(value).view(np.uint64), value - value == 0
        buckets[(bits * np.uint64(0x9E3779B97F4A7C15)) >> np.uint64(56)] += finite
        present += finite
    for bucket in range(BUCKETS):
        fullest = max(fullest, buckets[bucket])
    return bool(fullest >= _ATOM_SHARE * present)


def _sample(series: Array) -> Array:
    return series if series.size <= READ_WHOLE else series[sampled_positions(series.size)]


@functools.lru_cache(maxsize=8)
def sampled_positions(length: int) -> Ints:
    """The samples that `find_ties` reads. It finds the same in them alone as in the whole."""
    if length <= READ_WHOLE:
        return np.arange(length)
    starts = np.arange(_STRETCHES) * (length - _STRETCH) // (_STRETCHES - 1)
    return (starts[:, None] + np.arange(_STRETCH)).ravel()
