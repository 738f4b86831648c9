import numpy as np

import chaostat as cs
from chaostat.models.local.jacobians import local_jacobians
from chaostat.neighbors.tree import build_tree


def fit(points, rows, stride, flow):
    tree = build_tree(points, np.arange(len(points) - stride))
    return local_jacobians(
        points, tree, rows, stride=stride, count=12, theiler=10, blur=1e-6, flow=flow
    )


def test_a_map_moves_displacements_as_its_equations_do():
    x = cs.systems.henon(5001)
    points, rows = np.column_stack((x[:-1], x[1:])), np.arange(100, 300)
    found = fit(points, rows, 1, False)
    true = np.array([[[0, 1], [0.3, -2.8 * points[row, 1]]] for row in rows])
    assert np.median(np.abs(found.forward - true @ found.resolved).max(axis=(1, 2))) < 0.01


def test_a_flow_is_measured_across_its_orbit():
    t = np.arange(3000) * 0.2
    points = np.exp(0.002 * t)[:, None] * np.column_stack((np.cos(t), np.sin(t)))
    rows = np.arange(1000, 2000, 50)
    found = fit(points, rows, 6, True)
    outward, onward = points[rows, :, None], points[rows][:, ::-1, None] * [[-1], [1]]

    def sizes(maps, vectors):
        return np.linalg.norm(maps @ vectors, axis=(1, 2))

    growth = sizes(found.forward, outward) / sizes(found.resolved, outward)
    np.testing.assert_allclose(np.log(growth) / 1.2, 0.002, rtol=0.2)
    assert (sizes(found.forward, onward) < 0.05 * sizes(found.forward, outward)).all()
