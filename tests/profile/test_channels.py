import numpy as np
import pytest

import chaostat as cs
from chaostat.profile.channels import unmix_channels
from chaostat.recording.recording import as_recording


def unmix(values):
    return unmix_channels(as_recording(values, multichannel=True)).values


@pytest.mark.parametrize("name", ["logistic", "henon", "lorenz"])
def test_sensors_on_one_variable_are_weighted_by_their_own_noise(name):
    x, sds = cs.systems.generate(name, 2000, rng=0), np.array([0.05, 0.05, 0.3])
    x = x / x.std()
    (component,) = unmix(x[:, None] + sds * np.random.default_rng(0).normal(size=(2000, 3))).T
    error = np.sqrt(1 - np.corrcoef(component, x)[0, 1] ** 2)
    assert error == pytest.approx(np.sum(sds**-2) ** -0.5, rel=0.1)


def test_mixing_the_channels_changes_no_component():
    states = cs.systems.add_noise(cs.systems.lorenz(2000, dt=0.05, state=True), 0.02, rng=0)
    mixed = states @ np.random.default_rng(0).normal(size=(3, 3))
    np.testing.assert_allclose(unmix(mixed), unmix(states), atol=1e-6)
