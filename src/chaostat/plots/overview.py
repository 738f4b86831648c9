"""The whole recording, with its regimes, its gaps and what was set aside."""

import numpy as np
from matplotlib.axes import Axes

from chaostat._core.arrays import Bools, Floats, Ints, marking, stretches_of
from chaostat.analysis.cleaning import CORRECTIONS
from chaostat.analysis.record import AnalysisRecord
from chaostat.analysis.sketches import bin_edges
from chaostat.analysis.timing import TimeAxis
from chaostat.plots.series import in_time, padded_range
from chaostat.plots.style import MEASURED, MUTED

MISSING = "missing"
_MISSING_COLOR = "#8a939e"
_LANE_COLORS = ("#d55e00", "#8e44ad", "#009e73", "#b8860b", "#cc79a7", "#56b4e9", "#222222")
_TINTS = {"chaotic": "#fbe9e5", "regular": "#e2f3ea", "stochastic": "#e4eefa"}
_LANE = 0.065  # Of the height.
_NARROWEST_NUMBERED = 0.05
# What was set aside may stretch the scale this many times before it is left to run off it.
_MOST_STRETCH = 3


def lane_colors(record: AnalysisRecord) -> dict[str, str]:
    """The colour of each strip under the recording, from the top down."""
    kinds = dict.fromkeys(each.kind for each in record.set_aside if each.kind not in CORRECTIONS)
    colors = {kind: _LANE_COLORS[i % len(_LANE_COLORS)] for i, kind in enumerate(kinds)}
    return ({MISSING: _MISSING_COLOR} if record.gaps else {}) | colors


def overview(record: AnalysisRecord, envelope: Floats, name: str, ax: Axes) -> None:
    time, edges = TimeAxis.of(record), bin_edges(record.length, len(envelope))
    centres = time.at((edges[:-1] + edges[1:] - 1) / 2)
    if len(envelope) == record.length:
        ax.plot(centres, envelope[:, 0], color=MEASURED, linewidth=0.8)
    else:
        ax.fill_between(centres, *envelope.T, color=MEASURED, linewidth=0.6)
    colors = lane_colors(record)
    marks = {kind: _touched(record, kind, envelope, edges) for kind in colors}
    low, high = _scale(envelope, [each for kind, each in marks.items() if kind != MISSING])
    floor = _LANE * len(marks)
    top = 0.88 if len(record.regimes) > 1 else 1
    height = (high - low) / (top - floor)
    ax.set_ylim(low - floor * height, high + (1 - top) * height)
    ax.set_yticks([tick for tick in ax.get_yticks() if low <= tick <= high])
    across = ax.get_xaxis_transform()
    if marks:  # Hides readings that run off the scale.
        ax.fill_between(
            time.at([-1, record.length]), 0, floor, transform=across, color="white", zorder=2
        )
    for place, (kind, marked) in enumerate(reversed(marks.items())):
        starts, stops = (time.at(edges[each] - 0.5) for each in stretches_of(marked))
        ax.broken_barh(
            list(zip(starts, stops - starts, strict=True)), (_LANE * (place + 0.2), _LANE * 0.6),
            transform=across, color=colors[kind], linewidth=0.8, zorder=2.1, gid=kind,
        )  # fmt: skip
    if len(record.regimes) > 1:
        _mark_regimes(record, time, ax)
    in_time(ax, time, 0, record.length - 1, name)


def _touched(record: AnalysisRecord, kind: str, envelope: Floats, edges: Ints) -> Bools:
    if kind == MISSING:
        return np.isnan(envelope[:, 0]) if record.missing is None else record.missing > 0
    places = [(each.start, each.stop - 1) for each in record.set_aside if each.kind == kind]
    first, last = np.searchsorted(edges, places, "right").T - 1
    return marking(first, last + 1, len(envelope))


def _scale(envelope: Floats, set_aside: list[Bools]) -> tuple[float, float]:
    low, high = padded_range(envelope)
    kept = envelope[~np.any(set_aside, axis=0)] if set_aside else envelope
    if not np.isfinite(kept).any():
        return low, high
    least, most = padded_range(kept)
    return (least, most) if (high - low) / _MOST_STRETCH > most - least else (low, high)


def _mark_regimes(record: AnalysisRecord, time: TimeAxis, ax: Axes) -> None:
    for number, each in enumerate(record.regimes, 1):
        start, middle, stop = time.at([each.start, (each.start + each.stop) / 2, each.stop])
        ax.axvspan(start, stop, color=_TINTS.get(each.verdict, "#f0f1f3"), linewidth=0, zorder=0)
        if number > 1:
            ax.axvline(start, color=MUTED, linewidth=1, linestyle="--")
        if each.stop - each.start > _NARROWEST_NUMBERED * record.length:
            across = ax.get_xaxis_transform()
            ax.text(
                middle, 0.93, str(number), transform=across, ha="center", va="center", weight="bold"
            )
