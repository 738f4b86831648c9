"""The rank test of a statistic against surrogates."""

from dataclasses import dataclass

import numpy as np

from chaostat._core.arrays import Array, Floats
from chaostat._core.errors import warn
from chaostat.linear.autoregression import best_autoregression, standardize
from chaostat.resampling.scheme import Scheme
from chaostat.resampling.surrogates.methods import (
    NULL_HYPOTHESES,
    latent_surrogates,
)

ALTERNATIVES = ("two-sided", "less", "greater")
SPECTRAL = ("fourier", "aaft", "iaaft", "latent")
_SMOOTH_UNEXPLAINED = 0.25


@dataclass(frozen=True, eq=False, repr=False)
class RankTest:
    """Where a statistic of the recording stands among those of its surrogates."""

    value: float
    """The statistic of `x[start:stop]`, which is the whole series."""
    pvalue: float
    distribution: Floats
    """The statistic of each surrogate that has one."""
    failures: int
    method: str
    alternative: str
    start: int
    stop: int

    @property
    def null_hypothesis(self) -> str:
        return NULL_HYPOTHESES[self.method]

    def __repr__(self) -> str:
        low, high = self.distribution.min(), self.distribution.max()
        failed = f" ({self.failures:,} more gave no value)" if self.failures else ""
        return (
            f"p = {self.pvalue:.3g} ({self.alternative}) for {self.null_hypothesis}\n"
            f"The statistic is {self.value:.4g} on the series, "
            f"and {low:.4g} to {high:.4g} on {self.distribution.size:,} {self.method} "
            f"surrogates{failed}"
        )


def spectral_null(series: Array, method: str) -> Scheme:
    draw = latent_surrogates(series, method)
    is_smooth = best_autoregression(standardize(draw.latent)).variance < _SMOOTH_UNEXPLAINED
    if method in ("aaft", "iaaft") and is_smooth:
        warn(
            f"On a series as smooth as this, {method!r} surrogates differ in roughness even from "
            "linear noise, and the test can reject far too often. The default, 'latent', does not."
        )
    return draw


def rank_pvalue(value: float, others: Floats, alternative: str) -> float:
    """The add-one p-value, never zero. Values equal to rounding count against rejecting."""
    rounding = 1e-12 * abs(value)
    less = (1 + np.count_nonzero(others <= value + rounding)) / (1 + others.size)
    greater = (1 + np.count_nonzero(others >= value - rounding)) / (1 + others.size)
    both = min(1.0, 2 * min(less, greater))
    return float({"less": less, "greater": greater, "two-sided": both}[alternative])
