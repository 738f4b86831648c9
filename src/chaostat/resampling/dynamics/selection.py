"""Choosing among candidate models by their held-out error and by how they run free."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from chaostat._core.arrays import Floats, Ints, typical_size
from chaostat._core.blas import serial_blas
from chaostat._core.errors import InputError, ResamplingError
from chaostat._core.streams import seed_words
from chaostat._core.threads import progress
from chaostat.models.protocol import index_steps, join_with_gaps
from chaostat.models.state_space.model import StateSpaceModel
from chaostat.models.state_space.segment_model import SegmentModel
from chaostat.models.tangent_growth import compute_log_growth
from chaostat.resampling.dynamics.candidates import generate_candidates, generate_driven_candidates
from chaostat.resampling.dynamics.driving import DrivenRunner
from chaostat.resampling.dynamics.fidelity import Mismatch, compare_shapes
from chaostat.resampling.dynamics.model_candidate import (
    MIN_RESOLVED_ERROR,
    NEGLIGIBLE_ERROR,
    ModelCandidate,
)
from chaostat.resampling.dynamics.observation import added_noise, calibrated
from chaostat.resampling.dynamics.redrawing import FAULTS, Runner
from chaostat.resampling.dynamics.resampler import Resampler
from chaostat.resampling.dynamics.training_set import Settings, TrainingSet
from chaostat.resampling.dynamics.upsampling import Upsampler

_QUICK_STEP_COUNT = 800  # The length of an orbit under `Settings.is_quick`.
_TRIAL_ORBITS = 6
_LONGEST_TRIAL = 40_000
# Steps along which a free run's exponent is measured. Local models are dearer to evaluate.
_GLOBAL_SAMPLE, _LOCAL_SAMPLE = 30_000, 1500
# Faults in a Lyapunov time. Redrawing them biases the exponent by about this share.
_MOST_FAULTS, _RARE_FAULT_RATE = 0.06, 0.002
_GROSS_MISMATCH = 2.0
_MOST_MISFIT = 0.07
_FEWEST_STEPS = 100
_WEAKEST_CHAOS = 0.01  # Growth of errors in a cycle.
_USUAL_CANDIDATE_COUNT = 7


@dataclass(frozen=True, eq=False)
class Trial:
    """A candidate that ran free, and how it did."""

    data: TrainingSet
    candidate: ModelCandidate
    resampler: Resampler
    orbits: Floats
    faults: Ints
    growth: Floats
    """The log growth of a tangent vector at each step along `orbits`."""
    mismatches: list[Mismatch]
    length: int
    """The samples that each of `orbits` gives."""

    @property
    def exponent(self) -> float:
        return float(self.growth.mean())

    @property
    def fault_rate(self) -> float:
        # Faults are also counted in the transient and the margin, which short orbits feel.
        step_count = self.orbits.size + 1.5 * len(self.orbits) * self.resampler.runner.memory
        return float(self.faults.sum() / (step_count * self.candidate.exponent or 1))

    @property
    def exponent_gap(self) -> float:
        if self.candidate.is_driven:  # Its exponent may have either sign.
            return abs(self.exponent - self.candidate.exponent)
        return abs(math.log(max(self.exponent / self.candidate.exponent, 1e-3)))

    @property
    def total_growth(self) -> float:
        """The e-folds along one orbit. An exponent's relative variance is about their inverse."""
        return abs(self.candidate.exponent) * self.orbits.shape[1] + 1e-9

    @property
    def agrees(self) -> bool:
        return all(m.size <= 1 for m in self.mismatches)

    @property
    def upsampling_error(self) -> float:
        return self.resampler.upsampler.rms_error if self.resampler.upsampler else 0.0

    @property
    def badness(self) -> float:
        shapes = sum(m.size**2 for m in self.mismatches)
        return shapes + 2 * self.exponent_gap + 10 * self.fault_rate


def choose_model(
    data: TrainingSet, settings: Settings, segment_model: SegmentModel | None
) -> Trial:
    """Try candidates until one is good enough. Raises `ResamplingError` if none will do."""
    dim = settings.dim or data.profile.dim
    count = len(index_steps(data.series, dim, data.lag)) // data.phase_count
    if count < _FEWEST_STEPS:
        fault = InputError if settings.dim and count < 10 * settings.dim else ResamplingError
        raise fault(f"The series is too short to model: it needs {_FEWEST_STEPS} unbroken states.")
    tried: list[ModelCandidate] = []
    trials: list[Trial] = []
    objections: list[tuple[float, str]] = []

    def try_candidates(candidates: Iterable[ModelCandidate]) -> None:
        for candidate in candidates:
            tried.append(candidate)
            try:
                trials.append(_run_trial(candidate, data, settings, tried))
            except ResamplingError as error:
                objections.append((candidate.error, str(error)))
            advance()
            if trials and _is_good_enough(_best(trials), settings):
                return

    with serial_blas(), progress("Fitting models", _USUAL_CANDIDATE_COUNT) as advance:
        try_candidates(generate_candidates(data, settings, segment_model))
        if not (trials or settings.dim or any(each.is_driven for each in tried)):
            try_candidates(generate_driven_candidates(data, settings, segment_model))
    if not tried:
        raise ResamplingError("The series has too few unbroken steps for a state-space model.")
    if not trials:
        raise ResamplingError(min(objections)[1])
    return _best(trials)


def _best(trials: list[Trial]) -> Trial:
    # A model far more accurate than the recording can show gains nothing more by it.
    def score_trial(trial: Trial) -> float:
        error = math.hypot(trial.candidate.error, trial.upsampling_error)
        return trial.badness + 0.5 * math.log(error + 1e-5)

    return min(trials, key=score_trial)


def _is_good_enough(trial: Trial, settings: Settings) -> bool:
    candidate, data = trial.candidate, trial.data
    min_error = data.sd * (NEGLIGIBLE_ERROR if settings.is_quick else MIN_RESOLVED_ERROR)
    if not trial.agrees or trial.upsampling_error > max(candidate.noise, min_error):
        return False
    if settings.is_quick:
        return True
    if not (candidate.is_local or candidate.is_driven) and trial.fault_rate > _RARE_FAULT_RATE:
        return False
    if data.is_clean and settings.model == "auto" and not (data.is_flow or candidate.is_local):
        return False  # Local models cost little there, and may be exact.
    max_gap = 0.15
    if data.is_flow and not candidate.is_local:
        max_gap = min(max(0.04, 1 / math.sqrt(trial.total_growth)), max_gap)
    return candidate.is_accurate and trial.exponent_gap < max_gap


def _run_trial(
    candidate: ModelCandidate, data: TrainingSet, settings: Settings, tried: list[ModelCandidate]
) -> Trial:
    peers = [candidate] if candidate.is_driven else [each for each in tried if not each.is_driven]
    model, stride = candidate.model, candidate.stride
    runner, noise = _build_runner(candidate, data, settings), added_noise(data, peers)
    upsampler = Upsampler.fit(data.recording, stride) if stride > 1 else None
    if stride > 1 and upsampler is None:
        raise ResamplingError(f"The gaps are too close for a model with steps of {stride} samples.")
    resampler = Resampler(runner, upsampler, noise, data.quantizer)
    recording = data.recording[:_LONGEST_TRIAL]
    length = (
        min(len(recording), _QUICK_STEP_COUNT * stride) if settings.is_quick else len(recording)
    )
    seeds = seed_words(0, _TRIAL_ORBITS)
    orbits, faults = resampler.orbits(seeds, length)
    if resampler.noise and not (candidate.is_accurate or settings.is_quick):
        resampler = calibrated(resampler, orbits[:1], length, data)
    ensemble = resampler.observe(orbits, seeds, length)
    sample = join_with_gaps(orbits)[: _LOCAL_SAMPLE if candidate.is_local else _GLOBAL_SAMPLE]
    gradients = model.compute_jacobians(sample[index_steps(sample, model.dim, model.lag)[:, :-1]])
    growth = compute_log_growth(gradients[:, :, None], model.lag)[:, 0]
    mismatches = compare_shapes(recording, ensemble, max(stride, data.lag))
    trial = Trial(data, candidate, resampler, orbits, faults, growth, mismatches, length)
    _object_to(trial)
    return trial


def _build_runner(
    candidate: ModelCandidate, data: TrainingSet, settings: Settings
) -> Runner | DrivenRunner:
    if candidate.is_driven and isinstance(candidate.model, StateSpaceModel):
        return DrivenRunner(candidate.model, candidate.trajectory)
    if not candidate.exponent * data.cycle / candidate.stride > _WEAKEST_CHAOS:
        raise ResamplingError(
            "No model that could be fitted is chaotic, so every orbit would collapse onto a point "
            "or a cycle, or copy the data."
        )
    miss = typical_size(candidate.misfits) / data.sd
    if miss > _MOST_MISFIT:
        raise ResamplingError(
            f"The model misses a typical step by {miss:.0%} of the sd, beyond the noise of "
            "observation. The rule is too intricate for it, or noise drives the series."
        )
    misfit = float(np.sqrt(np.mean(candidate.misfits**2)))
    return Runner.around(
        candidate.model,
        candidate.trajectory,
        candidate.exponent,
        misfit,
        is_quick=settings.is_quick,
    )


def _object_to(trial: Trial) -> None:
    if trial.fault_rate > _MOST_FAULTS and trial.faults.sum() > _TRIAL_ORBITS:
        raise ResamplingError(
            f"Too many of the model's orbits failed: they {FAULTS[trial.faults.argmax()]} about "
            f"once in {trial.orbits.size * trial.resampler.stride // trial.faults.sum()} samples."
        )
    worst = max(trial.mismatches, key=lambda mismatch: mismatch.size)
    if worst.size > _GROSS_MISMATCH:
        raise ResamplingError(
            f"The model's orbits differ from the recording in their {worst.name}, "
            f"{worst.distance / max(worst.usual, 1e-9):.0f} times as much as from each other."
        )
    if trial.exponent_gap > min(0.1 + 2 / math.sqrt(trial.total_growth), math.log(2)):
        raise ResamplingError(
            f"Errors grow at {trial.exponent:.3g} a step along the model's orbits, but at "
            f"{trial.candidate.exponent:.3g} along the recording."
        )
