"""How far the entropy under "auto" is likely to lie from that of the unrounded series."""

import functools
import json
import math
from pathlib import Path

import numpy as np

from chaostat._core.arrays import Floats
from chaostat.ordinal.ties.mixture import EXPERTS, FEATURES

ERROR_FILE = Path(__file__).with_name("error.json")
"""A log-linear model, which `studies/tie_error.py` fits."""

_TIED = FEATURES.index("tied share")


def likely_error(features: Floats, shares: Floats) -> float:
    """A deviation, such that 1.96 times it holds 95% of the errors."""
    if shares[-1]:  # The random rule is exact for the independent values that get it.
        return 0.0
    low, high, coefficients = _model()
    held = np.minimum(np.maximum(predictors(features, shares), low[:-1]), high[:-1])
    return math.exp(coefficients[-1] + coefficients[:-1] @ held)


def predictors(features: Floats, shares: Floats) -> Floats:
    """The gate's features and shares, and the experts' scatter, in which all have some say."""
    shares, gains = shares[: len(EXPERTS)], features[-len(EXPERTS) :].copy()
    gains[0] = 0.0  # The others' entropies are measured from the first's.
    scatter = (shares + 0.01) @ (gains - shares @ gains) ** 2
    return np.concatenate((features, shares, np.log((features[_TIED], scatter + 1e-6))))


@functools.cache
def _model() -> Floats:
    return np.array(json.loads(ERROR_FILE.read_text(encoding="utf-8"))["rows"]).T
