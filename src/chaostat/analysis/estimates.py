"""Intervals for the entropy, the exponent and the dimension of one analysis."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from chaostat._core.arrays import Array
from chaostat._core.errors import InputError
from chaostat.analysis.record import Regime
from chaostat.analysis.segment import SegmentAnalysis
from chaostat.measures.dimension.estimate import DimensionRecord
from chaostat.ordinal.inference.intervals import interval
from chaostat.resampling.dynamics.replication import Estimates, Replication
from chaostat.resampling.intervals import NO_REPLICATES, interval_around
from chaostat.resampling.records import Interval

_ORBITS = "resampled orbits"
_SETTINGS = "embedding and fit range"
_CALIBRATED = "posterior of the model and agreement of the estimates, calibrated on the corpus"
_BOUNDED = "the recording's length"


def entropy_interval(
    series: Array,
    estimates: Estimates,
    replication: Replication | None,
    level: float,
    workers: int | None,
) -> Interval:
    if replication and replication.entropy.values.size:
        return interval_around(estimates.entropy, replication.entropy, level, _ORBITS)
    try:
        found = interval(
            series, estimates.dim, estimates.delay, estimates.ties, confidence_level=level,
            workers=workers,
        )  # fmt: skip
    except InputError as error:
        return _without_interval(estimates.entropy, level, str(error))
    return Interval(
        found.value, found.low, found.high, found.standard_error, level, found.method, np.empty(0)
    )


def exponent_interval(segment: SegmentAnalysis, dt: float) -> Interval | None:
    """It is conditional on the verdict: positive for chaos, and only an upper bound if regular."""
    if (exponent := segment.exponent) is None:
        return None
    low, high = exponent.compute_bounds(segment.level)
    method = _CALIBRATED if segment.verdict == "chaotic" else _BOUNDED
    return Interval(
        exponent.value / dt, low / dt, high / dt, exponent.error / dt, segment.level, method,
        exponent.draws / dt,
    )  # fmt: skip


def pooled_interval(value: float, regimes: Sequence[Regime]) -> Interval:
    """It spans those of all the regimes."""
    parts = [each.lyapunov for each in regimes if each.lyapunov]
    if len(parts) == 1:
        return parts[0]
    low, high = min(each.low for each in parts), max(each.high for each in parts)
    error = max(each.standard_error for each in parts)
    return Interval(
        value, low, high, error, parts[0].confidence_level, "span of the regimes", np.empty(0)
    )


def dimension_interval(
    fit: DimensionRecord, replication: Replication | None, level: float
) -> Interval | None:
    if math.isnan(fit.value):
        return None
    replicates = replication.dimension if replication and fit.value else NO_REPLICATES
    method = f"{_ORBITS}, {_SETTINGS}" if replicates.values.size else _SETTINGS
    even = interval_around(fit.value, replicates, level, method, other_error=fit.systematic_error)
    # A dimension errs in proportion to itself, so the interval never reaches below zero.
    factor = math.exp(min((even.high - fit.value) / fit.value, 1)) if fit.value else 1.0
    return replace(even, low=fit.value / factor, high=fit.value * factor)


def _without_interval(value: float, level: float, why: str) -> Interval:
    return Interval(value, math.nan, math.nan, math.nan, level, "none", np.empty(0), note=why)
