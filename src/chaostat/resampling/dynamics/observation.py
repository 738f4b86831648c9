"""The noise of observation that a model's orbits are to be given."""

import math
from dataclasses import replace

from chaostat._core.arrays import Floats
from chaostat._core.streams import seed_words
from chaostat.profile.determinism import forecast
from chaostat.profile.profile import Profile
from chaostat.resampling.dynamics.model_candidate import ModelCandidate
from chaostat.resampling.dynamics.resampler import Resampler
from chaostat.resampling.dynamics.training_set import TrainingSet

_CALIBRATION_LENGTH = 4000


def added_noise(data: TrainingSet, tried: list[ModelCandidate]) -> float:
    """The observation noise beyond what rounding will add by itself."""
    modelled = min(candidate.noise for candidate in tried)
    variance, rounding = min(modelled, data.noise_ceiling) ** 2, data.step**2 / 12
    # Below this, the estimate is the fit's own error and the recording is clean.
    floor = 0.4 * rounding + (5e-4 * data.sd) ** 2
    return math.sqrt(variance - rounding) if variance - rounding > floor else 0.0


def calibrated(resampler: Resampler, orbit: Floats, length: int, data: TrainingSet) -> Resampler:
    """Lower the noise until `length` samples of `orbit` are as predictable as the recording.

    A model that misses fine detail takes part of its own error for noise.
    """
    if data.is_flow and data.profile.bandwidth.noise < 1.2 * resampler.noise:
        return resampler  # The spectrum's floor bears the estimate out.
    recording, profile = data.recording[: min(length, _CALIBRATION_LENGTH)], data.profile
    plan = profile.plan(1 if profile.pace.flow else profile.dim)

    def squared_error(series: Floats) -> float:
        observed = replace(profile.recording, values=series[: len(recording), None])
        states = Profile(observed).states(plan, 2)
        return forecast(states, profile.theiler, 1).noise ** 2 if states else math.nan

    quiet, seeds = replace(resampler, noise=0.0), seed_words(0, 1)
    without, full = (
        squared_error(each.observe(orbit, seeds, length)[0]) for each in (quiet, resampler)
    )
    share = (squared_error(recording) - without) / max(full - without, 1e-300)
    # The share is itself uncertain by about 0.15.
    if not share < 0.7:
        return resampler
    return quiet if share < 0.1 else replace(resampler, noise=resampler.noise * math.sqrt(share))
