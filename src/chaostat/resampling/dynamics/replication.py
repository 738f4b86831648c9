"""Repeating the recording's own estimates on resampled series, with every setting frozen.

Replicates are as long as the trial's orbits, which may be far shorter than the recording. Each is
drawn once: the entropy is measured on each, and the dimension on groups of them.
"""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from chaostat._core.arrays import Bools, Floats, Ints
from chaostat._core.blas import serial_blas
from chaostat._core.errors import InputError, ResamplingError
from chaostat._core.streams import Seed, seed_words
from chaostat._core.threads import spans
from chaostat.measures.dimension.estimate import DimensionRecord, repeat_dimension
from chaostat.measures.lyapunov.estimate import LyapunovRecord
from chaostat.models.protocol import join_with_gaps
from chaostat.models.tangent_growth import estimate_sampling_error
from chaostat.ordinal.measures.estimate import distribution
from chaostat.recording.recording import Recording
from chaostat.resampling.dynamics.diagnostics import compare, describe
from chaostat.resampling.dynamics.resampler import Resampler
from chaostat.resampling.dynamics.selection import Trial
from chaostat.resampling.intervals import NO_REPLICATES
from chaostat.resampling.records import Comparison, Diagnostics
from chaostat.resampling.statistics import MOST_FAILED_SHARE, Replicates, map_on_executor, map_seeds

# In fewer steps, too few pairs of states lie within the radii that the recording was fitted on.
_DIMENSION_STEP_COUNT, _MIN_GROUP_COUNT = 4000, 4
_MAX_SEGMENT_COUNT, _MAX_PAIRED_STATES = 10, 2500
_MAX_DEVIATION = 20  # In median absolute deviations.
_MAX_DIMENSION_SCATTER = 0.2
_DIAGNOSTIC_DIM, _DIAGNOSTIC_REPLICATES = 4, 19


@dataclass(frozen=True, eq=False)
class Estimates:
    """The recording's own, and the settings behind them."""

    dim: int
    delay: int
    ties: str
    entropy: float
    exponent: LyapunovRecord
    dimension: DimensionRecord

    def compute_entropy(self, series: Floats) -> float:
        """Return NaN if gaps leave `series` too few patterns."""
        try:
            return distribution(series, self.dim, self.delay, self.ties, workers=1).entropy()
        except InputError:
            return math.nan


@dataclass(frozen=True, eq=False)
class Replication:
    """An estimate that the recording or too many replicates lack has no replicates."""

    entropy: Replicates
    """Shifted and scaled to the recording's length."""
    dimension: Replicates
    diagnostics: Diagnostics


@dataclass(frozen=True, eq=False)
class _GroupMeasurement:
    """Draws a group of replicates, and returns the entropy of each and the dimension of all."""

    resampler: Resampler
    estimates: Estimates
    units: Recording
    gap_masks: Bools
    """One row for each segment of the recording. Replicates take them in turn."""
    group_size: int

    def __call__(self, group: tuple[int, Ints]) -> tuple[list[float], list[float]]:
        first, seeds = group
        try:
            ensemble = self.resampler.series(seeds, self.gap_masks.shape[1])
        except ResamplingError:
            return [math.nan] * len(seeds), [math.nan]
        rows = np.arange(first, first + len(seeds)) % len(self.gap_masks)
        ensemble = np.where(self.gap_masks[rows], np.nan, ensemble)
        entropies = [self.estimates.compute_entropy(series) for series in ensemble]
        if len(seeds) < self.group_size or math.isnan(self.estimates.dimension.value):
            return entropies, []
        signal = replace(self.units, values=join_with_gaps(ensemble)[:-1, None])
        return entropies, [repeat_dimension(self.estimates.dimension, signal, _MAX_PAIRED_STATES)]


@serial_blas()
def replicate_estimates(
    trial: Trial, estimates: Estimates, count: int, rng: Seed, executor: Any = None
) -> Replication:
    signal, workers = trial.data.profile.recording, trial.data.profile.workers
    segments = _split_segments(trial.data.recording, trial.length)
    group_size = min(_DIMENSION_STEP_COUNT * trial.candidate.stride // trial.length, len(segments))
    group_size = max(min(group_size, count // _MIN_GROUP_COUNT), 1)
    units = Recording(signal.values[:0], signal.half_extent, signal.step)
    measure = _GroupMeasurement(trial.resampler, estimates, units, np.isnan(segments), group_size)
    seeds, label = seed_words(rng, count), "Resampling"
    groups = [(start, seeds[start:stop]) for start, stop in spans(count, group_size)]
    if executor is None:
        results = map_seeds(measure, groups, workers, label)
    else:
        results = list(map_on_executor(executor, measure, groups, label))
    entropy, dimension = (
        _drop_failures(np.concatenate(each)) for each in zip(*results, strict=True)
    )

    comparisons = []
    if entropy.values.size:
        # The bias of an entropy depends on the length, so the segments give the reference.
        values, reference = entropy.values, np.nanmean([*map(estimates.compute_entropy, segments)])
        mean = float(estimates.entropy + values.mean() - reference)
        sd = float(values.std(ddof=1)) / math.sqrt(len(segments))
        comparisons.append(compare("permutation entropy", estimates.entropy, mean, sd))
        scale = math.sqrt(np.isfinite(segments).sum(axis=1).mean() / signal.present)
        entropy = replace(entropy, values=mean + scale * (values - values.mean()))
    if not math.isnan(estimates.exponent.value):
        comparisons.append(_compare_exponent(trial, estimates.exponent))
    if dimension.values.size:
        mean, sd = float(dimension.values.mean()), float(dimension.values.std(ddof=1))
        comparisons.append(compare("correlation dimension", estimates.dimension.value, mean, sd))
        # Such scatter comes from orbits that a spurious attractor traps, not from sampling.
        if sd > _MAX_DIMENSION_SCATTER * estimates.dimension.value:
            dimension = NO_REPLICATES
    radius = estimates.dimension.fit[0] if estimates.dimension.fit else None
    diagnostics = describe(trial, 2 * signal.half_extent, radius, comparisons, workers)
    return Replication(entropy, dimension, diagnostics)


def diagnose(trial: Trial, exponent: LyapunovRecord, dimension: DimensionRecord) -> Diagnostics:
    """Compare the segment that was modelled with a small ensemble."""
    estimates = Estimates(_DIAGNOSTIC_DIM, 1, "auto", math.nan, exponent, dimension)
    estimates = replace(estimates, entropy=estimates.compute_entropy(trial.data.recording))
    return replicate_estimates(trial, estimates, _DIAGNOSTIC_REPLICATES, 0).diagnostics


def _split_segments(recording: Floats, length: int) -> Floats:
    """Return rows of `length` samples that cover `recording`, without those that gaps dominate."""
    count = min(round(len(recording) / length), _MAX_SEGMENT_COUNT)
    starts = np.linspace(0, len(recording) - length, count).astype(np.int64)
    segments = recording[starts[:, None] + np.arange(length)]
    present = np.isfinite(segments).sum(axis=1)
    return segments[2 * present >= present.max()]


def _drop_failures(values: Floats) -> Replicates:
    """Drop NaN, and the gross outliers of orbits that a spurious attractor has trapped."""
    finite = values[np.isfinite(values)]
    if finite.size > _MIN_GROUP_COUNT:
        deviations = np.abs(finite - np.median(finite))
        finite = finite[deviations <= _MAX_DEVIATION * (np.median(deviations) or np.inf)]
    failed = values.size - finite.size
    is_usable = finite.size > 1 and failed <= MOST_FAILED_SHARE * values.size
    return Replicates(finite, failed) if is_usable else NO_REPLICATES


def _compare_exponent(trial: Trial, record: LyapunovRecord) -> Comparison:
    """Compare the recording's exponent with the model's own along the trial's orbits."""
    samples_per_step = trial.candidate.stride * trial.data.horizon
    step_count = trial.data.profile.recording.present / samples_per_step
    # The mean over the trial is no more certain than its own length allows.
    ratio = max(len(trial.growth) / step_count, 1.0)
    sd = estimate_sampling_error(trial.growth) * math.sqrt(ratio) / (samples_per_step * record.dt)
    sd = math.hypot(sd, np.nan_to_num(record.systematic_error))
    mean = trial.exponent / (samples_per_step * record.dt)
    return compare("Lyapunov exponent", record.value, mean, sd)
