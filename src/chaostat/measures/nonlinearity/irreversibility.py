"""Time irreversibility, as the skewness of the increments."""

import numpy as np

from chaostat._core.options import whole_number
from chaostat.measures.epochs import Epochs, check_rounding
from chaostat.measures.estimator import Estimates, Estimator
from chaostat.measures.increments import CUBE, SQUARE, increment_moments, unrounded_mean_squares


class Irreversibility(Estimator):
    label = "irreversibility"

    def __init__(self, delay: int, rounding: str) -> None:
        self.delay, self.rounding = (
            whole_number("delay", delay, most=10**9),
            check_rounding(rounding),
        )
        self.shortest = self.delay + 2

    def many(self, epochs: Epochs) -> Estimates:
        moments = increment_moments(epochs.scaled.values, np.array([self.delay]))[:, 0]
        # Rounding errors are symmetric, so they add to the second moment and not to the third.
        squares = unrounded_mean_squares(moments[:, SQUARE], epochs.steps(self.rounding))
        unchanged = (~(squares > 0)).nonzero()[0].tolist()
        reasons = dict.fromkeys(unchanged, "The series does not change over this delay.")
        reasons |= epochs.unusable(self.shortest)
        squares[list(reasons)] = np.nan
        return Estimates((moments[:, CUBE] / squares**1.5)[:, None], reasons)
