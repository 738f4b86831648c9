"""An interval from an estimate and its replicates."""

import math
from dataclasses import replace

import numpy as np
from scipy.special import exprel, ndtri, stdtrit

from chaostat.resampling.records import Interval
from chaostat.resampling.statistics import Replicates

NO_REPLICATES = Replicates(np.empty(0), 0)


def interval_around(
    value: float,
    replicates: Replicates,
    confidence_level: float,
    method: str,
    *,
    note: str = "",
    other_error: float = 0.0,
) -> Interval:
    """The estimate plus and minus a multiple of the replicates' sd, joined with `other_error`.

    Replicates centre on the process's mean, not on the estimate, so their percentiles would cover
    too often and a pivot too seldom.
    """
    count = len(replicates.values)
    size = np.abs(replicates.values).max(initial=0.0) or 1.0  # Squares could overflow.
    scatter = float(size * (replicates.values / size).std(ddof=1)) if count > 1 else 0.0
    error = math.hypot(scatter, other_error)
    # Only the replicates' share of the error is itself uncertain (Welch and Satterthwaite).
    freedom = (count - 1) / max(scatter / error, 1e-3) ** 4 if scatter else math.inf
    half = error * float(stdtrit(min(freedom, 1e9), (1 + confidence_level) / 2))
    return Interval(
        value, value - half, value + half, error, confidence_level, method,
        replicates.values, replicates.failed, note,
    )  # fmt: skip


def allowing_for_skew(interval: Interval) -> Interval:
    """Reach further on the side to which the replicates clearly skew.

    Where rare bursts make a statistic skewed, a recording without one gives both a low value and a
    small error. The reach is that of a lognormal law with as much skew.
    """
    if not interval.standard_error:
        return interval
    values = interval.distribution
    skew = np.mean(((values - values.mean()) / interval.standard_error) ** 3)
    clear = max(abs(skew) - 2 * math.sqrt(6 / values.size), 0.0)
    z = ndtri((1 + interval.confidence_level) / 2)
    reach = (interval.high - interval.value) * float(exprel(z * min(clear / 3, 1.0)))
    if skew > 0:
        return replace(interval, high=interval.value + reach)
    return replace(interval, low=interval.value - reach)
