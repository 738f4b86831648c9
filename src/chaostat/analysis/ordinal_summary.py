"""The ordinal part of an analysis: every tie rule, and the complexity–entropy plane."""

import functools
import math

import numpy as np

from chaostat._core.arrays import Array
from chaostat.analysis.record import OrdinalSummary, PlanePoint, RuleSummary
from chaostat.ordinal.measures.distribution import Distribution
from chaostat.ordinal.measures.estimate import distribution, distributions
from chaostat.ordinal.measures.plane import bounds
from chaostat.systems import colored_noise

_LARGEST_DIM, _WINDOWS_A_PATTERN = 5, 20
_REFERENCE_NOISES = {"white": 0.0, "1/f": 1.0, "1/f²": 2.0, "1/f³": 3.0}


def pattern_length_for(length: int) -> int:
    """The largest usual dimension whose patterns a series this long can fill."""
    fitting = range(4, _LARGEST_DIM + 1)
    return max([3, *(d for d in fitting if math.factorial(d) * _WINDOWS_A_PATTERN <= length)])


def summarise_patterns(
    series: Array, dim: int, workers: int | None
) -> tuple[OrdinalSummary, Distribution, list[str]]:
    """Also return the distribution under the headline rule, and what the ties call for saying."""
    by_rule = distributions(series, dim, 1, workers=workers)
    auto = by_rule.get("auto")
    findings, sentences = auto and auto.findings, []
    if auto is None:
        sentences.append("Nearly every window is flat, so the entropy keeps ties as symbols.")
    elif findings and findings.dominant_value is not None:
        sentences.append(
            f"The value {findings.dominant_value:g} makes up {findings.dominant_share:.0%} of the "
            "series. Such ties are real, not rounding, so the entropy keeps them as symbols."
        )
    headline = by_rule["distinct"] if sentences or auto is None else auto
    if findings and findings.flat_runs and headline is auto:
        sentences.append(
            f"{findings.flat_samples:,} samples lie in flat stretches, which the entropy skips."
        )
    if auto is not None:
        by_rule["auto"] = headline  # As the public rule of that name gives it.
    strict = by_rule["time_ordered"]
    limits = bounds(headline.alphabet_size)
    summary = OrdinalSummary(
        dim=dim,
        delay=1,
        ties=headline.ties,
        tied_share=strict.tied_share,
        patterns=strict.patterns,
        rules=tuple(
            RuleSummary(rule, each.entropy(), each.probabilities) for rule, each in by_rule.items()
        ),
        position=_point("this series", headline),
        references=_references(dim) if headline is auto else (),
        lower_bound=np.column_stack([limits.entropy, limits.lower]),
        upper_bound=np.column_stack([limits.entropy, limits.upper]),
    )
    return summary, headline, sentences


@functools.cache
def _references(dim: int) -> tuple[PlanePoint, ...]:
    return tuple(
        _point(name, distribution(colored_noise(2**15, exponent=power, rng=0), dim, 1, "random"))
        for name, power in _REFERENCE_NOISES.items()
    )


def _point(name: str, patterns: Distribution) -> PlanePoint:
    return PlanePoint(name, patterns.entropy(), patterns.complexity())
