"""Telling forbidden patterns from those that a longer series would still show."""

import contextlib
from dataclasses import dataclass

import numpy as np

from chaostat._core.arrays import Array, Floats, Ints
from chaostat._core.streams import Seed, generator, spawn_seeds
from chaostat._core.threads import run_all, workers_for
from chaostat.ordinal.measures.estimate import distribution
from chaostat.ordinal.patterns.alphabet import alphabet_size
from chaostat.ordinal.patterns.counts import NoPatternsError
from chaostat.ordinal.patterns.windows import readable
from chaostat.recording.shuffling import shuffled
from chaostat.recording.ties import find_atom

_HALVINGS = 10
_STILL_FALLING = 0.01


@dataclass(frozen=True, eq=False, repr=False)
class MissingCurve:
    """The patterns still missing after each length, in a series and on average in its shuffles."""

    dim: int
    delay: int
    ties: str
    lengths: Ints
    missing: Ints
    shuffled: Floats

    @property
    def levelled(self) -> bool:
        """Whether the last three quarters of the series found under 1% of what was missing.

        The shuffles must have shown every pattern by then, or the series is too short to tell.
        """
        if self.lengths.size < 3 or self.shuffled[-3] > 0:
            return False
        return bool(abs(self.missing[-3] - self.missing[-1]) <= _STILL_FALLING * self.missing[-3])

    @property
    def forbidden(self) -> int | None:
        """The number of forbidden patterns, or None while the count is still falling."""
        return int(self.missing[-1]) if self.levelled or not self.missing[-1] else None

    def __repr__(self) -> str:
        reading = "not levelled off" if self.forbidden is None else f"{self.forbidden:,} forbidden"
        return (
            f"Missing patterns (dim={self.dim}, delay={self.delay}, ties={self.ties!r}): "
            f"{self.missing[-1]:,} after {self.lengths[-1]:,} values, "
            f"{self.shuffled[-1]:,.1f} in shuffles; {reading}"
        )


def missing_curve(
    x: Array,
    dim: int = 3,
    delay: int = 1,
    ties: str = "auto",
    *,
    shuffles: int = 5,
    halvings: int = _HALVINGS,
    rng: Seed = None,
    workers: int | None = None,
) -> MissingCurve:
    """Count the missing patterns in the first half of the series, the first quarter, and so on."""
    whole = distribution(x, dim, delay, ties, workers=workers)
    ties, lengths = whole.ties, x.size >> np.arange(halvings, -1, -1)
    lengths = lengths[lengths > (dim - 1) * delay]

    def missing(series: Array, lengths: Ints) -> list[int]:
        counts = [alphabet_size(dim, ties)] * lengths.size
        for i, length in enumerate(lengths):
            with contextlib.suppress(NoPatternsError):
                part = distribution(series[:length], dim, delay, ties, keep_atoms=False)
                counts[i] = part.missing_patterns
        return counts

    # "auto" aims at the unrounded signal, whose shuffles are those of any distinct values.
    pool = np.where(np.isfinite(x), np.arange(x.size), np.nan) if ties == "auto" else readable(x)
    others = run_all(
        lambda seed: missing(shuffled(pool, generator(seed)), lengths),
        spawn_seeds(rng, shuffles),
        workers_for(x.size, workers),
    )
    own = np.array([*missing(x, lengths[:-1]), whole.missing_patterns])
    return MissingCurve(whole.dim, delay, ties, lengths, own, np.mean(others, axis=0))


def minimum_dimension(
    x: Array, delay: int, ties: str, largest: int, rng: Seed = None, workers: int | None = None
) -> int | None:
    """The smallest dimension with forbidden patterns, among those that the length can test."""
    ties = "distinct" if ties == "auto" and find_atom(x) else ties
    for dim in range(2, largest + 1):
        if dim > 2 and x.size - (dim - 1) * delay < 4 * alphabet_size(dim, ties):
            break
        try:
            missing = distribution(x, dim, delay, ties, workers=workers).missing_patterns
        except NoPatternsError:
            if dim == 2:
                raise
            break  # The rule has run out of windows.
        if (
            missing
            and missing_curve(x, dim, delay, ties, halvings=2, rng=rng, workers=workers).forbidden
        ):
            return dim
    return None
