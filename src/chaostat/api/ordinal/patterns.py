"""The patterns of a series: their distribution, their sequence, and those that never occur."""

import math
from typing import Any, Self

import numpy as np

from chaostat._core.arrays import Array
from chaostat._core.errors import InputError
from chaostat._core.limits import MOST_REPLICATES
from chaostat._core.options import one_of, whole_number
from chaostat._core.streams import Seed
from chaostat.api.ordinal.checks import checked, with_caveats
from chaostat.api.result import Result
from chaostat.ordinal.inference import forbidden
from chaostat.ordinal.measures import plane
from chaostat.ordinal.measures.assignment import pattern_rows
from chaostat.ordinal.measures.chunked import ChunkedCounts
from chaostat.ordinal.measures.distribution import Distribution
from chaostat.ordinal.measures.estimate import distribution
from chaostat.ordinal.measures.functionals import entropy_unit, jensen_shannon
from chaostat.ordinal.measures.given import given_distribution
from chaostat.ordinal.patterns.alphabet import alphabet_size
from chaostat.ordinal.patterns.codes import LARGEST_DIM
from chaostat.ordinal.patterns.windows import window_codes, window_offsets
from chaostat.ordinal.ties.rules import RULES
from chaostat.recording.series import as_numbers, find_gaps
from chaostat.recording.ties import find_atom


class OrdinalDistribution(Distribution, Result):
    """How often each ordinal pattern occurs under one tie rule."""

    @classmethod
    def from_probabilities(
        cls,
        probabilities: Any,
        patterns: Any = None,
        *,
        ties: str = "time_ordered",
        labels: str = "index",
    ) -> Self:
        """Take ready probabilities, or counts, of the rows of `patterns`.

        Without `patterns` they cover the whole alphabet of `ties`, in lexicographic order.

        >>> import chaostat as cs
        >>> d = cs.OrdinalDistribution.from_probabilities([0.5, 0, 0, 0, 0, 0.5])
        >>> d.dim, d.entropy(normalize=False, base=2), d.missing_patterns
        (3, 1.0, 4)
        """
        p = checked(probabilities, ties, "raise", labels)
        rows = None if patterns is None else as_numbers(patterns)
        return cls.of(given_distribution(p, rows, ties, labels))


class MissingPatterns(forbidden.MissingCurve, Result):
    """The patterns still missing after each length, in a series and in its shuffles."""


class ComplexityBounds(plane.PlaneBounds, Result):
    """The least and the greatest complexity that each normalised entropy allows."""


class OrdinalCounts(ChunkedCounts):
    """Counts of patterns that are fed in chunks. `a + b` joins the counts of neighbouring parts.

    >>> import numpy as np, chaostat as cs
    >>> x = cs.systems.logistic(10_000).round(2)
    >>> counts = following = cs.OrdinalCounts(dim=4)
    >>> while following is not None:  # One pass is enough for any rule but "auto".
    ...     counts = following
    ...     for chunk in np.array_split(x, 7):
    ...         _ = counts.update(chunk)
    ...     following = counts.next_pass()
    >>> counts.distribution().entropy() == cs.ordinal_distribution(x, dim=4).entropy()
    True
    """

    def distribution(self, ties: str = "auto", *, labels: str = "index") -> OrdinalDistribution:
        return OrdinalDistribution.of(with_caveats(super().distribution(ties, labels=labels)))


def ordinal_distribution(
    x: Any,
    dim: int = 3,
    delay: int = 1,
    *,
    ties: str = "auto",
    labels: str = "index",
    nan_policy: str = "raise",
    workers: int | None = None,
) -> OrdinalDistribution:
    """Count the orders in which `dim` values, `delay` samples apart, occur.

    `ties` says what becomes of a window with equal values:

    - "auto": the patterns that the unrounded signal would have had are estimated. Where
      the ties are real, as those of dry days are, it becomes "distinct".
    - "data_driven": shared among its compatible patterns as the untied windows suggest.
    - "random": shared evenly among them. No random numbers are drawn.
    - "time_ordered": the earlier value counts as the smaller.
    - "complete": left out.
    - "distinct", "bian": kept as a symbol of its own, in a larger alphabet.

    With `labels="index"` a pattern lists the window's positions from the smallest value up; with
    "rank" it lists the rank of each value in time order.

    >>> import chaostat as cs
    >>> d = cs.ordinal_distribution(cs.systems.logistic(10_000).round(2))
    >>> d.missing().tolist(), round(d.entropy(), 1)
    ([[2, 1, 0]], 0.8)
    """
    values = checked(x, ties, nan_policy, labels)
    found = distribution(
        values,
        dim,
        delay,
        ties,
        labels=labels,
        nan_policy=nan_policy,
        compare=True,
        workers=workers,
    )
    return OrdinalDistribution.of(with_caveats(found))


def ordinal_sequence(
    x: Any,
    dim: int = 3,
    delay: int = 1,
    *,
    ties: str = "time_ordered",
    labels: str = "index",
    nan_policy: str = "raise",
    workers: int | None = None,
) -> Array:
    """The pattern of each window, one a row of 8-bit integers. A window left out is a row of -1.

    The rules that share a window among patterns have no sequence.

    >>> import chaostat as cs
    >>> cs.ordinal_sequence([4, 7, 9, 10, 6]).tolist()
    [[0, 1, 2], [0, 1, 2], [2, 0, 1]]
    """
    values, offsets = checked(x, ties, nan_policy, labels), window_offsets(dim, delay)
    codes = window_codes(values, offsets, workers)
    find_gaps(values, nan_policy)
    return pattern_rows(codes, offsets.size, ties, labels)


def ordinal_distance(
    *series: Any,
    dim: int = 3,
    delay: int = 1,
    ties: str = "auto",
    normalize: bool = True,
    base: float = math.e,
    nan_policy: str = "raise",
    workers: int | None = None,
) -> float:
    """The Jensen–Shannon distance among the pattern distributions of two or more series.

    An `OrdinalDistribution` can stand for a series. Its dimension and rule then hold for all.

    >>> import chaostat as cs
    >>> cs.ordinal_distance(range(100), range(100, 0, -1))
    1.0
    """
    if len(series) < 2:
        raise InputError("A distance needs two or more series, each as an argument of its own.")
    found = [x for x in series if isinstance(x, Distribution)]
    arrays = [checked(x, ties, nan_policy) for x in series if not isinstance(x, Distribution)]
    if found:
        dim, ties = found[0].dim, found[0].ties
    if ties == "auto" and any(map(find_atom, arrays)):  # They need one alphabet.
        ties = "distinct"
    found += [
        with_caveats(distribution(x, dim, delay, ties, nan_policy=nan_policy, workers=workers))
        for x in arrays
    ]
    if len({(d.dim, d.alphabet_size, d.ties == "bian") for d in found}) > 1:
        raise InputError(
            "The distributions have different alphabets of patterns. Make them all with one dim, "
            'and with ties="distinct" if one of them has real ties.'
        )
    symbols = np.unique(np.concatenate([d.symbols for d in found]))
    weights = np.zeros((len(found), symbols.size))
    for row, d in zip(weights, found, strict=True):
        row[np.searchsorted(symbols, d.symbols)] = d.weights
    return math.sqrt(jensen_shannon(weights) / entropy_unit(len(found), normalize, base))


def complexity_bounds(dim: int = 3, *, ties: str = "auto", points: int = 200) -> ComplexityBounds:
    """The edges of the complexity–entropy plane, for the alphabet of `dim` and `ties`.

    >>> import chaostat as cs
    >>> round(float(cs.complexity_bounds(3).upper.max()), 2)
    0.29
    """
    size = alphabet_size(whole_number("dim", dim, 2, LARGEST_DIM), one_of("ties", ties, RULES))
    return ComplexityBounds.of(plane.bounds(size, whole_number("points", points, 2, 10**6)))


def missing_patterns(
    x: Any,
    dim: int = 3,
    delay: int = 1,
    *,
    ties: str = "auto",
    shuffles: int = 5,
    nan_policy: str = "raise",
    rng: Seed = None,
    workers: int | None = None,
) -> MissingPatterns:
    """Follow the number of missing patterns as the series lengthens, beside that of its shuffles.

    >>> import chaostat as cs
    >>> cs.missing_patterns(cs.systems.logistic(20_000), dim=4, rng=0).forbidden
    12
    """
    values = checked(x, ties, nan_policy)
    find_gaps(values, nan_policy)
    shuffles = whole_number("shuffles", shuffles, most=MOST_REPLICATES)
    return MissingPatterns.of(
        forbidden.missing_curve(
            values, dim, delay, ties, shuffles=shuffles, rng=rng, workers=workers
        )
    )


def minimum_dimension(
    x: Any,
    *,
    delay: int = 1,
    ties: str = "auto",
    max_dim: int = 8,
    nan_policy: str = "raise",
    rng: Seed = None,
    workers: int | None = None,
) -> int | None:
    """The smallest dimension at which missing patterns have levelled off, or None.

    >>> import chaostat as cs
    >>> cs.minimum_dimension(cs.systems.logistic(20_000), rng=0)
    3
    >>> print(cs.minimum_dimension(cs.systems.white_noise(20_000, rng=0), rng=0))
    None
    """
    values, delay = checked(x, ties, nan_policy), whole_number("delay", delay)
    find_gaps(values, nan_policy)
    largest = whole_number("max_dim", max_dim, 2, LARGEST_DIM)
    return forbidden.minimum_dimension(values, delay, ties, largest, rng, workers)
