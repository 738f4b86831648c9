"""Turning a model's orbits into series like the recording: its step, noise, rounding and units."""

from dataclasses import dataclass

import numpy as np

from chaostat._core.arrays import Floats, Ints
from chaostat._core.streams import seed_words
from chaostat._core.threads import run_all, spans
from chaostat.linear.decimation import INTERPOLATION_RADIUS
from chaostat.recording.grid import Scaled
from chaostat.recording.quantizer import Quantizer
from chaostat.resampling.dynamics.driving import DrivenRunner
from chaostat.resampling.dynamics.redrawing import Runner
from chaostat.resampling.dynamics.upsampling import Upsampler

_VALUES_A_TASK = 14_000


@dataclass(frozen=True, eq=False)
class Resampler:
    """Its series are on the recording's unit scale."""

    runner: Runner | DrivenRunner
    upsampler: Upsampler | None
    """None where the model's step is one sample."""
    noise: float
    """The sd of the observation noise, rounding aside."""
    quantizer: Quantizer

    @property
    def stride(self) -> int:
        return self.upsampler.stride if self.upsampler else 1

    def orbits(self, seeds: Ints, length: int, transient: int | None = None) -> tuple[Floats, Ints]:
        """Draw the noise-free orbits, at the model's own step, behind series of `length`."""
        transient = None if transient is None else -(-transient // self.stride)
        margin = 2 * INTERPOLATION_RADIUS if self.upsampler else 0
        return self.runner.draw(seeds, -(-length // self.stride) + margin, transient)

    def observe(self, orbits: Floats, seeds: Ints, length: int) -> Floats:
        if self.upsampler:
            orbits = np.array([self.upsampler.upsample(orbit)[:length] for orbit in orbits])
        if self.noise:
            # Words that the orbit's own draws do not use.
            streams = (np.random.default_rng(seed[4:]) for seed in seeds)
            orbits = orbits + self.noise * np.array([s.standard_normal(length) for s in streams])
        return self.quantizer.round(orbits) if self.quantizer.scale.step else orbits

    def series(self, seeds: Ints, length: int, transient: int | None = None) -> Floats:
        return self.observe(self.orbits(seeds, length, transient)[0], seeds, length)

    def ensemble(
        self,
        seeds: Ints,
        length: int,
        transient: int | None,
        workers: int | None,
    ) -> Floats:
        """Draw many series, in the recording's units."""
        ensemble = np.empty((len(seeds), length))

        def draw(span: tuple[int, int]) -> None:
            rows = slice(*span)
            ensemble[rows] = self.quantizer.scale.readings(
                self.series(seeds[rows], length, transient)
            )

        size = _VALUES_A_TASK // (length + self.runner.memory) + 1
        run_all(draw, spans(len(seeds), size), workers, "Resampling")
        return ensemble


@dataclass(frozen=True, eq=False)
class OrbitDraw:
    """Draws one replicate, in the recording's `units`."""

    resampler: Resampler
    length: int
    units: Scaled

    def __call__(self, seed: np.random.Generator) -> Floats:
        return self.units.readings(self.resampler.series(seed_words(seed, 1), self.length)[0])
