"""Recurrence plots, Poincaré plots and return maps."""

from typing import Any

import numpy as np

from chaostat._core.arrays import Floats
from chaostat._core.errors import InputError
from chaostat._core.options import number_between, whole_number
from chaostat.adapters.apply import Axis, fields
from chaostat.api.registry import registered
from chaostat.api.result import Result
from chaostat.measures import beats
from chaostat.measures.recurrence import poincare as pairs, quantification, return_map as returns
from chaostat.recording.series import as_numbers, find_gaps, one_series


class Recurrence(quantification.RecurrenceRecord, Result):
    """The numbers of recurrence quantification. `.plot()` draws the recurrence plot."""


class Poincare(pairs.PoincareRecord, Result):
    """The two widths of a Poincaré plot."""


class ReturnMap(returns.ReturnMapRecord, Result):
    """Successive peaks of a series, or its passages through a section."""


@registered(quantification.Recurrence)
def recurrence(
    x: Any,
    *,
    dim: int | None = None,
    delay: int | None = None,
    rate: float = 0.05,
    radius: float | None = None,
    theiler: int = 0,
    min_length: int = 2,
    rounding: str = "auto",
    axis: Axis = None,
    window: int | None = None,
    step: int | None = None,
    nan_policy: str = "raise",
    workers: int | None = None,
) -> Recurrence:
    """Quantify the pairs of states whose largest difference is at or within a radius.

    The radius is the one at which a share `rate` of the pairs recur, unless `radius` gives it in
    the units of `x`. `dim` and `delay` default to those of `choose_embedding`. A line has at least
    `min_length` points, and the main diagonal is never one. A positive `theiler` leaves out of
    everything the pairs that are so near in time. For a batch, each number is an array.

    >>> import chaostat as cs
    >>> found = cs.recurrence(cs.systems.henon(2000))
    >>> round(found.rate, 3), round(found.determinism, 1)
    (0.05, 0.9)
    """
    estimator = quantification.Recurrence(dim, delay, rate, radius, theiler, min_length, rounding)
    found = fields(estimator, x, axis, window, step, nan_policy, workers)
    return Recurrence(**found, theiler=theiler, min_length=min_length, rounding=rounding)


def cross_recurrence(
    x: Any,
    y: Any,
    *,
    dim: int | None = None,
    delay: int | None = None,
    rate: float = 0.05,
    radius: float | None = None,
    min_length: int = 2,
    rounding: str = "auto",
    axis: Axis = None,
    window: int | None = None,
    step: int | None = None,
    nan_policy: str = "raise",
    workers: int | None = None,
) -> Recurrence:
    """As `recurrence`, for the pairs of one state of `x` and one of `y`.

    Each series is standardised, unless `radius` is given in their common units. The embedding is
    chosen for `x`. A vertical line is a stretch of `x` that stays near one state of `y`.

    >>> import chaostat as cs
    >>> x, y = (cs.systems.henon(2000, rng=seed) for seed in (0, 1))
    >>> round(cs.cross_recurrence(x, y).determinism, 1)
    0.9
    """
    estimator = quantification.Recurrence(dim, delay, rate, radius, 0, min_length, rounding)
    found = fields(estimator, x, axis, window, step, nan_policy, workers, y)
    return Recurrence(**found, theiler=0, min_length=min_length, rounding=rounding)


@registered(pairs.Poincare, default=True)
def poincare(
    x: Any,
    *,
    delay: int = 1,
    rounding: str = "auto",
    axis: Axis = None,
    window: int | None = None,
    step: int | None = None,
    nan_policy: str = "raise",
    workers: int | None = None,
) -> Poincare:
    """The spread of the points (x[t], x[t + delay]) across the line of identity, and along it.

    For heartbeat intervals, see `without_ectopic_beats`.

    >>> import chaostat as cs
    >>> found = cs.poincare(cs.systems.white_noise(5000, rng=0))
    >>> round(found.sd1, 1), round(found.sd2, 1)
    (1.0, 1.0)
    """
    found = fields(pairs.Poincare(delay, rounding), x, axis, window, step, nan_policy, workers)
    return Poincare(**found, delay=delay, rounding=rounding)


def return_map(
    x: Any,
    *,
    section: float | None = None,
    delay: int | None = None,
    prominence: float = returns.PROMINENCE,
    nan_policy: str = "raise",
) -> ReturnMap:
    """Each peak of one series against the next, with their heights interpolated.

    Given a level as `section`, the values are those `delay` samples (by default a quarter of a
    cycle) before each upward passage through it. A peak must stand out, and a passage come from
    below, by `prominence` standard deviations.

    >>> import chaostat as cs
    >>> z = cs.systems.lorenz(5000, dt=0.02, state=True)[:, 2]
    >>> peaks = cs.return_map(z).values
    >>> bool(28 < peaks.min() and peaks.max() < 50)
    True
    """
    values = one_series(as_numbers(x))
    find_gaps(values, nan_policy)
    if section is None and delay is not None:
        raise InputError(
            "delay places the value that a section records, so it needs section as well."
        )
    section = None if section is None else number_between("section", section, -np.inf)
    delay = None if delay is None else whole_number("delay", delay)
    return ReturnMap.of(
        returns.return_map(values, section, delay, number_between("prominence", prominence))
    )


def without_ectopic_beats(intervals: Any, threshold: float = 0.2) -> Floats:
    """Turn into gaps the intervals that differ by that share from the median of the 11 around them.

    Measure the result with `nan_policy="omit"`, which never joins the beats on either side.

    >>> import chaostat as cs
    >>> cs.without_ectopic_beats([800, 810, 790, 560, 1050, 805, 795, 800])
    array([800., 810., 790.,  nan,  nan, 805., 795., 800.])
    """
    values = one_series(as_numbers(intervals))
    if (values < 0).any():
        raise InputError(
            "Intervals between beats cannot be negative. Pass them before any centring."
        )
    return np.where(
        beats.ectopic(values, number_between("threshold", threshold)), np.nan, values.astype(float)
    )
