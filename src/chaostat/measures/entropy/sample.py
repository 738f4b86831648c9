"""Sample entropy (Richman and Moorman 2000), and approximate entropy (Pincus 1991)."""

import numpy as np

from chaostat._core.arrays import Floats, Ints
from chaostat.measures.entropy.templates import NO_MATCHES, TemplateEntropy
from chaostat.measures.entropy.tolerance import RADII, Lattice, lattice, unrounded
from chaostat.measures.epochs import Epochs, Series
from chaostat.measures.estimator import Estimates, Fields
from chaostat.measures.matches import matches_of_each, pair_counts, templates


class SampleEntropy(TemplateEntropy):
    label = "sample entropy"

    def many(self, epochs: Epochs) -> Estimates:
        plan = lattice(self.radii(epochs), epochs.steps(self.rounding))
        rows, reasons = epochs.scaled.values, epochs.unusable(self.shortest)
        plan.radii[list(reasons)] = np.nan
        counts = pair_counts(
            rows, epochs.order, plan.radii, self.dim + 1, self.delay, epochs.workers
        )
        values = sample_entropies(plan, counts, rows, self.dim, self.delay)
        unanswered = dict.fromkeys(np.isnan(values).nonzero()[0].tolist(), NO_MATCHES)
        return Estimates(values[:, None], unanswered | reasons)


def sample_entropies(
    plan: Lattice, counts: Floats, rows: Floats, dim: int, delay: int, name: str = "sample"
) -> Floats:
    """From `pair_counts` at the plan's radii. NaN where the longer templates have no match."""
    values = unrounded(name, plan, log_counts(counts), rows, dim, delay)
    # On a grid it is the second radius that is about the one asked for.
    return np.where(counts[:, :2, 1].any(axis=1), np.maximum(values, 0), np.nan)


def log_counts(counts: Floats) -> Floats:
    """Half a match keeps the logarithm finite at a radius narrower than the one that was asked."""
    return np.log(np.maximum(counts, 0.5))


class ApproximateEntropy(TemplateEntropy):
    label = "approximate entropy"

    def one(self, series: Series) -> Fields:
        row, epochs = slice(series.row, series.row + 1), series.epochs
        plan = lattice(self.radii(epochs)[row], epochs.steps(self.rounding)[row])
        logs, spare = mean_log_counts(
            series.values, series.order, plan, self.dim, self.delay, series.workers
        )
        value = unrounded("approximate", plan, logs, series.values[None], self.dim, self.delay)
        return {"value": value.item() + spare}


def mean_log_counts(
    values: Floats, order: Ints, plan: Lattice, dim: int, delay: int, workers: int | None
) -> tuple[Floats, float]:
    """The mean log count of matches at each radius, and what dividing by the totals would add."""
    logs, sizes = np.zeros((1, RADII, 2)), []
    radii = plan.radii[~np.isnan(plan.radii)]
    for side in range(2):
        own = templates(values, order, dim + side, delay)
        counts = matches_of_each(own, own, radii, workers)
        logs[0, : radii.size, side] = [np.log(each[1]).mean() for each in counts]
        sizes.append(len(own.ranks))
    return logs, float(np.log(sizes[1] / sizes[0]))
