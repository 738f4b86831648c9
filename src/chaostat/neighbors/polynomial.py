"""Local linear and quadratic least-squares fits.

A polynomial is written in `u = point - centre`. Its coefficients are the constant, then those of
`u[a]`, then those of `u[a] * u[b]` for `b <= a`. So the first `1 + dim` of them are its value and
its gradient at the centre.
"""

import numpy as np

from chaostat._core.arrays import Floats, Ints
from chaostat._core.jit import kernel
from chaostat._core.threads import run_all, spans

_PRODUCTS_A_TASK = 4_000_000


def term_count(dim: int, degree: int) -> int:
    return 1 + dim + (dim * (dim + 1) // 2 if degree == 2 else 0)


def fit_polynomials(
    states: Floats,
    targets: Floats,
    centres: Floats,
    neighbors: Ints,
    *,
    degree: int,
    ridge: float = 1e-10,
    weights: Floats | None = None,
    workers: int | None = None,
) -> Floats:
    """Fit `targets` on `states` around each centre, over its row of `neighbors` (-1 is skipped).

    Targets of shape (n,) give coefficients (centres, terms); (n, q) gives (centres, q, terms).
    `ridge` penalises all but the constant, in units of the neighbourhood's own size: directions
    thinner than about `sqrt(ridge)` of it are left flat. `weights` has the shape of `neighbors`.
    """
    states, centres = (
        np.require(states, np.float64, ["C", "W"]),
        np.require(centres, np.float64, ["C", "W"]),
    )
    columns = np.require(targets.reshape(len(targets), -1), np.float64, ["C", "W"])
    neighbors = np.require(neighbors, np.int64, ["C", "W"])
    roots = np.ones(neighbors.shape) if weights is None else np.sqrt(weights, order="C")
    terms, outputs = term_count(states.shape[1], degree), columns.shape[1]
    count = neighbors.shape[1]
    coefficients = np.empty((len(centres), outputs, terms))

    def fit(span: tuple[int, int]) -> None:
        part = slice(*span)
        design, factor = np.empty((terms + outputs, count)), np.empty((terms + outputs, terms))
        _fit_each(
            states, columns, centres[part], neighbors[part], roots[part], float(ridge),
            design, factor, coefficients[part],
        )  # fmt: skip

    run_all(fit, spans(len(centres), _PRODUCTS_A_TASK // (terms * terms * count) + 1), workers)
    return coefficients[:, 0] if targets.ndim == 1 else coefficients


@kernel(_nrt=False)
def _fit_each(
    states: Floats,
    targets: Floats,
    centres: Floats,
    neighbors: Ints,
    roots: Floats,
    ridge: float,
    design: Floats,
    factor: Floats,
    coefficients: Floats,
) -> None:
    dim, count = states.shape[1], neighbors.shape[1]
    outputs, terms = coefficients.shape[1:]
    for i in range(len(centres)):
        weight = size = 0.0
        for j in range(count):
            row = max(neighbors[i, j], 0)
            design[0, j] = root = roots[i, j] if neighbors[i, j] >= 0 else 0.0
            weight += root * root
            for a in range(dim):
                design[1 + a, j] = offset = states[row, a] - centres[i, a] if root else 0.0
                size += (root * offset) ** 2
            for q in range(outputs):
                design[terms + q, j] = root * targets[row, q] if root else 0.0
        shrink = np.sqrt(weight / size) if size > 1e-200 else 0.0
        term = 1 + dim
        for a in range(dim if terms > term else 0):
            for b in range(a + 1):
                for j in range(count):
                    design[term, j] = design[1 + a, j] * design[1 + b, j] * design[0, j] * shrink**2
                term += 1
        for a in range(dim):
            for j in range(count):
                design[1 + a, j] *= design[0, j] * shrink
        solve_least_squares(design, ridge * weight, factor)
        for q in range(outputs):
            for term in range(terms):
                units = 1.0 if term == 0 else shrink if term <= dim else shrink * shrink
                coefficients[i, q, term] = factor[terms + q, term] * units


@kernel(_nrt=False, fastmath={"reassoc", "contract"})
def solve_least_squares(design: Floats, penalty: float, factor: Floats) -> None:
    """Solve the normal equations by Cholesky, leaving the solutions in `factor`'s last rows."""
    terms = factor.shape[1]
    for a in range(len(design)):
        for b in range(min(a + 1, terms)):
            total = 0.0
            for j in range(design.shape[1]):
                total += design[a, j] * design[b, j]
            whole = total
            for c in range(b):
                total -= factor[a, c] * factor[b, c]
            if a == b:
                total += penalty if a else 0.0
                # The diagonal holds reciprocals. Zero drops a term that the others already span.
                factor[a, a] = 1 / np.sqrt(total) if total > 1e-14 * whole else 0.0
            else:
                factor[a, b] = total * factor[b, b]
    for q in range(terms, len(design)):
        for back in range(terms):
            a = terms - 1 - back
            factor[q, a] = solved = factor[q, a] * factor[a, a]
            for b in range(a):
                factor[q, b] -= solved * factor[a, b]


@kernel(_nrt=False)
def polynomial_value(coefficients: Floats, centre: Floats, point: Floats) -> float:
    dim = len(point)
    value, term = coefficients[0], 1 + dim
    for a in range(dim):
        slope = coefficients[1 + a]
        if len(coefficients) > 1 + dim:
            for b in range(a + 1):
                slope += coefficients[term + b] * (point[b] - centre[b])
            term += a + 1
        value += slope * (point[a] - centre[a])
    return value


@kernel(_nrt=False)
def polynomial_gradient(
    coefficients: Floats, centre: Floats, point: Floats, gradient: Floats
) -> None:
    dim = len(point)
    term = 1 + dim
    for a in range(dim):
        gradient[a] = coefficients[1 + a]
        if len(coefficients) > 1 + dim:
            for b in range(a + 1):
                gradient[a] += coefficients[term + b] * (point[b] - centre[b])
                gradient[b] += coefficients[term + b] * (point[a] - centre[a])
            term += a + 1
