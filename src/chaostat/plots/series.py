"""A series in time, and its attractor."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.ticker import MaxNLocator

from chaostat._core.arrays import Floats
from chaostat.analysis.record import Recurrences
from chaostat.analysis.timing import TimeAxis
from chaostat.plots.style import MEASURED, MUTED, RESAMPLED, label, legend

_TURNS_SHOWN = 60
_CYCLES_SHOWN = 6
_FEW_DOTS = 500
_LEAST_PEAK_SCALE = 0.3


def shown_length(values: Floats, cycle: float) -> int:
    """As many samples as leave single swings visible. Noise turns many times in a `cycle`."""
    rises = np.diff(values) > 0
    turns = np.flatnonzero(rises[1:] != rises[:-1])
    if turns.size <= _TURNS_SHOWN:
        return len(values)
    return int(min(max(turns[_TURNS_SHOWN] + 1, _CYCLES_SHOWN * cycle), len(values)))


def padded_range(values: Floats) -> tuple[float, float]:
    values = values[np.isfinite(values)]
    low, high = (values.min(), values.max()) if values.size else (0.0, 1.0)
    margin = 0.05 * high - 0.05 * low or 0.05 * abs(low) or 1.0
    return low - margin, high + margin


def in_time(ax: Axes, time: TimeAxis, first: float, last: float, name: str) -> None:
    """Let the axis run between two samples, with no more ticks than it has room for."""
    ends = time.at([first, last])
    ax.set_xlim(*ends)
    inches = ax.bbox.width / ax.figure.dpi
    if time.tick:
        locator = AutoDateLocator(minticks=2, maxticks=max(round(1.1 * inches), 5))
        ax.xaxis.set(major_locator=locator, major_formatter=ConciseDateFormatter(locator))
    else:
        digits = len(f"{np.abs(ends).max():.0f}")
        bins = min(round(9 * inches / (max(digits, 4) + 2)), 9)
        ax.xaxis.set_major_locator(MaxNLocator(bins, steps=[1, 2, 5, 10], integer=time.dt == 1))
    label(ax, time.label, name)


def attractor(
    ax: Axes,
    values: Floats,
    delay: int,
    color: str = MEASURED,
    name: str | None = None,
    labels: tuple[str, str] | None = None,
) -> None:
    _dots(ax, values[:-delay], values[delay:], color, name)
    label(ax, *labels or ("x(t)", f"x(t + {delay})"))


def peak_to_peak(pairs: Floats, excerpt: Floats, ax: Axes) -> None:
    """The scale keeps a good part of the series' range, or noise on equal peaks would fill it."""
    _dots(ax, pairs[:, 0], pairs[:, 1], MEASURED)
    (low, high), (least, most) = padded_range(pairs), padded_range(excerpt)
    margin = max(_LEAST_PEAK_SCALE * (most - least) - (high - low), 0) / 2
    limits = low - margin, high + margin
    ax.plot(limits, limits, color=MUTED, linewidth=0.6)
    ax.set(xlim=limits, ylim=limits)
    label(ax, "peak", "next peak")


def recurrences(record: Recurrences, time: TimeAxis, stride: float, ax: Axes) -> None:
    near = np.eye(record.states)
    near[*record.pairs.T] = near[*record.pairs.T[::-1]] = 1
    end = float(time.at(record.states * record.step * stride))
    colors = ListedColormap(["white", MEASURED])
    ax.imshow(near, colors, origin="lower", extent=(0, end, 0, end), interpolation="nearest")
    ax.locator_params(nbins=4)
    label(ax, time.label, time.label)


def attractors(ax: Axes, recording: Floats, resampled: Floats | None, delay: int) -> None:
    attractor(ax, recording, delay, name="recording")
    if resampled is not None:
        attractor(ax, resampled, delay, RESAMPLED, "resampled")
        legend(ax, markerscale=3)


def _dots(ax: Axes, x: Floats, y: Floats, color: str, name: str | None = None) -> None:
    size = 3.4 if len(x) < _FEW_DOTS else 2.2
    ax.plot(x, y, "o", color=color, label=name, markersize=size, mew=0, alpha=0.6, rasterized=True)
