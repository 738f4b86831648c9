"""How often `cs.bootstrap`'s 95% intervals hold a statistic's mean over true series.

python -m studies.bootstrap_coverage [trials] [seed]

A refusal counts as a miss. Each trial's statistics share one fit and one set of replicates.
"""

import sys
import warnings
from collections import Counter

import numpy as np

import chaostat as cs
from chaostat._core.streams import spawn_seeds
from chaostat._core.threads import run_all
from chaostat.analysis.schemes import prepare_scheme
from chaostat.resampling.intervals import interval_around
from chaostat.resampling.statistics import Replicates
from studies.recorded import record

LENGTH, REPLICATES, TRUE_SERIES = 1500, 49, 600
# The system, how it is recorded, and the dimension, delay, steps and radii to estimate at.
CASES = (
    ("logistic", "clean", 2, 1, (1, 4), (0.01, 0.06)),
    ("henon", "2% noise", 3, 1, (2, 4), (0.06, 0.25)),
    ("ricker", "8-bit", 2, 1, (1, 4), (0.03, 0.15)),
    ("lorenz", "8-bit", 5, 2, (8, 30), (0.04, 0.15)),
    ("mackey_glass", "5% noise", 5, 3, (12, 60), (0.08, 0.2)),
)
NAMES = ("entropy", "exponent", "dimension", "sd")


def statistics(case, extent):
    _, _, dim, delay, steps, radii = case
    fixed = {"dim": dim, "delay": delay, "theiler": 10 * delay}
    fit = (radii[0] * extent, radii[1] * extent)
    return lambda x: (
        cs.permutation_entropy(x, dim=4, ties="time_ordered"),
        cs.lyapunov(x, fit=steps, **fixed).value,
        cs.correlation_dimension(x, fit=fit, **fixed).value,
        x.std(),
    )


def study(case, trials, seed):
    name, condition = case[:2]
    measure = statistics(case, np.ptp(record(name, 20_000, "clean", 0)))

    def observed(seed):
        return record(name, LENGTH, condition, np.random.default_rng(seed))

    seeds = spawn_seeds(seed, TRUE_SERIES + trials)
    means = np.mean(run_all(lambda s: measure(observed(s)), seeds[trials:]), axis=0)

    def trial(seed):
        x = observed(seed)
        try:
            draw, method, _ = prepare_scheme(x, "auto", None, 1)
            replicates = np.array(
                [measure(draw(each)) for each in np.random.default_rng(seed).spawn(REPLICATES)]
            )
        except cs.ResamplingError:
            return [False] * len(NAMES), "refused"
        intervals = [
            interval_around(value, Replicates(column, 0), 0.95, method)
            for value, column in zip(measure(x), replicates.T, strict=True)
        ]
        return [i.low <= mean <= i.high for i, mean in zip(intervals, means, strict=True)], method

    covered, methods = zip(*run_all(trial, seeds[:trials], label=name), strict=True)
    shares = " | ".join(f"{share:.1%}" for share in np.mean(covered, axis=0))
    print(f"| {name}, {condition} | {shares} | {dict(Counter(methods))} |", flush=True)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    trials, seed = [int(word) for word in sys.argv[1:]] + [200, 100][len(sys.argv) - 1 :]
    print("| Case |", " | ".join(NAMES), "| Scheme |\n|---|" + "--:|" * len(NAMES) + "---|")
    for case in CASES:
        study(case, trials, seed)
