import numpy as np
import pytest

from chaostat.models.tangent_growth import compute_log_growth, estimate_sampling_error


def test_growth_is_that_of_the_companion_matrices():
    rows = np.random.default_rng(1).standard_normal((300, 3))
    vector, expected = np.linspace(1, 2, 4)[:3], []
    for row in rows:
        vector = np.append(vector[1:], row @ vector) / np.linalg.norm(vector)
        expected.append(np.log(np.linalg.norm(vector)))
    np.testing.assert_allclose(compute_log_growth(rows[:, :, None])[:, 0], expected, atol=1e-9)


def test_the_sampling_error_ignores_growth_that_cancels():
    rng = np.random.default_rng(0)
    rows = rng.standard_normal((100, 2000)) + 3 * np.diff(rng.standard_normal((100, 2001)))
    errors = [estimate_sampling_error(row) for row in rows]
    assert np.median(errors) == pytest.approx(rows.mean(axis=1).std(), rel=0.25)
