"""An analysis as text for a terminal, in the order of its report."""

import textwrap
from collections.abc import Iterable

from chaostat._core.text import plain
from chaostat.analysis.headline import (
    TITLES,
    describe_probabilities,
    further_evidence,
    quantities,
    with_bounds,
    withheld,
)
from chaostat.analysis.messages import describe_cleaning
from chaostat.analysis.record import AnalysisRecord
from chaostat.analysis.timing import TimeAxis

_WIDTH, _TITLE_WIDTH = 96, 23


def as_text(record: AnalysisRecord, verbose: bool = False) -> str:
    time = TimeAxis.of(record)
    seed = "" if record.seed is None else f", seed {record.seed}"
    cleaning = describe_cleaning(record.set_aside).values()
    probabilities = describe_probabilities(record.probabilities)
    probabilities = f"Probabilities: {probabilities}." if probabilities else ""
    paragraphs = [
        [f"{plain(record.name)}: {', '.join(extent(record))}{seed}"],
        [f"Verdict: {record.verdict}", *_wrapped([record.reason, probabilities], "  ", "  ")],
        _numbers(record),
        _listed("Regimes", _regimes(record, time)),
        _listed("Next", record.next_steps),
        _listed("The recording", [*map(plain, record.notes), *cleaning]),
        _listed("Evidence", further_evidence(record)),
        *(_diagnostics(record) if verbose else []),
    ]
    return "\n\n".join("\n".join(lines) for lines in paragraphs if lines)


def extent(record: AnalysisRecord) -> list[str]:
    time = TimeAxis.of(record)
    facts = [f"{record.length:,} samples"]
    facts += [f"{record.channels} channels"] * (record.channels > 1)
    facts += [f"{record.gaps:,} missing"] * (record.gaps > 0)
    return facts + [f"step {time.duration(1, 6)}"] * (time.unit != "sample")


def _numbers(record: AnalysisRecord) -> list[str]:
    lines, indent = [], " " * _TITLE_WIDTH
    for each in quantities(record).values():
        number = f"{each.value} {each.unit}".strip() + f" ({each.interval})" * bool(each.interval)
        lines += _wrapped([number], each.title.ljust(_TITLE_WIDTH), indent)
        lines += _wrapped([each.gloss], indent, indent)
    return lines + _wrapped([withheld(record)], "", "")


def _regimes(record: AnalysisRecord, time: TimeAxis) -> list[str]:
    lines = [
        f"{time.stretch(each.start, each.stop)}: {each.verdict}"
        + (f", exponent {with_bounds(each.lyapunov)} per {time.unit}" if each.lyapunov else "")
        for each in record.regimes
    ]
    return lines if len(lines) > 1 else []


def _diagnostics(record: AnalysisRecord) -> list[list[str]]:
    ordinal = record.ordinal
    estimates = {title: getattr(record, key) for key, title in TITLES.items()}
    methods = [f"{title}: {each.method}" for title, each in estimates.items() if each]
    ties = [
        f"Tied windows: {ordinal.tied_share:.1%} at dimension {ordinal.dim}. "
        "Normalised permutation entropy under each tie rule:",
        *(
            f"  {rule.ties:14}{rule.entropy:.4f}" + "  (reported)" * (rule.ties == ordinal.ties)
            for rule in ordinal.rules
        ),
    ]
    if record.diagnostics is None:
        resampler = _listed("Resampler: refused", [record.refusal or ""], "")
    else:
        lines = str(record.diagnostics).splitlines()
        resampler = ["Resampler diagnostics", *_wrapped(lines, "  ", "    ")]
    return [_listed("The intervals come from", methods), ties, resampler]


def _listed(title: str, sentences: Iterable[str], mark: str = ":") -> list[str]:
    lines = _wrapped(sentences, "  - ", "    ")
    return [title + mark, *lines] if lines else []


def _wrapped(paragraphs: Iterable[str], first: str, later: str) -> list[str]:
    wrapper = textwrap.TextWrapper(_WIDTH, first, later)
    return [line for paragraph in paragraphs for line in wrapper.wrap(paragraph)]
