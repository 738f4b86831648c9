import numpy as np
import pytest
from scipy.spatial import cKDTree

import chaostat as cs
from chaostat.measures.regions import scaling_region
from tests.naive import dynamics as naive

SMOOTH = cs.systems.lorenz(700, dt=0.05)


@pytest.mark.parametrize("radius", [None, 3.0])
@pytest.mark.parametrize(("dim", "delay", "theiler"), [(1, 1, 0), (3, 4, 20)])
def test_divergence_matches_its_twin(dim, delay, theiler, radius):
    method = "kantz" if radius else "rosenstein"
    curve = cs.divergence_curve(
        SMOOTH, dim=dim, delay=delay, theiler=theiler, steps=9, method=method, radius=radius
    )
    np.testing.assert_allclose(curve, naive.divergence(SMOOTH, dim, delay, theiler, 9, radius))


def test_kantz_counts_equal_states_and_those_on_the_radius():
    x = np.rint(SMOOTH / 4)
    curve = cs.divergence_curve(
        0.1 * x, dim=2, delay=3, theiler=5, steps=4, method="kantz", radius=0.1
    )
    np.testing.assert_allclose(curve, naive.divergence(x, 2, 3, 5, 4, 1.0) + np.log(0.1))


def test_equal_states_never_give_minus_infinity():
    x = cs.systems.quantize(cs.systems.logistic(5000), bits=3)
    assert np.isfinite(cs.divergence_curve(x, dim=2, delay=1, theiler=4)).all()


def test_channels_keep_their_units():
    states = cs.systems.lorenz(500, dt=0.05, state=True) * [1, 5, 0.2]
    options = {"dim": 2, "delay": 2, "theiler": 9, "multichannel": True}
    np.testing.assert_allclose(
        cs.divergence_curve(states, steps=5, **options), naive.divergence(states, 2, 2, 9, 5)
    )
    np.testing.assert_allclose(
        cs.correlation_sum(states, [3, 20], **options),
        naive.correlation_sum(states, [3, 20], 2, 2, 9, "chebyshev"),
    )


@pytest.mark.parametrize("metric", ["chebyshev", "euclidean"])
@pytest.mark.parametrize(
    "x", [SMOOTH, np.rint(SMOOTH), np.rint(SMOOTH / 15)], ids=["smooth", "rounded", "coarse"]
)
@pytest.mark.parametrize(("dim", "theiler"), [(1, 0), (3, 7), (2, 300)])
def test_correlation_sum_matches_its_twin(x, dim, theiler, metric):
    radii = [5, 0, 1, 0.3, 2, 1, 12, 1000]
    np.testing.assert_array_equal(
        cs.correlation_sum(x, radii, dim=dim, delay=2, theiler=theiler, metric=metric),
        naive.correlation_sum(x, radii, dim, 2, theiler, metric),
    )


def test_correlation_sum_matches_scipy():
    x, radii = cs.systems.lorenz(6000, dt=0.05), np.geomspace(0.04, 4, 20)
    tree = cKDTree(naive.vectors(x, 3, 3))
    expected = (tree.count_neighbors(tree, radii, p=np.inf) - tree.n) / (tree.n * (tree.n - 1))
    np.testing.assert_array_equal(cs.correlation_sum(x, radii, dim=3, delay=3, theiler=0), expected)


def test_no_vector_reaches_across_a_gap():
    x = np.array([0, 1, 2, np.nan, 0, 1, 2, 9])
    sums = cs.correlation_sum(x, [0, 100], dim=2, delay=2, theiler=0, nan_policy="omit")
    np.testing.assert_allclose(sums, [1 / 3, 1])


def test_the_scaling_region_lies_between_floor_and_saturation():
    x = np.arange(40.0)
    y = np.clip(0.5 * x, 4, 14)
    region = scaling_region(x, y, np.zeros(40), 3)
    assert (region.first, region.last) == (8, 28)
    y[20] = np.nan
    assert scaling_region(x, y, np.zeros(40), 3).last == 19
    assert scaling_region(x, -x, np.zeros(40), 3) is None
    assert scaling_region(x, x * np.nan, np.zeros(40), 3) is None
