"""The curves behind embeddings, exponents and dimensions, each with its fit."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from chaostat._core.arrays import Floats, Ints
from chaostat.measures.dimension.entropy_rate import EntropyRateRecord
from chaostat.measures.dimension.estimate import DimensionRecord
from chaostat.measures.lyapunov.divergence import DivergenceRecord
from chaostat.measures.lyapunov.estimate import LyapunovRecord
from chaostat.measures.lyapunov.spectrum import SpectrumRecord
from chaostat.plots.style import FITTED, MEASURED, MUTED, SHADE, explain, label, legend, logarithmic
from chaostat.profile.embedding import EmbeddingRecord
from chaostat.profile.false_neighbors import FalseNeighborsRecord


def divergence(record: DivergenceRecord, ax: Axes) -> None:
    _curve(ax, record.steps, record.values)
    ax.xaxis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))
    label(ax, "samples ahead", "mean ln distance of neighbours")


def lyapunov(record: LyapunovRecord, ax: Axes, with_value: bool = True) -> None:
    curve = record.curve
    if curve is None:
        return explain(ax, record.reason or "No divergence curve was measured.")
    divergence(curve, ax)
    if record.regular:  # On a scale of its own, a flat curve's ripple would look like a finding.
        low, high = ax.get_ylim()
        ax.set_ylim(low - 2, high + 1)
    if record.fit is not None:
        ax.axvspan(*record.fit, color=SHADE, linewidth=0, zorder=0, label="fit range")
    if np.isfinite(record.value):
        first, last = record.fit or (curve.steps[0], curve.steps[len(curve.steps) // 2])
        inside = (curve.steps >= first) & (curve.steps <= last)
        name = "slope of the exponent" + f", {record.value:.3g}" * with_value
        line = _through(curve.steps[inside], curve.values[inside], record.value * record.dt)
        ax.plot(curve.steps[inside], line, color=FITTED, linewidth=1.6, label=name)
    if record.fit is not None or np.isfinite(record.value):
        legend(ax, loc="lower right")
    return None


def dimension(record: DimensionRecord, ax: Axes, with_value: bool = True) -> None:
    radii, sums = record.radii[record.sums > 0], record.sums[record.sums > 0]
    if not radii.size:
        return explain(ax, record.reason or "No pair of states lies within these radii.")
    _curve(ax, radii, sums)
    if record.fit is not None:
        ax.axvspan(*record.fit, color=SHADE, linewidth=0, zorder=0, label="fit range")
        inside = (radii >= record.fit[0]) & (radii <= record.fit[1])
        if inside.any() and np.isfinite(record.value):
            line = np.exp(_through(np.log(radii[inside]), np.log(sums[inside]), record.value))
            name = "slope of the dimension" + f", {record.value:.3g}" * with_value
            ax.plot(radii[inside], line, color=FITTED, linewidth=1.6, label=name)
        legend(ax, loc="lower right")
    logarithmic(ax, "x", "y")
    return label(ax, "radius", "share of pairs within the radius")


def embedding(record: EmbeddingRecord, ax: Axes) -> None:
    _unfolding(ax, record.dims, record.false_neighbors)
    ax.axvline(record.dim, color=FITTED, linewidth=1, label=f"chosen: dimension {record.dim}")
    legend(ax, loc="center right")
    inset = ax.inset_axes((0.58, 0.72, 0.4, 0.24))
    inset.plot(record.lags, record.mutual_information, color=MEASURED, linewidth=1)
    inset.axvline(record.delay, color=FITTED, linewidth=1)
    inset.set_xlabel(f"mutual information by delay ({record.delay})", fontsize="x-small")
    inset.tick_params(labelsize="x-small")


def false_neighbors(record: FalseNeighborsRecord, ax: Axes) -> None:
    _unfolding(ax, record.dims, record.fractions)


def spectrum(record: SpectrumRecord, ax: Axes) -> None:
    if record.reason:
        return explain(ax, record.reason)
    ax.bar([str(i + 1) for i in range(len(record.exponents))], record.exponents, color=MEASURED)
    ax.axhline(0, color=MUTED, linewidth=0.8)
    return label(
        ax, "index", "Lyapunov exponent", f"Kaplan–Yorke dimension {record.kaplan_yorke:.3g}"
    )


def entropy_rate(record: EntropyRateRecord, ax: Axes) -> None:
    found = record.sums > 0
    if not found.any():
        return explain(ax, record.reason or "No pair of stretches stays close.")
    _curve(ax, record.durations[found], record.sums[found])
    logarithmic(ax, "y")
    title = f"Correlation entropy {record.value:.3g}"
    return label(ax, "duration", "share of pairs that stay close", title)


def _unfolding(ax: Axes, dims: Ints, fractions: Floats) -> None:
    _curve(ax, dims, fractions)
    ax.set_ylim(-0.03, 1.03)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    label(ax, "dimension", "share of false neighbours")


def _curve(ax: Axes, x: Floats | Ints, y: Floats) -> None:
    ax.plot(x, y, "o-", color=MEASURED, linewidth=1, markersize=3 if len(x) < 80 else 0)


def _through(x: Floats | Ints, y: Floats, slope: float) -> Floats:
    """A line of the record's slope, placed on the points."""
    return np.mean(y) + slope * (x - x.mean())
