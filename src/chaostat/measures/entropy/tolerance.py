"""The entropy that unrounded values would have at a radius, from counts on their grid.

On a grid, only radii halfway between two levels mean what they say. The entropy is counted at a few
of those around the radius, and interpolated. That is exact for independent values. Rounding also
blurs fine structure, by an amount that depends on how the counts grow with the radius and on how
smooth the series is. A small network, fitted by studies/rounding_fit.py, gives that amount.
"""

import functools
import json
import math
from importlib.resources import files
from typing import NamedTuple

import numpy as np

from chaostat._core.arrays import Floats
from chaostat._core.jit import kernel
from chaostat.measures.increments import ABSOLUTE, CUBE, SQUARE, increment_moments

RADII = 4
COARSE, FINE = 10, 200
"""In blurs: under the first, a radius is corrected; past the second, not even interpolated."""
# Keeps a correction that is a share of the entropy from vanishing with it.
FLOOR = 0.02
# The network has seen no narrower radius, in blurs.
_NARROWEST = 0.2
_INPUTS, _LONG_LAG = 2 * RADII + 12, 6
_NUDGE = 1e-9


class Lattice(NamedTuple):
    """For each series, the radius that was asked and those at which to count."""

    radius: Floats
    blur: Floats
    """The step of a plain grid whose rounding errors are as large; 0 without a grid."""
    scale: int
    radii: Floats
    """Shape (series, RADII), with NaN for those that are not needed."""


def lattice(radius: Floats, steps: Floats, scale: int = 1) -> Lattice:
    """Plan the counts for means of `scale` values, each rounded to `steps`."""
    blur, radii = steps / scale**0.5, np.full((radius.size, RADII), np.nan)
    radii[:, 0] = radius
    if np.count_nonzero(steps):
        _place_radii(radius, steps, scale, radii)
    return Lattice(radius, blur, scale, radii)


def unrounded(name: str, plan: Lattice, logs: Floats, rows: Floats, dim: int, delay: int) -> Floats:
    """The "sample", "approximate" or "cross" entropy of each series: the textbook's if no grid.

    `logs` are the log counts of matches: shape (series, radii, 2), the longer templates last.
    """
    if not np.count_nonzero(plan.blur):
        return logs[:, 0, 0] - logs[:, 0, 1]
    values, reach, signal = evidence(plan, logs, rows, dim, delay)
    *hidden, (weights, bias) = _layers(name)
    for layer in hidden:
        signal = np.tanh(signal @ layer[0] + layer[1])
    return values + reach * (signal @ weights + bias)[:, 0]


def evidence(
    plan: Lattice, logs: Floats, rows: Floats, dim: int, delay: int
) -> tuple[Floats, Floats, Floats]:
    """The interpolated entropies, what the network's output is multiplied by, and its inputs."""
    values, reach, inputs = np.empty(len(logs)), np.zeros(len(logs)), np.zeros((len(logs), _INPUTS))
    moments = increment_moments(rows, np.array([delay, 2 * delay, _LONG_LAG * delay]))
    _describe(*plan, logs, moments, dim, values, reach, inputs)
    return values, reach, inputs


@kernel(_nrt=False)
def _place_radii(radius: Floats, steps: Floats, scale: int, radii: Floats) -> None:
    stride = round(math.sqrt(scale))
    for row in range(radius.size):
        width, spacing = radius[row] / steps[row] * math.sqrt(scale), steps[row] / scale
        # The nudge keeps a radius that is exactly on a boundary from depending on the units.
        if width + _NUDGE < FINE:
            is_coarse = width + _NUDGE < COARSE
            below = math.floor(radius[row] / spacing - 0.5 + _NUDGE)
            for k in range(RADII if is_coarse else 2):
                radii[row, k] = (max(below - stride * is_coarse, 0) + 0.5 + stride * k) * spacing


@kernel(_nrt=False)
def _describe(
    radius: Floats,
    blur: Floats,
    scale: int,
    radii: Floats,
    logs: Floats,
    moments: Floats,
    dim: int,
    values: Floats,
    reach: Floats,
    inputs: Floats,
) -> None:
    for row in range(radius.size):
        r, at, shorter, longer = radius[row], radii[row], logs[row, :, 0], logs[row, :, 1]
        low = 0
        while low < RADII - 2 and at[low + 1] <= r * (1 + _NUDGE):
            low += 1
        value = shorter[low] - longer[low]
        if at[1] == at[1]:
            share = math.log(r / at[low]) / math.log(at[low + 1] / at[low])
            value += share * (shorter[low + 1] - longer[low + 1] - value)
        values[row] = value
        if at[-1] != at[-1]:
            continue
        size, width, seen = abs(value) + FLOOR, max(r / blur[row], _NARROWEST), inputs[row]
        reach[row] = size / max(width, 1.0)
        seen[0], seen[1], seen[2], seen[3] = 1 / scale, 1 / dim, math.log(width), math.log(size)
        seen[4], seen[5] = (r - at[1]) / (at[1] - at[0]), (at[1] - at[0]) / at[0]
        seen[6] = math.exp(-longer[1] / 4)  # How few the matches are.
        least = 1e-3 * blur[row] ** 2
        near = moments[row, 0, SQUARE] + least
        seen[7] = math.log(near / (width * blur[row]) ** 2) / 2
        seen[8] = math.log((moments[row, 1, SQUARE] + least) / near)
        seen[9] = math.log((moments[row, 2, SQUARE] + least) / near)
        seen[10] = moments[row, 0, ABSOLUTE] ** 2 / near
        seen[11] = moments[row, 1, ABSOLUTE] ** 2 / (moments[row, 1, SQUARE] + least)
        seen[12] = math.asinh(abs(moments[row, 0, CUBE]) / near**1.5)
        for k in range(RADII):
            seen[13 + k] = math.asinh((shorter[k] - longer[k] - value) * width / size)
        for k in range(RADII - 1):
            seen[13 + RADII + k] = (shorter[k + 1] - shorter[k]) / math.log(at[k + 1] / at[k]) / dim
        for k in range(_INPUTS):  # A short series has no increments at the longer lags.
            seen[k] = seen[k] if seen[k] == seen[k] else 0.0


@functools.cache
def _layers(name: str) -> list[tuple[Floats, Floats]]:
    text = files(__package__).joinpath("tolerance.json").read_text(encoding="utf-8")
    return [(np.array(weights), np.array(bias)) for weights, bias in json.loads(text)[name]]
