"""Fit the weights with which `ties="auto"` mixes its experts, and write them into the package.

    python -m studies.tie_gate

It trains on variants of the first half of `tie_cases` and on processes of neither half, so the
second half stays unseen.
"""

import json

import numpy as np
from scipy.optimize import minimize

import chaostat as cs
from chaostat.ordinal.measures.estimate import distribution
from chaostat.ordinal.patterns.counts import count_windows
from chaostat.ordinal.patterns.shannon import shannon
from chaostat.ordinal.ties.auto import size_of_excerpt
from chaostat.ordinal.ties.excerpt import excerpt_of
from chaostat.ordinal.ties.mixture import EXPERTS, FEATURES, GATE_FILE, experts
from chaostat.recording.grid import levels_of
from studies import tie_cases
from studies.tie_maps import further_maps

LENGTH = 60_000
DRAWS, CLIPPED_DRAWS = 28, 3
NOISES = ("autoregression", "independent", "coloured")
RIDGE = 1e-5


def training_series(rng):
    """Yield (name, series)."""
    make = cs.systems.generate

    def noisy(x, share):
        return x + share * x.std() * rng.standard_normal(x.size)

    for name in cs.systems.names("map")[0::2]:
        state = make(name, LENGTH, rng=2, state=True).reshape(LENGTH, -1)
        x, y = state[:, 0], state[:, -1]
        yield from ((name, v) for v in (x, y, x, noisy(x, 0.03), x[::2], x[1:] + 0.5 * y[:-1]))
        yield from ((name, np.exp(skew * x / x.std())) for skew in (-1.5, 1.5))
    yield from further_maps(rng, LENGTH // 2)
    for r in (3.6, 3.7, 3.8, 3.9, 3.97):
        yield "logistic", make("logistic", LENGTH, r=r)
    for name in cs.systems.names("flow"):
        if name not in tie_cases.FLOWS[1::2]:
            for column in range(3):
                dt = cs.systems.info(name).cycle / np.exp(rng.uniform(1.5, 5))
                x = make(name, LENGTH, rng=2, state=True, dt=dt)[:, column]
                yield name, noisy(x, 0.02) if column == 2 else x
    for k in range(60):
        radius, angle = 1 - rng.random() ** 2, np.pi * rng.random() ** 2
        radius *= 0.995
        x = make(
            "autoregressive", LENGTH, rng=k, coefficients=(2 * radius * np.cos(angle), -(radius**2))
        )
        if k % 4 == 1:
            x = x * np.exp(0.6 * np.repeat(rng.standard_normal(LENGTH // 500), 500))
        yield f"autoregression {k % 6}", np.exp(0.7 * x / x.std()) if k % 5 == 1 else x
    for k in range(4):
        yield "independent", rng.random(LENGTH)
        yield "independent", rng.standard_normal(LENGTH) ** (1 + k % 2)
        yield "coloured", make("colored_noise", LENGTH, rng=k, exponent=0.7 * (k + 1))
        yield "waves", make("quasi_periodic", LENGTH, period=7.3 * 2**k)
    for family, name, x in tie_cases.processes(0):
        if family == "recordings":
            yield from ((name, v) for v in (x, x[::-1], x[x.size // 2 :], x[::2]))


def examples(rng):
    """Yield (name, features, each expert's error, the experts' divergences, stray mass)."""
    for name, whole in training_series(rng):
        for draw in range(DRAWS):
            x = whole[: int(np.exp(rng.uniform(np.log(300), np.log(2 * LENGTH))))]
            dim = int(rng.choice([2, 3, 3, 3, 4, 4, 4, 5, 5, 5, 6, 6, 6, 7, 8]))
            heavy = draw < 3 or (name == "independent" and draw % 2)
            wanted = rng.uniform(0.6, 1) if heavy else rng.uniform(0.01, 0.65)
            rounded = tie_cases.round_to_share(x, dim, wanted, rng.random())
            if draw >= DRAWS - CLIPPED_DRAWS:
                rounded = tie_cases.round_to_share(x, dim, wanted / 4, rng.random())
                cut = rng.uniform(0, 20, 2) * (rng.random(2) < 0.8)
                rounded = np.clip(rounded, *np.percentile(rounded, [cut[0], 100 - cut[1]]).round())
            elif heavy and name.startswith(NOISES):  # Two to four levels, as from coins and dice.
                rounded = np.digitize(
                    x, np.quantile(x, np.sort(rng.uniform(0.15, 0.85, 1 + draw % 3)))
                )
            share = tie_cases.tied_share(rounded, dim)
            if share > max(4 * tie_cases.tied_share(x, dim), 0.005) and rounded.std() > 0.3:
                yield name, *example(x, rounded, dim)


def example(x, rounded, dim):
    counts = count_windows(rounded, np.arange(dim), 1)
    symbols, weights, features = experts(
        counts, levels_of(excerpt_of(rounded, size_of_excerpt(x.size, counts), 1))[0]
    )
    weights = weights[: len(EXPERTS)]
    truth = distribution(x, dim, 1, "time_ordered", workers=1)
    unit = np.log(truth.alphabet_size)
    pairs = np.array([[shannon(a + b) / unit for a in weights] for b in weights])
    own = pairs.diagonal()
    true_weights = np.zeros(symbols.size)
    true_weights[np.isin(symbols, truth.symbols)] = truth.weights[np.isin(truth.symbols, symbols)]
    distances = np.array([shannon(w + true_weights) / unit for w in weights])
    distances -= (own + shannon(true_weights) / unit) / 2
    return features, own - truth.entropy(), pairs - (own + own[:, None]) / 2, distances


def fit(features, errors, divergences, distances):
    """Return the gate's rows, minimising the absolute error of the mixture's entropy."""
    low, high = np.percentile(features, [0.5, 99.5], axis=0)
    held = np.clip(features, low, high)
    mean, spread = held.mean(axis=0), held.std(axis=0) + 1e-9
    design = np.c_[(held - mean) / spread, np.ones(len(held))]
    # Lightly tied series have small errors, and must not be drowned by heavily tied ones.
    emphasis = (0.1 + features[:, FEATURES.index("tied share")]) ** -0.5
    emphasis /= emphasis.sum()
    # An expert should be right in itself, not only cancel another's error.
    penalty = 0.1 * np.abs(errors) + 0.5 * distances

    def loss(flat):
        scores = design @ flat.reshape(-1, len(EXPERTS))
        shares = np.exp(scores - scores.max(axis=1, keepdims=True))
        shares /= shares.sum(axis=1, keepdims=True)
        mixing = np.einsum("nij,nj->ni", divergences, shares)  # Mixing adds entropy.
        error = (shares * (errors + 2 * mixing)).sum(axis=1)
        size = np.hypot(error, 1e-3)
        slope = (error / size)[:, None] * (errors + 4 * mixing) + penalty
        slope = shares * (slope - (shares * slope).sum(axis=1, keepdims=True))
        value = emphasis @ (size + (shares * penalty).sum(axis=1)) + RIDGE * flat @ flat
        gradient = (design.T @ (emphasis[:, None] * slope)).ravel() + 2 * RIDGE * flat
        return 1e3 * value, 1e3 * gradient

    start = np.zeros(design.shape[1] * len(EXPERTS))
    best = minimize(loss, start, jac=True, method="L-BFGS-B").x.reshape(-1, len(EXPERTS))
    slopes = best[:-1] / spread[:, None]
    return np.r_[np.c_[low, high, slopes], [np.r_[1, 1, best[-1] - mean @ slopes]]]


def write(gate):
    rows = ",\n".join(f"    {json.dumps(row)}" for row in gate.round(5).tolist())
    columns = json.dumps(["lowest", "highest", *EXPERTS])
    GATE_FILE.write_text(f'{{\n  "columns": {columns},\n  "rows": [\n{rows}\n  ]\n}}\n')


if __name__ == "__main__":
    _, *columns = map(np.array, zip(*examples(np.random.default_rng(0)), strict=True))
    write(fit(*columns))
    print(f"Fitted on {len(columns[0]):,} rounded series.")
