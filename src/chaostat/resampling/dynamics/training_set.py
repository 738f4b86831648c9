"""The stretch of a recording that a model learns from, at the model's own step."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from chaostat._core.arrays import Floats
from chaostat.linear.decimation import decimate_phases
from chaostat.models.protocol import join_with_gaps
from chaostat.profile.profile import Profile
from chaostat.recording.grid import unit_scale
from chaostat.recording.quantizer import Quantizer

MAX_MODELLED_STEP_COUNT = 10_000
_ENOUGH_STEPS, _MOST_PHASES = 2500, 4
_MOST_BROKEN = 0.02
_NOISE_MARGIN = 1.1
_MAX_CLEAN_NOISE = 0.002  # It needs no smoothing. A fraction of the series' sd.


@dataclass(frozen=True)
class Settings:
    """What the user fixed. None leaves the choice open."""

    dim: int | None = None
    delay: int | None = None
    neighbors: int | None = None
    horizon: int = 1
    model: str = "auto"
    refit: bool = False
    chaotic: bool = True
    """If false, only noise keeps the series moving."""
    may_be_driven: bool = False
    is_quick: bool = False
    """If true, the segment's model is used without any further fit, and orbits are short."""

    @property
    def allows_global_model(self) -> bool:
        return self.model in ("auto", "global") and self.neighbors is None

    @property
    def uses_segment_model(self) -> bool:
        return self.allows_global_model and (self.dim, self.delay, self.horizon) == (None, None, 1)


@dataclass(frozen=True, eq=False)
class TrainingSet:
    profile: Profile
    recording: Floats
    """The modelled stretch on the unit scale, at the step of the resampled series."""
    series: Floats
    """The same at the model's step, from `phase_count` offsets, each followed by a gap."""
    phase_count: int
    stride: int
    """Of the models that are fitted to `series`. The segment's model has its own."""
    lag: int
    horizon: int

    @property
    def sd(self) -> float:
        return self.profile.sd

    @property
    def step(self) -> float:
        return self.profile.recording.step

    @property
    def cycle(self) -> float:
        """Samples of `recording` in a typical oscillation."""
        return self.profile.timescale.cycle / self.horizon

    @property
    def is_flow(self) -> bool:
        return self.profile.pace.flow or self.stride * self.lag > 1

    @cached_property
    def quantizer(self) -> Quantizer:
        """A converter's limits may show only in readings that were set aside."""
        kept, raw = self.profile.recording.scaled, unit_scale(self.profile.recording.readings)
        own, seen = Quantizer.of(kept), Quantizer.of(raw)
        if (raw.low, raw.high) == (kept.low, kept.high):
            return own
        low, high = (raw.restore(np.array(seen.limits)) - kept.low) / kept.extent
        return replace(own, limits=(max(own.limits[0], low), min(own.limits[1], high)))

    @property
    def noise_ceiling(self) -> float:
        """Each is an upper bound on the noise, and each is tight for some kinds of series."""
        return min(_NOISE_MARGIN * self.profile.noise, self.profile.bandwidth.noise * _NOISE_MARGIN)

    @property
    def is_clean(self) -> bool:
        return self.noise_ceiling < _MAX_CLEAN_NOISE * self.sd


def training_set(profile: Profile, settings: Settings) -> TrainingSet:
    values = profile.recording.values[:, 0]
    values = values[np.argmax(np.isfinite(values)) :]
    stride, horizon = profile.bandwidth.stride, settings.horizon
    # Decimation widens every gap.
    if settings.delay is not None or horizon > 1 or np.isnan(values).mean() * stride > _MOST_BROKEN:
        stride = 1
    values = values[: MAX_MODELLED_STEP_COUNT * stride]
    if horizon > 1:
        phases = values[: len(values) // horizon * horizon].reshape(-1, horizon).T
        series, phase_count = join_with_gaps(phases), horizon
    else:
        phase_count = min(stride, _MOST_PHASES, -(-_ENOUGH_STEPS * stride // len(values)))
        series = join_with_gaps(decimate_phases(values[:, None], stride, phase_count).T)
    lag = (settings.delay or horizon) // horizon
    return TrainingSet(profile, values[::horizon], series, phase_count, stride, lag, horizon)
