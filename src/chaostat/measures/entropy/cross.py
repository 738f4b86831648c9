"""Cross-sample entropy (Richman and Moorman 2000)."""

import math

import numpy as np

from chaostat._core.arrays import Floats
from chaostat.measures.entropy.sample import sample_entropies
from chaostat.measures.entropy.templates import NO_MATCHES, TemplateEntropy
from chaostat.measures.entropy.tolerance import Lattice, lattice
from chaostat.measures.epochs import Series
from chaostat.measures.estimator import Fields, NoEstimateError
from chaostat.measures.matches import matches_of_each, templates


class CrossSampleEntropy(TemplateEntropy):
    label = "cross-sample entropy"

    def one(self, series: Series) -> Fields:
        series.epochs.check_length(self.most_values)
        radius = self.tolerance if self.radius is None else self.radius / series.unit
        sides = []
        for each in series.and_partner:
            centre, factor = series.common_scale(each, self.rounding, self.radius is None)
            sides.append(((each.values - centre) * factor, each.step(self.rounding) * factor))
        (x, step), (y, finer) = sorted(sides, key=lambda side: -side[1])
        plan = lattice(np.array([radius]), np.array([step]))
        counts = cross_counts(x, y, finer, plan, self.dim, self.delay, series.workers)
        value = sample_entropies(plan, counts, x[None], self.dim, self.delay, "cross").item()
        if math.isnan(value):
            raise NoEstimateError(NO_MATCHES)
        return {"value": value}


def cross_counts(
    x: Floats, y: Floats, finer: float, plan: Lattice, dim: int, delay: int, workers: int | None
) -> Floats:
    """As `pair_counts`. The plan is for the grid of `x`, and `finer` is the step of `y`."""
    radii, counts = plan.radii[~np.isnan(plan.radii)], np.zeros((*plan.radii.shape, 2))
    if radii.size > 1:
        # Fixed noise keeps the two grids from beating, and makes the blur the same for any `finer`.
        width = math.sqrt(2 * plan.blur.item() ** 2 - finer**2)
        y = y + width * (np.random.default_rng(0).random(y.size) - 0.5)
    ours, theirs = (templates(each, each.argsort(), dim + 1, delay) for each in (x, y))
    counts[0, : radii.size] = matches_of_each(ours, theirs, radii, workers).sum(
        axis=2, dtype=np.int64
    )
    return counts
