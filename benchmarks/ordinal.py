"""Ordinal patterns beside antropy and ordpy: python -m benchmarks.ordinal [section ...]"""

import math
import sys
import tempfile
import warnings
from functools import partial
from pathlib import Path

import antropy
import numpy as np
import ordpy
from numpy.lib.stride_tricks import sliding_window_view
from scipy.stats import entropy as shannon

import chaostat as cs
from benchmarks import timing
from benchmarks.timing import heading, peak_megabytes, seconds

RNG = np.random.default_rng(0)
LONGEST = 10**7
NOISE = RNG.standard_normal(LONGEST)
SMOOTH = np.resize(cs.systems.lorenz(10**6 + 1, dt=0.05), LONGEST)
ROUNDED = np.round(3 * cs.systems.autoregressive(LONGEST, rng=0))
SIGNALS = {"noise": NOISE, "smooth": SMOOTH, "tied": ROUNDED}


def compare(job, ours, peer_name, peer, target=2.0):
    timing.compare(job, lambda workers: ours(workers=workers), peer_name, peer, target)


def entropy_row(name, x, dim, ties, target, delay=1):
    """The peer's time on more than 1e6 samples at dimension 5 and up is scaled, in its favour."""
    part = x[: 10**6] if dim > 4 else x
    peer = seconds(partial(antropy.perm_entropy, part, dim, delay), 0.1) * x.size / part.size
    ours = partial(cs.permutation_entropy, x, dim, delay, ties=ties)
    compare(f"{ties}, {name}, {x.size:,}, dim {dim}", ours, "antropy", peer, target)


def named():
    heading("Permutation entropy under the named rules")
    for dim in (3, 4, 5, 6, 7):
        for length, name, ties in (
            (10**3, "tied", "data_driven"),
            (10**5, "smooth", "time_ordered"),
            (10**5, "tied", "data_driven"),
            (10**7, "noise", "random"),
        ):
            target = 2 if length < 10**5 else 5 if dim < 5 else 10
            entropy_row(name, SIGNALS[name][:length], dim, ties, target)


def auto():
    heading("Permutation entropy under the default rule")
    for dim in (3, 4, 5, 6):
        entropy_row("smooth", SMOOTH[: 10**6], dim, "auto", 2)
        for length, target in ((10**3, 2), (10**4, 1), (10**5, 1), (10**6, 2)):
            entropy_row("tied", ROUNDED[:length], dim, "auto", target)


def layouts():
    heading("Other types, layouts, delays and dimensions")
    x = NOISE[: 10**6]
    for name, values in {
        "float32": x.astype(np.float32),
        "int16": (100 * x).astype(np.int16),
        "int64": (100 * x).astype(np.int64),
        "strided": NOISE[: 3 * 10**6 : 3],
    }.items():
        entropy_row(name, values, 3, "time_ordered", 5)
    entropy_row("delay 1e5", NOISE[: 2 * 10**6], 4, "time_ordered", 5, delay=10**5)
    for dim in (8, 10, 15):
        entropy_row("noise", NOISE[: 10**5], dim, "auto", 2)
        entropy_row("tied", ROUNDED[: 10**5], dim, "time_ordered", 2)
    entropy_row("tied", ROUNDED[: 10**6], 8, "auto", 3)
    for dim in (3, 6):
        ours = partial(cs.permutation_entropy, NOISE, dim)
        compare(f"10,000,000, dim {dim}", ours, "one plain pass (max)", NOISE.max, None)


def batches():
    heading("Batches and sliding windows")
    epochs = np.resize(NOISE.astype(np.float32), (64, 1000, 1000))
    for dim in (3, 5):
        rows = epochs[0]
        if dim < 5:  # antropy's best way is one call for each channel's epochs.
            peer = seconds(partial(antropy.perm_entropy, rows, dim))
        else:
            peer = seconds(lambda rows=rows, dim=dim: [antropy.perm_entropy(r, dim) for r in rows])
        ours = partial(cs.permutation_entropy, epochs, dim, ties="data_driven")
        compare(f"64 × 1,000 × 1,000, dim {dim}", ours, "antropy, by channel", 64 * peer, 5)
    for name, rows, ties, target in (
        ("Fortran order", np.asfortranarray(NOISE[: 10**6].reshape(1000, -1)), "auto", 2),
        ("short series", NOISE[: 10**6].reshape(-1, 50), "auto", 2),
        ("tied", ROUNDED[: 10**6].reshape(1000, -1), "data_driven", 5),
        ("tied", ROUNDED[: 10**6].reshape(1000, -1), "auto", 2),
        ("tied", ROUNDED[: 10**6].reshape(4000, -1), "auto", 2),
    ):
        ours = partial(cs.permutation_entropy, rows, ties=ties)
        job = f"{ties}, {name}, {rows.shape[0]:,} × {rows.shape[1]:,}"
        compare(job, ours, "antropy", partial(antropy.perm_entropy, rows), target)
    for dim in (3, 5):
        for name, ties in (("noise", "auto"), ("tied", "time_ordered"), ("tied", "data_driven")):
            x = SIGNALS[name][: 10**6]
            views = sliding_window_view(x, 1000)[::10]
            some = views[::100]
            peer = seconds(lambda v=some, d=dim: [antropy.perm_entropy(w, d) for w in v], 0.2)
            ours = partial(cs.permutation_entropy, x, dim, ties=ties, window=1000, step=10)
            job = f"{ties}, {name}, windows of 1,000 at step 10, dim {dim}"
            compare(job, ours, "loop over antropy", peer * len(views) / len(some), 50)


def multiscale_by_antropy(x):
    blocks = (x[: x.size // s * s].reshape(-1, s).mean(axis=1) for s in range(1, 11))
    return [antropy.perm_entropy(block, 4) for block in blocks]


def block_bootstrap(x):
    codes = ordpy.ordinal_sequence(x, 4) @ 4 ** np.arange(4)
    blocks = codes[: codes.size // 32 * 32].reshape(32, -1)
    return [shannon(np.bincount(RNG.choice(blocks, 32).ravel())) for _ in range(199)]


def plane_by_us(x, workers):
    found = cs.ordinal_distribution(x, 4, workers=workers)
    return found.probabilities, found.complexity(), found.fisher()


def in_chunks(x, workers):
    counts = cs.OrdinalCounts(4)
    for start in range(0, x.size, 10**5):
        counts.update(x[start : start + 10**5], workers=workers)
    return counts.distribution("time_ordered").entropy()


def square(x):
    return x[: math.isqrt(x.size) ** 2].reshape(math.isqrt(x.size), -1)


def features(x, workers):
    return cs.OrdinalFeatures(4, workers=workers).fit_transform(x.reshape(-1, 1000))


def at_dim_4(function, **options):
    return lambda x, **workers: function(x, 4, **options, **workers)


WEIGHTED, NETWORK = at_dim_4(ordpy.weighted_permutation_entropy), at_dim_4(ordpy.ordinal_network)
BOOTSTRAP = "block bootstrap on ordpy", block_bootstrap
MEASURES = {
    "ordinal_distribution": (plane_by_us, "ordpy", at_dim_4(ordpy.fisher_shannon)),
    "OrdinalCounts": (in_chunks, "antropy", at_dim_4(antropy.perm_entropy)),
    "ordinal_sequence": (at_dim_4(cs.ordinal_sequence), "ordpy", at_dim_4(ordpy.ordinal_sequence)),
    "ordinal_distance": (
        lambda x, workers: cs.ordinal_distance(x, -x, dim=4, workers=workers),
        "ordpy",
        lambda x: ordpy.permutation_js_distance([x, -x], 4),
    ),
    "weighted_permutation_entropy": (at_dim_4(cs.weighted_permutation_entropy), "ordpy", WEIGHTED),
    "amplitude_aware_entropy": (at_dim_4(cs.amplitude_aware_entropy), "ordpy, weighted", WEIGHTED),
    "ordinal_network": (at_dim_4(cs.ordinal_network), "ordpy", NETWORK),
    "conditional_entropy": (at_dim_4(cs.conditional_entropy), "ordpy, network", NETWORK),
    "multiscale_entropy": (
        at_dim_4(cs.multiscale_entropy, ties="time_ordered"),
        "loop over antropy",
        multiscale_by_antropy,
    ),
    "image_distribution": (
        lambda x, workers: cs.image_distribution(square(x), workers=workers),
        "ordpy",
        lambda x: ordpy.ordinal_distribution(square(x), 2, 2),
    ),
    "image_patterns": (
        lambda x, workers: cs.image_patterns(square(x)),
        "ordpy",
        lambda x: ordpy.ordinal_sequence(square(x), 2, 2),
    ),
    "image_texture": (
        lambda x, workers: cs.image_texture(square(x), workers=workers),
        "ordpy",
        lambda x: ordpy.smoothness_structure(square(x)),
    ),
    "ordinal_interval": (at_dim_4(cs.ordinal_interval), *BOOTSTRAP),
    "difference_test": (
        lambda x, workers: cs.difference_test(x, -x, 4, n_resamples=199, workers=workers),
        *BOOTSTRAP,
    ),
    "dependence_test": (
        at_dim_4(cs.dependence_test, n_resamples=19),
        "antropy on shuffles",
        lambda x: [antropy.perm_entropy(RNG.permutation(x), 4) for _ in range(19)],
    ),
    "missing_patterns": (
        at_dim_4(cs.missing_patterns, shuffles=1),
        "ordpy, one length",
        lambda x: [ordpy.missing_patterns(v, 4) for v in (x, RNG.permutation(x))],
    ),
    "minimum_dimension": (
        partial(cs.minimum_dimension, max_dim=5),
        "ordpy",
        lambda x: [ordpy.missing_patterns(x, dim) for dim in (3, 4, 5)],
    ),
    "OrdinalFeatures": (
        features,
        "loop over ordpy",
        lambda x: [ordpy.fisher_shannon(row, 4) for row in x.reshape(-1, 1000)],
    ),
}


def measures():
    """A slow peer's time on 1e7 samples is scaled from 1e5, in its favour."""
    heading("The other ordinal functions, on a tied series at dimension 4")
    for name, (ours, peer_name, peer) in MEASURES.items():
        short, usual = (seconds(partial(peer, ROUNDED[:n]), 0.1) for n in (10**3, 10**5))
        long = 100 * usual if usual > 0.04 else seconds(partial(peer, ROUNDED))
        for length, theirs in ((10**3, short), (10**5, usual), (10**7, long)):
            compare(f"`{name}`, {length:,}", partial(ours, ROUNDED[:length]), peer_name, theirs)
    compare(
        "`complexity_bounds`, dim 5",
        lambda workers: cs.complexity_bounds(5),
        "ordpy",
        lambda: (ordpy.minimum_complexity_entropy(5), ordpy.maximum_complexity_entropy(5)),
    )
    compare(
        "`random_ordinal_network`, dim 4",
        lambda workers: cs.random_ordinal_network(4),
        "ordpy",
        partial(ordpy.random_ordinal_network, 4),
    )


def memory_map():
    """Run by name only: it writes a file of 2 GB."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "series.bin"
        with path.open("wb") as file:
            for _ in range(100):
                ROUNDED.astype(np.int16).tofile(file)
        call = partial(cs.permutation_entropy, np.memmap(path, np.int16, "r"), 5)
        print(f"\n1e9 mapped samples: {peak_megabytes(call):.0f} MB at the peak")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    for section in sys.argv[1:] or ("named", "auto", "layouts", "batches", "measures"):
        globals()[section]()
