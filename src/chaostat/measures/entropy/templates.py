"""The settings that the entropies of templates share."""

import numpy as np

from chaostat._core.arrays import Floats
from chaostat._core.options import number_between, whole_number
from chaostat.measures.epochs import Epochs, check_rounding
from chaostat.measures.estimator import Estimator

MOST_DIM = 32
NO_MATCHES = (
    "No two templates match over their whole length, so the series is too short for these "
    "settings. Take more values, a smaller dim or a wider tolerance."
)


class TemplateEntropy(Estimator):
    most_values = 20_000_000

    def __init__(
        self, dim: int, delay: int, tolerance: float, radius: float | None, rounding: str
    ) -> None:
        self.dim, self.delay = (
            whole_number("dim", dim, most=MOST_DIM),
            whole_number("delay", delay, most=10**9),
        )
        self.tolerance = number_between("tolerance", tolerance)
        self.radius = None if radius is None else number_between("radius", radius)
        self.rounding = check_rounding(rounding)
        self.shortest = self.dim * self.delay + 2

    def radii(self, epochs: Epochs) -> Floats:
        """The radius for each series, in its scaled units."""
        epochs.check_length(self.most_values)
        if self.radius is None:
            return self.tolerance * epochs.unrounded_sds(self.rounding)
        with np.errstate(over="ignore"):
            return self.radius / epochs.scaled.units
