"""Reporting on a chosen model: its settings, its orbits beside the recording, and shadowing."""

import numpy as np

from chaostat._core.arrays import Floats
from chaostat._core.streams import Seed, generator, seed_words, spawn_seeds
from chaostat.resampling.dynamics.selection import Trial
from chaostat.resampling.dynamics.shadowing import ShadowingRecord, estimate_shadowing
from chaostat.resampling.records import Comparison, Diagnostics

_SHADOWED_ORBITS, _REPORTED_ORBITS, _LONGEST_SHADOWED = 5, 3, 10_000
# A statistic agrees within this many sd, or within this share where the sd is tiny.
_AGREEING_SDS, _AGREEING_SHARE = 3.0, 0.03


def describe(
    trial: Trial,
    extent: float,
    radius: float | None,
    comparisons: list[Comparison],
    workers: int | None,
) -> Diagnostics:
    """`extent` is the recording's range; `comparisons` join those that chose the model.

    `radius` is the smallest that the correlation dimension was fitted on.
    """
    candidate, data = trial.candidate, trial.data
    shapes = [
        Comparison(f"{m.name} (distance)", m.distance, m.usual, m.sd, m.size <= 1)
        for m in trial.mismatches
    ]
    escaped, collapsed, copied = trial.faults.tolist()
    return Diagnostics(
        model=candidate.kind,
        dim=candidate.model.dim,
        delay=candidate.model.lag * candidate.stride * data.horizon,
        neighbors=candidate.size if candidate.is_local else None,
        units=None if candidate.is_local else candidate.size,
        prediction_error=candidate.error / data.sd,
        linear_ratio=data.profile.skill.gain,
        noise=trial.resampler.noise * extent,
        rounding_step=data.step * extent,
        orbits=len(trial.orbits),
        escaped=escaped,
        collapsed=collapsed,
        copied=copied,
        comparisons=(*shapes, *comparisons),
        shadowing=shadowing_of(trial, extent, radius, 0, workers, trial.orbits[:_REPORTED_ORBITS]),
        driving_noise=candidate.process_noise * extent,
    )


def shadowing_of(
    trial: Trial,
    extent: float,
    radius: float | None,
    rng: Seed,
    workers: int | None,
    orbits: Floats | None = None,
) -> ShadowingRecord:
    """New orbits are drawn unless `orbits` are given."""
    resampler, data = trial.resampler, trial.data
    first, second, last = spawn_seeds(rng, 3)
    errors = generator(second).normal(trial.candidate.misfits, trial.candidate.uncertainty)
    if orbits is None:
        orbits = resampler.orbits(seed_words(first, _SHADOWED_ORBITS), trial.length)[0]
    return estimate_shadowing(
        trial.candidate.model,
        orbits[:, :_LONGEST_SHADOWED],
        errors,
        noise=float(np.sqrt(resampler.noise**2 + data.step**2 / 12)),
        smallest_radius=None if radius is None else radius / extent,
        unit=extent,
        flow=data.is_flow,
        rng=last,
        workers=workers,
    )


def compare(name: str, recording: float, mean: float, sd: float) -> Comparison:
    agrees = abs(recording - mean) <= max(_AGREEING_SDS * sd, _AGREEING_SHARE * abs(recording))
    return Comparison(name, recording, mean, sd, agrees)
