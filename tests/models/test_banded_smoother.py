import numpy as np

from chaostat.models.protocol import index_steps
from chaostat.models.state_space.smoother import Covariance, Linearization


def test_banded_algebra_matches_dense_matrices_across_a_gap():
    rng = np.random.default_rng(0)
    values = rng.random(60)
    values[25] = np.nan
    steps = index_steps(values, 3, 2)
    gradients, errors = rng.normal(size=(len(steps), 3)), rng.normal(size=len(steps))
    dense = np.zeros((len(steps), 60))
    for row, indices, gradient in zip(dense, steps, gradients, strict=True):
        row[indices] = [*-gradient, 1]
    full = dense @ dense.T + 0.3 * np.eye(len(steps))
    linearization = Linearization(steps, gradients)
    covariance = Covariance(linearization.compute_band(np.ones(1)), 0.3)
    solution = covariance.solve_whitened(covariance.whiten(errors))
    np.testing.assert_allclose(solution, np.linalg.solve(full, errors))
    np.testing.assert_allclose(linearization.multiply_transposed(errors, 60), dense.T @ errors)
    columns = rng.normal(size=(len(steps), 11))
    expected = np.linalg.solve(np.linalg.cholesky(full), columns)
    covariance.whiten_columns(columns)
    np.testing.assert_allclose(columns, expected, atol=1e-8)
