"""How often the interval of `cs.analyze` holds the true correlation dimension, on awkward sensors.

python -m studies.dimensions [development|held-out]

The truth is the slope from 1e6 whole states. A missing interval counts as a miss.
"""

import itertools
import zlib

import numpy as np

import chaostat as cs
from studies.invariants import reference_dimension
from studies.recorded import time_step
from studies.running import chosen_half, each, line, table

SYSTEMS = {
    "development": ("henon", "logistic", "ikeda", "lorenz", "rossler", "chen", "mackey_glass"),
    "held-out": (
        *("lozi", "tinkerbell", "holmes", "cubic", "rucklidge", "halvorsen"),
        *("shimizu_morioka", "chua", "rikitake", "quadratic_jerk"),
    ),
}
LENGTH = 5000
# Each takes a series of mean 0 and sd 1. Noise of 1% is added after it.
SENSORS = {
    "plain": lambda x: x,
    "negated": lambda x: -x,
    "exponential": lambda x: np.exp(0.8 * x),
    "saturating": lambda x: np.tanh(0.9 * x),
    "cubic": lambda x: x + 0.5 * x**3,
    "hum": lambda x: x + 0.2 * np.sin(1.1 * np.arange(LENGTH)),
}


def recorded(name, sensor):
    rng = np.random.default_rng(zlib.crc32((name + sensor).encode()))
    x = cs.systems.generate(name, LENGTH, dt=time_step(name), rng=rng)
    x = cs.systems.add_noise(SENSORS[sensor]((x - x.mean()) / x.std()), 0.01, rng=rng)
    return cs.systems.quantize(x, bits=10)


def trial(case):
    """Whether the truth is held, and the half-width and the error as shares of it."""
    name, sensor, truth = case
    found = cs.analyze(recorded(name, sensor), workers=1).correlation_dimension
    if found is None:
        return False, np.nan, np.nan
    half_width, error = (found.high - found.low) / 2, abs(found.value - truth)
    return found.low <= truth <= found.high, half_width / truth, error / truth


def main(half):
    truths = {name: reference_dimension(name) for name in SYSTEMS[half]}
    cases = [(name, sensor, truths[name]) for name, sensor in itertools.product(truths, SENSORS)]
    results = np.array(each(trial, cases))
    table("Sensor", "Series", "Held", "Half-width", "Error")
    for sensor in (*SENSORS, "all"):
        rows = results[[sensor in (case[1], "all") for case in cases]]
        medians = (f"{share:.1%}" for share in np.nanmedian(rows[:, 1:], axis=0))
        line(sensor, len(rows), f"{rows[:, 0].mean():.0%}", *medians)


if __name__ == "__main__":
    main(chosen_half())
