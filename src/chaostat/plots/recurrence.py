"""Recurrence plots, Poincaré plots and return maps."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.patches import Ellipse

from chaostat._core.arrays import Floats
from chaostat.measures.recurrence.poincare import PoincareRecord
from chaostat.measures.recurrence.quantification import RecurrenceRecord
from chaostat.measures.recurrence.return_map import ReturnMapRecord
from chaostat.plots.curves import ONE_SERIES
from chaostat.plots.style import FITTED, MEASURED, MUTED, explain, label, legend

_MOST_PIXELS, _MOST_POINTS = 2048, 50_000


def recurrence_plot(record: RecurrenceRecord, ax: Axes) -> None:
    if record.states is None:
        return explain(ax, record.reason or ONE_SERIES)
    image = record.image(int(np.clip(max(ax.bbox.size), 1, _MOST_PIXELS)))
    across, up = record.states.shape
    ax.imshow(
        image.T,
        LinearSegmentedColormap.from_list("recurrence", ["white", MEASURED]),
        vmin=0,
        # Where a pixel holds many pairs, even the densest is far from full.
        vmax=np.quantile(image[image > 0], 0.98) if image.any() else 1,
        origin="lower",
        extent=(0, across, 0, up),
        aspect="equal" if across == up else "auto",
    )
    is_cross = record.states.x is not record.states.y
    return label(ax, "sample" + " of x" * is_cross, "sample" + " of y" * is_cross)


def poincare(record: PoincareRecord, ax: Axes) -> None:
    if record.points is None:
        return explain(ax, record.reason or ONE_SERIES)
    _scatter(ax, record.points)
    name = f"SD1 {record.sd1:.3g}, SD2 {record.sd2:.3g}"
    centre = tuple(record.points.mean(axis=0))
    outline = Ellipse(centre, 2 * record.sd2, 2 * record.sd1, angle=45, fill=False, color=FITTED)
    ax.add_patch(outline).set(label=name, zorder=3)
    label(ax, "x(t)", f"x(t + {record.delay})")
    return legend(ax, loc="upper left")


def return_map(record: ReturnMapRecord, ax: Axes) -> None:
    if not len(record.points):
        return explain(ax, record.reason)
    _scatter(ax, record.points)
    name = "peak" if record.section is None else "passage"
    return label(ax, name, f"next {name}")


def _scatter(ax: Axes, points: Floats) -> None:
    shown = points[:: len(points) // _MOST_POINTS + 1]
    ax.plot(
        *shown.T, "o", color=MEASURED, markersize=2.5, markeredgewidth=0, alpha=0.6, rasterized=True
    )
    ax.axline(tuple(points[0, [0, 0]]), slope=1, color=MUTED, linewidth=0.6)
    ax.set_aspect("equal", adjustable="datalim")
