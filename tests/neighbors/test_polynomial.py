import numpy as np
import pytest

from chaostat.neighbors.polynomial import fit_polynomials, polynomial_gradient, polynomial_value
from tests.naive import dynamics as naive


@pytest.mark.parametrize("degree", [1, 2])
def test_matches_weighted_least_squares(degree):
    rng = np.random.default_rng(degree)
    states, targets, centres = rng.random((60, 3)), rng.random((60, 2)), rng.random((4, 3))
    neighbors, weights = rng.integers(0, 60, (4, 30)), rng.random((4, 30))
    neighbors[:, -1] = -1
    fits = fit_polynomials(
        states, targets, centres, neighbors, degree=degree, ridge=0, weights=weights
    )
    for fit, centre, rows, roots in zip(
        fits, centres, neighbors[:, :-1], weights[:, :-1, None] ** 0.5, strict=True
    ):
        design = naive.polynomial_terms(states[rows] - centre, degree)
        expected = np.linalg.lstsq(design * roots, targets[rows] * roots)[0]
        np.testing.assert_allclose(fit, expected.T, atol=1e-9)


def test_recovers_a_quadratic_and_its_gradient():
    states = np.random.default_rng(0).random((30, 2))
    targets = 1 - 1.4 * states[:, 1] ** 2 + 0.3 * states[:, 0] * states[:, 1]
    fit = fit_polynomials(states, targets, states[:1], np.arange(30)[None], degree=2)[0]
    point, gradient = np.array([0.2, 0.5]), np.empty(2)
    polynomial_gradient(fit, states[0], point, gradient)
    assert polynomial_value(fit, states[0], point) == pytest.approx(0.68)
    np.testing.assert_allclose(gradient, [0.15, -1.34], atol=1e-6)


def test_equal_states_give_their_mean():
    fit = fit_polynomials(
        np.ones((5, 2)), np.arange(5.0), np.ones((1, 2)), np.arange(5)[None], degree=2
    )
    np.testing.assert_allclose(fit[0], [2, 0, 0, 0, 0, 0])
