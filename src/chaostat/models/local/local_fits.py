"""Local models of any kind: fitting them to neighbourhoods, and evaluating them."""

import functools
from typing import NamedTuple

import numpy as np

from chaostat._core.arrays import Floats, Ints
from chaostat._core.jit import kernel
from chaostat.models.local.local_networks import fit_networks, network_value, unit_count
from chaostat.models.protocol import ESCAPE_MARGIN
from chaostat.neighbors.polynomial import (
    fit_polynomials,
    polynomial_gradient,
    polynomial_value,
    term_count,
)

MODELS = ("neural", "linear", "quadratic")
CAUTION = 10.0
# Powers of ten. A stronger ridge would flatten true slopes in noisy data.
_LEAST_RIDGE, _MOST_RIDGE = -8, -3


class LocalFits(NamedTuple):
    """Local models, one to a row."""

    neural: bool
    centres: Floats
    coefficients: Floats


def fit_locally(
    states: Floats, targets: Floats, neighbors: Ints, model: str, caution: float
) -> LocalFits:
    """Fit one model to each row of `neighbors`. It depends on those points and on nothing else.

    An orbit strays from the data by about the model's own error. A slope across a direction
    thinner than that is a guess, and a steep one throws the orbit off the attractor. So a first
    fit measures the error, and a second has a ridge that leaves such directions flat.
    `caution` scales that ridge.
    """
    count, dim = neighbors.shape[1], states.shape[1]
    points, values = states.take(neighbors, axis=0), targets[neighbors]
    centres = np.einsum("ijk->ik", points) / count
    offsets = points - centres[:, None]
    sizes = np.einsum("ijk,ijk->i", offsets, offsets) / count + 1e-30
    straight = model == "linear" or count <= term_count(dim, 2)
    straight |= model == "neural" and unit_count(dim, count) == 1
    fit = functools.partial(fit_polynomials, states, targets, degree=2 - straight, workers=1)
    fits = fit(centres, neighbors, ridge=10.0**_LEAST_RIDGE)
    errors = np.empty(len(fits))
    _measure_errors(fits, centres, points, values, errors)
    # Whole powers of ten let the neighbourhoods be fitted in a few batches.
    powers = np.rint(np.log10(caution * errors**2 / sizes + 10.0**_LEAST_RIDGE)).clip(
        max=_MOST_RIDGE
    )
    for power in np.unique(powers[powers > _LEAST_RIDGE]):
        some = powers == power
        fits[some] = fit(centres[some], neighbors[some], ridge=10.0**power)
    if model != "neural":
        return LocalFits(False, centres, fits)
    return LocalFits(True, centres, fit_networks(offsets, values, fits, errors))


@kernel(_nrt=False)
def _measure_errors(
    fits: Floats, centres: Floats, points: Floats, values: Floats, errors: Floats
) -> None:
    for i in range(len(fits)):
        total = 0.0
        for j in range(values.shape[1]):
            total += (values[i, j] - polynomial_value(fits[i], centres[i], points[i, j])) ** 2
        errors[i] = np.sqrt(total / (values.shape[1] - fits.shape[1]))


def evaluate(local_fits: LocalFits, chosen: Ints, points: Floats) -> tuple[Floats, Floats]:
    """Return the value and gradient of each point's chosen fit; NaN where that is -1."""
    values, gradients = np.full(len(points), np.nan), np.full(points.shape, np.nan)
    _evaluate_each(
        local_fits, chosen, np.require(points, np.float64, ["C", "W"]), values, gradients
    )
    return values, gradients


@kernel(_nrt=False)
def _evaluate_each(
    local_fits: LocalFits, chosen: Ints, points: Floats, values: Floats, gradients: Floats
) -> None:
    for i in range(len(points)):
        if chosen[i] >= 0:
            values[i] = local_value(local_fits, chosen[i], points[i], gradients[i])


@kernel(_nrt=False, forceinline=True)
def local_value(local_fits: LocalFits, row: int, point: Floats, gradient: Floats) -> float:
    """Return the value at `point`, and fill `gradient` unless it is empty."""
    coefficients, centre = local_fits.coefficients[row], local_fits.centres[row]
    if local_fits.neural:
        return network_value(coefficients, centre, point, gradient)
    if len(gradient):
        polynomial_gradient(coefficients, centre, point, gradient)
    return polynomial_value(coefficients, centre, point)


@kernel(_nrt=False, inline="always")
def unless_escaped(value: float) -> float:
    return value if abs(value - 0.5) <= 0.5 + ESCAPE_MARGIN else np.nan
