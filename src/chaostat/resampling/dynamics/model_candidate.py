"""A fitted model of any kind, with what its selection needs to know."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from chaostat._core.arrays import Floats
from chaostat.models.protocol import Model, compute_exponent_along
from chaostat.models.state_space.model import StateSpaceModel

NEGLIGIBLE_ERROR = 0.004
"""A one-step error that a larger model need not reduce, as a fraction of the series' sd."""
MIN_RESOLVED_ERROR = 2e-4
"""The same on a series without noise."""


@dataclass(frozen=True, eq=False)
class ModelCandidate:
    """Lengths are on the scale of `Recording.values`."""

    kind: str
    model: Model
    size: int
    """A local model's neighbor count, or a state-space model's center count."""
    stride: int
    """The samples in one step."""
    trajectory: Floats
    errors: Floats
    """Held-out one-step forecast errors."""
    misfits: Floats
    """The part of the one-step errors that is the model's own, or process noise."""
    uncertainty: float
    """The rms one-step error that noise leaves in a fit, unseen along its own trajectory."""
    noise: float
    """The sd of each sample's observation noise. It errs on the high side."""
    exponent: float
    """Per step, along the recording."""
    is_accurate: bool
    """True if a larger model has little left to gain."""
    is_driven: bool = False
    """True if process noise drives its orbits."""

    @classmethod
    def from_state_space(cls, model: StateSpaceModel, *, is_driven: bool = False) -> Self:
        transform, stride = model.data.transform, model.data.stride
        trajectory = transform.invert(model.smoothed[:, None])[:, 0]
        slopes = transform.compute_slopes(model.smoothed[model.steps[:, -1:]])[:, 0]
        errors = slopes * model.innovations / (1 - model.leverage)
        noise = math.sqrt(model.observation_variances[0] * np.mean(slopes**2))
        if is_driven:
            predictions, residuals = model.process_innovations
            misfits = transform.invert((predictions + residuals).T) - transform.invert(
                predictions.T
            )
            misfits = misfits[:, 0]
        else:
            states = trajectory[model.steps[:, :-1]]
            misfits = trajectory[model.steps[:, -1]] - model.predict_next(states)
        sd = np.nanstd(trajectory)
        max_misfit = np.clip(NEGLIGIBLE_ERROR * sd, 0.08 * noise, 0.7 * noise)
        max_misfit = max(max_misfit, MIN_RESOLVED_ERROR * sd)
        return cls(
            "global", model, model.transition.centers.shape[2], stride, trajectory, errors, misfits,
            # On known maps, the error is about twice what counting the parameters predicts.
            uncertainty=2 * math.sqrt(model.leverage) * _estimate_sd(errors),
            noise=noise * math.sqrt(stride),
            exponent=compute_exponent_along(model, trajectory),
            is_accurate=is_driven or bool(misfits.std() < max_misfit),
            is_driven=is_driven,
        )  # fmt: skip

    @property
    def is_local(self) -> bool:
        return self.kind != "global"

    @property
    def process_noise(self) -> float:
        return float(self.misfits.std()) if self.is_driven else 0.0

    @property
    def error(self) -> float:
        return _estimate_sd(self.errors)


def _estimate_sd(errors: Floats) -> float:
    """Estimate it from the mean absolute value, so that outliers count for less."""
    return float(np.abs(errors).mean() * np.sqrt(np.pi / 2))
