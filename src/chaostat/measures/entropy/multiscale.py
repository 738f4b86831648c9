"""Multiscale sample entropy (Costa et al. 2002), and its refined composite form."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from chaostat._core.arrays import Floats, Ints
from chaostat._core.errors import InputError
from chaostat._core.options import one_of, whole_number
from chaostat._core.threads import run_all, workers_for
from chaostat.measures.entropy.sample import sample_entropies
from chaostat.measures.entropy.templates import TemplateEntropy
from chaostat.measures.entropy.tolerance import lattice
from chaostat.measures.epochs import Epochs
from chaostat.measures.estimator import Estimates
from chaostat.measures.matches import pair_counts
from chaostat.measures.records import Curve, shown

METHODS = ("coarse", "refined_composite")
MOST_SCALES = 10_000


@dataclass(frozen=True, repr=False, eq=False)
class MultiscaleRecord(Curve):
    values: Any
    """The entropy at each scale, along a last axis."""
    value: Any
    """The complexity index: the sum of `values`."""
    scales: Ints
    dim: int
    tolerance: float | None
    radius: float | None
    method: str
    rounding: str
    reason: str = ""

    def __repr__(self) -> str:
        title = f"Multiscale sample entropy at scales {self.scales.min()} to {self.scales.max()}"
        return shown(title, self.reason, values=self.values, sum=self.value)


class MultiscaleSampleEntropy(TemplateEntropy):
    label = "complexity index"

    def __init__(
        self,
        dim: int,
        scales: int | Sequence[int],
        method: str,
        tolerance: float,
        radius: float | None,
        rounding: str,
    ) -> None:
        super().__init__(dim, 1, tolerance, radius, rounding)
        listed: Any = (
            scales
            if np.ndim(scales)
            else range(1, whole_number("scales", scales, most=MOST_SCALES) + 1)
        )
        self.scales = list(
            dict.fromkeys(whole_number("A scale", scale, most=10**9) for scale in listed)
        )
        if not self.scales:
            raise InputError("Give at least one scale.")
        self.method = one_of("method", method, METHODS)
        self.outputs = ("value", *map(str, self.scales))

    def many(self, epochs: Epochs) -> Estimates:
        radius, steps = self.radii(epochs), epochs.steps(self.rounding)
        rows, reasons = epochs.scaled.values, epochs.unusable(self.shortest)

        def at(scale: int) -> Floats:
            shifts = scale if self.method == "refined_composite" else 1
            if (rows.shape[1] - shifts + 1) // scale < self.shortest:
                return np.full(len(rows), np.nan)
            plan = lattice(radius, steps, scale)
            plan.radii[list(reasons)] = np.nan
            counts = np.zeros((*plan.radii.shape, 2))
            for shift in range(shifts):
                means = block_means(rows[:, shift : rows.shape[1] - shifts + 1 + shift], scale)
                order = epochs.order if scale == 1 else means.argsort(axis=1)
                counts += pair_counts(means, order, plan.radii, self.dim + 1, 1, epochs.workers)
            return sample_entropies(plan, counts, means, self.dim, 1)

        values = np.array(run_all(at, self.scales, workers_for(rows.size, epochs.workers))).T
        for row in np.isnan(values).any(axis=1).nonzero()[0].tolist():
            reasons.setdefault(
                row,
                f"The series is too short for scale {self.scales[np.isnan(values[row]).argmax()]}: "
                "no two templates match there. Take fewer scales or a wider tolerance.",
            )
        return Estimates(np.column_stack((values.sum(axis=1), values)), reasons)


def block_means(rows: Floats, scale: int) -> Floats:
    """A block that touches a gap is a gap."""
    count = rows.shape[1] // scale
    return rows[:, : count * scale].reshape(len(rows), count, scale).mean(axis=2)
