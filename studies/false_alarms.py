"""How often does `surrogate_test` reject a null hypothesis that is true, and one that is false?

python -m studies.false_alarms [--trials 200]
"""

import argparse
import warnings
import zlib

import numpy as np
from scipy.spatial import KDTree

import chaostat as cs
from chaostat.resampling.surrogates.rank_test import rank_pvalue
from studies import noise_processes as noises

LENGTH = 1000
SURROGATES = 39  # The fewest with which a two-sided test has a level of exactly 5%.


def smooth(n, rng):
    return noises.narrow_band(n, rng, 40, 0.97)


def rounded(x, steps_in_sd):
    return np.rint(x / x.std() * steps_in_sd)


INDEPENDENT = {
    "White noise": lambda n, rng: rng.standard_normal(n),
    "Poisson counts": lambda n, rng: rng.poisson(2, n),
}
GAUSSIAN = {
    "AR(1), 0.9": lambda n, rng: noises.autoregressive(n, rng, 0.9),
    "Smooth AR(2)": smooth,
    "Smooth AR(2), 8 bits": lambda n, rng: cs.systems.quantize(smooth(n, rng), bits=8),
    "Smooth AR(2), rounded to sd / 4": lambda n, rng: rounded(smooth(n, rng), 4),
}
TRANSFORMED = {
    "exp(AR(1))": lambda n, rng: np.exp(noises.unit_red(n, rng, 0.9)),
    "Cube of smooth AR(2)": lambda n, rng: smooth(n, rng) ** 3,
    "AR(1), negatives set to 0": lambda n, rng: np.maximum(noises.unit_red(n, rng, 0.7), 0),
}
GAPPED = {
    "Smooth AR(2), with gaps": lambda n, rng: noises.with_gaps(smooth(n, rng), rng),
    "exp(AR(1)), with gaps": lambda n, rng: noises.with_gaps(
        TRANSFORMED["exp(AR(1))"](n, rng), rng
    ),
}


def entropy(x):
    return cs.permutation_entropy(x, dim=4, ties="time_ordered", nan_policy="omit", workers=1)


def asymmetry(x):
    """The skewness of the steps, which is 0 for a process that looks alike run backwards."""
    steps = np.diff(x.astype(float))
    steps = steps[~np.isnan(steps)]
    squares = steps * steps
    return (squares @ steps) / squares.sum() ** 1.5


def noisy_cycle(n, rng):
    x = cs.systems.van_der_pol(n, dt=0.5, rng=rng)
    return cs.systems.add_noise(x, 0.05, rng=rng)


CHAOTIC = {
    "Hénon, 5% noise (false null)": lambda n, rng: cs.systems.add_noise(
        cs.systems.henon(n, rng=rng), 0.05, rng=rng
    ),
    "Lorenz, 8 bits (false null)": lambda n, rng: cs.systems.quantize(
        cs.systems.lorenz(n, dt=0.08, rng=rng), bits=8
    ),
}
CASES = {
    "shuffle": INDEPENDENT,
    "fourier": GAUSSIAN,
    "aaft": GAUSSIAN | TRANSFORMED,
    "iaaft": GAUSSIAN | TRANSFORMED,
    "latent": INDEPENDENT | GAUSSIAN | TRANSFORMED | GAPPED | CHAOTIC,
    "pseudo_periodic": {"van der Pol, 5% noise": noisy_cycle},
}


def rejections(name, method, trials):
    """The share of trials rejected at 5%, by the entropy and by the asymmetry."""
    rng, rejected = np.random.default_rng(zlib.crc32(name.encode())), np.zeros(2)
    for _ in range(trials):
        asymmetries = []

        def both(x, asymmetries=asymmetries):
            asymmetries.append(asymmetry(x))  # One set of surrogates serves both statistics.
            return entropy(x)

        x = CASES[method][name](LENGTH, rng)
        test = cs.surrogate_test(
            x, both, SURROGATES, method=method, nan_policy="omit", rng=rng, workers=1
        )
        other = rank_pvalue(asymmetries[0], np.array(asymmetries[1:]), "two-sided")
        rejected += np.array([test.pvalue, other]) <= 0.05
    return rejected / trials


def far_forecast_error(x):
    """The error 50 steps ahead, when the second half is forecast from the first."""
    states, futures = np.column_stack([x[:-58], x[4:-54], x[8:-50]]), x[58:]
    half = futures.size // 2
    return np.abs(futures[KDTree(states[:half]).query(states[half:])[1]] - futures[half:]).mean()


def far_rejections(trials):
    """Pseudo-periodic surrogates do not keep a steady phase, which this statistic sees."""
    rng = np.random.default_rng(0)
    options = {"method": "pseudo_periodic", "rng": rng, "workers": 1}
    tests = (
        cs.surrogate_test(noisy_cycle(LENGTH, rng), far_forecast_error, SURROGATES, **options)
        for _ in range(trials)
    )
    return np.mean([test.pvalue <= 0.05 for test in tests])


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--trials", type=int, default=200)
    parser.add_argument("--methods", nargs="+", choices=CASES, default=list(CASES))
    options = parser.parse_args()
    warnings.filterwarnings("ignore", "On a series as smooth")
    print(f"| Process | {' | '.join(options.methods)} |\n|---|{'--:|' * len(options.methods)}")
    for name in dict.fromkeys(name for method in options.methods for name in CASES[method]):
        cells = (
            "{:.1%}, {:.1%}".format(*rejections(name, method, options.trials))
            if name in CASES[method]
            else ""
            for method in options.methods
        )
        print(f"| {name} | {' | '.join(cells)} |", flush=True)
    if "pseudo_periodic" in options.methods:
        print(
            f"\nvan der Pol, by forecasts three cycles ahead: {far_rejections(options.trials):.1%}"
        )


if __name__ == "__main__":
    main()
