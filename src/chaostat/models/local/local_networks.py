"""Small sigmoid networks, fitted to neighbourhoods by Levenberg–Marquardt.

A network is `c + sum(beta * tanh(gamma @ (point - centre) + b))`. Its weights are `c`, then
`beta`, `b` and `gamma` for each hidden unit in turn.
"""

import math

import numpy as np

from chaostat._core.arrays import Floats
from chaostat._core.jit import kernel
from chaostat.neighbors.polynomial import solve_least_squares

_MOST_ITERATIONS = 200
_MOST_UNITS = 6
# Errors below this share of the series' range are not worth another iteration.
_FINEST_ERROR = 1e-9
_LEAST_STRAY = 1e-5
_SMALLEST_GAIN = 1e-3
# Here tanh bends most and has no cubic term, so a gently driven unit is nearly a parabola.
_BEND = math.atanh(3**-0.5)


def unit_count(dim: int, neighbors: int) -> int:
    """One unit for the slope and one for each curvature, as far as the points outnumber weights."""
    return max(1, min(dim + 1, _MOST_UNITS, (neighbors - 2) // (dim + 2)))


def fit_networks(offsets: Floats, targets: Floats, polynomials: Floats, errors: Floats) -> Floats:
    """Return a row of weights for each neighbourhood, whose points are `offsets` from its centre.

    Each network sets out as an imitation of the neighbourhood's polynomial, whose rms error is in
    `errors`. From there a few iterations converge, where a random start needs hundreds. A change
    of slope costs what it would if the inputs were off by that error, which gives the cost a true
    minimum and keeps the network tame beside the data.
    """
    weights, priors = imitate(offsets, polynomials, errors)
    count, size = targets.shape[1], weights.shape[1]
    _train_each(
        offsets, targets, priors, weights,
        np.zeros((2, size + 1, count + size)), np.empty((size + 1, size)), np.empty((2, size)),
    )  # fmt: skip
    return weights


def imitate(offsets: Floats, polynomials: Floats, errors: Floats) -> tuple[Floats, Floats]:
    """Return networks that follow the polynomials, and the cost of moving each weight."""
    batch, count, dim = offsets.shape
    reach = np.sqrt(np.einsum("ijk,ijk->ij", offsets, offsets).max(axis=1))[:, None] + _FINEST_ERROR
    slope, form = polynomials[:, 1 : 1 + dim], np.zeros((batch, dim, dim))
    if polynomials.shape[1] > 1 + dim:
        form[:, *np.tril_indices(dim)] = polynomials[:, 1 + dim :] / 2
    curvatures, axes = np.linalg.eigh(form + form.swapaxes(1, 2))
    strongest = np.argsort(-np.abs(curvatures), axis=1)[:, : unit_count(dim, count) - 1]
    each = np.arange(batch)[:, None]
    # The better the polynomial fits, the more gently the units must be driven to match it.
    drive = np.clip(3 * np.cbrt(errors[:, None] / reach), 0.003, 0.5)
    level = math.tanh(_BEND)
    rise = 1 - level**2
    beta = curvatures[each, strongest] * (reach / drive) ** 2 / (-level * rise)
    gamma = (drive / reach)[:, :, None] * axes[each, :, strongest]
    units = np.zeros((batch, 1 + beta.shape[1], dim + 2))
    units[:, 1:, 0], units[:, 1:, 1], units[:, 1:, 2:] = beta, _BEND, gamma
    # The first unit, driven more gently still, supplies the slope that the others leave.
    rest = slope - rise * (beta[:, :, None] * gamma).sum(axis=1)
    units[:, 0, :1] = (1 + np.linalg.norm(rest, axis=1, keepdims=True)) * reach / drive**2
    units[:, 0, 2:] = rest / units[:, 0, :1]
    stiffness = np.empty_like(units)  # How strongly each weight bears on the slope.
    height = np.abs(units[:, :, 0]) + reach
    stiffness[:, :, 0] = np.linalg.norm(units[:, :, 2:], axis=2) + drive**2 / reach
    stiffness[:, :, 1] = height * stiffness[:, :, 0]
    stiffness[:, :, 2:] = height[:, :, None]
    strays = np.sqrt(count * (errors[:, None] ** 2 + (_LEAST_STRAY * reach) ** 2))
    constant = polynomials[:, 0] - level * beta.sum(axis=1)
    return (
        np.column_stack((constant, units.reshape(batch, -1))),
        np.column_stack((np.zeros(batch), strays * stiffness.reshape(batch, -1))),
    )


@kernel(_nrt=False)
def _train_each(
    inputs: Floats,
    outputs: Floats,
    priors: Floats,
    weights: Floats,
    designs: Floats,
    factor: Floats,
    scratch: Floats,
) -> None:
    """Minimise the squared errors plus a penalty on each weight's distance from its start."""
    count, size = outputs.shape[1], weights.shape[1]
    start, trial = scratch[0], scratch[1]
    for i in range(len(weights)):
        best, prior = weights[i], priors[i]
        for a in range(size):
            start[a] = best[a]
        held, damping = 0, 0.0
        cost = _linearize(inputs[i], outputs[i], best, start, prior, designs[held])
        for _ in range(_MOST_ITERATIONS):
            design = designs[held]
            # Damping stiffens the penalty's rows, while their pull on the weights stays the same.
            for a in range(size):
                design[a, count + a] = prior[a] * math.sqrt(1 + damping)
                design[size, count + a] = prior[a] * (start[a] - best[a]) / math.sqrt(1 + damping)
            solve_least_squares(design, 0.0, factor)
            for a in range(size):
                trial[a] = best[a] + factor[size, a]
            tried = _linearize(inputs[i], outputs[i], trial, start, prior, designs[1 - held])
            gain = cost - tried
            if gain > 0:
                cost, held = tried, 1 - held
                for a in range(size):
                    best[a] = trial[a]
            if abs(gain) < _SMALLEST_GAIN * cost + count * _FINEST_ERROR**2:
                break
            damping = damping / 4 if gain > 0 else 8 * damping + 4


@kernel(_nrt=False)
def _linearize(
    inputs: Floats, outputs: Floats, weights: Floats, start: Floats, prior: Floats, design: Floats
) -> float:
    """Return the cost. Fill `design` with each weight's derivatives, and then the residuals."""
    count, dim = inputs.shape
    size, cost = len(weights), 0.0
    for j in range(count):
        design[0, j], error = 1.0, outputs[j] - weights[0]
        for unit in range(1, size, dim + 2):
            drive = weights[unit + 1]
            for c in range(dim):
                drive += weights[unit + 2 + c] * inputs[j, c]
            design[unit, j] = level = _sigmoid(drive)
            design[unit + 1, j] = slope = weights[unit] * (1 - level * level)
            for c in range(dim):
                design[unit + 2 + c, j] = slope * inputs[j, c]
            error -= weights[unit] * level
        design[size, j] = error
        cost += error * error
    for a in range(size):
        cost += (prior[a] * (start[a] - weights[a])) ** 2
    return cost


@kernel(_nrt=False, inline="always")
def _sigmoid(drive: float) -> float:
    """tanh, by way of the faster exp."""
    return 1 - 2 / (1 + math.exp(2 * drive))


@kernel(_nrt=False)
def network_value(weights: Floats, centre: Floats, point: Floats, gradient: Floats) -> float:
    """Return the value at `point`, and fill `gradient` unless it is empty."""
    dim, value = len(point), weights[0]
    for c in range(len(gradient)):
        gradient[c] = 0.0
    for unit in range(1, len(weights), dim + 2):
        drive = weights[unit + 1]
        for c in range(dim):
            drive += weights[unit + 2 + c] * (point[c] - centre[c])
        level = _sigmoid(drive)
        value += weights[unit] * level
        for c in range(len(gradient)):
            gradient[c] += weights[unit] * (1 - level * level) * weights[unit + 2 + c]
    return value
