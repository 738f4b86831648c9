"""The whole job on one recording."""

from typing import Any

import numpy as np

from chaostat import __version__
from chaostat._core.blas import serial_blas
from chaostat._core.errors import ResamplingError
from chaostat._core.streams import Seed, seed_words, spawn_seeds
from chaostat.analysis.estimates import (
    dimension_interval,
    entropy_interval,
    exponent_interval,
    pooled_interval,
)
from chaostat.analysis.invariants import dimension_for, exponent_of
from chaostat.analysis.messages import (
    describe_cleaning,
    describe_cycle,
    describe_findings,
    explain_verdict,
    suggest_next_steps,
)
from chaostat.analysis.ordinal_summary import pattern_length_for, summarise_patterns
from chaostat.analysis.record import AnalysisRecord, Regime, Source
from chaostat.analysis.schemes import dynamics_of
from chaostat.analysis.segmentation import Segmentation, segment_recording
from chaostat.analysis.sketches import EXCERPT, sketch
from chaostat.analysis.timing import TimeAxis
from chaostat.ordinal.patterns.windows import floats_if_exact
from chaostat.recording.grid import with_headroom
from chaostat.recording.recording import Recording
from chaostat.resampling.dynamics.replication import Estimates, replicate_estimates
from chaostat.resampling.dynamics.training_set import Settings


@serial_blas()
def analyze_recording(
    recording: Recording,
    *,
    dt: float,
    rng: Seed,
    n_resamples: int,
    confidence_level: float,
    clean: bool,
    name: str,
    time_unit: str | None,
    notes: tuple[str, ...],
    source: Source,
    workers: int | None,
    executor: Any,
) -> AnalysisRecord:
    with_headroom(recording.scaled)
    orbit_seed, excerpt_seed = spawn_seeds(rng, 2)
    series, level = recording.readings.reshape(len(recording.values), -1)[:, 0], confidence_level
    series = floats_if_exact(series)
    segmentation = segment_recording(recording, clean=clean, level=level, workers=workers)
    segment = segmentation.longest
    ordinal, patterns, on_ties = summarise_patterns(
        series, pattern_length_for(recording.present), workers
    )
    exponent, dimension = exponent_of(segmentation, dt), dimension_for(segmentation)
    estimates = Estimates(ordinal.dim, 1, ordinal.ties, patterns.entropy(), exponent, dimension)

    replication = resampled = refusal = None
    try:
        trial = dynamics_of(segmentation, Settings(is_quick=True))
        replication = replicate_estimates(trial, estimates, n_resamples, orbit_seed, executor)
        orbit = trial.resampler.series(seed_words(excerpt_seed, 1), min(segment.length, EXCERPT))
        resampled = segment.profile.recording.scaled.readings(orbit[0])
    except ResamplingError as error:
        replication, refusal = None, str(error)

    regimes = tuple(
        Regime(
            each.start, each.stop, each.analysis.verdict,
            exponent_interval(each.analysis, dt * segmentation.stride),
            explain_verdict(each.analysis.classification, each.analysis.findings),
            each.analysis.classification.probabilities,
        )
        for each in segmentation.segments
    )  # fmt: skip
    time, verdict = TimeAxis(dt, time_unit), segmentation.verdict
    classification = None if segmentation.is_mixed else segment.classification
    cycle = describe_cycle(segment.findings, verdict, segmentation.stride, time)
    reason = segmentation.reason
    if cycle and classification and verdict in ("stochastic", "inconclusive"):
        reason = f"The series has a cycle of about {cycle}. {reason}"
    evidence = [reason, *_collect_evidence(segmentation, time), *on_ties]
    if verdict == "chaotic" and dimension.reason:
        evidence.append(f"No correlation dimension can be given. {dimension.reason}")
    has_exponent = exponent.regular or not exponent.reason
    return AnalysisRecord(
        verdict=verdict,
        evidence=tuple(evidence),
        entropy=entropy_interval(
            series, estimates, None if segmentation.set_aside else replication, level, workers
        ),
        lyapunov=pooled_interval(exponent.value, regimes) if has_exponent else None,
        correlation_dimension=dimension_interval(dimension, replication, level),
        ordinal=ordinal,
        lyapunov_fit=exponent,
        dimension_fit=dimension,
        diagnostics=replication.diagnostics if replication else None,
        refusal=refusal,
        name=name,
        length=len(series),
        gaps=len(series) - recording.present,
        dt=dt,
        time_unit=time_unit,
        notes=notes,
        seed=int(rng) if isinstance(rng, int | np.integer) else None,
        version=__version__,
        resampled_excerpt=resampled,
        reason=reason,
        next_steps=suggest_next_steps(classification, cycle),
        findings=segment.findings,
        probabilities=segmentation.probabilities,
        contributions=segment.classification.contributions,
        regimes=regimes,
        set_aside=segmentation.set_aside,
        clean=clean,
        channels=recording.channels,
        stride=segmentation.stride,
        source=source,
        **sketch(recording, segmentation),
    )


def _collect_evidence(segmentation: Segmentation, time: TimeAxis) -> list[str]:
    sentences, segment = (
        list(describe_cleaning(segmentation.set_aside).values()),
        segmentation.longest,
    )
    if (count := len(segmentation.segments)) > 1:
        sentences.append(f"The recording has {count} regimes. What follows is of the longest.")
    sentences += describe_findings(
        segment.classification, segment.findings, segmentation.stride, time
    )
    if segment.exponent and segment.profile.subsampled:
        sentences.append(
            "All of the recording was searched for changes. The estimates rest on "
            f"{segment.profile.signal.present:,} samples from all over it."
        )
    return sentences
