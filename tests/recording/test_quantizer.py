import numpy as np

from chaostat.recording.grid import unit_scale
from chaostat.recording.quantizer import Quantizer


def test_replicates_get_the_grid_the_limit_and_the_units():
    x = np.minimum(np.random.default_rng(0).normal(100, 10, 5000).round(), 115)
    x[::7] = np.nan
    scaled = unit_scale(x)
    quantizer = Quantizer.of(scaled)
    assert quantizer.limits == (-np.inf, 1)
    np.testing.assert_array_equal(quantizer(scaled.values), x)
    rows = (np.array([[20.3, 99.6], [np.nan, 140]]) - scaled.low) / scaled.extent
    np.testing.assert_array_equal(quantizer(rows), [[20, 100], [np.nan, 115]])
    np.testing.assert_allclose(scaled.restore(quantizer.round(rows)), quantizer(rows))
