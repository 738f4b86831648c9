import numpy as np
import pytest

import chaostat as cs
from chaostat.linear.bandwidth import measure_bandwidth
from chaostat.linear.decimation import INTERPOLATION_RADIUS, decimate
from chaostat.linear.harmonics import fit_harmonics
from chaostat.resampling.dynamics.upsampling import Upsampler


def test_decimating_to_the_bandwidth_loses_next_to_nothing():
    x = cs.systems.lorenz(8000, dt=0.005)
    stride = measure_bandwidth(x).stride
    assert stride >= 5
    x = x[len(x) % stride :]
    restored = Upsampler.fit(x, stride).upsample(decimate(x, stride))
    assert np.std(restored - x[INTERPOLATION_RADIUS * stride :][: len(restored)]) < 0.004 * x.std()


@pytest.mark.parametrize("name", ["logistic", "cusp", "holmes", "white_noise"])
def test_maps_and_white_noise_are_not_decimated(name):
    assert measure_bandwidth(cs.systems.generate(name, 5000, rng=0)).stride == 1


def test_harmonics_carry_a_noisy_rhythm_forward():
    times = np.arange(3000.0)
    signal = 3 + np.sin(times / 3.3) + 0.3 * np.cos(times / 1.7) + 0.2 * (-1) ** times
    noisy = signal[:2000] + np.random.default_rng(0).normal(scale=0.05, size=2000)
    noisy[500:510] = np.nan
    assert np.abs(fit_harmonics(noisy).at(times) - signal).max() < 0.05
