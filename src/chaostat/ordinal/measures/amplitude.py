"""Variants that look at the values as well as their order: weights, and coarser time scales."""

from dataclasses import replace

import numpy as np

from chaostat._core.arrays import Array, Floats, Ints
from chaostat._core.jit import kernel
from chaostat.ordinal.measures.assignment import Assignment
from chaostat.ordinal.measures.distribution import Distribution
from chaostat.ordinal.patterns.windows import window_offsets
from chaostat.recording.grid import unit_scale

_SAFE_TO_ADD = 2**24


def by_variance(x: Array, assignment: Assignment) -> Distribution:
    """Weigh each window by its variance (Fadlallah et al.)."""
    return _weighted(assignment, _shifted(x, None), 1.0, 0.0, 0.0)


def by_amplitude(
    x: Array, assignment: Assignment, balance: float, origin: float | None
) -> Distribution:
    """Weigh each window by its mean size and its mean step (Azami and Escudero)."""
    return _weighted(assignment, _shifted(x, origin), 0.0, balance, 1 - balance)


def summable(x: Array) -> Floats:
    """The series in units whose sums tie exactly when the true sums do."""
    if x.min() > -_SAFE_TO_ADD and x.max() < _SAFE_TO_ADD and (np.rint(x) == x).all():
        return x.astype(np.float64)
    scaled = unit_scale(x)
    if scaled.step:
        levels = scaled.values / scaled.step
        if np.nanmax(np.abs(levels - np.rint(levels))) < 1e-6:
            return np.rint(levels)
    return scaled.values


@kernel
def block_sums(values: Floats, scale: int) -> Floats:
    """Add up consecutive blocks. A block with a gap is a gap."""
    sums = np.empty(values.size // scale)
    for block in range(sums.size):
        total = 0.0
        for t in range(block * scale, (block + 1) * scale):
            total += values[np.uint64(t)]
        sums[block] = total
    return sums


def _shifted(x: Array, origin: float | None) -> Floats:
    """Measure from `origin` or the mean, in units of the largest value, without overflow."""
    if x.dtype.kind != "f" and origin is None:
        x = x.astype(np.uint64) - x.min().astype(np.uint64)
    values = x.astype(np.float64)
    values[np.isinf(values)] = np.nan
    largest = max(np.nanmax(values), -np.nanmin(values), abs(origin or 0))
    exponent = -np.frexp(largest)[1]  # A power of two scales exactly.
    values = np.ldexp(values, exponent, out=values)
    return values - (np.nanmean(values) if origin is None else np.ldexp(origin, exponent))


def _weighted(
    assignment: Assignment, values: Floats, spread: float, size: float, step: float
) -> Distribution:
    whole = assignment.whole
    delay = window_offsets(whole.dim, whole.delay).item(1)
    totals = np.zeros(assignment.shares.shape[0])
    _add_weights(values, whole.dim, delay, assignment.rows, spread, size, step, totals)
    weights = assignment.shares.T @ totals
    return replace(whole, symbols=whole.symbols[weights > 0], weights=weights[weights > 0])


@kernel
def _add_weights(
    x: Floats,
    dim: int,
    delay: int,
    rows: Ints,
    spread: float,
    size: float,
    step: float,
    totals: Floats,
) -> None:
    for t in range(rows.size):
        first = previous = x[t]
        sums = squares = steps = 0.0
        sizes = abs(first)
        for j in range(1, dim):
            value = x[np.uint64(t + j * delay)]
            sums, squares = sums + (value - first), squares + (value - first) ** 2
            sizes, steps, previous = sizes + abs(value), steps + abs(value - previous), value
        variance = squares - sums * sums / dim
        totals[rows[t]] += (spread * variance + size * sizes) / dim + step * steps / (dim - 1)
