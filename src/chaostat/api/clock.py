"""The step that an exponent is counted in: the user's, or else that of the input's clock."""

from typing import Any

from chaostat._core.errors import warn
from chaostat._core.options import number_between
from chaostat.recording.timed import Timed, timed


def with_step(x: Any, dt: float | None) -> tuple[Timed, float, str | None]:
    """Return `x` in time order, the step, and its unit if the clock gave it."""
    series = timed(x)
    if dt is not None:
        return series, number_between("dt", dt), None
    if series.uneven:
        warn(f"{series.uneven} Exponents are per sample.")
    return series, series.dt or 1.0, series.time_unit if series.dt else None
