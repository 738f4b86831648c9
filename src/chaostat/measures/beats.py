"""Finding the ectopic beats among heartbeat intervals."""

import numpy as np

from chaostat._core.arrays import Array, Bools

_BEATS_AROUND = 11


def ectopic(intervals: Array, threshold: float) -> Bools:
    """Mark what differs from the median of the intervals around it by more than that share."""
    from scipy.ndimage import median_filter

    marked, present = np.zeros(intervals.size, bool), np.isfinite(intervals)
    values = intervals[present].astype(np.float64)
    usual = median_filter(values, _BEATS_AROUND, mode="mirror")
    marked[present] = np.abs(values - usual) > threshold * usual
    return marked
