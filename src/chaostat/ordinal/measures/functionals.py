"""Entropies, complexities and distances of a distribution given by its non-zero entries.

`size` is always the size of the whole alphabet, so the empty bins count without being listed.
"""

import math

import numpy as np

from chaostat._core.arrays import Array, Floats, Ints
from chaostat._core.errors import InputError
from chaostat._core.options import number_between, one_of
from chaostat.ordinal.patterns.shannon import shannon

CORRECTIONS = ("miller_madow", "grassberger", "chao_shen")


def entropy_unit(size: int, normalize: bool, base: float) -> float:
    """The number of nats by which an entropy is divided."""
    if base is not math.e and number_between("base", base) == 1:
        raise InputError("base must not be 1.")
    return math.log(size if normalize else base)


def corrected_shannon(counts: Floats, size: int, correction: str) -> float:
    """The entropy with its small-sample bias reduced, and at most the alphabet's maximum."""
    one_of("correction", correction, CORRECTIONS)
    total = counts.sum()
    if correction == "miller_madow":
        entropy = shannon(counts) + (np.minimum(counts, 1).sum() - 1) / (2 * total)
    elif correction == "grassberger":
        from scipy.special import digamma

        # Shares of a spread window are not whole, so interpolate between whole counts.
        def term(n: Array) -> Array:
            return n * (digamma(np.floor(n / 2) + 0.5) + math.log(2))

        whole = np.floor(counts)
        terms = term(whole) + (counts - whole) * (term(whole + 1) - term(whole))
        entropy = math.log(total) - terms.sum() / total
    else:
        singles = min(np.minimum(counts, np.maximum(2 - counts, 0)).sum(), total - 1)
        p = counts / total * (1 - singles / total)
        entropy = -(p * np.log(p) / (1 - (1 - p) ** total)).sum()
    return float(min(max(entropy, 0.0), math.log(size)))


def renyi(p: Floats, alpha: float) -> float:
    if alpha == 1:
        return shannon(p)
    largest = p.max()  # Taken out, so that a high order does not underflow.
    return float((alpha * np.log(largest) + np.log(((p / largest) ** alpha).sum())) / (1 - alpha))


def tsallis(p: Floats, q: float) -> float:
    return float(p @ q_log(1 / p, q))


def q_log(x: Array | float, q: float) -> Array:
    return np.log(x) if q == 1 else np.expm1((1 - q) * np.log(x)) / (1 - q)


def disequilibrium(p: Floats, size: int, family: str = "tsallis", order: float = 1.0) -> float:
    """The Jensen divergence from the uniform distribution, as a share of its largest value."""
    divergence = _jensen_renyi if family == "renyi" and order != 1 else _jensen_tsallis
    return max(divergence(p, size, order) / divergence(np.ones(1), size, order), 0.0)


def _jensen_tsallis(p: Floats, size: int, q: float) -> float:
    middle = (p + 1 / size) / 2
    from_uniform = q_log(middle * size, q).sum() + (size - p.size) * q_log(0.5, q)
    return float(-(p @ q_log(middle / p, q) + from_uniform / size) / 2)


def _jensen_renyi(p: Floats, size: int, alpha: float) -> float:
    middle, power = (p + 1 / size) / 2, 1 - alpha
    from_uniform = ((middle * size) ** power).sum() + (size - p.size) * 0.5**power
    return float((np.log(p @ (middle / p) ** power) + np.log(from_uniform / size)) / (-2 * power))


def jensen_shannon(weights: Floats) -> float:
    """The divergence, in nats, among the distributions in the rows."""
    totals = weights.sum(axis=1, keepdims=True)
    if not totals.all():
        return math.nan
    p = weights / totals
    ratios = np.divide(p, p.mean(axis=0), out=np.ones_like(p), where=p > 0)
    return max(float((p * np.log(ratios)).sum()) / len(p), 0.0)


def fisher(p: Floats, places: Ints, size: int) -> float:
    """Half the squared steps of the root of the distribution. `places` rise through the alphabet.

    A single pattern scores 1 wherever it stands.
    """
    if p.size == 1:
        return 1.0
    ends = p[0] * (places[0] == 0) + p[-1] * (places[-1] == size - 1)
    neighbours = np.sqrt(p[1:] * p[:-1])[np.diff(places) == 1].sum()
    return float(max(1 - ends / 2 - neighbours, 0.0))
