"""Iterated amplitude-adjusted Fourier surrogates.

The plain iteration alternates between imposing the spectrum and imposing the values. It is sped
up in two ways. Far from a solution, the phases move with momentum. Near one, the imposed
amplitudes lean against the error that imposing the values is seen to leave.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from chaostat._core.arrays import Array
from chaostat._core.jit import kernel

_MOST_ROUNDS = 500
_MOMENTUM, _CLOSE_MOMENTUM = 0.95, 0.6
_FEEDBACK, _LEAK = 0.5, 0.8
# Feedback alone settles an easy case in about this many rounds; momentum would only delay it.
_EASY_ROUNDS = 12
_LEAST_GAIN = 0.03


@dataclass(frozen=True, eq=False)
class IteratedSurrogates:
    """Draws reorderings of `ascending` with the amplitude spectrum of the recording."""

    ascending: Array
    standardized: Array
    amplitudes: Array
    spacing: _Spacing

    def __call__(self, rng: np.random.Generator) -> Array:
        surrogate = np.empty_like(self.ascending)
        surrogate[self._order(rng)] = self.ascending
        return surrogate

    def _order(self, rng: np.random.Generator) -> Array:
        from scipy.fft import irfft, rfft

        length = self.ascending.size
        series = rng.permutation(self.standardized)
        spectrum = previous = rfft(series)
        wanted = np.empty_like(spectrum)
        lean = np.zeros_like(self.amplitudes)
        keys, best_keys = np.empty((2, length), np.uint64)
        schedule = _Schedule(self.spacing)
        while not schedule.finished:
            momentum, feedback = schedule.momentum, schedule.feedback
            _impose_spectrum(spectrum, previous, self.amplitudes, lean, momentum, feedback, wanted)
            _pack_keys(irfft(wanted, length).view(np.uint32), keys)
            keys.sort()
            _impose_values(keys, self.standardized, series)
            previous, spectrum = spectrum, rfft(series)
            if schedule.record(_relative_error(spectrum, self.amplitudes)):
                keys, best_keys = best_keys, keys
        return best_keys.astype(np.uint32)


def iterated_surrogates(series: Array, standardized: Array) -> IteratedSurrogates:
    """Prepare surrogates of `series`, given its values at mean 0 and sd 1."""
    from scipy.fft import rfft

    ascending = np.sort(standardized)
    gaps = np.diff(ascending)
    gaps = gaps[gaps > 0]
    return IteratedSurrogates(
        ascending=np.sort(series),
        standardized=ascending.astype(np.float32),
        amplitudes=np.abs(rfft(standardized)).astype(np.float32),
        spacing=_Spacing(float(gaps.mean()), float(np.median(gaps)), gaps.size / series.size),
    )


class _Spacing(NamedTuple):
    """The gaps between distinct values, which set the error that any reordering must leave."""

    mean: float
    median: float
    untied_share: float


class _Schedule:
    """Sets each round's momentum and feedback from the errors so far, and says when to stop."""

    def __init__(self, spacing: _Spacing) -> None:
        self.momentum = self.feedback = 0.0
        self.finished = False
        # Feedback from far off can solve a spiky series' phases outright: a shifted copy.
        self._close = spacing.mean * (0.45 + 3.5 * spacing.untied_share)
        # Half to two thirds of the error at the plain iteration's fixed point.
        self._goal = spacing.median * math.hypot(
            0.8 * spacing.untied_share, 0.19 / (1 + spacing.median)
        )
        self._patience = 2 + round(4 * spacing.untied_share)
        self._least_errors = [math.inf]
        self._feedback_from = 0

    def record(self, error: float) -> bool:
        """Take in a round's error, and say whether it is the least so far."""
        improved = error < self._least_errors[-1]
        self._least_errors.append(min(error, self._least_errors[-1]))
        rounds = len(self._least_errors) - 1
        stalled = self._stalled(rounds - self._feedback_from)
        self.finished = error < self._goal or rounds == _MOST_ROUNDS
        if self.feedback:
            self.finished |= stalled
            self.momentum = _CLOSE_MOMENTUM if rounds > _EASY_ROUNDS else 0.0
        elif stalled or (error < self._close and rounds > 1):
            self.momentum, self.feedback, self._feedback_from = 0.0, _FEEDBACK, rounds
        else:
            self.momentum = _MOMENTUM * rounds / (rounds + 3)
        return improved

    def _stalled(self, rounds: int) -> bool:
        patience = self._patience + rounds // 5
        errors = self._least_errors
        return rounds >= patience and errors[-1] > (1 - _LEAST_GAIN) * errors[-1 - patience]


@kernel
def _impose_spectrum(
    spectrum: Array,
    previous: Array,
    amplitudes: Array,
    lean: Array,
    momentum: float,
    feedback: float,
    wanted: Array,
) -> None:
    push, gain, leak = np.float32(momentum), np.float32(feedback), np.float32(_LEAK)
    for k in range(spectrum.size):
        real, imag = spectrum[k].real, spectrum[k].imag
        lean[k] = leak * lean[k] + gain * (amplitudes[k] - np.sqrt(real * real + imag * imag))
        real += push * (real - previous[k].real)
        imag += push * (imag - previous[k].imag)
        real += np.float32(1e-15)  # An empty bin has no phase: any will do.
        size = np.sqrt(real * real + imag * imag) + np.float32(1e-20)
        scale = max(amplitudes[k] + lean[k], np.float32(0)) / size
        wanted[k] = complex(real * scale, imag * scale)


@kernel
def _pack_keys(bits: Array, keys: Array) -> None:
    """Put each float32, recoded to sort as an integer, above its position: a faster argsort."""
    for t in range(bits.size):
        flip = np.uint64(0xFFFFFFFF) if bits[t] >> 31 else np.uint64(0x80000000)
        keys[t] = ((np.uint64(bits[t]) ^ flip) << np.uint64(32)) | np.uint64(t)


@kernel
def _impose_values(keys: Array, ascending: Array, series: Array) -> None:
    for rank in range(keys.size):
        series[np.uint32(keys[rank])] = ascending[rank]


@kernel(fastmath={"reassoc"})
def _relative_error(spectrum: Array, amplitudes: Array) -> float:
    missed = total = 0.0
    for k in range(spectrum.size):
        real, imag = spectrum[k].real, spectrum[k].imag
        missed += (np.sqrt(real * real + imag * imag) - amplitudes[k]) ** 2
        total += amplitudes[k] ** 2
    return math.sqrt(missed / total)
