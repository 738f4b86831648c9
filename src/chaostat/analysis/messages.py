"""The sentences of an analysis, each written from its findings and its classification."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence

from chaostat._core.text import plain
from chaostat.analysis.cleaning import SetAside
from chaostat.analysis.statistic_labels import describe_statistic
from chaostat.analysis.timing import TimeAxis
from chaostat.classification.classifier import Classification
from chaostat.classification.findings import Findings
from chaostat.profile.profile import MIN_PEAK_INTERVAL
from chaostat.recording.tables.columns import counted

MIXED_REGIMES = "The recording changes its nature, and its regimes have different verdicts."

_LONGER = "Record for longer: the evidence grows with the number of cycles, not of samples."
_MORE_CHANNELS = "Record further variables of the system, and analyse them together."
_OUTCOMES = {
    "chaotic": (
        "A nonlinear model of few variables fits the series, and under it small differences grow.",
        "Report the exponent with its interval. A second recording would confirm it.",
    ),
    "regular": (
        "The series keeps its phase to the end of the recording, which chaos and noise would lose.",
        "Describe it by its periods and their amplitudes, as a spectrum shows them.",
    ),
    "stochastic": (
        "Noise drives the series: it is not periodic, and no chaos of a few variables explains it.",
        "Treat it as a random process: describe it by its spectrum and its permutation entropy, "
        "and report no Lyapunov exponent.",
        f"Chaos of many variables would look the same. {_MORE_CHANNELS}",
    ),
    "inconclusive": (
        "No class is probable enough.",
        _LONGER,
        "Less observation noise would help too, and so would ten samples or more in each cycle.",
    ),
    "nonstationary": (
        "The series is not stationary, so no one model holds for the whole recording.",
        "Analyse shorter segments, within which the system does not change.",
    ),
    "high_dimensional": (
        "The series resembles chaos of more dimensions than one recording can confirm.",
        _MORE_CHANNELS,
    ),
    "outside_corpus": (
        "The series is unlike every one that the classifier was trained on: it may have too few "
        "distinct values, or too few samples between its gaps.",
        _LONGER,
    ),
}
"""For each outcome, its reason and then its next steps."""
_CORRECTED = {
    "drift": "A drifting baseline was taken off.",
    "hum": "A steady tone, such as that of the mains, was taken off.",
    "wrapped angle": "The values are an angle that wraps round, so its advance was analysed.",
    "held samples": "Each reading is held for several samples, so only one of them was used.",
}
_DROPPED = {
    "transient": "the time before the system settled",
    "sentinel": "wild or stand-in values, such as 9999",
    "dropout": "dropouts",
    "clipping": "clipped at the sensor's limit",
    "straight fill": "straight lines that filled gaps",
    "spike": "spikes",
    "level shift": "jumps in the baseline",
}
_SIZES = ("samples", "fitted_cycle_count")
"""Their terms set how much evidence a series of that size needs, and are no evidence."""
_LISTED_TERM_COUNT, _MIN_LISTED_TERM = 3, 0.2
# Over fewer cycles, the period is too uncertain for a third digit.
_CYCLES_FOR_THREE_DIGITS = 50


def explain_verdict(classification: Classification, findings: Findings) -> str:
    reason = _OUTCOMES[classification.exception or classification.verdict][0]
    if classification.exception:
        return reason
    if classification.verdict == "inconclusive":
        first, second, _ = sorted(classification.probabilities.items(), key=lambda item: -item[1])
        return (
            f"{reason} The series is {first[0]} with probability {format_probability(first[1])}, "
            f"and {second[0]} with {format_probability(second[1])}."
        )
    terms = classification.contributions
    if classification.verdict == "regular":
        terms = classification.regular_contributions
    name = _rank_terms(terms, findings, -1 if classification.verdict == "stochastic" else 1)[0]
    return f"{reason} The strongest finding is {describe_statistic(name, findings[name])}."


def suggest_next_steps(classification: Classification | None, cycle: str | None) -> tuple[str, ...]:
    """`classification` is None for regimes whose verdicts differ."""
    if classification is None:
        return ("Use each regime's own verdict and exponent, or analyse it alone.",)
    _, first, *others = _OUTCOMES[classification.exception or classification.verdict]
    if cycle and classification.verdict == "stochastic":
        first = "Report the cycle, treat the rest as random, and give no Lyapunov exponent."
    return first, *others


def format_probability(value: float) -> str:
    """No fitted probability is certain, so none is rounded to 0% or 100%."""
    return "over 99%" if value > 0.99 else "under 1%" if value < 0.01 else f"{value:.0%}"


def describe_cycle(findings: Findings, verdict: str, stride: float, time: TimeAxis) -> str | None:
    """Return the period of the strongest cycle, with its unit, if one stands out."""
    period = findings.line_period
    if math.isnan(period) and verdict == "regular":
        period = findings.harmonic_period
    # A chaotic map's alternation is its own steps, and no cycle.
    if not math.isfinite(period) or (verdict == "chaotic" and period < MIN_PEAK_INTERVAL):
        return None
    digit_count = 2 + (findings.samples > _CYCLES_FOR_THREE_DIGITS * period)
    return time.duration(period * stride, digit_count)


def describe_cleaning(set_aside: Sequence[SetAside]) -> dict[str, str]:
    """Return a sentence for each kind."""
    sample_counts, range_counts = Counter[str](), Counter(each.kind for each in set_aside)
    for each in set_aside:
        sample_counts[each.kind] += each.stop - each.start
    return {
        kind: _CORRECTED.get(kind)
        or f"Set aside as {_DROPPED.get(kind, plain(kind))}: "
        f"{counted(sample_counts[kind], 'sample')} in {counted(count, 'place')}."
        for kind, count in range_counts.items()
    }


def describe_findings(
    classification: Classification, findings: Findings, stride: float, time: TimeAxis
) -> Iterator[str]:
    """`stride` is the recording's samples for each of those that the findings count."""
    if cycle := describe_cycle(findings, classification.verdict, stride, time):
        yield f"A cycle of about {cycle} stands out in the spectrum."
    if classification.exception == "nonstationary":
        yield "Stationarity: the series changes steadily, or holds a single event."
    elif math.isnan(findings.return_spread):
        yield "Stationarity, or freedom from drift, could not be checked on so few values."
    else:
        yield f"Stationarity: {describe_statistic('return_spread', findings.return_spread)}."
    if classification.exception:
        return
    if classification.verdict == "regular":
        yield from _list_terms("For regular", classification.regular_contributions, findings, 1)
    yield from _list_terms("For chaos", classification.contributions, findings, 1)
    yield from _list_terms("Against chaos", classification.contributions, findings, -1)
    if classification.verdict == "chaotic":
        yield (
            f"Observation noise is about {findings.observation_noise:.1%} of the standard "
            "deviation. Process noise, with the model's own error, is "
            f"{findings.process_noise:.1%}."
        )


def _rank_terms(terms: dict[str, float], findings: Findings, sign: int) -> list[str]:
    """Return the defined statistics, with the largest term in the direction of `sign` first."""
    defined = [name for name in terms if math.isfinite(findings[name]) and name not in _SIZES]
    return sorted(defined, key=lambda name: -sign * terms[name])


def _list_terms(
    title: str, terms: dict[str, float], findings: Findings, sign: int
) -> Iterator[str]:
    for name in _rank_terms(terms, findings, sign)[:_LISTED_TERM_COUNT]:
        if sign * terms[name] > _MIN_LISTED_TERM:
            description = describe_statistic(name, findings[name])
            yield f"{title} ({terms[name]:+.1f} in log odds): {description}."
