import numpy as np
import pytest
from scipy.optimize import least_squares

from chaostat.models.local.local_networks import fit_networks, imitate
from chaostat.neighbors.polynomial import fit_polynomials
from tests.naive import local as naive


def neighbourhood(function, dim, seed):
    rng = np.random.default_rng(seed)
    offsets, centre = rng.uniform(-0.1, 0.1, (30, dim)), rng.random(dim)
    targets = function(offsets + centre)
    rows = np.arange(30)[None]
    polynomial = fit_polynomials(offsets, targets, np.zeros((1, dim)), rows, degree=2)
    fitted = [naive.forecast(offsets, targets, rows[0], point, "quadratic") for point in offsets]
    return offsets, targets, polynomial, np.array([np.std(targets - fitted)])


def wave(points):
    return np.sin(4 * points).prod(axis=1)


@pytest.mark.parametrize("dim", [1, 2, 3])
def test_training_converges_to_scipys_minimum(dim):
    ratios = []
    for seed in range(5):
        offsets, targets, polynomial, error = neighbourhood(wave, dim, seed)
        (start,), (prior,) = imitate(offsets[None], polynomial, error)
        (weights,) = fit_networks(offsets[None], targets[None], polynomial, error)

        def residuals(w, offsets=offsets, targets=targets, start=start, prior=prior):
            return np.r_[naive.network(w, offsets) - targets, prior * (w - start)]

        polished = least_squares(residuals, weights, method="lm", x_scale="jac", gtol=1e-15)
        ratios.append((residuals(weights) ** 2).sum() / (polished.fun**2).sum())
    assert max(ratios) < 1.1


def test_a_network_beats_the_quadratic_that_it_started_from():
    offsets, targets, polynomial, error = neighbourhood(lambda p: np.exp(3 * p[:, 0]) / 20, 1, 0)
    (weights,) = fit_networks(offsets[None], targets[None], polynomial, error)
    assert np.std(naive.network(weights, offsets) - targets) < error[0] / 1.5
