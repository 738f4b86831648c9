"""A forecast after the end of its recording, and a denoised series over its readings."""

import numpy as np
from matplotlib.axes import Axes

from chaostat.forecasting.denoising import DenoisingRecord
from chaostat.forecasting.predictor import ForecastRecord
from chaostat.plots.series import shown_length
from chaostat.plots.style import MEASURED, MUTED, RESAMPLED, explain, label, legend


def forecast(record: ForecastRecord, ax: Axes) -> None:
    """Of the first channel."""
    recent, value, low, high = record.shown
    steps = np.arange(1, len(value) + 1)
    ax.plot(np.arange(1 - len(recent), 1), recent, color=MEASURED, linewidth=1, label="recording")
    band = f"{100 * record.confidence_level:g}% band"
    ax.fill_between(steps, low, high, color=RESAMPLED, alpha=0.2, linewidth=0, label=band)
    ax.plot(steps, value, ".-", color=RESAMPLED, linewidth=1, markersize=2, label="forecast")
    if record.horizon < min(len(value), len(record.skill.errors)):
        ax.axvline(record.horizon + 0.5, color=MUTED, linestyle=":", label="horizon")
    label(ax, "steps ahead", _name(record.names))
    legend(ax, loc="lower left", bbox_to_anchor=(0, 1), ncols=4)


def denoised(record: DenoisingRecord, ax: Axes) -> None:
    """The start of the first channel."""
    if record.reason:
        explain(ax, record.reason)
        return
    readings, values = record.shown
    shown = slice(shown_length(values, cycle=1))
    ax.plot(readings[shown], ".", color=MEASURED, markersize=3, label="recording")
    ax.plot(values[shown], color=RESAMPLED, linewidth=1, label="denoised")
    label(ax, "sample", _name(record.names))
    legend(ax, loc="lower left", bbox_to_anchor=(0, 1), ncols=2)


def _name(names: tuple[str, ...]) -> str:
    return names[0] if names else "x"
