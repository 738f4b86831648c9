"""A figure as SVG that can stand inside a page, without touching pyplot's state."""

import io
import re
import threading
import warnings
from collections.abc import Callable
from html import escape
from typing import Any

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from chaostat.plots.style import MUTED

_INK = "#2b333d"
_STYLE: dict[str, Any] = {
    "svg.fonttype": "none",
    "font.size": 11,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": MUTED,
    "axes.labelcolor": _INK,
    "axes.formatter.limits": (-4, 6),
    "axes.formatter.offset_threshold": 6,
    "text.color": _INK,
    "xtick.color": MUTED,
    "ytick.color": MUTED,
}
_styling = threading.Lock()  # Matplotlib's settings are global.


def inline_svg(
    draw: Callable[[Axes], object],
    description: str,
    width: float = 4.6,
    height: float = 3.2,
    place: int = 0,
) -> str:
    """`description` is read aloud in place of the figure. Sizes are in inches.

    Figures on one page need their own `description` or `place`, from which their ids are made.
    """
    text, style = io.StringIO(), _STYLE | {"svg.hashsalt": f"{place} {description}"}
    with _styling, matplotlib.style.context(["default", style]), warnings.catch_warnings():
        # The browser draws the letters, in its own fonts.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure = Figure((width, height), layout="constrained")
        draw(figure.add_subplot())
        unsigned = dict.fromkeys(("Creator", "Date", "Format", "Type"))
        figure.savefig(text, format="svg", dpi=200, metadata=unsigned)
    body = text.getvalue().partition("<svg")[2].partition(">")[2]
    # Several figures share a page, so they keep only the ids that they refer to.
    body = re.sub(r'<g id="[^"]*"', "<g", body)
    body = re.sub(r"<style.*?</style>|font-family: [^;\"]*;? ?", "", body, flags=re.DOTALL)
    return (
        f'<svg viewBox="0 0 {72 * width:g} {72 * height:g}" role="img" stroke-linejoin="round" '
        f'aria-label="{escape(description)}">{body}'
    )
