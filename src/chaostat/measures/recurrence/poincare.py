"""The Poincaré plot of each value against a later one, and its two widths (Brennan et al. 2001)."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from chaostat._core.arrays import Floats
from chaostat._core.options import whole_number
from chaostat._core.vectors import unbroken_starts
from chaostat.measures.epochs import Series, check_rounding
from chaostat.measures.estimator import Estimator, Fields
from chaostat.measures.increments import unrounded_mean_squares
from chaostat.measures.records import shown


@dataclass(frozen=True, repr=False, eq=False)
class PoincareRecord:
    sd1: Any
    """The spread across the line of identity, in the series' units."""
    sd2: Any
    """The spread along it."""
    ratio: Any
    delay: int
    rounding: str
    points: Floats | None = None
    """Shape (pairs, 2). A batch keeps none."""
    reason: str = ""

    @property
    def value(self) -> Any:
        """SD1 over SD2."""
        return self.ratio

    def __repr__(self) -> str:
        return shown("Poincaré plot", self.reason, SD1=self.sd1, SD2=self.sd2, ratio=self.ratio)


class Poincare(Estimator):
    outputs = ("sd1", "sd2", "ratio")

    def __init__(self, delay: int, rounding: str) -> None:
        self.delay, self.rounding = (
            whole_number("delay", delay, most=10**9),
            check_rounding(rounding),
        )
        self.shortest = self.delay + 2

    def one(self, series: Series) -> Fields:
        starts = unbroken_starts(series.values, self.delay + 1)
        now, later = (
            series.values[starts] - series.mean,
            series.values[starts + self.delay] - series.mean,
        )
        across, along = (float(each.var(ddof=1)) / 2 for each in (later - now, later + now))
        if step := series.step(self.rounding):
            mean_square = np.mean((later - now) ** 2, keepdims=True)
            added = (mean_square - unrounded_mean_squares(mean_square, np.array([step]))).item() / 2
            # The two variances gain a sixth of a squared step between them.
            across, along = max(across - added, 0), max(along - (step**2 / 6 - added), 0)
        sd1, sd2 = math.sqrt(across), math.sqrt(along)
        has_length = sd2 > 1e-12 * sd1
        return {
            "sd1": sd1 * series.unit,
            "sd2": sd2 * series.unit,
            "ratio": sd1 / sd2 if has_length else math.nan,
            "points": np.column_stack((series.raw[starts], series.raw[starts + self.delay])).astype(
                float
            ),
            "reason": "" if has_length else "SD2 is 0, so there is no ratio.",
        }
