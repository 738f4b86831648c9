"""The Jacobian method of Rogers, Johnson and Munch (2022), written from the paper's description.

Locally weighted linear maps are fitted to delay vectors. The dimension, delay, weighting and form
are chosen by leave-one-out error. Series are short, so all pairs of states are compared.
"""

import itertools

import numpy as np
from scipy import stats

_WEIGHTINGS = (0, 0.1, 0.3, 0.5, 1, 2, 3, 4, 6, 8)
_LEAST_EXPONENT = 0.01


def _local_maps(states, responses, weighting, leave_out):
    distances = np.linalg.norm(states[:, None] - states, axis=2)
    weights = np.exp(-2 * weighting * distances / distances.mean(axis=1, keepdims=True))
    if leave_out:
        np.fill_diagonal(weights, 0)
    design = np.c_[states, np.ones(len(states))]
    size = design.shape[1]
    normal = weights @ (design[:, :, None] * design[:, None]).reshape(len(design), -1)
    normal = normal.reshape(-1, size, size) + 1e-9 * np.eye(size)
    maps = np.linalg.solve(normal, (weights @ (design * responses[:, None]))[..., None])[..., 0]
    return maps[:, :-1], (maps * design).sum(axis=1)


def _fit(x, form, dim, delay, weighting, leave_out):
    """The forecasts of `x`, their truth, and the first rows of the Jacobians."""
    times = np.arange(dim * delay, len(x))
    lagged = x[times[:, None] - delay * np.arange(1, dim + 1)]
    last, now = lagged[:, 0], x[times]
    states = np.log(lagged) if form == "log" else lagged
    responses = now - last if form == "difference" else np.log(now / last)
    slopes, fitted = _local_maps(states, responses, weighting, leave_out)
    forecasts = last + fitted if form == "difference" else last * np.exp(fitted.clip(-30, 30))
    if form == "growth":
        slopes *= forecasts[:, None]
    slopes[:, 0] += forecasts / last if form == "growth" else 1
    return forecasts, now, slopes


def _exponent(rows):
    product, growth = np.eye(rows.shape[1]), 0.0
    for row in rows:
        product = np.vstack([row @ product, product[:-1]])
        size = np.abs(product).max() + 1e-300
        product, growth = product / size, growth + np.log(size)
    return (growth + np.log(np.abs(np.linalg.eigvals(product)).max() + 1e-300)) / len(rows)


def is_chaotic(x):
    forms = ("difference", "growth", "log") if x.min() > 0 else ("difference",)
    grid = [
        (form, dim, delay, weighting)
        for dim, delay, weighting, form in itertools.product(
            range(1, 7), range(1, 7), _WEIGHTINGS, forms
        )
        if dim * dim <= len(x) and dim * delay <= len(x) / 5 and dim * delay <= 12
    ]

    def skill(setting):
        forecasts, truth, _ = _fit(x, *setting, leave_out=True)
        # Rounded, so that the simplest of the settings that do about as well comes first.
        return round(1 - np.mean((forecasts - truth) ** 2) / truth.var(), 2)

    best = max(grid, key=skill)
    rows, delay = _fit(x, *best, leave_out=False)[2], best[2]
    bounds = []
    for spare in range(3, 7):
        exponents = [
            _exponent(chain[first : len(chain) - spare + first]) / delay
            for chain in (rows[phase::delay] for phase in range(delay))
            for first in range(spare + 1)
            if len(chain) > spare + 1
        ]
        if len(exponents) > 1:
            margin = stats.t.ppf(0.95, len(exponents) - 1) * stats.sem(exponents)
            bounds.append(np.mean(exponents) - margin)
    return bool(bounds) and min(bounds) > _LEAST_EXPONENT
