"""Chaos with blemishes: is it still found, and is the exponent still right?

python -m studies.blemishes [development|held-out]

`studies.false_chaos` and `studies.accuracy.flows` report what is set aside from clean series.
"""

import itertools
import zlib

import numpy as np

import chaostat as cs
from studies.running import chosen_half, each, line, table

SYSTEMS = {
    "development": ("henon", "logistic", "lorenz", "rossler"),
    "held-out": ("lozi", "tinkerbell", "ricker", "chen", "rucklidge", "halvorsen"),
}
LENGTH, NOISE, SAMPLES_A_CYCLE = 5000, 0.01, 20


def _stretches(rng, count, shortest, longest):
    marked = np.zeros(LENGTH, bool)
    for start in rng.integers(50, LENGTH - longest - 50, count):
        marked[start : start + rng.integers(shortest, longest + 1)] = True
    return marked


def _filled(x, marked):
    kept = np.flatnonzero(~marked)
    return np.interp(np.arange(LENGTH), kept, x[kept])


def _frozen(x, marked):
    return x[np.maximum.accumulate(np.where(marked, 0, np.arange(LENGTH)))]


def _hum(x, rng):
    angles = 2 * np.pi * (np.arange(LENGTH) / rng.uniform(3, 9) + rng.random())
    return x + rng.uniform(0.1, 0.6) * (np.sin(angles) + 0.2 * np.sin(3 * angles))


def _hold(x, rng):
    return x[: LENGTH // 2].repeat(3)


TIMES = np.linspace(0, 1, LENGTH)
# Each takes a series of mean 0 and sd 1.
BLEMISHES = {
    "one sentinel": lambda x, rng: np.where(_stretches(rng, 1, 1, 1), 9999, x),
    "sentinel runs": lambda x, rng: np.where(_stretches(rng, 20, 1, 12), -999, x),
    "spikes in 1%": lambda x, rng: x + (rng.random(LENGTH) < 0.01) * rng.normal(0, 3, LENGTH),
    "large spikes in 3%": lambda x, rng: x + (rng.random(LENGTH) < 0.03) * rng.normal(6, 2, LENGTH),
    "dropouts to zero": lambda x, rng: np.where(_stretches(rng, 12, 3, 40), 0, x),
    "frozen stretches": lambda x, rng: _frozen(x, _stretches(rng, 25, 2, 25)),
    "single fills": lambda x, rng: _filled(x, rng.random(LENGTH) < 0.05),
    "long fills": lambda x, rng: _filled(x, _stretches(rng, 15, 5, 40)),
    "clipping": lambda x, rng: np.minimum(x, np.quantile(x, 0.95)),
    "trend": lambda x, rng: x + rng.uniform(1, 6) * TIMES,
    "wander": lambda x, rng: x + np.sin(rng.uniform(5, 25) * TIMES) + np.exp(-3 * TIMES),
    "level shifts": lambda x, rng: x + 2 * (rng.uniform(0.2, 0.4) < TIMES) - (TIMES > 0.7),
    "hum": _hum,
    "held samples": _hold,
}


def trial(case):
    """Whether it is chaotic, and the exponent's relative error."""
    name, blemish, seed = case
    rng = np.random.default_rng([zlib.crc32((name + blemish).encode()), seed])
    info = cs.systems.info(name)
    dt = info.cycle / SAMPLES_A_CYCLE if info.cycle else 1.0
    x = cs.systems.add_noise(cs.systems.generate(name, LENGTH, dt=dt, rng=rng), NOISE, rng=rng)
    x = BLEMISHES[blemish]((x - x.mean()) / x.std(), rng)
    x = np.rint(40 * x) if seed % 2 else x
    a = cs.analyze(x, dt=dt / (3 if blemish == "held samples" else 1), n_resamples=9, workers=1)
    return a.verdict == "chaotic", abs(a.lyapunov.value / info.lyapunov - 1) if a.lyapunov else 1


def main(half):
    cases = list(itertools.product(SYSTEMS[half], BLEMISHES, (0, 1)))
    chaotic, errors = np.array(each(trial, cases)).T
    right = (chaotic == 1) & (errors <= 0.15)
    table("Blemish", "Series", "Chaotic", "And within 15%", "Median error")
    for blemish in (*BLEMISHES, "all"):
        rows = np.array([blemish in (case[1], "all") for case in cases])
        shares = chaotic[rows].mean(), right[rows].mean(), np.median(errors[rows])
        line(blemish, rows.sum(), *(f"{share:.1%}" for share in shares))


if __name__ == "__main__":
    main(chosen_half())
