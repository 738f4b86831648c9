import numpy as np
import pytest

import chaostat as cs
from chaostat.linear.autoregression import best_autoregression
from chaostat.resampling.surrogates import latent


@pytest.mark.parametrize("length", [20, 150, 1003, 5000])
def test_stretches_swept_side_by_side_stay_one_series(length, monkeypatch):
    rng, sweep, seen = np.random.default_rng(0), latent._sweep, []
    levels = np.rint(3 * cs.systems.autoregressive(length, rng=0, coefficients=(1.9, -0.95)))
    values = levels + rng.uniform(-0.5, 0.5, length)
    before, model = values.copy(), best_autoregression(values)

    def spy(cells, weights, residuals, *rest):
        sweep(cells, weights, residuals, *rest)
        seen[:] = weights, residuals[: cells.shape[1]].T.ravel()[-length:]

    monkeypatch.setattr(latent, "_sweep", spy)
    latent._redraw(values, levels - 0.5, levels + 0.5, rng)
    weights, residuals = seen
    naive = np.convolve(values - model.mean, weights)[:length]
    np.testing.assert_allclose(residuals, naive, atol=1e-9)
    assert (np.abs(values - levels) <= 0.5).all()
    assert np.mean((values != before)[len(weights) :]) > 0.95
