"""Fluctuations and entropies against their scale."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from chaostat._core.arrays import Array
from chaostat.measures.entropy.multiscale import MultiscaleRecord
from chaostat.measures.records import Curve
from chaostat.measures.scaling.dfa import DFARecord
from chaostat.measures.scaling.multifractal import MultifractalRecord
from chaostat.plots.style import FITTED, MEASURED, explain, label, legend, logarithmic

ONE_SERIES = "A batch keeps no curves. Measure one series to draw it."
_MOST_CURVES = 200


def fluctuation(record: DFARecord, ax: Axes) -> None:
    if record.scales is None or record.fluctuations is None or np.isnan(record.value):
        return explain(ax, record.reason or ONE_SERIES)
    kept = record.fluctuations > 0
    scales, values = record.scales[kept], record.fluctuations[kept]
    ax.plot(scales, values, "o", color=MEASURED, markersize=4)
    offset = np.mean(np.log(values) - record.value * np.log(scales))
    ax.plot(
        scales,
        np.exp(offset) * scales**record.value,
        color=FITTED,
        label=f"slope {record.value:.3f}",
    )
    logarithmic(ax, "x", "y")
    label(ax, "window (samples)", "fluctuation")
    return legend(ax, loc="upper left")


def multifractal(record: MultifractalRecord, ax: Axes) -> None:
    _curves(ax, record.q, record, record.reason)
    label(ax, "moment q", "Hurst exponent h(q)")


def multiscale(record: MultiscaleRecord, ax: Axes) -> None:
    _curves(ax, record.scales, record, record.reason)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    label(ax, "scale (samples)", "sample entropy")


def _curves(ax: Axes, places: Array, record: Curve, reason: str) -> None:
    """One line, or faint ones for a batch. Drawing in a notebook must not compute a lazy one."""
    if hasattr(record.values, "data_vars") or getattr(record.values, "chunks", None):
        return explain(ax, "These values are lazy, or of several variables. Draw them yourself.")
    rows, order = np.reshape(np.asarray(record), (-1, places.size)), places.argsort()
    if np.isnan(rows).all():
        return explain(ax, reason or "No series has a value.")
    rows = rows[:: len(rows) // _MOST_CURVES + 1, order]
    style = {"marker": "o", "markersize": 4} if len(rows) == 1 else {"alpha": 0.4, "linewidth": 0.8}
    ax.plot(places[order], rows.T, color=MEASURED, **style)
    return None
