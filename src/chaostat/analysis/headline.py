"""The numbers at the top of an analysis, written once for the terminal and the report."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from chaostat.analysis.messages import describe_cleaning, describe_cycle, format_probability
from chaostat.analysis.record import AnalysisRecord
from chaostat.analysis.timing import TimeAxis
from chaostat.resampling.records import Interval

TITLES = {
    "lyapunov": "Lyapunov exponent",
    "correlation_dimension": "Correlation dimension",
    "entropy": "Permutation entropy",
}


@dataclass(frozen=True)
class Quantity:
    title: str
    value: str
    unit: str
    interval: str
    gloss: str
    """What the number means, to someone who has not met it."""


def quantities(a: AnalysisRecord) -> dict[str, Quantity]:
    """Those that the analysis gives."""
    return dict(_quantities(a, TimeAxis.of(a)))


def withheld(a: AnalysisRecord) -> str:
    """Why the others are missing, if any are."""
    absent = [_in_a_sentence(title) for key, title in TITLES.items() if getattr(a, key) is None]
    if not absent:
        return ""
    if len(a.regimes) > 1 and any(each.lyapunov for each in a.regimes):
        why = "its regimes differ"
    elif a.verdict in ("chaotic", "regular"):
        why = "no range of scales gives one"
    else:
        why = "only a chaotic or regular series has one"
    return f"The recording gets no {' or '.join(absent)}: {why}."


def describe_probabilities(probabilities: dict[str, float] | None) -> str:
    """Return the classes in descending order, or nothing for a file that holds none."""
    ranked = sorted((probabilities or {}).items(), key=lambda item: -item[1])
    return ", ".join(f"{name} {format_probability(value)}" for name, value in ranked)


def further_evidence(a: AnalysisRecord) -> list[str]:
    """Without what is said elsewhere."""
    said = {a.reason, *describe_cleaning(a.set_aside).values()}
    return [sentence for sentence in a.evidence if sentence not in said]


def rounded(value: float, estimate: Interval) -> str:
    """Show the digits that the interval supports: two of its width."""
    width = estimate.high - estimate.low
    if not 1e-7 < width < 1e6 or value == 0:
        return f"{value:z.4g}"
    return f"{value:z,.{max(1 - math.floor(math.log10(width)), 0)}f}"


def with_bounds(estimate: Interval) -> str:
    if estimate.low == -math.inf:
        return f"at most {estimate.high:.2g}"
    value = rounded(estimate.value, estimate)
    return f"{value} ({_bounds(estimate)})" if estimate.low <= estimate.high else value


def _quantities(a: AnalysisRecord, time: TimeAxis) -> Iterator[tuple[str, Quantity]]:
    if a.lyapunov:
        gloss = "Small differences do not grow."
        if a.verdict == "chaotic":
            gloss = "How fast small differences grow."
        # The evidence in a file of version 1 has a doubling time of its own.
        if a.verdict == "chaotic" and a.findings:
            doubling = time.duration(math.log(2) / a.lyapunov.value / a.dt, 2)
            gloss = f"Small differences double every {doubling}."
        yield _estimate(a, "lyapunov", f"per {time.unit}", gloss)
    if a.correlation_dimension:
        gloss = "Roughly how many variables are at work."
        yield _estimate(a, "correlation_dimension", "", gloss)
    if a.findings and (cycle := describe_cycle(a.findings, a.verdict, a.stride, time)):
        value, _, unit = cycle.partition(" ")
        share = a.findings.line_share
        gloss = f"It holds {share:.0%} of the variance" if share > 0 else "The rhythm's period"
        gloss += " in the longest regime." if len(a.regimes) > 1 else "."
        yield "cycle", Quantity("Strongest cycle", value, unit, "", gloss)
    yield _estimate(a, "entropy", "", "Disorder of the ups and downs: 0 is none, 1 is random.")


def _estimate(a: AnalysisRecord, key: str, unit: str, gloss: str) -> tuple[str, Quantity]:
    estimate: Interval = getattr(a, key)
    if estimate.low == -math.inf:
        bound = f"{100 * estimate.confidence_level:g}% upper bound"
        return key, Quantity(TITLES[key], f"≤ {estimate.high:.2g}", unit, bound, gloss)
    interval = f"No interval. {estimate.note}".strip()
    if estimate.low <= estimate.high:
        interval = f"{100 * estimate.confidence_level:g}% interval {_bounds(estimate)}"
    return key, Quantity(TITLES[key], rounded(estimate.value, estimate), unit, interval, gloss)


def _bounds(estimate: Interval) -> str:
    return f"{rounded(estimate.low, estimate)} to {rounded(estimate.high, estimate)}"


def _in_a_sentence(title: str) -> str:
    return title if title.startswith("Lyapunov") else title.lower()
