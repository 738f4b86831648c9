"""How near each measure of a rounded series comes to that of the series before rounding.

python -m studies.rounding [development | held_out] [measure ...]

The correction of the template entropies was fitted to other draws of the development
processes and their like (studies/rounding_fit.py). Nothing was fitted to the held-out ones.
"""

import sys
import warnings
from functools import partial

import numpy as np
from scipy.signal import lfilter

import chaostat as cs
from studies.recorded import time_step

LENGTH = 10_000
COARSE, FINER = (4, 4.9, 5.1, 6), (7, 7.6, 9.8, 10.2, 14, 20, 40)
"""Steps to the standard deviation."""


def system(name, samples_a_cycle=15, noise=0):
    def draw(rng):
        x = cs.systems.generate(name, LENGTH, dt=time_step(name, samples_a_cycle), rng=rng)
        return cs.systems.add_noise(x, noise, rng=rng)

    return draw


def filtered(above, below, shocks="standard_normal", *parameters):
    return lambda rng: lfilter(above, below, getattr(rng, shocks)(*parameters, size=LENGTH + 500))[
        500:
    ]


def heartbeats(rng):
    """Slow 1/f variation, and breathing at about a quarter of the heart rate."""
    breathing = filtered([1], [1, -0.1, 0.9])(rng)
    return (
        cs.systems.colored_noise(LENGTH, exponent=1.2, rng=rng) + 0.4 * breathing / breathing.std()
    )


PROCESSES = {
    "development": {
        "white noise": system("white_noise"),
        "AR(1)": system("autoregressive"),
        "1/f noise": system("colored_noise"),
        "exponential": filtered([1], [1], "exponential"),
        "lognormal": filtered([1], [1], "lognormal", 0, 0.7),
        **{name: system(name) for name in ("logistic", "tent", "henon", "ikeda", "lozi")},
        **{name: system(name) for name in ("lorenz", "rossler", "mackey_glass")},
        "lorenz, 60 a cycle": system("lorenz", 60),
    },
    "held_out": {
        "MA(2)": filtered([1, 0.9, 0.5], [1]),
        "ARMA(1, 1)": filtered([1, -0.4], [1, -0.92]),
        "heartbeats": heartbeats,
        "gamma MA(1)": filtered([1, 0.6], [1], "gamma", 2),
        "Student's t": filtered([1], [1], "standard_t", 5),
        **{name: system(name) for name in ("pinchers", "tinkerbell", "predator_prey")},
        **{name: system(name) for name in ("dissipative_standard", "gingerbreadman")},
        **{name: system(name) for name in ("chen", "halvorsen", "rucklidge")},
        "duffing, 40 a cycle, 2% noise": system("duffing", 40, 0.02),
    },
}


def recurrences(x, **options):
    found = cs.recurrence(x[:3000], **options)
    return np.array([found.rate, found.determinism, found.laminarity])


def cross_entropy(x, **options):
    return cs.cross_sample_entropy(x[:5000], x[5000:], **options)


def slopes(x, **options):
    found = cs.dfa(x, **options)
    return np.array([found.value, found.alpha1, found.alpha2])


def widths(x, **options):
    found = cs.poincare(x, **options)
    return np.array([found.sd1, found.sd2])


# Each gives numbers, and says whether an error counts as a share. The worst of the numbers counts.
MEASURES = {
    "sample": (cs.sample_entropy, True),
    "multiscale": (cs.multiscale_sample_entropy, True),
    "approximate": (cs.approximate_entropy, True),
    "fuzzy": (lambda x, **options: cs.fuzzy_entropy(x[:3000], **options), True),
    "cross": (cross_entropy, True),
    "dfa": (slopes, False),
    "multifractal": (cs.multifractal_dfa, False),
    "recurrence": (recurrences, False),
    "higuchi": (cs.higuchi_dimension, False),
    "lempel_ziv": (cs.lempel_ziv, False),
    "poincare": (widths, True),
    "irreversibility": (cs.irreversibility, False),
    "prediction": (lambda x, **options: cs.prediction_error(x[:3000], **options), False),
}


def errors(name, x, rng):
    """For "auto" and for "ignore", the size of the error at each coarseness."""
    measure, is_share = MEASURES[name]
    if name == "recurrence":
        chosen = cs.choose_embedding(x[:3000])
        measure = partial(measure, dim=chosen.dim, delay=chosen.delay)
    truth, found = np.asarray(measure(x)), []
    for steps in COARSE + FINER:
        offset = rng.random()
        rounded = (np.rint(x * steps + offset) - offset) / steps
        missed = [
            np.asarray(measure(rounded, rounding=each)) - truth for each in ("auto", "ignore")
        ]
        found.append([np.abs(each / truth if is_share else each).max() for each in missed])
    return np.array(found).T


def main(which="development", *names):
    warnings.simplefilter("ignore")
    series = {}
    for seed, (process, draw) in enumerate(PROCESSES[which].items(), 1000):
        x = draw(np.random.default_rng(seed))
        series[process] = (x - x.mean()) / x.std()
    print("| Measure | Median | Worst, 7 steps up | Worst, under 7 | Uncorrected: median | Worst |")
    print("|---|--:|--:|--:|--:|--:|")
    for name in names or MEASURES:
        rng = np.random.default_rng(0)
        table = np.array([errors(name, x, rng) for x in series.values()])
        ours, plain = np.where(np.isnan(table), np.inf, table).swapaxes(0, 1)
        shown = ("{:.1%}" if MEASURES[name][1] else "{:.3f}").format
        worst = [
            f"{shown(part.max())} ({list(series)[part.max(axis=1).argmax()]})"
            for part in (ours[:, len(COARSE) :], ours[:, : len(COARSE)])
        ]
        cells = name, shown(np.median(ours)), *worst, shown(np.median(plain)), shown(plain.max())
        print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
