"""Do resampled series give the same estimates as true series of equal length, noise and rounding?

python -m studies.resampler_fidelity [seed] [series] [systems...]
"""

import sys
import warnings

import numpy as np

import chaostat as cs
from chaostat._core.threads import run_all
from chaostat.analysis.invariants import dimension_for, exponent_of
from chaostat.analysis.segmentation import segment_recording
from chaostat.recording.recording import as_recording
from studies.recorded import CONDITIONS, record

SYSTEMS = ("logistic", "henon", "ricker", "ikeda", "lorenz", "rossler", "mackey_glass")
LENGTH, SERIES = 5000, 50


def estimates(x):
    entropy = cs.permutation_entropy(x, dim=4)
    # `cs.lyapunov` and its kin would each make their own.
    segmentation = segment_recording(as_recording(x))
    return entropy, exponent_of(segmentation).value, dimension_for(segmentation).value


def offsets(case):
    """The ensemble's mean less that of true series, in sd of the true ones. NaN if refused."""
    name, condition, seed, count = case
    rng = np.random.default_rng([seed, SYSTEMS.index(name), list(CONDITIONS).index(condition)])
    try:
        ensemble = cs.resample(record(name, LENGTH, condition, rng), count, rng=rng)
    except cs.ResamplingError:
        return np.full(3, np.nan)
    true = np.array([estimates(record(name, LENGTH, condition, rng)) for _ in range(count)])
    ours = np.array([estimates(series) for series in ensemble])
    return (np.nanmean(ours, axis=0) - np.nanmean(true, axis=0)) / np.nanstd(true, axis=0, ddof=1)


def main(seed, count, systems):
    cases = [(name, condition, seed, count) for name in systems for condition in CONDITIONS]
    found = np.array(run_all(offsets, cases, label="Cases"))
    print("| System |", " | ".join(CONDITIONS), "|\n|---|" + "---|" * len(CONDITIONS))
    for name, rows in zip(systems, found.reshape(len(systems), -1, 3), strict=True):
        print(f"| {name} |", " | ".join(", ".join(f"{v:+.1f}" for v in row) for row in rows), "|")
    within = np.abs(found) <= 1
    print(f"\nWithin one sd, of {len(cases)}: entropy, exponent, dimension {within.sum(axis=0)};")
    print(f"all three at once {within.all(axis=1).sum()}.")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    numbers = [int(each) for each in sys.argv[1:3]]
    main(*numbers, *(400, SERIES)[len(numbers) :], sys.argv[3:] or SYSTEMS)
