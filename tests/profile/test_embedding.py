import numpy as np
import pytest

import chaostat as cs
from chaostat.profile.timescale import timescale
from tests.naive import dynamics as naive


@pytest.mark.parametrize(
    ("name", "dims"), [("logistic", {1}), ("henon", {2}), ("ikeda", {3, 4}), ("holmes", {2})]
)
def test_a_map_gets_delay_one(name, dims):
    chosen = cs.choose_embedding(cs.systems.generate(name, 4000))
    assert (chosen.delay, chosen.flow) == (1, False)
    assert chosen.dim in dims


@pytest.mark.parametrize(("dt", "length"), [(0.05, 5000), (0.01, 10_000), (0.002, 50_000)])
def test_a_flow_gets_about_the_same_delay_in_time_at_any_sampling(dt, length):
    chosen = cs.choose_embedding(cs.systems.lorenz(length, dt=dt))
    assert chosen.flow
    assert 0.1 <= chosen.delay * dt <= 0.3
    assert chosen.dim in (3, 4)
    assert chosen.theiler > chosen.delay


def test_noise_never_unfolds():
    chosen = cs.choose_embedding(cs.systems.white_noise(3000, rng=0))
    assert not chosen.unfolded
    np.testing.assert_allclose(chosen.cao_e2, 1, atol=0.1)


@pytest.mark.parametrize("noise", [0, 0.5])
def test_the_cycle_of_a_sine_is_its_period(noise):
    x = np.sin(2 * np.pi * np.arange(20_000) / 300) + noise * cs.systems.white_noise(20_000, rng=0)
    assert timescale(x[:, None]).cycle == pytest.approx(300, rel=0.1)


def test_slow_changes_do_not_hide_a_fast_oscillation():
    t = np.arange(20_000)
    x = 4 * np.sin(2 * np.pi * t / 3000) + 1.5 * np.sin(2 * np.pi * t / 30)
    assert timescale(x[:, None]).cycle < 70


def test_mutual_information_matches_a_histogram_and_skips_gaps():
    x = cs.systems.lorenz(3001, dt=0.05)
    x[[100, 2000]] = np.nan
    expected = [naive.mutual_information(x, lag, 12) for lag in range(8)]
    np.testing.assert_allclose(cs.mutual_information(x, 7, bins=12, nan_policy="omit"), expected)


def test_false_neighbors_match_a_full_search():
    x = cs.systems.ikeda(500)
    found = cs.false_neighbors(x, 3, delay=2, theiler=5)
    expected = np.array([naive.false_neighbors(x, dim, 2, 5) for dim in (1, 2, 3)])
    np.testing.assert_allclose(np.c_[found.fractions, found.growth, found.errors], expected)


@pytest.mark.parametrize(
    ("name", "options", "bits", "dim"),
    [("lorenz", {"dt": 0.03}, 6, 3), ("rossler", {"dt": 0.2}, 5, 3), ("logistic", {}, 6, 1)],
)
def test_rounding_neither_hides_false_neighbours_nor_makes_them(name, options, bits, dim):
    x = cs.systems.quantize(cs.systems.generate(name, 5000, rng=3, **options), bits=bits)
    assert cs.choose_embedding(x).dim == dim
