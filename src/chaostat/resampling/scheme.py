"""What every way of resampling a series offers."""

from functools import partial
from typing import Protocol

import numpy as np

from chaostat._core.arrays import Array, Ints


class Scheme(Protocol):
    """Prepared once from a recording, it then draws replicates, and knows no statistic.

    It pickles, and draws from many threads at once.
    """

    def __call__(self, rng: np.random.Generator, /) -> Array:
        """A new array, which depends on `rng` alone."""


def with_gaps(scheme: Scheme, series: Array) -> Scheme:
    """Give each replicate the gaps of `series`, so that a statistic has as little to go on."""
    gaps = np.flatnonzero(np.isnan(series))
    return partial(_masked, scheme, gaps) if gaps.size else scheme


def _masked(scheme: Scheme, gaps: Ints, rng: np.random.Generator) -> Array:
    replicate = scheme(rng)
    replicate[gaps] = np.nan
    return replicate
