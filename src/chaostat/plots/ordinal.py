"""Ordinal patterns, and the complexity–entropy plane."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from chaostat._core.arrays import Floats, Ints
from chaostat.analysis.record import OrdinalSummary
from chaostat.ordinal.inference.forbidden import MissingCurve
from chaostat.ordinal.measures.distribution import Distribution
from chaostat.ordinal.measures.network import Network
from chaostat.ordinal.measures.plane import PlaneBounds
from chaostat.plots.style import FITTED, MEASURED, MUTED, RESAMPLED, label, legend, logarithmic

_MOST_NAMED, _MOST_DRAWN = 24, 720


def distribution(record: Distribution, ax: Axes) -> None:
    if record.alphabet_size <= _MOST_DRAWN:
        _bars(ax, record.probabilities)
        _name_patterns(ax, record.patterns)
    else:
        shares = np.sort(record.observed()[1])[::-1]
        ax.loglog(np.arange(1, shares.size + 1), shares, color=MEASURED)
        ax.set_xlabel("pattern, commonest first")
    label(ax, ax.get_xlabel(), "probability", f"Entropy {record.entropy():.4f} ({record.ties})")


def histograms_by_rule(summary: OrdinalSummary, ax: Axes) -> None:
    """One histogram for each rule, above one another. Without ties the rules agree."""
    rules = [rule for rule in summary.rules if rule.probabilities.size]
    if not summary.tied_share:
        _bars(ax, rules[0].probabilities)
        _name_patterns(ax, summary.patterns, most=6)
        ax.set_ylabel("probability")
        return
    for place, rule in enumerate(reversed(rules)):
        heights = 0.85 * rule.probabilities / rule.probabilities.max()
        _bars(
            ax, heights, place, 1 / heights.size, MEASURED if rule.ties == summary.ties else MUTED
        )
    ax.set_yticks(np.arange(len(rules)) + 0.35, [rule.ties for rule in reversed(rules)])
    ax.tick_params(axis="y", length=0)
    ax.set(xticks=[], ylim=(-0.1, len(rules)), xlabel="each rule's patterns, in order")


def plane(summary: OrdinalSummary, ax: Axes) -> None:
    entropy, lower = summary.lower_bound.T
    bounds(PlaneBounds(entropy, lower, summary.upper_bound[:, 1]), ax)
    here = summary.position
    style: dict[str, Any] = {"markersize": 9, "markeredgecolor": "white", "zorder": 3}
    ax.plot(here.entropy, here.complexity, "o", color=FITTED, label=here.name, **style)
    if noises := sorted(summary.references, key=lambda point: point.entropy):
        ax.plot(
            [p.entropy for p in noises], [p.complexity for p in noises], "o--", color=MUTED,
            markersize=4, linewidth=0.8, label=f"noise, {noises[0].name} to {noises[-1].name}",
        )  # fmt: skip
    ax.set_ylim(top=1.3 * summary.upper_bound[:, 1].max())
    legend(ax, loc="upper left", borderaxespad=0)


def bounds(record: PlaneBounds, ax: Axes) -> None:
    ax.fill_between(record.entropy, record.lower, record.upper, lw=0.6, fc="#eef2f7", ec=MUTED)
    label(ax, "normalised permutation entropy", "statistical complexity")


def missing_curve(record: MissingCurve, ax: Axes) -> None:
    ax.plot(record.lengths, record.missing, "o-", color=MEASURED, markersize=3, label="recording")
    ax.plot(record.lengths, record.shuffled, "--", color=RESAMPLED, label="its shuffles")
    logarithmic(ax, "x")
    label(ax, "length", f"missing patterns of dimension {record.dim}")
    legend(ax)


def network(record: Network, ax: Axes) -> None:
    """The matrix of transitions, whose dots grow with their probability."""
    sizes = 2 + 180 / len(record.nodes) ** 0.5 * record.weights / record.weights.max()
    ax.scatter(record.links[:, 1], record.links[:, 0], sizes, color=MEASURED, linewidths=0)
    _name_patterns(ax, record.nodes)
    ax.set_yticks(ax.get_xticks(), [text.get_text() for text in ax.get_xticklabels()])
    label(ax, "to pattern", "from pattern")


def _bars(
    ax: Axes, heights: Floats, base: float = 0.0, pitch: float = 1.0, color: str = MEASURED
) -> None:
    """One outline for all the bars draws far faster than a rectangle each."""
    edges = pitch * (np.arange(heights.size)[:, None] + [-0.42, 0.42]).ravel()
    steps = np.column_stack([heights, np.zeros(heights.size)]).ravel()[:-1]
    style: dict[str, Any] = {
        "color": color,
        "linewidth": 0.3,
        "rasterized": heights.size > _MOST_NAMED,
    }
    ax.fill_between(edges, base, base + np.append(steps, 0), step="post", **style)
    ax.margins(x=0.01)
    ax.set_ylim(bottom=0, auto=None)


def _name_patterns(ax: Axes, patterns: Ints, most: int = _MOST_NAMED) -> None:
    count = len(patterns)
    places = np.arange(count) if count <= most else np.linspace(0, count - 1, 4).astype(int)
    names = ["".join(map(str, patterns[place])) for place in places]
    crowded: dict[str, Any] = {"rotation": 90, "size": "x-small"} if len(places) > 8 else {}
    ax.set_xticks(places, names, **crowded)
    ax.set_xlabel("ordinal pattern")
