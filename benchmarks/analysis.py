"""The whole job beside `ptyche.analyze`, which gives no intervals."""

import warnings
from functools import partial

import numpy as np
import ptyche

import chaostat as cs
from benchmarks.timing import compare, heading, seconds
from studies.recorded import RECORDINGS, laser, record


def analyses():
    heading("A complete analysis")
    cases = {
        "Lorenz, 8-bit": record("lorenz", 10_000, "8-bit", 0),
        "Rössler, clean": record("rossler", 10_000, "clean", 0),
        "Hénon, 5% noise": record("henon", 10_000, "5% noise", 0),
        "Ikeda, 2% noise": record("ikeda", 10_000, "2% noise", 0),
        "AR(2) noise": cs.systems.autoregressive(10_000, rng=0),
    }
    if RECORDINGS.is_dir():
        cases["Santa Fe laser"] = laser()[:10_000].astype(float)
    for name, x in cases.items():
        peer = seconds(partial(ptyche.analyze, x), repeats=1)
        ours = partial(analyze, x)
        compare(f"{name}, 1e4 samples", ours, "ptyche.analyze", peer, target=5)
        if name.startswith("Lorenz"):
            large = partial(analyze, record("lorenz", 1_000_000, "8-bit", 0))
            compare(f"{name}, 1e6 samples", large, "6 × the same at 1e4", 6 * peer, target=1)
    short = partial(analyze, record("logistic", 100, "5% noise", 0))
    compare("Logistic, 100 samples", short, "no peer; a fifth of a second", 0.2, target=1)


def analyze(x, workers):
    return cs.analyze(x, workers=workers)


def intervals():
    heading("An interval for the entropy from 199 replicates of 5,000 samples, fit included")
    statistic = partial(cs.permutation_entropy, dim=4)
    for name in ("henon", "autoregressive"):
        x = cs.systems.generate(name, 5000, rng=0)
        compare(
            name,
            lambda workers, x=x: cs.bootstrap(x, statistic, rng=0, workers=workers),
            "no peer; the statistic alone on known series",
            lambda name=name: np.std(
                [statistic(cs.systems.generate(name, 5000, rng=k)) for k in range(199)]
            ),
            target=None,
        )


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    analyses()
    intervals()
