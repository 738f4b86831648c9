"""Higuchi's fractal dimension (1988), from the length of a series' graph at several strides."""

import numpy as np

from chaostat._core.arrays import Floats, Ints
from chaostat._core.jit import kernel
from chaostat._core.options import whole_number
from chaostat.measures.epochs import Epochs, check_rounding
from chaostat.measures.estimator import Estimates, Estimator
from chaostat.measures.scaling.slopes import log_slopes
from chaostat.measures.stretches import stretches_of

_TILE = 512
_REPEATS = (
    "The series repeats exactly within max_lag samples, so its graph has no length at that lag."
)


class HiguchiDimension(Estimator):
    """Rounding leaves the mean absolute increment as it was, so there is nothing to correct."""

    label = "Higuchi dimension"

    def __init__(self, max_lag: int, rounding: str) -> None:
        check_rounding(rounding)
        self.max_lag = whole_number("max_lag", max_lag, 2, 100_000)
        self.shortest = 2 * self.max_lag

    def many(self, epochs: Epochs) -> Estimates:
        rows, lags = epochs.scaled.values, np.arange(1.0, self.max_lag + 1)
        changes = _mean_changes(rows, epochs.scaled.present, self.max_lag)
        values = 2 - log_slopes(lags, changes, np.ones((1, lags.size)))
        reasons = dict.fromkeys((changes == 0).nonzero()[0].tolist(), _REPEATS) | epochs.unusable(
            self.shortest
        )
        if reasons:
            values[list(reasons)] = np.nan
        return Estimates(values, reasons)


@kernel
def _mean_changes(rows: Floats, present: Ints, max_lag: int) -> Floats:
    """At each lag, the mean over the starting points of their mean absolute increment.

    Stretches between gaps count by their number of increments.
    """
    changes, tile = np.zeros((len(rows), max_lag)), np.empty(_TILE + max_lag)
    for lag in range(1, max_lag + 1):
        weights = tile[: (_TILE // lag + 1) * lag]
        _weigh(rows.shape[1], lag, weights)
        for row in range(len(rows)):
            if present[row] == rows.shape[1]:
                changes[row, lag - 1] = _weighted_changes(rows[row], lag, weights)
        for row in range(len(rows)):
            if present[row] < rows.shape[1]:
                total = count = 0.0
                for start, stop in stretches_of(rows[row]):
                    if stop - start > lag:
                        _weigh(stop - start, lag, weights)
                        total += (stop - start - lag) * _weighted_changes(
                            rows[row, start:stop], lag, weights
                        )
                        count += stop - start - lag
                changes[row, lag - 1] = total / count
    return changes


@kernel(_nrt=False)
def _weigh(length: int, lag: int, weights: Floats) -> None:
    """The first starting points have one increment more. The weights repeat with the lag."""
    whole, extra = divmod(length - lag, lag)
    for phase in range(lag):
        weight = 1 / ((whole + (phase < extra)) * min(lag, length - lag))
        for place in range(phase, min(weights.size, length), lag):
            weights[place] = weight


@kernel(_nrt=False, fastmath=True)
def _weighted_changes(x: Floats, lag: int, weights: Floats) -> float:
    total = 0.0
    for first in range(0, x.size - lag, weights.size):
        now, later = x[first:], x[first + lag :]
        for t in range(min(weights.size, later.size)):
            total += weights[t] * abs(later[t] - now[t])
    return total
