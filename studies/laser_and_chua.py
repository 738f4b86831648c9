"""Resampling two laboratory recordings: diagnostics, the laser's collapses, and a figure.

python -m studies.laser_and_chua [figure.png]
"""

import sys

import matplotlib.pyplot as plt
import numpy as np
from scipy.signal import find_peaks

import chaostat as cs
from studies.recorded import chua, laser


def collapses(intensity):
    """Count the pulses that are under 60% as high as the one before."""
    heights = intensity[find_peaks(intensity, distance=4, prominence=3)[0]].astype(float)
    return np.count_nonzero(heights[1:] < 0.6 * heights[:-1])


def main(path):
    figure, axes = plt.subplots(4, 2, figsize=(11, 7), width_ratios=(5, 1), layout="constrained")
    recordings = {"Santa Fe laser": (laser(), 3000, 2), "Chua circuit": (chua(), 500, 1)}
    for (name, (x, shown, delay)), rows in zip(
        recordings.items(), (axes[:2], axes[2:]), strict=True
    ):
        model = cs.fit_dynamics(x)
        ensemble = model.resample(100, rng=0)
        print(f"\n{name}\n{model.diagnostics}")
        if "laser" in name:
            counts = [collapses(series) for series in ensemble]
            print(
                f"Collapses: {collapses(x)} recorded, {np.mean(counts):.1f} ± {np.std(counts):.1f}"
            )
            for half in np.array_split(x, 2):
                counts = [collapses(series) for series in cs.resample(half, 40, rng=0)]
                print(f"  A half: {collapses(half)}, {np.mean(counts):.1f} ± {np.std(counts):.1f}")
            print(f"Range: {x.min()} to {x.max()}, resampled {ensemble.min()} to {ensemble.max()}")
        for (line, portrait), series, kind in zip(
            rows, (x, ensemble[0]), ("recorded", "resampled"), strict=True
        ):
            color = "C0" if kind == "recorded" else "C1"
            line.plot(series[:shown], color, linewidth=0.5)
            line.set_title(f"{name}, {kind}", loc="left", fontsize=10)
            portrait.plot(series[:-delay], series[delay:], color + ",")
    if path:
        figure.savefig(path, dpi=90)


if __name__ == "__main__":
    main(sys.argv[1] if len(sys.argv) > 1 else None)
