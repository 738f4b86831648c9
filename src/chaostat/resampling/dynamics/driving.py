"""Orbits of a system that noise drives. They neither escape nor repeat, so none is redrawn."""

from dataclasses import dataclass

import numpy as np

from chaostat._core.arrays import Floats, Ints
from chaostat._core.threads import spans
from chaostat._core.vectors import unbroken_starts
from chaostat.models.state_space.model import StateSpaceModel
from chaostat.resampling.dynamics.redrawing import FAULTS

_STEPS_A_CALL = 250_000  # Ctrl-C is heard between calls.


@dataclass(frozen=True, eq=False)
class DrivenRunner:
    model: StateSpaceModel
    trajectory: Floats
    """The recording as the model saw it, for starting points."""
    memory: int = 300

    def draw(self, seeds: Ints, length: int, transient: int | None = None) -> tuple[Floats, Ints]:
        """As `Runner.draw`."""
        reach, starts = self.model.dim, unbroken_starts(self.trajectory, self.model.dim)
        first = reach + (self.memory if transient is None else transient)
        orbits = np.array(
            [np.random.default_rng(seed[:4]).random(first + length) for seed in seeds]
        )
        orbits[:, :reach] = self.trajectory[starts[seeds[:, :1] % len(starts)] + np.arange(reach)]
        for start, stop in spans(first + length - reach, _STEPS_A_CALL):
            self.model.simulate_orbits(orbits[:, start : stop + reach], with_process_noise=True)
        return orbits[:, first:], np.zeros(len(FAULTS), np.int64)
