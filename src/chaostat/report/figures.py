"""The report's figures, by name. One that has nothing to show is left out."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
from markupsafe import Markup
from matplotlib.axes import Axes

from chaostat._core.arrays import Floats
from chaostat._core.text import plain
from chaostat.analysis.headline import TITLES
from chaostat.analysis.record import AnalysisRecord
from chaostat.analysis.timing import TimeAxis
from chaostat.plots import dynamics, ordinal, replicates, series
from chaostat.plots.overview import overview
from chaostat.plots.style import MEASURED, RESAMPLED
from chaostat.plots.svg import inline_svg

_FEWEST_DRAWN = 10
_LABEL_WIDTH = 22


@dataclass(frozen=True)
class _Figure:
    key: str
    draw: Callable[[Axes], object]
    description: str
    width: float = 4.1
    height: float = 3.2


def draw_figures(a: AnalysisRecord, place: int, in_full: bool) -> dict[str, Markup]:
    """`place` tells this analysis from others on the page."""
    figures = list(_whole(a))
    if in_full or not figures:
        figures += _excerpts(a)
    if in_full:
        figures += [*_patterns(a), *_estimates(a)]
    return {
        each.key: Markup(inline_svg(each.draw, each.description, each.width, each.height, place))
        for each in figures
    }


def close_up(a: AnalysisRecord) -> tuple[int, int]:
    """The samples of the recording whose single swings are drawn."""
    stop = a.excerpt_start + math.floor(_shown_length(a) * a.stride)
    return a.excerpt_start, min(stop, a.length)


def _shown_length(a: AnalysisRecord) -> int:
    return series.shown_length(a.excerpt, a.findings.cycle if a.findings and a.findings.flow else 0)


def _whole(a: AnalysisRecord) -> Iterator[_Figure]:
    envelope = a.envelope
    if envelope is None and a.excerpt.size == a.length:
        envelope = np.column_stack([a.excerpt, a.excerpt])
    if envelope is not None:
        # Letters shrink with their figure, so a phone gets a drawing of its own.
        draw = partial(overview, a, envelope, _label(a))
        yield _Figure("whole", draw, "The whole recording", 11.5, 3.0)
        yield _Figure("whole_narrow", draw, "The whole recording, narrow", height=2.9)


def _excerpts(a: AnalysisRecord) -> Iterator[_Figure]:
    if np.isfinite(a.excerpt).sum() < _FEWEST_DRAWN:
        return
    time, name = TimeAxis.of(a), _label(a)
    if any(each.kind == "wrapped angle" for each in a.set_aside):
        name = "advance of the angle"
    if a.channels > 1:
        name = "first channel, rescaled"
    pair = {"recording": (a.excerpt, MEASURED)}
    if a.resampled_excerpt is not None:
        pair["resampled"] = (a.resampled_excerpt, RESAMPLED)
    limits = series.padded_range(np.concatenate([values for values, _ in pair.values()]))
    shown = _shown_length(a)

    def trace(values: Floats, color: str, ax: Axes) -> None:
        samples = a.excerpt_start + np.arange(len(values[:shown])) * a.stride
        ax.plot(time.at(samples), values[:shown], color=color, linewidth=0.9)
        ax.set_ylim(limits)
        series.in_time(ax, time, samples[0], samples[-1], name)

    def delay_plot(values: Floats, color: str, ax: Axes) -> None:
        later = f"{(time if a.time_unit else TimeAxis()).duration(a.plot_delay * a.stride)} later"
        series.attractor(ax, values, a.plot_delay, color, labels=(name, _short(later)))
        ax.set(xlim=limits, ylim=limits)

    for key, (values, color) in pair.items():
        yield _Figure(key, partial(trace, values, color), f"The {key} series, close up")
        if len(values) > a.plot_delay + _FEWEST_DRAWN:
            yield _Figure(f"{key}_delays", partial(delay_plot, values, color), f"Delay plot, {key}")
    if a.peak_pairs is not None:
        yield _Figure(
            "return_map", partial(series.peak_to_peak, a.peak_pairs, a.excerpt), "The return map"
        )
    if a.recurrences is not None:
        draw = partial(series.recurrences, a.recurrences, TimeAxis(a.dt, a.time_unit), a.stride)
        yield _Figure("recurrences", draw, "The recurrence plot")


def _patterns(a: AnalysisRecord) -> Iterator[_Figure]:
    # A file of version 1 holds neither figure for a rule that keeps ties.
    if any(each.ties == a.ordinal.ties and each.probabilities.size for each in a.ordinal.rules):
        yield _Figure("patterns", partial(ordinal.histograms_by_rule, a.ordinal), "The patterns")
        yield _Figure("plane", partial(ordinal.plane, a.ordinal), "The complexity–entropy plane")


def _estimates(a: AnalysisRecord) -> Iterator[_Figure]:
    if a.lyapunov and a.lyapunov_fit and a.lyapunov_fit.curve is not None:
        draw = partial(dynamics.lyapunov, a.lyapunov_fit, with_value=False)
        yield _Figure("divergence", draw, "The divergence curve")
    if a.correlation_dimension and a.dimension_fit and a.dimension_fit.sums.any():
        draw = partial(dynamics.dimension, a.dimension_fit, with_value=False)
        yield _Figure("scaling", draw, "The correlation sum")
    for key, title in TITLES.items():
        estimate = getattr(a, key)
        if estimate is not None and estimate.distribution.size:
            draw = partial(replicates.interval, estimate, name=title)
            yield _Figure(key, draw, f"{title}: its replicates", 3.8, 2.7)


def _label(a: AnalysisRecord) -> str:
    """A column without a header is named by its number."""
    column = a.source.columns[0] if a.source.columns else ""
    return _short("value" if not column or column.isdecimal() else plain(column), a.source.unit)


def _short(text: str, unit: str | None = None) -> str:
    if len(text) <= _LABEL_WIDTH:
        return text
    ending = f"… ({plain(unit)})" if unit and len(unit) < _LABEL_WIDTH / 2 else "…"
    return text[: _LABEL_WIDTH - len(ending)].rstrip() + ending
