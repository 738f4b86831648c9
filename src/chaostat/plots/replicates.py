"""A statistic among its replicates."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from chaostat._core.arrays import Floats
from chaostat.ordinal.inference.intervals import OrdinalInterval
from chaostat.ordinal.inference.significance import OrdinalTest
from chaostat.plots.style import MEASURED, MUTED, RESAMPLED, SHADE, label, legend, logarithmic
from chaostat.resampling.records import Interval
from chaostat.resampling.surrogates.rank_test import RankTest


def interval(record: Interval, ax: Axes, name: str = "statistic") -> None:
    if record.low <= record.high:
        level = f"{100 * record.confidence_level:g}% interval"
        ax.axvspan(record.low, record.high, ymax=0.85, color=SHADE, linewidth=0, label=level)
    _histogram(ax, record.distribution, record.value, "replicates", name)


def rank_test(record: RankTest, ax: Axes) -> None:
    _histogram(ax, record.distribution, record.value, "surrogates", "statistic")
    ax.set_title(f"p = {record.pvalue:.3g}", loc="left", fontsize="medium")


def ordinal_interval(record: OrdinalInterval, ax: Axes) -> None:
    ax.plot([record.low, record.high], [0, 0], "|-", color=MEASURED, markersize=14)
    ax.plot(record.value, 0, "o", color=MEASURED)
    ax.set_yticks([])
    label(ax, record.measure, "", f"Estimate and {100 * record.confidence_level:g}% interval")


def ordinal_test(record: OrdinalTest, ax: Axes) -> None:
    """The record keeps no replicates, so the p-value is shown on the scale that they allow."""
    ax.plot(record.pvalue, 0, "o", color=MEASURED, label=f"p = {record.pvalue:.3g}")
    ax.axvline(0.05, color=MUTED, linestyle="--", linewidth=0.8, label="5% level")
    ax.set(xlim=(0.5 / (record.n_resamples + 1), 1.2), yticks=[])
    logarithmic(ax, "x")
    label(ax, "p-value", "")
    legend(ax)


def _histogram(ax: Axes, values: Floats, observed: float, kind: str, name: str) -> None:
    if values.size:
        is_spread = np.ptp(values) > 1e-12 * np.abs(values).max()
        bins = min(round(1.5 * values.size**0.5), 50) if is_spread else 1
        counts, _, _ = ax.hist(values, bins, color=RESAMPLED, rwidth=0.9, label=kind)
        ax.set_ylim(0, 1.3 * np.max(counts))
    ax.axvline(observed, color=MEASURED, linewidth=2, ymax=0.85, label="recording")
    ax.use_sticky_edges = False
    ax.xaxis.set_major_locator(MaxNLocator(4))
    ax.yaxis.set_major_locator(MaxNLocator(5, integer=True))
    ax.ticklabel_format(axis="x", useOffset=False)
    label(ax, name, "count")
    legend(
        ax,
        ncols=3,
        loc="upper right",
        columnspacing=0.7,
        handlelength=0.7,
        handletextpad=0.4,
        borderaxespad=0,
    )
