"""What forecasts and denoising share: a standardized series, and a test for nonlinear dynamics."""

import numpy as np

from chaostat._core.arrays import Floats
from chaostat.linear.interpolation import bridged
from chaostat.models.state_space.segment_model import select_map_order
from chaostat.profile.profile import Profile
from chaostat.recording.grid import unit_scale

NOISE_FLOOR = 0.002
"""A series with less observation noise, as a fraction of its sd, is treated as noise-free."""
_MIN_LOG_BAYES_FACTOR = 3.0
# A flow that is shorter and more coarsely sampled than this cannot be told from a map.
_MAX_AMBIGUOUS_LENGTH, _MAX_AMBIGUOUS_CYCLE = 500, 16


def standardize_channels(values: Floats) -> tuple[Floats, Floats, Floats]:
    """Return each channel with mean 0 and sd 1, identically in any units, and the means and sds."""
    parts = [unit_scale(column) for column in values.T]
    unit = np.column_stack([part.values for part in parts])
    means, sds = np.nanmean(unit, axis=0), np.nanstd(unit, axis=0)
    offsets = np.array([part.restore(mean) for part, mean in zip(parts, means, strict=True)])
    return (unit - means) / sds, offsets, sds * [part.extent for part in parts]


def interpolate_short_gaps(values: Floats, profile: Profile) -> Floats:
    """A flow's windows are long, and scattered gaps would leave few of them whole."""
    if not profile.pace.flow:
        return values
    columns = map(np.ascontiguousarray, values.T)
    filled = np.column_stack([bridged(column, profile.timescale.cycle) for column in columns])
    return np.where(np.isnan(filled).any(axis=1, keepdims=True), values, filled)


def has_nonlinear_dynamics(profile: Profile) -> bool:
    """True if local models, or a map's state-space model, predict better than linear models."""
    if profile.skill.is_nonlinear:
        return True
    is_short = profile.whole.present < _MAX_AMBIGUOUS_LENGTH
    if profile.pace.flow and not (is_short and profile.timescale.cycle < _MAX_AMBIGUOUS_CYCLE):
        return False
    selection = select_map_order(profile)
    return selection is not None and selection.log_bayes_factor > _MIN_LOG_BAYES_FACTOR
