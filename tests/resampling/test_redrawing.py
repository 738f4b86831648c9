from dataclasses import dataclass

import numpy as np
import pytest

import chaostat as cs
from chaostat._core.streams import seed_words
from chaostat.resampling.dynamics.redrawing import Runner

RECORDING = cs.systems.logistic(500, rng=0)


@dataclass
class Logistic:
    r: float
    dim = lag = 1

    def simulate_orbits(self, orbits):
        for t in range(1, orbits.shape[1]):
            last = orbits[:, t - 1]
            orbits[:, t] = np.where(np.abs(last) < 2, self.r * last * (1 - last), np.nan)


class Replay(Logistic):
    def simulate_orbits(self, orbits):
        orbits[:] = RECORDING[: orbits.shape[1]]


def draw(model, length):
    return Runner.around(model, RECORDING, np.log(2), 0.0).draw(seed_words(0, 3), length)


def test_escapes_are_redrawn_counted_and_leave_no_jump():
    orbits, (escaped, collapsed, copied) = draw(Logistic(4.0002), 3000)
    assert escaped > 10
    assert collapsed == copied == 0
    assert np.abs(orbits[:, 1:] - 4.0002 * orbits[:, :-1] * (1 - orbits[:, :-1])).max() < 1e-5


@pytest.mark.parametrize(
    ("model", "fault"),
    [(Logistic(4.5), "escaped"), (Logistic(3.83), "collapsed"), (Replay(4), "replayed")],
)
def test_orbits_that_keep_failing_are_refused(model, fault):
    with pytest.raises(cs.ResamplingError, match=fault):
        draw(model, 300)
