"""Recordings that change their nature: is each change found, and each regime judged rightly?

python -m studies.regimes [development|held-out]

`studies.false_chaos` and `studies.accuracy.flows` report how many stationary series are split.
"""

import itertools
import zlib

import numpy as np

import chaostat as cs
from studies.running import chosen_half, each, line, table
from studies.unchaotic import RHYTHMS, linear, ringing, system, wave

KINDS = {
    "development": {
        "logistic": (system("logistic", r=3.9), "chaotic"),
        "Lorenz": (system("lorenz", dt=0.05), "chaotic"),
        "period 4": (system("logistic", r=3.5), "regular"),
        "sine": (wave(np.sin, 31.4), "regular"),
        "white": (system("white_noise"), "stochastic"),
        "ringing": (linear(*ringing(20, 0.95)), "stochastic"),
    },
    "held-out": {
        "Hénon": (system("henon"), "chaotic"),
        "Rössler": (system("rossler", dt=0.5), "chaotic"),
        "Chen": (system("chen", dt=0.04), "chaotic"),
        "Hénon, period 7": (system("henon", a=1.24), "regular"),
        "Rössler, period 2": (system("rossler", c=3.5, dt=0.5), "regular"),
        "AR(1)": (linear(0.8), "stochastic"),
        "pulses": (RHYTHMS["Pulses"], "stochastic"),
    },
}
TOLERANCE = 0.02


def made(half, names):
    """The series, all of whose parts have one mean and sd, and where they meet."""
    rng = np.random.default_rng(zlib.crc32("".join(names).encode()))
    lengths = rng.integers(1500, 6000, len(names))
    parts = [KINDS[half][name][0](n, rng) for name, n in zip(names, lengths, strict=True)]
    x = np.concatenate([(part - part.mean()) / part.std() for part in parts])
    return cs.systems.add_noise(x, 0.02, rng=rng), np.cumsum(lengths)[:-1]


def trial(case):
    """Whether the changes, and no others, are found; and whether every verdict is right too."""
    half, names = case
    x, changes = made(half, names)
    regimes = cs.analyze(x, n_resamples=9, workers=1).regimes
    found = len(regimes) == len(names) and all(
        abs(regime.start - change) <= TOLERANCE * len(x)
        for regime, change in zip(regimes[1:], changes, strict=True)
    )
    return found, found and [r.verdict for r in regimes] == [KINDS[half][n][1] for n in names]


def cases_of(half):
    pairs = list(itertools.permutations(KINDS[half], 2))
    return [(half, names) for names in pairs + [(a, b, a) for a, b in pairs[::3]]]


def main(half):
    cases = cases_of(half)
    results = np.array(each(trial, cases))
    table("Regimes", "Series", "Each change within 2%", "And each verdict right")
    for count in (2, 3):
        rows = results[[len(names) == count for _, names in cases]]
        line(count, len(rows), *(f"{share:.0%}" for share in rows.mean(axis=0)))
    missed = [
        ", ".join(names) for (_, names), row in zip(cases, results, strict=True) if not row[1]
    ]
    print("\nMissed:", "; ".join(missed))


if __name__ == "__main__":
    main(chosen_half())
