import numpy as np
import pytest

import chaostat as cs
from chaostat.recording.ties import find_ties, sampled_positions


@pytest.fixture(params=[1000, 50_000])
def n(request):
    return request.param


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.mark.parametrize("dry", [0.4, 0.8, 0.99])
@pytest.mark.parametrize("amounts", ["exponential", "normal"])
def test_zeros_among_other_values_are_an_atom(n, rng, dry, amounts):
    x = getattr(rng, amounts)(size=n).round(2) * (rng.random(n) > dry)
    found = find_ties(x)
    assert (found.real, found.atom) == (True, 0)
    assert found.atom_share == pytest.approx(np.mean(x == 0), abs=0.02)
    assert find_ties(3 * x + 7).atom == 7
    assert find_ties(x[sampled_positions(n)]) == found


@pytest.mark.parametrize(("mean", "atom"), [(0.2, 0), (1, 0), (3, None)])
def test_small_counts_are_discrete(n, rng, mean, atom):
    found = find_ties(rng.poisson(mean, n))
    assert (found.discrete, found.atom) == (True, atom)


@pytest.mark.parametrize("sides", [2, 4, 6])
def test_symbols_are_discrete_and_have_no_atom(n, rng, sides):
    found = find_ties(rng.integers(sides, size=n))
    assert (found.discrete, found.atom) == (True, None)


@pytest.mark.parametrize("name", ["white_noise", "random_walk", "logistic", "henon", "lorenz"])
def test_rounding_dropouts_and_gaps_are_not_real_ties(n, name):
    x = cs.systems.generate(name, n, rng=0)
    assert not find_ties(x).real
    x = np.round(4 * x / x.std())
    assert not find_ties(x).real
    x[n // 3 : 2 * n // 3], x[::50] = 0, np.nan
    assert not find_ties(x).real
