"""The report: one page that needs no network and runs no script."""

import functools
import math
from collections.abc import Sequence
from typing import Any

import jinja2

from chaostat._core.text import plain
from chaostat.analysis import headline
from chaostat.analysis.messages import describe_cleaning
from chaostat.analysis.record import AnalysisRecord
from chaostat.analysis.text import extent
from chaostat.analysis.timing import TimeAxis
from chaostat.plots.overview import lane_colors
from chaostat.report.figures import close_up, draw_figures

# A series in full takes about a second and a third of a megabyte.
MOST_IN_FULL = 12
_COLUMNS = ("lyapunov", "correlation_dimension", "cycle", "entropy")


def to_html(records: Sequence[AnalysisRecord], failures: Sequence[str] = ()) -> str:
    """`failures` says why other series that were asked for are not among the `records`."""
    in_full = len(records) <= MOST_IN_FULL
    commands = {each.source.command for each in records}
    parts = [_part(each, place, in_full) for place, each in enumerate(records, 1)]
    titles = {key: each.title for part in parts for key, each in part["quantities"].items()}
    return _template().render(
        parts=parts,
        columns={key: titles[key] for key in _COLUMNS if key in titles},
        failures=list(dict.fromkeys(failures)),
        in_full=in_full,
        shared_command=commands.pop() if len(commands) == 1 < len(records) else None,
    )


def _part(a: AnalysisRecord, place: int, in_full: bool) -> dict[str, Any]:
    cleaning = describe_cleaning(a.set_aside)
    return {
        "a": a,
        "place": place,
        "time": TimeAxis.of(a),
        "extent": extent(a),
        "quantities": headline.quantities(a),
        "probabilities": headline.describe_probabilities(a.probabilities),
        "withheld": headline.withheld(a),
        "evidence": headline.further_evidence(a),
        "cleaning": cleaning,
        "lanes": lane_colors(a),
        "close_up": close_up(a),
        "figures": draw_figures(a, place, in_full),
    }


@functools.cache
def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("chaostat.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "number": _number,
        "rounded": headline.rounded,
        "with_bounds": headline.with_bounds,
        "plain": plain,
    }
    return environment.get_template("page.html", globals={"titles": headline.TITLES})


def _number(value: float | None, spec: str = ".3g") -> str:
    if value is None or math.isnan(value):
        return "–"
    text = f"{value:,.0f}" if spec == ".3g" and 1e3 <= abs(value) < 1e9 else format(value, spec)
    return text.replace("-", "−")
