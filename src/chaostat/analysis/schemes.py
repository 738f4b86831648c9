"""Choosing the way to resample a series that is valid for its nature."""

from dataclasses import replace

from chaostat._core.arrays import Array
from chaostat._core.errors import ResamplingError
from chaostat.analysis.segmentation import Segmentation, segment_recording
from chaostat.profile.profile import Profile
from chaostat.recording.grid import continuous_scale
from chaostat.recording.recording import as_recording
from chaostat.resampling.dynamics.resampler import OrbitDraw
from chaostat.resampling.dynamics.selection import Trial, choose_model
from chaostat.resampling.dynamics.training_set import Settings, training_set
from chaostat.resampling.harmonic import HarmonicDraw
from chaostat.resampling.noise.schemes import NOISE_SCHEMES, prepare_noise_scheme
from chaostat.resampling.scheme import Scheme

SCHEMES = ("auto", "dynamics", *NOISE_SCHEMES)
_NO_DETERMINISM = "The series shows no determinism beyond a linear model's."
_MIN_PROCESS_NOISE = 0.01


def dynamics_of(segmentation: Segmentation, settings: Settings) -> Trial:
    """Choose a model whose orbits are like the recording's, or raise `ResamplingError`.

    `settings.is_quick` is for chaos alone.
    """
    segment, verdict = segmentation.longest, segmentation.verdict
    profile = segment.profile
    if verdict == "regular":
        raise ResamplingError("The series is regular, so a model's orbits would only copy it.")
    if verdict != "chaotic":
        is_free = settings.model == "auto" and not (settings.is_quick or settings.neighbors)
        is_stationary = not (segmentation.is_mixed or segment.classification.exception)
        if is_stationary and not segment.is_nonlinear:
            raise ResamplingError(_NO_DETERMINISM)
        probabilities = segment.classification.probabilities
        if not (is_free and is_stationary and probabilities["stochastic"] > 0.5):
            raise ResamplingError(segmentation.reason)
    min_process_noise = max(_MIN_PROCESS_NOISE, segment.findings.observation_noise / 3)
    may_be_driven = not profile.pace.flow and segment.findings.process_noise > min_process_noise
    settings = replace(settings, chaotic=verdict == "chaotic", may_be_driven=may_be_driven)
    if len(segmentation.segments) > 1:
        raise ResamplingError("The dynamics drift or change, so no single model describes them.")
    if profile.recording.channels > 1:
        raise ResamplingError("Only a single channel can be resampled.")
    segment_model = segment.model if settings.uses_segment_model else None
    return choose_model(training_set(profile, settings), settings, segment_model)


def fixed_dynamics_of(profile: Profile, settings: Settings) -> Trial | None:
    """A model that the user has chosen needs no verdict, if the series is plainly deterministic."""
    if not profile.skill.is_deterministic:
        return None
    return choose_model(training_set(profile, settings), settings, None)


def prepare_scheme(
    series: Array, method: str, block_length: int | None, workers: int | None
) -> tuple[Scheme, str, str]:
    """Return what draws a replicate, the scheme's name, and why it was chosen if it was."""
    if method in NOISE_SCHEMES:
        draw = prepare_noise_scheme(series, method, block_length=block_length, workers=workers)
        return draw, method, ""
    continuous_scale(series)
    recording = as_recording(series, nan_policy="omit")
    segmentation = segment_recording(recording, workers=workers)
    if {each.kind for each in segmentation.set_aside} & {"wrapped angle", "held samples"}:
        # Replicates must be of the variable that the statistic sees, and at its step.
        segmentation = segment_recording(recording, clean=False, workers=workers)
    segment, verdict = segmentation.longest, segmentation.verdict
    scaled = segment.profile.recording.scaled
    if method == "dynamics" or verdict == "chaotic":
        note = "The series is deterministic, so new orbits of its fitted dynamics were drawn."
        draw = OrbitDraw(dynamics_of(segmentation, Settings()).resampler, len(series), scaled)
        return draw, "dynamics", note * (method == "auto")
    if verdict == "regular" and len(segmentation.segments) == 1:
        note = "The series is regular, so its rhythm was drawn at other phases with fresh noise."
        return HarmonicDraw.of(scaled, len(series)), "harmonic", note
    parts = [each.analysis for each in segmentation.segments]
    if verdict != "stochastic" and any(
        each.verdict == "regular" or each.is_nonlinear for each in parts
    ):
        raise ResamplingError(
            "The series is too deterministic to be resampled as noise, and its dynamics drift or "
            f"cannot be modelled. {segmentation.reason}"
        )
    note = (
        "The series shows no chaos and no lasting rhythm, so it was resampled as dependent noise."
    )
    return prepare_noise_scheme(series, "sieve", workers=workers), "sieve", note
