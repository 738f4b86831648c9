"""A confidence interval for any statistic of a series."""

from typing import Any

from chaostat._core.arrays import Array
from chaostat._core.errors import InputError
from chaostat._core.limits import MOST_REPLICATES
from chaostat._core.options import number_between, one_of, whole_number
from chaostat._core.streams import Seed
from chaostat.analysis.schemes import SCHEMES, prepare_scheme
from chaostat.analysis.segmentation import MIN_SAMPLE_COUNT
from chaostat.api.result import Result
from chaostat.measures.lyapunov.estimate import LyapunovRecord
from chaostat.measures.lyapunov.phase_space import phase_space_replicates
from chaostat.recording.recording import as_recording
from chaostat.recording.series import as_series
from chaostat.resampling.intervals import allowing_for_skew, interval_around
from chaostat.resampling.records import Interval
from chaostat.resampling.scheme import with_gaps
from chaostat.resampling.statistics import (
    Replicates,
    Statistic,
    observed_value,
    omitting_gaps,
    replicate_statistic,
)


class Bootstrap(Interval, Result):
    """An estimate, its interval, and the replicates behind it."""


def bootstrap(
    x: Any,
    statistic: Statistic,
    n_resamples: int = 199,
    *,
    confidence_level: float = 0.95,
    method: str = "auto",
    block_length: int | None = None,
    nan_policy: str = "raise",
    rng: Seed = None,
    workers: int | None = None,
    executor: Any = None,
) -> Bootstrap:
    """Give an interval for the mean of `statistic` over series like `x`.

    `statistic` takes a series and returns a number, or a result with a `.value`. The default
    `method` looks at the series and picks "dynamics" (new orbits of a fitted model), "sieve"
    (dependent noise) or, for a regular signal, "harmonic". For comparison there are "block",
    "stationary" and "nearest_neighbor", and for `cs.lyapunov` alone Gençay's "phase_space".

    With `nan_policy="omit"`, the replicates have gaps like those of the series. A statistic with a
    `nan_policy` of its own is told to omit them; any other must skip the NaN itself.

    Raises `ResamplingError` if no scheme is valid, or if over a tenth of the replicates fail.

    >>> import chaostat as cs
    >>> result = cs.bootstrap(cs.systems.henon(1000), cs.permutation_entropy, rng=0)
    >>> result.method, result.low < result.value < result.high
    ('dynamics', True)
    """
    one_of("method", method, (*SCHEMES, "phase_space"))
    count = whole_number("n_resamples", n_resamples, least=2, most=MOST_REPLICATES)
    level = number_between("confidence_level", confidence_level, 0, 1)
    if block_length is not None and method not in ("block", "stationary"):
        raise InputError('block_length belongs to method="block" or "stationary".')
    series = as_series(x, nan_policy=nan_policy, shortest=MIN_SAMPLE_COUNT)
    statistic = omitting_gaps(statistic, series)
    if method == "phase_space":
        return _in_phase_space(series, statistic, count, level, rng, workers)
    value = observed_value(statistic, series)
    draw, method, note = prepare_scheme(series, method, block_length, workers)
    if method not in ("block", "stationary"):  # Blocks bring their own gaps along.
        draw = with_gaps(draw, series)
    replicates = replicate_statistic(
        draw, statistic, count, rng=rng, workers=workers, executor=executor
    )
    found = interval_around(value, replicates, level, method, note=note)
    return Bootstrap.of(allowing_for_skew(found) if method == "sieve" else found)


def _in_phase_space(
    series: Array, statistic: Statistic, count: int, level: float, rng: Seed, workers: int | None
) -> Bootstrap:
    record = statistic(series.copy()) if callable(statistic) else None
    if not isinstance(record, LyapunovRecord):
        raise InputError(
            'method="phase_space" resamples Jacobians, not values, so the statistic must return '
            "the result of cs.lyapunov."
        )
    values = phase_space_replicates(
        record, as_recording(series, nan_policy="omit"), count, rng=rng, workers=workers
    )
    return Bootstrap.of(interval_around(record.value, Replicates(values, 0), level, "phase_space"))
