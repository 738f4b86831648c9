"""Confidence intervals for entropy and complexity.

The blocks of windows are split in two in many balanced ways. The halves' difference measures the
first-order error, and their mean the second-order error, which takes over near entropy 1. Together
these fix a noncentral chi-square law for the estimate, which is inverted.
"""

import math
from dataclasses import dataclass

import numpy as np

from chaostat._core.arrays import Array, Floats
from chaostat._core.errors import InputError
from chaostat.ordinal.inference.blocks import block_number, count_blocks, selector
from chaostat.ordinal.measures.assignment import share_matrix
from chaostat.ordinal.measures.distribution import Distribution
from chaostat.ordinal.measures.estimate import distribution
from chaostat.ordinal.measures.functionals import disequilibrium
from chaostat.ordinal.patterns.shannon import shannon
from chaostat.ordinal.ties.rules import weigher

MEASURES = ("entropy", "complexity")
_MOST_BLOCKS = 32
_RARE_COUNT = 5
_ROUNDING = 1e-14
# Misplaced ties move complexity by more than entropy near uniformity, and by far less near
# complexity's peak. These follow the median ratio on the processes of `studies/tie_gate.py`.
_LEAST_SLOPE, _SLOPE_AT_UNIFORM = 0.3, 1.3


@dataclass(frozen=True, repr=False)
class OrdinalInterval:
    measure: str
    value: float
    low: float
    high: float
    standard_error: float
    bias: float
    """The estimated small-sample bias of `value`, which the interval allows for."""
    confidence_level: float
    method: str
    dim: int
    delay: int
    ties: str

    def __repr__(self) -> str:
        return (
            f"{self.measure.capitalize()} {self.value:.4f} ({self.confidence_level:.0%} interval "
            f"{self.low:.4f} to {self.high:.4f}; dim={self.dim}, delay={self.delay}, "
            f"ties={self.ties!r})"
        )


def interval(
    x: Array,
    dim: int = 3,
    delay: int = 1,
    ties: str = "auto",
    *,
    measure: str = "entropy",
    confidence_level: float = 0.95,
    nan_policy: str = "omit",
    workers: int | None = None,
) -> OrdinalInterval:
    from scipy.special import ndtri, stdtrit

    whole = distribution(x, dim, delay, ties, nan_policy=nan_policy, workers=workers)
    value = whole.entropy() if measure == "entropy" else whole.complexity()
    blocks = block_number(x.size, dim, delay, _MOST_BLOCKS)
    centre, halves = _half_samples(x, whole, measure, blocks, workers)
    second_order = halves.mean(axis=1) - centre
    bias, curved = second_order.mean(), second_order.var(ddof=1)
    straight = np.mean(np.diff(halves) ** 2) / 4
    tail = (1 - confidence_level) / 2
    reach = stdtrit(len(halves), 1 - tail)  # Student's t, as the variances come from few blocks.
    best = 1.0 if measure == "entropy" else 0.0  # The value for a uniform distribution.
    below, above = _error_range(bias, straight, curved, reach, best - value)
    # Rare patterns make the bias fall more slowly than 1/n, so that the halves understate it.
    unseen_bias = bias * np.mean(whole.weights < _RARE_COUNT)
    below, above = below + min(unseen_bias, 0), above + max(unseen_bias, 0)

    # Under "auto" the aim is the unrounded signal, so the doubt about the ties adds to the error.
    doubt = whole.findings.uncertainty
    if measure == "complexity":
        doubt *= math.hypot(_LEAST_SLOPE, _SLOPE_AT_UNIFORM * whole.entropy() ** 3)
    estimate, margin = value - min(max(bias, below), above), ndtri(1 - tail) * doubt
    low = estimate - math.hypot(estimate - (value - above), margin)
    high = estimate + math.hypot(value - below - estimate, margin)
    return OrdinalInterval(
        measure,
        value,
        0.0 if low < _ROUNDING else float(min(low, value)),
        1.0 if high > 1 - _ROUNDING else float(max(high, value)),
        math.sqrt(max(straight - curved, curved) + doubt**2),
        float(bias),
        confidence_level,
        f"balanced half-samples of {blocks} blocks of patterns",
        whole.dim,
        delay,
        whole.ties,
    )


def _half_samples(
    x: Array, whole: Distribution, measure: str, blocks: int, workers: int | None
) -> tuple[float, Floats]:
    """The measure on all the blocks, and on both halves of each split."""
    total, select = selector(count_blocks(x, whole, blocks, workers))
    size = whole.alphabet_size
    weigh = (
        share_matrix(total, whole)[:-1].T.dot
        if whole.ties == "auto"
        else weigher(total, whole.ties)
    )

    def measured(counts: Array) -> float:
        weights = weigh(counts)
        entropy = shannon(weights) / math.log(size)
        if measure == "entropy" or math.isnan(entropy):
            return entropy
        return entropy * disequilibrium(weights[weights > 0] / weights.sum(), size)

    order = np.arange(blocks)
    splits = np.bitwise_count(order[1:, None] & order) % 2.0  # The rows of a Hadamard matrix.
    halves = np.array([[measured(h), measured(total.counts - h)] for h in map(select, splits)])
    halves = halves[~np.isnan(halves).any(axis=1)]
    if len(halves) < blocks // 2 + 1:
        raise InputError("The usable windows lie too close together to judge the sampling error.")
    return measured(total.counts), halves


def _error_range(
    bias: float, straight: float, curved: float, reach: float, to_uniform: float
) -> tuple[float, float]:
    """Bound estimate minus truth, `reach` standard deviations out on either side."""
    from scipy.special import chndtr, chndtrinc, ndtr

    scale = curved / (2 * bias) if bias else 0.0
    if not scale or not 1 <= bias / scale < 1e5 or straight > 4e5 * scale**2:
        spread = reach * math.sqrt(max(straight - curved, curved))
        return bias - spread, bias + spread
    tail, freedom = ndtr(-reach), bias / scale

    def noncentrality(seen: float, p: float) -> float:
        return chndtrinc(seen, freedom, p) if chndtr(seen, freedom, 0) > p else 0.0

    def least_noncentrality(seen: float) -> float:
        # At the boundary an interval can miss on one side only, which then gets both tails.
        nearness = 1 / (1 + noncentrality(seen, 1 - 2 * tail) / math.sqrt(2 * freedom))
        return noncentrality(seen, 1 - (1 + nearness) * tail)

    seen = straight / (4 * scale**2)
    inward, outward = seen - least_noncentrality(seen), seen - noncentrality(seen, tail)
    # Whether the interval reaches uniformity is for the distance from it to decide.
    distance = -to_uniform / scale
    if 0 < distance < 1e5:
        least = least_noncentrality(distance)
        inward = distance - least if inward >= distance or not least else inward
    return min(scale * inward, scale * outward), max(scale * inward, scale * outward)
