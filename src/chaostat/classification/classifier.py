"""Class probabilities and a verdict, from additive logistic models on the findings.

Each term is a piecewise-linear function of `asinh(statistic / scale)`, constant beyond its knots,
with a value of its own for NaN. `studies.calibration` fits them and writes `coefficients.json`.
"""

import functools
import json
import math
from collections.abc import Mapping
from dataclasses import dataclass
from importlib.resources import files
from typing import Any

import numpy as np
from scipy.special import expit

CLASSES = ("chaotic", "regular", "stochastic")
EXCEPTIONS = ("nonstationary", "high_dimensional")
"""Kinds of series that belong to no class. Each has its own model against all classes."""


@dataclass(frozen=True)
class Classification:
    verdict: str
    probabilities: dict[str, float]
    contributions: dict[str, float]
    """Each statistic's term in the log odds of chaos."""
    regular_contributions: dict[str, float]
    """The same in the log odds of regular against stochastic."""
    exception: str | None
    """One of `EXCEPTIONS`, or "outside_corpus", if the class probabilities do not apply."""


def classify_findings(
    findings: Mapping[str, float], confidence_level: float, coefficients: Any = None
) -> Classification:
    coefficients = coefficients or load_coefficients()
    terms = {
        name: evaluate_terms(model, findings) for name, model in coefficients["models"].items()
    }
    odds = {name: float(expit(sum(each.values()))) for name, each in terms.items()}
    odds["outside_corpus"] = float(is_outside_corpus(findings, coefficients["ranges"]))
    chaotic, regular = odds["chaotic"], (1 - odds["chaotic"]) * odds["regular"]
    probabilities = np.array([chaotic, regular, max(1 - chaotic - regular, 0.0)])
    likeliest = max(("outside_corpus", *EXCEPTIONS), key=odds.__getitem__)
    exception = likeliest if odds[likeliest] > 0.5 else None
    if exception:
        probabilities += odds[exception] * (1 / len(CLASSES) - probabilities)
    is_decided = not exception and probabilities.max() > compute_threshold(confidence_level)
    return Classification(
        CLASSES[probabilities.argmax()] if is_decided else "inconclusive",
        dict(zip(CLASSES, probabilities.tolist(), strict=True)),
        terms["chaotic"],
        terms["regular"],
        exception,
    )


def compute_threshold(confidence_level: float) -> float:
    """Return the probability that a class needs."""
    return max(confidence_level**3, 0.5)


def evaluate_terms(model: Mapping[str, Any], findings: Mapping[str, float]) -> dict[str, float]:
    terms = {}
    for name, term in model.items():
        position = math.asinh(findings.get(name, math.nan) / term["scale"])
        value = np.interp(position, term["knots"], term["values"])
        terms[name] = term["missing"] if math.isnan(position) else float(value)
    return terms


def is_outside_corpus(findings: Mapping[str, float], ranges: Mapping[str, list[float]]) -> bool:
    """True if any statistic with a range is undefined, or lies beyond it."""
    return not all(
        low <= findings.get(name, math.nan) <= high for name, (low, high) in ranges.items()
    )


@functools.cache
def load_coefficients() -> Any:
    return json.loads(files(__package__).joinpath("coefficients.json").read_bytes())
