"""Surrogates beside NeuroKit2's: time for one, and the error left in its spectrum.

python -m benchmarks.surrogates [longest]
"""

import sys
import time
from functools import partial

import neurokit2
import numpy as np

import chaostat as cs
from benchmarks.timing import compare, heading, seconds

# One is a prime, the slowest kind to transform.
LENGTHS = (1_000, 10_007, 100_000)
SIGNALS = {
    "Lorenz": lambda n: cs.systems.lorenz(n, dt=0.05),
    "Lorenz, 8 bits": lambda n: cs.systems.quantize(cs.systems.lorenz(n, dt=0.05), bits=8),
    "White noise": lambda n: cs.systems.white_noise(n, rng=0),
    "Hénon": cs.systems.henon,
}
COUNT = 4


def spectrum_error(x, rows):
    wanted, found = np.abs(np.fft.rfft(x))[1:], np.abs(np.fft.rfft(rows))[:, 1:]
    return np.mean(np.linalg.norm(found - wanted, axis=1)) / np.linalg.norm(wanted)


def iaaft(name, x):

    # The time depends on the seed, so both sides average over several, except on long series.
    count = 1 if x.size > 50_000 else COUNT
    times = []
    for _ in range(1 if x.size > 5_000 else 5):
        began = time.perf_counter()
        theirs = [neurokit2.signal_surrogate(x, random_state=seed) for seed in range(count)]
        times.append(time.perf_counter() - began)
    ratio = spectrum_error(x, cs.surrogates(x, count, method="iaaft", rng=0)) / spectrum_error(
        x, np.array(theirs)
    )
    compare(
        f"{count} IAAFT of {name}, {x.size:,}; {ratio:.2f} of the peer's spectral error",
        lambda workers: cs.surrogates(x, count, method="iaaft", rng=0, workers=workers),
        "NeuroKit2",
        min(times),
        target=3,
    )


def main(longest):
    heading("Surrogates")
    for length in (length for length in LENGTHS if length <= longest):
        for name, signal in SIGNALS.items():
            iaaft(name, signal(length))
    for length in (length for length in (1_000, 100_000) if length <= longest):
        others(SIGNALS["Lorenz, 8 bits"](length))


def others(x):
    """Where NeuroKit2 lacks a method, its IAAFT is the nearest thing."""

    def peer(method):
        return [neurokit2.signal_surrogate(x, method, random_state=seed) for seed in range(19)]

    theirs = {method: seconds(partial(peer, method), repeats=1) for method in ("random", "IAAFT")}
    for method in ("shuffle", "fourier", "aaft", "latent", "pseudo_periodic"):
        nearest = "random" if method == "shuffle" else "IAAFT"
        compare(
            f"19 {method}, {x.size:,}",
            lambda workers, m=method: cs.surrogates(x, 19, method=m, rng=0, workers=workers),
            f"NeuroKit2, {nearest}",
            theirs[nearest],
            target=2 if method in ("shuffle", "latent") else None,
        )
    compare(
        f"`surrogate_test` of the entropy, 19 of {x.size:,}",
        lambda workers: cs.surrogate_test(x, cs.permutation_entropy, 19, rng=0, workers=workers),
        "NeuroKit2, IAAFT",
        theirs["IAAFT"],
        target=None,
    )


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else max(LENGTHS))
