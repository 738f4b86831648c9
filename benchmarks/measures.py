"""Entropies, DFA and recurrence beside their peers: python -m benchmarks.measures [section ...]

Each job runs with our defaults on continuous values, and on values rounded to a twentieth and a
fifth of their sd. Times are of the process, on one thread, ours and the peer's in turn.
"""

import math
import sys
import time
import warnings
from functools import partial

import antropy
import numpy as np

import chaostat as cs
from benchmarks.timing import peak_megabytes

NOISE = np.random.default_rng(0).standard_normal(5_000_000)
STEPS_AN_SD = (None, 20, 5)


def cpu_seconds(call):
    """The best of as many calls as fit in a tenth of a second, or of one."""
    best, spent = math.inf, 0
    while spent < 0.1:
        began = time.process_time()
        call()
        took = time.process_time() - began
        best, spent = min(best, took), spent + took
    return best


def row(job, x, ours, peer_name, peer, target, share=1):
    """With `share`, the peer does that part of a batch, and its time is scaled."""
    inputs = [x if steps is None else np.rint(x / x.std() * steps) for steps in STEPS_AN_SD]
    for each in inputs:
        ours(each[:20] if each.ndim > 1 else each, workers=1)
    peer(x[:1] if x.ndim > 1 else x[:700])
    theirs = cpu_seconds(partial(peer, x[: round(share * len(x))])) / share
    times = [cpu_seconds(partial(ours, each, workers=1)) for each in inputs]
    ratios = " | ".join(f"{theirs / each:,.1f}×" for each in times)
    missed = " **missed**" * (theirs / max(times) < target)
    cells = job, peer_name, f"{1e3 * theirs:.4g}", f"{1e3 * times[0]:.3g}", ratios
    print("|", " | ".join(cells), f"| {target}×{missed} |", flush=True)


def batch(job, ours, peer_name, peer, epochs=10_000, share=0.02):
    x = NOISE[: epochs * 500].reshape(epochs, 500)
    row(
        f"{job}, {epochs:,} epochs of 500",
        x,
        ours,
        peer_name,
        lambda rows: list(map(peer, rows)),
        3,
        share,
    )


def sample():
    from nolitisea.entropy.sample_entropy import sample_entropy

    for length, target in ((1000, 3), (20_000, 10)):
        row(
            f"Sample entropy, {length:,}",
            NOISE[:length],
            cs.sample_entropy,
            "antropy",
            antropy.sample_entropy,
            target,
        )
    row(
        "Sample entropy, 100,000",
        NOISE[:100_000],
        cs.sample_entropy,
        "nolitisea",
        sample_entropy,
        20,
    )
    batch("Sample entropy", cs.sample_entropy, "antropy", antropy.sample_entropy)
    row(
        "Approximate entropy, 20,000",
        NOISE[:20_000],
        cs.approximate_entropy,
        "antropy",
        antropy.app_entropy,
        2,
    )

    def looped(x):
        means = (x[: x.size // s * s].reshape(-1, s).mean(axis=1) for s in range(1, 21))
        return [antropy.sample_entropy(each, tolerance=0.2 * x.std()) for each in means]

    row(
        "Multiscale, 20 scales of 20,000",
        NOISE[:20_000],
        cs.multiscale_sample_entropy,
        "antropy",
        looped,
        10,
    )


def fuzzy():
    from neurokit2 import entropy_fuzzy

    row("Fuzzy entropy, 5,000", NOISE[:5000], cs.fuzzy_entropy, "NeuroKit2", entropy_fuzzy, 30)
    batch("Fuzzy entropy", cs.fuzzy_entropy, "NeuroKit2", entropy_fuzzy, 500)


def scaling():
    from MFDFA import MFDFA

    for length, target in ((1000, 2), (100_000, 5)):
        row(
            f"DFA, {length:,}",
            NOISE[:length],
            cs.dfa,
            "antropy",
            antropy.detrended_fluctuation,
            target,
        )
    batch("DFA", cs.dfa, "antropy", antropy.detrended_fluctuation)
    x, q = NOISE[:100_000], np.r_[-5:0, 1:6]
    peer = partial(MFDFA, lag=cs.multifractal_dfa(x).scales, q=q)
    row(
        "Multifractal DFA, 100,000",
        x,
        cs.multifractal_dfa,
        "MFDFA",
        lambda x: x.size > 700 and peer(x),
        3,
    )
    row("Higuchi, 100,000", x, cs.higuchi_dimension, "antropy", antropy.higuchi_fd, 2)
    batch("Higuchi", cs.higuchi_dimension, "antropy", antropy.higuchi_fd)


def phrases():
    from lzcomplexity import factorization

    def peer(x):
        """Given its quickest form of input."""
        return factorization(((x > np.median(x)).view(np.uint8) + 48).tobytes())

    row("Lempel–Ziv, 100,000", NOISE[:100_000], cs.lempel_ziv, "lzcomplexity", peer, 2)
    batch("Lempel–Ziv", cs.lempel_ziv, "lzcomplexity", peer)


def recurrence():
    from pyunicorn.timeseries import RecurrencePlot

    def peer(x):
        plot = RecurrencePlot(x, dim=3, tau=1, recurrence_rate=0.05, silence_level=2)
        return plot.rqa_summary(), plot.diag_entropy(), plot.trapping_time()

    ours = partial(cs.recurrence, dim=3, delay=1)
    row("Recurrence, 10,000", NOISE[:10_000], ours, "pyunicorn", peer, 50)
    batch("Recurrence", ours, "pyunicorn", peer, 500)


def memory():
    print("\n| Job | Seconds | Peak MB |\n|---|--:|--:|")
    for job, call, length in (
        ("Sample entropy", cs.sample_entropy, 10**6),
        ("Recurrence", partial(cs.recurrence, dim=3, delay=1), 10**5),
    ):
        call(NOISE[:40_000:4]), call(NOISE[:1000])
        began = time.perf_counter()
        peak = peak_megabytes(partial(call, NOISE[:length]))
        print(f"| {job}, {length:,} | {time.perf_counter() - began:.1f} | {peak:.0f} |", flush=True)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    print("\n### Measures\n")
    print("| Job | Peer | Peer, ms | Ours, ms | Ratio | At 20 steps | At 5 steps | Target |")
    print("|---|---|--:|--:|--:|--:|--:|--:|")
    for name in sys.argv[1:] or ("sample", "fuzzy", "scaling", "phrases", "recurrence", "memory"):
        globals()[name]()
