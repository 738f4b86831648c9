"""What every fitted model of the dynamics offers."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from chaostat._core.arrays import Floats, Ints
from chaostat._core.vectors import unbroken_starts
from chaostat.models.tangent_growth import compute_log_growth

ESCAPE_MARGIN = 0.25
"""An orbit has escaped once it lies this fraction of the data's range outside that range."""


class Model(Protocol):
    """A transition `x[t + 1] = f(x[t - (dim - 1) * lag], ..., x[t - lag], x[t])`.

    Values are on the scale of `Recording.values`. A state lists its oldest coordinate first.
    """

    @property
    def dim(self) -> int: ...

    @property
    def lag(self) -> int: ...

    def predict_next(self, states: Floats) -> Floats:
        """Return `f` at each row of `states`."""

    def compute_jacobians(self, states: Floats) -> Floats:
        """Return the gradient of `f` at each row of `states`."""

    def simulate_orbits(self, orbits: Floats) -> None:
        """Continue each row in place, without noise, from its first `get_history_length` values.

        The rest of a row is NaN once it passes `ESCAPE_MARGIN`.
        """

    def sample_posterior(self, count: int, rng: np.random.Generator) -> Sequence[Model]:
        """Return `count` models that are plausible given the training data."""


def get_history_length(model: Model) -> int:
    """Return the number of past values that one step spans."""
    return (model.dim - 1) * model.lag + 1


def index_steps(values: Floats, dim: int, lag: int = 1) -> Ints:
    """Return one row for each step without gaps: the indices of its inputs, then of its output."""
    offsets = np.append(np.arange(dim) * lag, (dim - 1) * lag + 1)
    return unbroken_starts(values, offsets[-1] + 1)[:, None] + offsets


def compute_exponent_along(model: Model, values: Floats) -> float:
    """Return the mean log growth per step of a tangent vector that `model` carries on `values`."""
    gradients = model.compute_jacobians(values[index_steps(values, model.dim, model.lag)[:, :-1]])
    return float(compute_log_growth(gradients[:, :, None], model.lag).mean())


def join_with_gaps(rows: Floats) -> Floats:
    """Join series into one, with a gap after each so that no step spans two of them."""
    return np.column_stack([rows, np.full(len(rows), np.nan)]).ravel()
