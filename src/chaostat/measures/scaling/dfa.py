"""Detrended fluctuation analysis (Peng et al. 1994), with the two slopes used for heartbeats."""

import functools
import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from chaostat._core.arrays import Array, Floats, Ints
from chaostat._core.jit import kernel
from chaostat._core.options import whole_number
from chaostat.measures.epochs import Epochs, Series, check_rounding
from chaostat.measures.estimator import Estimates, Estimator, Fields
from chaostat.measures.records import shown
from chaostat.measures.scaling.fluctuation import (
    MOST_ORDER,
    checked_scales,
    curvatures,
    rounding_variances,
    running_sum,
    window_variances,
)
from chaostat.measures.scaling.slopes import log_slopes
from chaostat.measures.stretches import stretches_of

SHORT_RANGE, LONG_RANGE = (4, 16), (16, 64)
_SMALLEST, _GROWTH, _FEWEST_WINDOWS = 4, 1.2, 10
# A smaller share of a variance, left after rounding's is taken out, is mostly that one's error.
LEAST_LEFT = 0.02
NO_FLUCTUATION = (
    "Fewer than two scales show any fluctuation: the series is too short for them, or is a "
    "polynomial but for its rounding."
)
_NO_ALPHA = "The series is too short for α2, which needs 128 values, or too smooth for α1."


@dataclass(frozen=True, repr=False, eq=False)
class DFARecord:
    value: Any
    """The exponent over all of `scales`: 0.5 for white noise, 1 for 1/f, 1.5 for a walk."""
    alpha1: Any
    """The slope from 4 to 16 samples."""
    alpha2: Any
    """The slope from 16 to 64 samples."""
    order: int
    rounding: str
    scales: Ints | None = None
    fluctuations: Floats | None = None
    """The root mean square at each scale, in the series' units. A batch keeps no curves."""
    reason: str = ""

    def __repr__(self) -> str:
        numbers = {"exponent": self.value, "α1": self.alpha1, "α2": self.alpha2}
        return shown(f"DFA of order {self.order}", self.reason, **numbers)


class _Plan(NamedTuple):
    scales: tuple[int, ...]
    sizes: Floats
    fits: Floats
    """Which scales the exponent, α1 and α2 are each fitted to."""
    curves: Floats
    """The polynomials of all scales, one after another."""
    shown: Ints
    places: Ints
    """The scales of the exponent, and where they are among all."""


class DFA(Estimator):
    label = "DFA exponent"
    outputs = ("value", "alpha1", "alpha2")

    def __init__(self, scales: Any, order: int, rounding: str) -> None:
        self.order, self.rounding = (
            whole_number("order", order, most=MOST_ORDER),
            check_rounding(rounding),
        )
        self.scales = None if scales is None else checked_scales(scales, self.order)
        self.shortest = self.scales[1] if self.scales else _FEWEST_WINDOWS * (self.order + 5)

    def one(self, series: Series) -> Fields:
        plan, squares, slopes = self._measure(series.epochs)
        value, alpha1, alpha2 = slopes[series.row].tolist()
        fields = {"value": value, "alpha1": alpha1, "alpha2": alpha2, "scales": plan.shown.copy()}
        fields["fluctuations"] = np.sqrt(squares[series.row].take(plan.places)) * series.unit
        return fields | {"reason": self._reason(value, alpha1, alpha2)}

    def many(self, epochs: Epochs) -> Estimates:
        reasons = epochs.unusable(self.shortest)
        if len(reasons) == len(epochs.raw):
            return Estimates(np.full((len(reasons), 3), np.nan), reasons)
        slopes = self._measure(epochs)[2]
        slopes[list(reasons)] = np.nan
        for row in np.isnan(slopes).any(axis=1).nonzero()[0].tolist():
            if reason := self._reason(*slopes[row]):
                reasons.setdefault(row, reason)
        return Estimates(slopes, reasons)

    def _reason(self, value: float, alpha1: float, alpha2: float) -> str:
        if math.isnan(value):
            return NO_FLUCTUATION
        return _NO_ALPHA if self.scales is None and math.isnan(alpha1 + alpha2) else ""

    def _measure(self, epochs: Epochs) -> tuple[_Plan, Floats, Floats]:
        scaled, steps = epochs.scaled, epochs.steps(self.rounding)
        plan = _plan(scaled.values.shape[1], self.scales, self.order)
        squares = _mean_squares(
            scaled.values, scaled.means, plan.sizes, plan.curves, self.order - 1
        )
        if np.count_nonzero(steps):
            _subtract(squares, rounding_variances(scaled.values, steps, plan.scales, self.order))
        return plan, squares, log_slopes(plan.sizes, squares, plan.fits) / 2


@functools.lru_cache(maxsize=16)
def _plan(length: int, given: tuple[int, ...] | None, order: int) -> _Plan:
    if given is None:
        whole = _geometric(length / _FEWEST_WINDOWS)
        short = set(range(SHORT_RANGE[0], SHORT_RANGE[1] + 1))
        long = {*LONG_RANGE, *(s for s in _geometric(LONG_RANGE[1]) if s > LONG_RANGE[0])}
        long = long if length >= 2 * LONG_RANGE[1] else set()
    else:
        whole = {scale for scale in given if scale <= length}
        short, long = ({s for s in whole if a <= s <= b} for a, b in (SHORT_RANGE, LONG_RANGE))
    scales = tuple(sorted(scale for scale in whole | short | long if scale >= order + 2))
    fits = np.array([[scale in each for scale in scales] for each in (whole, short, long)], float)
    curves = np.concatenate([curvatures(scale, order).ravel() for scale in scales])
    places = fits[0].nonzero()[0]
    return _Plan(scales, np.array(scales, float), fits, curves, np.array(scales)[places], places)


def _geometric(largest: float) -> set[int]:
    count = math.floor(math.log(largest / _SMALLEST) / math.log(_GROWTH)) + 1
    return {math.floor(_SMALLEST * _GROWTH**power) for power in range(count)}


@kernel(_nrt=False)
def _subtract(squares: Floats, noises: Floats) -> None:
    for row in range(len(squares)):
        for k in range(squares.shape[1]):
            left = squares[row, k] - noises[row, k]
            squares[row, k] = left if left >= LEAST_LEFT * squares[row, k] else np.nan


@kernel
def _mean_squares(rows: Floats, means: Floats, scales: Floats, curves: Array, extra: int) -> Floats:
    """NaN at a scale that no stretch is long enough for, and 0 where only round-off is left."""
    squares, length = np.empty((len(rows), scales.size)), rows.shape[1]
    profile, variances, times = np.empty(length), np.empty(length), np.empty(int(scales[-1]))
    for t in range(times.size):
        times[t] = t
    for row in range(len(rows)):
        round_off = running_sum(rows[row], means[row], profile)
        stretches, used = stretches_of(rows[row]), 0
        for k in range(scales.size):
            scale = int(scales[k])
            own = curves[used : used + extra * scale].reshape(extra, scale)
            count = window_variances(profile, stretches, times, own, scale < 0, variances)
            total, used = 0.0, used + own.size
            for window in range(count):
                total += variances[window]
            squares[row, k] = 0.0 if total / count <= round_off else total / count
    return squares
