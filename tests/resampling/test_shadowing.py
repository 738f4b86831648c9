from dataclasses import dataclass

import numpy as np
import pytest
from scipy.interpolate import CubicSpline

from chaostat._core.errors import InputError
from chaostat.resampling.dynamics.shadowing import estimate_shadowing, smallest_correction
from tests.naive import inference as naive


@dataclass
class Known:
    """A rule given by a formula, differentiated by a complex step."""

    rule: object
    dim: int
    lag: int = 1

    def predict_next(self, states):
        return self.rule(*states.T)

    def compute_jacobians(self, states):
        nudged = [self.rule(*(states + 1e-30j * axis).T) for axis in np.eye(self.dim)]
        return np.imag(nudged).T * 1e30

    def orbit(self, length, start=0.1):
        span = (self.dim - 1) * self.lag + 1
        x = list(start + 0.01 * np.arange(span))
        for _ in range(length + 3000):
            x.append(self.rule(*x[-span :: self.lag]))
        return np.array(x[-length:])


def henon(older, newer):
    return 1 - 1.4 * newer**2 + 0.3 * older


HENON = Known(henon, 2)
MAPS = {
    "logistic": Known(lambda x: 3.9 * x * (1 - x), 1),
    "henon": HENON,
    "henon with a lag": Known(lambda older, newer: 1 - 1.3 * newer**2 + 0.1 * older, 2, lag=3),
    "holmes": Known(lambda older, newer: 2.77 * newer - newer**3 - 0.2 * older, 2),
}
# van der Pol's oscillator by central differences, at about 60 steps a cycle.
OSCILLATOR = Known(
    lambda a, b: (1.99 * b - a - 0.05 * (1 - b * b) * a) / (1 - 0.05 * (1 - b * b)), 2
)


@pytest.mark.parametrize("name", MAPS)
def test_the_correction_is_the_way_to_a_newton_refined_orbit(name):
    model = MAPS[name]
    orbit = model.orbit(200)
    errors = 1e-9 * np.random.default_rng(0).standard_normal(199 - (model.dim - 1) * model.lag)
    moved = naive.newton_orbit(model, orbit, errors) - orbit
    found = smallest_correction(model, orbit, errors)
    np.testing.assert_allclose(found, moved, atol=1e-3 * np.abs(moved).max())


def test_the_distance_is_that_to_an_orbit_of_the_true_map():
    true = Known(lambda older, newer: henon(older, newer) + 1e-8, 2)
    orbit = HENON.orbit(300)
    distance = np.abs(naive.newton_orbit(true, orbit, 0.0) - orbit).max()
    found = estimate_shadowing(HENON, orbit, np.array([1e-8]), noise=0, smallest_radius=None)
    assert found.distance == pytest.approx(distance, rel=1e-3)
    assert found.distance == pytest.approx(found.brittleness * found.one_step_error)


def test_rescaled_time_stops_a_change_of_pace_from_piling_up():
    def worst(length, flow):
        orbit = OSCILLATOR.orbit(length)
        return np.abs(smallest_correction(OSCILLATOR, orbit, -1e-6 * orbit[1:-1], flow=flow)).max()

    assert worst(8000, flow=False) > 6 * worst(1000, flow=False)
    assert worst(8000, flow=True) < 1.5 * worst(1000, flow=True)


def test_the_rescaled_distance_is_of_the_size_of_the_gap_between_two_cycles():
    faster = Known(lambda a, b: OSCILLATOR.rule(a, b) - 1e-5 * b, 2)
    orbit = OSCILLATOR.orbit(3000)
    curve = CubicSpline(np.arange(200), faster.orbit(200))
    times = np.linspace(16, 199, 200_000)
    cycle = np.column_stack([curve(times), curve(times - 16)])
    gap = max(np.hypot(*(cycle - (orbit[t], orbit[t - 16])).T).min() for t in range(16, 80, 4))
    found = smallest_correction(OSCILLATOR, orbit, -1e-5 * orbit[1:-1], flow=True)
    assert gap / 3 < np.abs(found).max() < 3 * gap


def test_the_two_conditions_are_separate_and_in_the_recordings_units():
    orbits = np.array([HENON.orbit(500, start) for start in (0.1, 0.2, 0.3)])
    pool = np.random.default_rng(0).standard_normal(400)

    def record(size, **options):
        options = {"noise": 1e-3, "smallest_radius": 0.5, "rng": 0} | options
        return estimate_shadowing(HENON, orbits, size * pool, **options)

    for size, expected in {1e-9: 3, 1e-4: 2, 0.5: 0}.items():
        found = record(size)
        assert found.within_extent + found.within_radius + found.within_noise == expected
    assert record(1e-4, unit=10).distance == pytest.approx(10 * record(1e-4).distance)
    assert record(1e-4, workers=1) == record(1e-4, workers=3)
    assert record(1e-4, smallest_radius=np.nan).within_radius is None
    assert record(0).distance == 0 < record(0).brittleness
    assert "necessary" in str(record(1e-4))
    assert "shadowable" not in str(record(1e-4))


def test_an_escaped_orbit_is_refused():
    with pytest.raises(InputError, match="finite orbits"):
        estimate_shadowing(HENON, np.full(50, np.nan), np.ones(3), noise=0, smallest_radius=None)
