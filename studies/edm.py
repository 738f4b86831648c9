"""pyEDM's simplex and S-map, iterated, with their settings chosen by cross-validation.

pyEDM takes about 10 ms to iterate one step, so the studies use this copy of its arithmetic.
`check` confirms that the two agree.
"""

import itertools

import numpy as np
from scipy.spatial.distance import cdist

DIMS, THETAS = (1, 2, 3, 4, 5, 6, 8, 10), (0, 1, 2, 4, 8, 16, 32)


def library(x, dim, delay, ahead=1):
    rows = np.arange((dim - 1) * delay, len(x) - ahead)
    return x[rows[:, None] - delay * np.arange(dim)], x[rows + ahead]


def predict(states, targets, queries, theta):
    """The simplex projection if `theta` is None, and else the S-map."""
    distances = cdist(queries, states)
    if theta is None:
        near = np.argpartition(distances, states.shape[1])[:, : states.shape[1] + 1]
        distances = np.take_along_axis(distances, near, 1)
        weights = np.exp(-distances / np.maximum(distances.min(axis=1, keepdims=True), 1e-6))
        return (weights * targets[near]).sum(axis=1) / weights.sum(axis=1)
    design = np.column_stack([np.ones(len(states)), states, targets]).T.copy()
    nearest = distances.min(axis=1, keepdims=True)
    squares = np.exp(-2 * theta * (distances - nearest) / distances.mean(axis=1, keepdims=True))
    grams = np.array([(design * each) @ design.T for each in squares])
    fits = np.linalg.pinv(grams[:, :-1, :-1], hermitian=True) @ grams[:, :-1, -1:]
    return fits[:, 0, 0] + (fits[:, 1:, 0] * queries).sum(axis=1)


def iterate(x, pasts, steps, dim, delay, theta):
    """Continue each of `pasts` from the library of `x`."""
    states, targets = library(x, dim, delay)
    orbits = np.hstack([pasts, np.empty((len(pasts), steps))])
    for t in range(pasts.shape[1], orbits.shape[1]):
        queries = orbits[:, t - 1 - delay * np.arange(dim)]
        orbits[:, t] = predict(states, targets, queries, theta).clip(
            2 * x.min() - x.max(), 2 * x.max() - x.min()
        )
    return orbits[:, pasts.shape[1] :]


def settings(x, delays, ahead, queries=100):
    """(dim, delay, theta) of the simplex and of the S-map, by their error on the last fifth."""

    def error(dim, delay, theta):
        states, targets = library(x, dim, delay, ahead)
        cut = len(states) * 4 // 5
        held = np.linspace(cut, len(states) - 1, queries).astype(int)
        guesses = predict(states[: cut - ahead], targets[: cut - ahead], states[held], theta)
        return np.abs(guesses - targets[held]).mean()

    simplex = min(itertools.product(DIMS, delays, [None]), key=lambda each: error(*each))
    smap = min(((dim, simplex[1], 8) for dim in DIMS), key=lambda each: error(*each))
    return simplex, min(((*smap[:2], theta) for theta in THETAS), key=lambda each: error(*each))


def check(x, steps=4):
    import pandas as pd
    import pyEDM

    options = {"dataFrame": pd.DataFrame({"t": np.arange(len(x)), "x": x}), "E": 3, "tau": -2}
    options |= {"columns": "x", "target": "x", "lib": [1, len(x)], "pred": [1, 2]}
    simplex = pyEDM.Simplex(**options, generateSteps=steps)
    smap = pyEDM.SMap(**options, theta=8, generateSteps=steps)["predictions"]
    for theirs, theta in ((simplex, None), (smap, 8)):
        ours = iterate(x, x[None], steps, 3, 2, theta)[0]
        np.testing.assert_allclose(theirs["Predictions"][-steps:], ours, atol=1e-3 * x.std())
