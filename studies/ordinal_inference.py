"""Coverage of the ordinal intervals, and false alarms of the ordinal tests.

python -m studies.ordinal_inference [TRIALS]
"""

import sys
import warnings
from functools import partial

import numpy as np

import chaostat as cs
from studies import tie_cases

TRUTH_LENGTH = 8_000_000
make = cs.systems.generate
PROCESSES = {
    "white noise": partial(make, "white_noise"),
    "AR(1), 0.1": partial(make, "autoregressive", coefficients=(0.1,)),
    "AR(1), 0.9": partial(make, "autoregressive", coefficients=(0.9,)),
    "AR(2), 1.6 and −0.8": partial(make, "autoregressive"),
    "MA(2)": partial(make, "moving_average"),
    "1/f noise": partial(make, "colored_noise"),
    "logistic map": partial(make, "logistic"),
    "Hénon map": partial(make, "henon"),
    "Ikeda map": partial(make, "ikeda"),
    "Lorenz flow": partial(make, "lorenz", dt=0.1),
}
SETTINGS = ((3, 1_000), (4, 5_000), (5, 2_000), (5, 20_000))
ROUNDED_SETTING, STEPS_A_DEVIATION = (4, 5_000), 6


def rounded(x, deviation):
    return np.round(x / deviation * STEPS_A_DEVIATION)


def row(name, cells):
    print(f"| {name} | {' | '.join(cells)} |", flush=True)


def header(name, cells):
    print()
    row(name, cells)
    print(f"|---|{'--:|' * len(cells)}")


def coverage(trials):
    """The truth is the value on one very long series, unrounded. Cells are entropy / complexity."""
    header("Process", [f"dim {d}, {n:,}" for d, n in SETTINGS] + ["dim 4, 5,000, rounded"])
    for name, process in PROCESSES.items():
        long, cells = process(TRUTH_LENGTH, rng=10**6), []
        for k, (dim, length) in enumerate((*SETTINGS, ROUNDED_SETTING)):
            whole = cs.ordinal_distribution(long, dim)
            truth = {"entropy": whole.entropy(), "complexity": whole.complexity()}
            if name == "white noise":
                truth = {"entropy": 1.0, "complexity": 0.0}
            hits, deviation = np.zeros(2), long[:100_000].std()
            for trial in range(trials):
                x = process(length, rng=k * trials + trial)
                x = rounded(x, deviation) if k == len(SETTINGS) else x
                found = [cs.ordinal_interval(x, dim, measure=measure) for measure in truth]
                hits += [each.low <= truth[each.measure] <= each.high for each in found]
            cells.append(" / ".join(f"{100 * hit / trials:.0f}" for hit in hits))
        row(name, cells)


def coverage_across_processes(length=5_000):
    """The error of "auto" is systematic within a process, so only many can show its calibration."""
    header("Held-out processes", ["Intervals", "Rounded, %", "Before rounding, %"])
    hits = {}
    for family, _, x in tie_cases.processes(1):
        if family == "recordings":
            continue
        for dim in (3, 4, 5):
            truth = cs.permutation_entropy(x, dim)
            for share in (0.1, 0.3, 0.5):
                coarse = tie_cases.round_to_share(x, dim, share, 0.3)
                for parts in zip(np.split(coarse, 5), np.split(x, 5), strict=True):
                    found = (cs.ordinal_interval(part[:length], dim) for part in parts)
                    hits.setdefault(family, []).append([f.low <= truth <= f.high for f in found])
    for family, held in hits.items():
        row(family, [str(len(held)), *(f"{100 * share:.0f}" for share in np.mean(held, axis=0))])


def dependence(trials):
    rng = np.random.default_rng(0)
    kinds = {
        "Gaussian": rng.standard_normal,
        "dice": partial(rng.integers, 0, 6),
        "coin flips": partial(rng.integers, 0, 2),
        "60% zeros": lambda n: rng.exponential(size=n) * (rng.random(n) < 0.4),
        "AR(1), 0.3, rounded (dependent)": lambda n: np.round(
            make("autoregressive", n, coefficients=(0.3,), rng=rng)
        ),
    }
    settings = ((3, 100), (4, 1000))
    header("Values", [f"dim {d}, {n:,}" for d, n in settings])
    for name, draw in kinds.items():
        test = partial(cs.dependence_test, n_resamples=39, rng=rng)
        row(name, [rejected(test(draw(n), d) for _ in range(trials)) for d, n in settings])


def difference(trials):
    header("Process", ["dim 3, 1,000 and 1,000", "dim 4, 2,000 and 6,000, rounded"])
    rng = np.random.default_rng(1)
    pairs = {name: (process, process) for name, process in PROCESSES.items()}
    pairs["white against AR(1), 0.9 (different)"] = (
        PROCESSES["white noise"],
        PROCESSES["AR(1), 0.9"],
    )
    pairs["white against AR(1), 0.1 (different)"] = (
        PROCESSES["white noise"],
        PROCESSES["AR(1), 0.1"],
    )
    test = partial(cs.difference_test, n_resamples=39, rng=rng)
    for name, (one, other) in pairs.items():
        deviation = one(100_000, rng=0).std()
        coarse = partial(rounded, deviation=deviation)
        plain = (test(one(1000, rng=rng), other(1000, rng=rng)) for _ in range(trials))
        tied = (
            test(coarse(one(6000, rng=rng)[:2000]), coarse(other(6000, rng=rng)), 4)
            for _ in range(trials)
        )
        row(name, [rejected(plain), rejected(tied)])
    header("1/f noise, each scaled by its own sd", ["auto", "distinct"])
    for steps in (6, 2, 1):
        series = [
            np.round(steps * PROCESSES["1/f noise"](6000, rng=rng)) for _ in range(2 * trials)
        ]
        pairs = [(x[:2000], y) for x, y in zip(series[::2], series[1::2], strict=True)]
        cells = [
            rejected(test(x, y, 4, ties=ties) for x, y in pairs) for ties in ("auto", "distinct")
        ]
        row(f"rounded to sd / {steps}", cells)


def rejected(tests):
    return f"{100 * np.mean([test.pvalue <= 0.05 for test in tests]):.1f}"


if __name__ == "__main__":
    warnings.simplefilter("ignore", cs.ChaostatWarning)
    count = int(sys.argv[1]) if sys.argv[1:] else 400
    coverage(count)
    coverage_across_processes()
    dependence(2 * count)
    difference(count)
