"""Series with their rounded copies, on which the tie rules are compared.

The processes are dealt alternately into two halves. `ties="auto"` was developed on the first, and
is reported on the second.
"""

import io
import zipfile
import zlib
from functools import partial
from pathlib import Path

import numpy as np

import chaostat as cs
from chaostat.ordinal.patterns.codes import is_tied
from chaostat.ordinal.patterns.counts import count_windows

RECORDINGS = Path(__file__).parents[2] / "shared" / "data"
DIMS = (3, 4, 5, 6)
LENGTHS = (2_000, 10_000, 100_000)
TIED_SHARES = (0.05, 0.2, 0.4, 0.6)
FLOWS = ("lorenz", "rossler", "chua", "mackey_glass", "chen", "duffing")
SAMPLES_A_CYCLE = (8, 20, 60)
NOISES = {
    "AR(2) 1.6, -0.8": ("autoregressive", {"coefficients": (1.6, -0.8)}),
    "white": ("white_noise", {}),
    "AR(1) -0.6": ("autoregressive", {"coefficients": (-0.6,)}),
    "AR(1) 0.9": ("autoregressive", {"coefficients": (0.9,)}),
    "MA(2)": ("moving_average", {"coefficients": (0.8, 0.5)}),
    "MA(4)": ("moving_average", {"coefficients": (1, 1, 1, 1)}),
    "1/f": ("colored_noise", {"exponent": 1}),
    "1/f^1.5": ("colored_noise", {"exponent": 1.5}),
    "1/f^3": ("colored_noise", {"exponent": 3}),
    "AR(2) 0.5, -0.9": ("autoregressive", {"coefficients": (0.5, -0.9)}),
}


def processes(half):
    """Yield (family, name, series) for half 0 or 1."""
    make = partial(cs.systems.generate, n=max(LENGTHS))
    for name in cs.systems.names("map")[half::2]:
        yield "maps", name, make(name, rng=1)
    for name in FLOWS[half::2]:
        for samples in SAMPLES_A_CYCLE:
            dt = cs.systems.info(name).cycle / samples
            yield "flows", f"{name}, {samples} a cycle", make(name, dt=dt, rng=1)
    for name, (system, options) in list(NOISES.items())[half::2]:
        yield "noises", name, make(system, rng=1, **options)
    if RECORDINGS.is_dir():
        for name, series in list(_recordings().items())[half::2]:
            yield "recordings", name, series


def cases(half):
    """Yield (family, name, dim, tied share, series, rounded series)."""
    for family, name, whole in processes(half):
        rng = np.random.default_rng(zlib.crc32(name.encode()))
        for length in sorted({min(length, whole.size) for length in LENGTHS}):
            series = whole[:length]
            for dim in DIMS:
                # A recording's own ties must be few beside those that rounding adds.
                least = 4 * tied_share(series, dim)
                for wanted in TIED_SHARES:
                    rounded = round_to_share(series, dim, wanted, rng.random())
                    share = tied_share(rounded, dim)
                    if max(least, 0.04) <= share <= 0.62:
                        yield family, name, dim, share, series, rounded


def round_to_share(series, dim, wanted, offset):
    """Round to the step that ties about the `wanted` share of windows."""
    sample = series[:: max(series.size // 2000, 1)]
    spread = np.subtract(*np.percentile(sample, [95, 5]))
    low, high = 1e-6 * spread, 2 * spread
    stretches = series[: series.size // 100 * 100].reshape(-1, 100)
    probe = stretches[:: max(len(stretches) // 100, 1)].ravel()
    for _ in range(12):
        step = np.sqrt(low * high)
        if tied_share(np.floor(probe / step + offset), dim) > wanted:
            high = step
        else:
            low = step
    return np.floor(series / low + offset)


def tied_share(series, dim):
    counts = count_windows(series, np.arange(dim), 1)
    return counts.counts[is_tied(counts.codes, dim)].sum() / counts.windows


def _recordings():
    def eeg(archive):
        with zipfile.ZipFile(RECORDINGS / archive) as files:
            names = sorted(n for n in files.namelist() if n.lower().endswith(".txt"))
            names = [name for name in names if "__MACOSX" not in name][:25]
            return np.concatenate([np.loadtxt(io.BytesIO(files.read(name))) for name in names])

    return {
        "seizure EEG": eeg("bonn_S.zip"),
        "healthy EEG": eeg("bonn_Z.zip"),
        "laser": np.load(RECORDINGS / "santafe_laser.npy").ravel().astype(float),
        "Chua circuit": np.loadtxt(RECORDINGS / "Chua_ai0_6_10.dat"),
        "heartbeats": np.load(RECORDINGS / "SampleNNISeriesLong.npy").astype(float),
    }
