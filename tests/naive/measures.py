"""The measures by their definitions, with whole distance matrices."""

from itertools import groupby

import numpy as np


def templates(x, length, delay, span=None):
    """Those whose first `span` samples touch no gap."""
    span = span or (length - 1) * delay + 1
    starts = [t for t in range(len(x) - span + 1) if np.isfinite(x[t : t + span]).all()]
    return np.array([x[t : t + (length - 1) * delay + 1 : delay] for t in starts])


def distances(a, b):
    return np.abs(a[:, None] - b[None]).max(axis=2)


def sample_entropy(x, dim, delay, radius, y=None):
    counts = []
    for length in (dim, dim + 1):
        a, b = (templates(s, length, delay, dim * delay + 1) for s in (x, x if y is None else y))
        counts.append((distances(a, b) <= radius).sum() - (len(a) if y is None else 0))
    return np.log(counts[0] / counts[1])


def approximate_entropy(x, dim, delay, radius):
    sets = (templates(x, length, delay) for length in (dim, dim + 1))
    shorter, longer = (np.log((distances(a, a) <= radius).mean(axis=1)).mean() for a in sets)
    return shorter - longer


def fuzzy_entropy(x, dim, delay, radius, power):
    sums = []
    for length in (dim, dim + 1):
        a = templates(x, length, delay, dim * delay + 1)
        a = a - a.mean(axis=1, keepdims=True)
        sums.append(np.triu(np.exp(-((distances(a, a) / radius) ** power)), 1).sum())
    return np.log(sums[0] / sums[1])


def refined_composite(x, scale, radius):
    count, totals = (len(x) - scale + 1) // scale, np.zeros(2)
    for shift in range(scale):
        means = x[shift : shift + count * scale].reshape(count, scale).mean(axis=1)
        for side in range(2):
            a = templates(means, 2 + side, 1, 3)
            totals[side] += (distances(a, a) <= radius).sum() - len(a)
    return np.log(totals[0] / totals[1])


def phrases(text):
    """A space is a gap."""
    count = start = 0
    for stop in range(1, len(text) + 1):
        if text[stop - 1] == " ":
            count, start = count + (start < stop - 1), stop
        elif text[start:stop] not in text[: stop - 1]:
            count, start = count + 1, stop
    return count + (start < len(text))


def stretches(x):
    return [np.array(list(run)) for present, run in groupby(x, np.isfinite) if present]


def window_variances(x, scale, order, both_ends=False):
    found, times = [], np.arange(scale)
    for part in stretches(x):
        profile, spare = np.cumsum(part - np.nanmean(x)), len(part) % scale
        for kept in (profile[: len(part) - spare], profile[spare:])[: 1 + both_ends]:
            for window in kept.reshape(-1, scale):
                fitted = np.polynomial.Polynomial.fit(times, window, order)
                found.append(np.mean((window - fitted(times)) ** 2))
    return np.array(found)


def higuchi_dimension(x, max_lag):
    lags = np.arange(1, max_lag + 1)
    lengths = [np.mean([np.abs(np.diff(x[m::k])).mean() for m in range(k)]) / k**2 for k in lags]
    return -np.polyfit(np.log(lags), np.log(lengths), 1)[0]


def state_distances(x, y, dim, delay, theiler=0):
    """NaN for a pair that is left out."""
    span = (dim - 1) * delay + 1
    a, b = (np.lib.stride_tricks.sliding_window_view(s, span) for s in (x, y))
    matrix = distances(a[:, ::delay], b[:, ::delay])
    matrix[np.isnan(a).any(axis=1)] = matrix[:, np.isnan(b).any(axis=1)] = np.nan
    if theiler:
        matrix[np.abs(np.subtract(*np.indices(matrix.shape))) <= theiler] = np.nan
    return matrix


def line_counts(lines):
    edges = np.diff(np.concatenate([np.r_[0, line, 0] for line in lines]))
    return np.bincount(np.flatnonzero(edges < 0) - np.flatnonzero(edges > 0))


def prediction_error(x, dim, delay, horizon, neighbors, theiler):
    ahead = (dim - 1) * delay + horizon
    states, future = templates(x, dim, delay, ahead + 1), x[ahead:]
    apart = np.linalg.norm(states[:, None] - states[None], axis=2)
    apart[np.abs(np.subtract(*np.indices(apart.shape))) <= theiler] = np.inf
    forecasts = future[apart.argsort(axis=1)[:, :neighbors]].mean(axis=1)
    return np.sqrt(np.mean((forecasts - future) ** 2)) / x.std()
