import numpy as np
import pytest

from chaostat._core.vectors import delay_vectors, spread, unbroken_starts
from chaostat.neighbors.search import nearest
from chaostat.neighbors.tree import CHILD, build_tree
from tests.naive import dynamics as naive

CLOUDS = {
    "smooth": lambda rng, dim: rng.random((400, dim)),
    "rounded": lambda rng, dim: rng.integers(0, 3, (400, dim)).astype(float),
    "heavy-tailed": lambda rng, dim: rng.random((400, dim)) ** 60,
    "adjacent floats": lambda rng, dim: 1 + rng.integers(0, 2, (400, dim)) * 2.0**-52,
}


@pytest.mark.parametrize("cloud", CLOUDS)
@pytest.mark.parametrize("dim", [1, 2, 5])
@pytest.mark.parametrize(("count", "theiler", "distinct"), [(1, 0, False), (7, 30, True)])
def test_matches_a_full_search(cloud, dim, count, theiler, distinct):
    points = CLOUDS[cloud](np.random.default_rng(dim), dim)
    rows = np.arange(len(points))
    found, distances = nearest(
        build_tree(points), points, count, rows=rows, theiler=theiler, distinct=distinct
    )
    table = naive.distances(points, theiler)
    table[(table == 0) & distinct] = np.inf
    np.testing.assert_allclose(distances, np.sort(table)[:, :count], rtol=1e-12)
    np.testing.assert_allclose(np.take_along_axis(table, found, axis=1), distances, rtol=1e-12)
    assert all(len(set(row)) == count for row in found)


def test_returns_the_original_rows_and_marks_empty_places():
    tree = build_tree(np.arange(10.0)[:, None], np.array([2, 7]))
    found, distances = nearest(tree, np.array([[6.0], [np.nan]]), 3)
    assert found.tolist() == [[7, 2, -1], [-1, -1, -1]]
    assert distances[0].tolist() == [1, 4, np.inf]


def test_equal_points_share_one_leaf():
    points = np.random.default_rng(0).integers(0, 2, (50_000, 2)).astype(float)
    assert np.count_nonzero(build_tree(points).links[:, CHILD] == 0) == 4


def test_delay_vectors_put_the_oldest_coordinate_first():
    assert delay_vectors(np.arange(6.0), 3, 2).tolist() == [[0, 2, 4], [1, 3, 5]]
    channels = np.arange(12.0).reshape(6, 2)
    np.testing.assert_array_equal(delay_vectors(channels, 2, 3), naive.vectors(channels, 2, 3))


def test_unbroken_starts_never_cross_a_gap():
    assert unbroken_starts(np.array([0, 1, 2, np.nan, 4, 5, 6, 7]), 3).tolist() == [0, 4, 5]


def test_spread_meets_every_phase_of_a_period():
    kept = spread(np.arange(10_000), 1000)
    assert len(set(kept)) == 1000
    assert np.bincount(kept % 10).min() > 80
