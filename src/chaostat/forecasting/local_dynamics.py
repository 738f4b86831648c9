"""Orbits of Golia and Sandri's local quadratic models, for a map with little noise.

They resolve kinks and sharp folds, and reach errors far below those of one smooth function.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from chaostat._core.arrays import Floats
from chaostat.models.local.precomputed import fit_local_model
from chaostat.models.protocol import Model, index_steps
from chaostat.neighbors.polynomial import term_count

_MAX_DIM, _SPARE_NEIGHBOR_COUNT, _MIN_NEIGHBORHOOD_COUNT = 7, 10, 8
_DRAW_COUNT = 6


@dataclass(frozen=True, eq=False)
class LocalDynamics:
    steps: Floats
    """Each row holds a state and its successor, as `(values - low) / extent`."""
    low: float
    extent: float

    @classmethod
    def build(cls, series: Floats, dim: int) -> Self | None:
        """None if `series`, of shape (samples, channels), does not suit local models."""
        steps = series[index_steps(series[:, 0], dim), 0]
        is_small = len(steps) <= _MIN_NEIGHBORHOOD_COUNT * _count_neighbors(dim)
        if is_small or series.shape[1] > 1 or dim > _MAX_DIM:
            return None
        return cls((steps - steps.min()) / np.ptp(steps), steps.min(), np.ptp(steps))

    def simulate(self, orbits: Floats, inflation: float, rng: np.random.Generator | None) -> None:
        """Continue each row in place. With `rng`, the rows are members of an ensemble.

        Members start from perturbed states, and follow posterior draws of the model, which
        disagree wherever the fit is poor.
        """
        orbits[:] = (orbits - self.low) / self.extent
        models, dim = [self._model] if rng is None else self._draws, self._model.dim
        if rng is not None:
            sizes = rng.choice(self._residuals, (len(orbits), dim))
            orbits[:, :dim] += inflation * sizes * rng.standard_normal(sizes.shape)
        for index, model in enumerate(models):
            model.simulate_orbits(orbits[index :: len(models)])
        orbits[:] = orbits * self.extent + self.low

    @cached_property
    def _model(self) -> Model:
        states, targets = self.steps[:, :-1], self.steps[:, -1]
        return fit_local_model(
            states, targets, lag=1, neighbors=_count_neighbors(states.shape[1]), model="quadratic",
            refit=False, workers=1,
        )  # fmt: skip

    @cached_property
    def _residuals(self) -> Floats:
        return self.steps[:, -1] - self._model.predict_next(self.steps[:, :-1])

    @cached_property
    def _draws(self) -> Sequence[Model]:
        return self._model.sample_posterior(_DRAW_COUNT, np.random.default_rng(0))


def _count_neighbors(dim: int) -> int:
    return term_count(dim, 2) * 6 // 5 + _SPARE_NEIGHBOR_COUNT
