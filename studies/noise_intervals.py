"""How often do bootstrap intervals on dependent noise cover the statistic's process mean?

python -m studies.noise_intervals [--scheme sieve] [--length 1000] [--trials 200]
"""

import argparse
import zlib

import numpy as np

import chaostat as cs
from chaostat.resampling.intervals import allowing_for_skew, interval_around
from chaostat.resampling.noise.schemes import NOISE_SCHEMES, prepare_noise_scheme
from chaostat.resampling.scheme import with_gaps
from chaostat.resampling.statistics import Replicates
from studies import noise_processes as noises

REPLICATES = 99
TRUE_SERIES = 2000

PROCESSES = {
    "White noise": lambda n, rng: rng.standard_normal(n),
    "AR(1), 0.9": lambda n, rng: noises.autoregressive(n, rng, 0.9),
    "AR(2), 1.6 and −0.8": lambda n, rng: noises.autoregressive(n, rng, 1.6, -0.8),
    "The same, rounded to sd / 4": lambda n, rng: np.rint(
        noises.autoregressive(n, rng, 1.6, -0.8) / 0.91
    ),
    "MA(2), 0.8 and 0.5": lambda n, rng: cs.systems.moving_average(n, rng=rng),
    "exp(0.7 AR(1))": lambda n, rng: np.exp(0.7 * noises.unit_red(n, rng, 0.7)),
    "Rainfall-like, half zeros": lambda n, rng: np.round(
        5 * np.maximum(noises.unit_red(n, rng, 0.6), 0) ** 1.5, 1
    ),
    "Long memory, H = 0.8": lambda n, rng: noises.fractional_gaussian(n, rng, 0.8),
    "Random walk": lambda n, rng: np.cumsum(rng.standard_normal(n)),
    "Threshold AR": lambda n, rng: noises.threshold(n, rng, (0, -0.5, 0), (0, 0.7, 0)),
    "GARCH, 0.1 and 0.85": lambda n, rng: noises.garch(n, rng, 0.1, 0.85),
    "AR(1), 0.9, with gaps": lambda n, rng: noises.with_gaps(
        noises.autoregressive(n, rng, 0.9), rng
    ),
    "Hard: long memory, H = 0.9": lambda n, rng: noises.fractional_gaussian(n, rng, 0.9),
    "Hard: threshold AR, 0.9 and −0.8": lambda n, rng: noises.threshold(
        n, rng, (0, 0.9, 0), (0, -0.8, 0)
    ),
    "Hard: GARCH, 0.06 and 0.93": lambda n, rng: noises.garch(n, rng, 0.06, 0.93),
    "Hard: line plus noise": lambda n, rng: np.linspace(0, 4, n) + rng.standard_normal(n),
}
STATISTICS = ("Mean", "sd", "Lag-1 autocorrelation", "Permutation entropy")


def statistics(x):
    mean, present = np.nanmean(x), np.count_nonzero(~np.isnan(x))
    centered = np.nan_to_num(x - mean)
    power = centered @ centered
    entropy = cs.permutation_entropy(x, dim=4, ties="time_ordered", nan_policy="omit", workers=1)
    return mean, np.sqrt(power / present), centered[1:] @ centered[:-1] / power, entropy


def coverage(name, scheme, length, trials):
    """For each statistic: the share covered, and the median standard error over the true one."""
    rng, process = np.random.default_rng(zlib.crc32(name.encode())), PROCESSES[name]
    truth = np.array([statistics(process(length, rng)) for _ in range(TRUE_SERIES)])
    covered, errors = np.empty((2, trials, len(STATISTICS)))
    for trial in range(trials):
        x = process(length, rng)
        draw = prepare_noise_scheme(x, scheme, workers=1)
        draw = draw if scheme in ("block", "stationary") else with_gaps(draw, x)
        replicates = [
            statistics(draw(np.random.default_rng(s))) for s in rng.integers(2**63, size=REPLICATES)
        ]
        for k, (value, others) in enumerate(
            zip(statistics(x), np.transpose(replicates), strict=True)
        ):
            found = interval_around(value, Replicates(others, 0), 0.95, scheme)
            found = allowing_for_skew(found) if scheme == "sieve" else found
            covered[trial, k] = found.low <= truth[:, k].mean() <= found.high
            errors[trial, k] = found.standard_error
    return covered.mean(axis=0), np.median(errors, axis=0) / truth.std(axis=0)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--scheme", choices=NOISE_SCHEMES, default="sieve")
    parser.add_argument("--length", type=int, default=1000)
    parser.add_argument("--trials", type=int, default=200)
    parser.add_argument("--only", nargs="+", default=[""], help="words in the processes' names")
    options = parser.parse_args()
    names = [name for name in PROCESSES if any(word in name for word in options.only)]
    print(f"| Process | {' | '.join(STATISTICS)} |\n|---|{'--:|' * len(STATISTICS)}")
    on_target = 0
    for name in names:
        shares, widths = coverage(name, options.scheme, options.length, options.trials)
        on_target += np.count_nonzero((shares >= 0.9) & (shares <= 0.98))
        cells = (f"{share:.1%} ({width:.2f})" for share, width in zip(shares, widths, strict=True))
        print(f"| {name} | {' | '.join(cells)} |", flush=True)
    print(f"\n{on_target} of {len(names) * len(STATISTICS)} within 90–98%")


if __name__ == "__main__":
    main()
