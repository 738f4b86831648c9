"""A local polynomial forecast, by sorting all distances and NumPy's least squares."""

import numpy as np


def nearest_rows(states, point, count):
    return np.argsort(((states - point) ** 2).sum(axis=1))[:count]


def forecast(states, targets, rows, point, model):
    offsets = (states[rows] - point).T
    terms = [np.ones(len(rows)), *offsets]
    if model == "quadratic":
        terms += [a * b for i, a in enumerate(offsets) for b in offsets[: i + 1]]
    return np.linalg.lstsq(np.transpose(terms), targets[rows])[0][0]


def network(weights, offsets):
    units = weights[1:].reshape(-1, offsets.shape[1] + 2)
    return weights[0] + np.tanh(offsets @ units[:, 2:].T + units[:, 1]) @ units[:, 0]
