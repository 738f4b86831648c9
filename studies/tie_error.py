"""Fit the likely error of `ties="auto"`, and write it into the package.

    python -m studies.tie_error

Run it after `tie_gate`, on whose processes it trains. It is a quantile regression of the log of the
error against the unrounded series.
"""

import json
import warnings

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

import chaostat as cs
from chaostat.ordinal.measures.estimate import distribution
from chaostat.ordinal.patterns.counts import count_windows
from chaostat.ordinal.ties.auto import size_of_excerpt
from chaostat.ordinal.ties.excerpt import excerpt_of
from chaostat.ordinal.ties.mixture import experts, fitted_gate, mix_experts
from chaostat.ordinal.ties.uncertainty import ERROR_FILE, predictors
from chaostat.recording.grid import levels_of
from studies import tie_cases, tie_gate

DRAWS, RIDGE, SOFTNESS, LEAST_ERROR = 30, 1e-3, 0.1, 1e-4
# An unseen map is less like those seen than an unseen noise is. With these shares of the errors
# above the fit, each family's intervals cover about 95% on processes that the fit leaves out.
MISSES = {"maps": 0.02, "noises": 0.12, "others": 0.07}


def family(name):
    if name.startswith(tie_gate.NOISES):
        return "noises"
    is_other = name in (*cs.systems.names("flow"), "waves", "seizure EEG", "laser", "heartbeats")
    return "others" if is_other else "maps"


def examples(rng):
    """Yield (predictors, error, share of misses allowed)."""
    for name, whole in tie_gate.training_series(rng):
        for _ in range(DRAWS):
            length = min(int(np.exp(rng.uniform(np.log(500), np.log(40_000)))), whole.size - 1)
            x = whole[rng.integers(whole.size - length) :][:length]
            dim = int(rng.choice([3, 3, 4, 4, 5, 5, 6]))
            rounded = tie_cases.round_to_share(x, dim, rng.uniform(0.02, 0.65), rng.random())
            share = tie_cases.tied_share(rounded, dim)
            if share < 4 * tie_cases.tied_share(x, dim) + 0.003 or rounded.std() == 0:
                continue
            counts = count_windows(rounded, np.arange(dim), 1)
            levels = levels_of(excerpt_of(rounded, size_of_excerpt(length, counts), 1))[0]
            _, weights, features = experts(counts, levels)
            shares = mix_experts(weights, features, dim, fitted_gate())[1]
            try:
                found = distribution(rounded, dim, keep_atoms=False, workers=1)
            except ValueError:
                continue
            if shares[-1] < 1 and not found.findings.flat_runs:
                error = found.entropy() - distribution(x, dim, 1, "random", workers=1).entropy()
                yield predictors(features, shares), error, MISSES[family(name)]


def fit(columns, errors, misses):
    """Return a row of (lowest, highest, coefficient) for each predictor, and the intercept's."""
    low, high = np.percentile(columns, [0.5, 99.5], axis=0)
    held = np.clip(columns, low, high)
    mean, spread = held.mean(axis=0), held.std(axis=0) + 1e-9
    design = np.c_[(held - mean) / spread, np.ones(len(held))]
    wanted = np.log((np.abs(errors) + LEAST_ERROR) / 1.96)

    def loss(coefficients):
        excess, slopes = wanted - design @ coefficients, np.append(coefficients[:-1], 0)
        pinball = SOFTNESS * np.logaddexp(0, excess / SOFTNESS) - misses * excess
        gradient = (misses - expit(excess / SOFTNESS)) @ design / len(design)
        return 8 * pinball.mean() + RIDGE * slopes @ slopes, 8 * gradient + 2 * RIDGE * slopes

    best = minimize(loss, np.zeros(design.shape[1]), jac=True, method="L-BFGS-B").x
    slopes = best[:-1] / spread
    return np.r_[np.c_[low, high, slopes], [[1, 1, best[-1] - mean @ slopes]]]


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    found = [np.array(each) for each in zip(*examples(np.random.default_rng(1)), strict=True)]
    rows = ",\n".join(f"    {json.dumps(row)}" for row in fit(*found).round(5).tolist())
    columns = json.dumps(["lowest", "highest", "coefficient"])
    ERROR_FILE.write_text(f'{{\n  "columns": {columns},\n  "rows": [\n{rows}\n  ]\n}}\n')
    print(f"Fitted on {len(found[0]):,} rounded series.")
