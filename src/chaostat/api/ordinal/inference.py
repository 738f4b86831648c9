"""Intervals and tests on ordinal patterns."""

from typing import Any

from chaostat._core.limits import MOST_REPLICATES
from chaostat._core.options import number_between, one_of, whole_number
from chaostat._core.streams import Seed
from chaostat.api.ordinal.checks import checked
from chaostat.api.result import Result
from chaostat.measures.entropy.ordinal import warn_of_caveats
from chaostat.ordinal.inference import intervals, significance


class OrdinalInterval(intervals.OrdinalInterval, Result):
    """A normalised entropy or a complexity, with its confidence interval."""


class OrdinalTest(significance.OrdinalTest, Result):
    """The outcome of a permutation test on ordinal patterns."""


def ordinal_interval(
    x: Any,
    dim: int = 3,
    delay: int = 1,
    *,
    measure: str = "entropy",
    ties: str = "auto",
    confidence_level: float = 0.95,
    nan_policy: str = "raise",
    workers: int | None = None,
) -> OrdinalInterval:
    """A confidence interval for the normalised "entropy" or the "complexity" of the process.

    It allows for overlapping windows, serial dependence and small-sample bias and, under "auto",
    for the doubt about the ties. It draws no random numbers.

    >>> import chaostat as cs
    >>> found = cs.ordinal_interval(cs.systems.logistic(10_000))
    >>> round(found.low, 1), round(found.high, 1)
    (0.8, 0.8)
    """
    values = checked(x, ties, nan_policy)
    found = intervals.interval(
        values,
        dim,
        delay,
        ties,
        measure=one_of("measure", measure, intervals.MEASURES),
        confidence_level=number_between("confidence_level", confidence_level, 0, 1),
        nan_policy=nan_policy,
        workers=workers,
    )
    warn_of_caveats(found.dim, ties, values.size - (found.dim - 1) * found.delay, 0.0)
    return OrdinalInterval.of(found)


def dependence_test(
    x: Any,
    dim: int = 3,
    delay: int = 1,
    *,
    n_resamples: int = 199,
    nan_policy: str = "raise",
    rng: Seed = None,
    workers: int | None = None,
) -> OrdinalTest:
    """Test whether the values are independent, against shuffles. It is exact with any ties.

    >>> import chaostat as cs
    >>> cs.dependence_test(cs.systems.logistic(500).round(1), rng=0).pvalue
    0.005
    """
    found = significance.dependence_test(
        checked(x, "distinct", nan_policy),
        dim,
        delay,
        n_resamples=whole_number("n_resamples", n_resamples, most=MOST_REPLICATES),
        nan_policy=nan_policy,
        rng=rng,
        workers=workers,
    )
    return OrdinalTest.of(found)


def difference_test(
    x: Any,
    y: Any,
    dim: int = 3,
    delay: int = 1,
    *,
    ties: str = "auto",
    n_resamples: int = 999,
    nan_policy: str = "raise",
    rng: Seed = None,
    workers: int | None = None,
) -> OrdinalTest:
    """Test whether two independent recordings have the same distribution of patterns.

    The statistic is their Jensen–Shannon divergence. Under "auto", real ties are patterns of their
    own, and those of rounding are shared out evenly, so that a slight change of gain is no
    difference. With "distinct" it is one.

    >>> import chaostat as cs
    >>> cs.difference_test(cs.systems.logistic(2000), cs.systems.henon(2000), rng=0).pvalue
    0.001
    """
    found = significance.difference_test(
        checked(x, ties, nan_policy),
        checked(y, ties, nan_policy),
        dim,
        delay,
        ties,
        n_resamples=whole_number("n_resamples", n_resamples, most=MOST_REPLICATES),
        nan_policy=nan_policy,
        rng=rng,
        workers=workers,
    )
    return OrdinalTest.of(found)
