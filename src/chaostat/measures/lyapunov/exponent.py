"""The largest exponent of one segment, and its uncertainty."""

import math
from dataclasses import dataclass, field

import numpy as np
from scipy.special import ndtri, stdtrit

from chaostat._core.arrays import Floats
from chaostat._core.blas import serial_blas
from chaostat.measures.lyapunov.combination import (
    DEGREES_OF_FREEDOM,
    collect_inputs,
    combine_estimates,
    load_formula,
)
from chaostat.measures.lyapunov.windows import Settled, settle
from chaostat.models.state_space.segment_model import SegmentModel
from chaostat.profile.profile import Profile
from chaostat.profile.states import Pace, Reconstruction


@dataclass(frozen=True, eq=False)
class Exponent:
    """Per sample."""

    value: float = math.nan
    reason: str | None = None
    """Why `value` is NaN."""
    method: str = "jacobian"
    standard_error: float = math.nan
    """The part of the error that is due to the recording's finite length."""
    systematic_error: float = math.nan
    """The rest: the embedding, noise and finite scales."""
    plan: Reconstruction | None = None
    complete: bool = True
    """True if the whole series was followed."""
    draws: Floats = field(default_factory=lambda: np.empty(0))
    correction: float = 1.0
    """`value` over the estimate of the local Jacobians alone."""
    upper_bound: float = math.nan
    """Only of a regular segment, which has no `value`."""

    @property
    def error(self) -> float:
        return math.hypot(self.standard_error, self.systematic_error)

    def compute_bounds(self, level: float) -> tuple[float, float]:
        """Return the interval given the verdict: Student's, on the log of a chaotic exponent."""
        if not math.isnan(self.upper_bound):
            return -math.inf, self.upper_bound
        scale = self.error / self.value * math.sqrt(1 - 2 / DEGREES_OF_FREEDOM)
        factor = math.exp(min(scale * stdtrit(DEGREES_OF_FREEDOM, (1 + level) / 2), 50))
        return self.value / factor, self.value * factor


@serial_blas()
def estimate_exponent(profile: Profile, model: SegmentModel) -> Exponent:
    """Return the exponent of a segment that is known to be chaotic."""
    local = find_local_estimate(profile)
    log_value, log_scale, _ = combine_estimates(
        collect_inputs(profile, model, local), load_formula()
    )
    value = math.exp(log_value)
    error = value * math.exp(log_scale) / math.sqrt(1 - 2 / DEGREES_OF_FREEDOM)
    standard_error = min(min(each.sampling_error for each in model.stabilities), error)
    draws = np.concatenate([each.exponent_draws - each.exponent for each in model.stabilities])
    first = model.members[0]
    if local is not None and local.value > 0:
        plan, correction = local.plan, value / local.value
    else:
        pace = Pace(False, 1, down=first.data.stride)
        plan, correction = Reconstruction(pace, first.hyperparameters.lag_count), 1.0
    return Exponent(
        value, None, "state_space" if local is None else "state_space+jacobian", standard_error,
        math.sqrt(error**2 - standard_error**2), plan,
        len(first.data.series) >= len(profile.whole.values) // first.data.stride,
        value + draws, correction,
    )  # fmt: skip


def find_local_estimate(profile: Profile) -> Settled | None:
    settled = profile.shortfall or settle(profile, None)
    return settled if isinstance(settled, Settled) else None


def estimate_local_exponent(profile: Profile, given: Reconstruction | None = None) -> Exponent:
    """Return the estimate of the local Jacobians alone."""
    settled = profile.shortfall or settle(profile, given)
    if not isinstance(settled, Settled):
        return Exponent(reason=settled)
    return Exponent(
        settled.value, None, "jacobian", settled.standard_error, settled.systematic_error,
        settled.plan, settled.complete,
    )  # fmt: skip


def bound_regular_exponent(profile: Profile, level: float) -> Exponent:
    """A phase that lasts through the recording bounds the exponent by the inverse of its length.

    No state lies off a regular orbit, so the data cannot show how far below 0 the exponent is.
    """
    return Exponent(
        reason="The motion is regular, so the exponent is zero or negative, and has only a bound.",
        method="recording_length",
        upper_bound=float(ndtri((1 + level) / 2)) / profile.whole.present,
    )
