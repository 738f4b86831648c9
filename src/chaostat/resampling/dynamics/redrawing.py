"""Running a model free, and redrawing whatever escapes, collapses or replays the data.

An orbit that fails is redrawn from a little before its failure, with a nudge far below the
model's own error. That selects the same orbits as throwing the whole one away, but its cost grows
in proportion to the length, not exponentially.
"""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from chaostat._core.arrays import Floats, Ints
from chaostat._core.errors import ResamplingError
from chaostat._core.jit import kernel
from chaostat._core.threads import spans
from chaostat._core.vectors import unbroken_starts
from chaostat.models.protocol import Model, get_history_length

FAULTS = ("escaped", "collapsed", "replayed the recording")
_ESCAPED, _COLLAPSED, _COPIED = range(3)
_START_SPREAD, _NUDGE = 1e-3, 1e-7
# In Lyapunov times: a chaotic orbit forgets a start or a nudge, and never repeats, over this long.
_MEMORY, _QUICK_MEMORY = 16, 10
_LONGEST_MEMORY = 2500
_CHECK_EVERY = 4  # memories
_STEPS_A_CALL = 250_000  # Ctrl-C is heard between calls.

type _Limits = tuple[float, float, int, float]


@dataclass(frozen=True, eq=False)
class Runner:
    model: Model
    trajectory: Floats
    """The recording as the model saw it, for starting points."""
    starts: Ints
    memory: int
    nudge: float
    low: float
    high: float
    tolerance: float
    """Stretches whose squared differences sum to less than this count as the same."""

    @classmethod
    def around(
        cls,
        model: Model,
        trajectory: Floats,
        exponent: float,
        error: float,
        *,
        is_quick: bool = False,
    ) -> Self:
        """`exponent` and `error` are the model's, for one step along `trajectory`."""
        present = np.sort(trajectory[np.isfinite(trajectory)])
        fold_count = _QUICK_MEMORY if is_quick else _MEMORY
        nudge = _NUDGE * math.exp(_MEMORY - fold_count)
        memory = min(math.ceil(fold_count / exponent) + get_history_length(model), _LONGEST_MEMORY)
        # New orbits may go past the recording's extremes, the more so where its tails are thin.
        tail = min(len(present) // 10, 30)
        low = 2 * present[0] - present[tail] - 2 * error - _START_SPREAD
        high = 2 * present[-1] - present[-1 - tail] + 2 * error + _START_SPREAD
        tolerance = memory * 0.05**2 * float(present.var())
        if len(present) >= 3 * memory:
            # Weak chaos nearly repeats by itself.
            probe = len(trajectory) - 1 - memory
            own = _closest(trajectory[probe:-1], trajectory[:probe], np.inf)
            tolerance = min(tolerance, max(own / 16, tolerance / 400))
        starts = unbroken_starts(trajectory, get_history_length(model))
        return cls(model, trajectory, starts, memory, nudge, low, high, tolerance)

    def draw(self, seeds: Ints, length: int, transient: int | None = None) -> tuple[Floats, Ints]:
        """Return an orbit for each row of `seed_words`, and the redraws for each of `FAULTS`."""
        reach = get_history_length(self.model)
        first = reach + (self.memory if transient is None else transient)
        # An orbit is run on a little, lest it end on its way out.
        total = max(first + length + self.memory // 2, _CHECK_EVERY * self.memory)
        orbits = np.empty((len(seeds), total))
        orbits[:, :reach] = self._start(seeds[:, :2])
        for start, stop in spans(total - reach, _STEPS_A_CALL):
            self.model.simulate_orbits(orbits[:, start : stop + reach])
        faults = np.zeros(len(FAULTS), np.int64)
        found = self._inspect(orbits, reach, total)
        for row in np.flatnonzero(found[:, 0] < total):
            where, fault = found[row].tolist()
            self._redraw(orbits[row], where, fault, np.random.default_rng(seeds[row, :4]), faults)
        return orbits[:, first : first + length], faults

    def _start(self, words: Ints) -> Floats:
        """Turn rows of two random 32-bit words into perturbed states of the recording."""
        starts = self.starts[words[:, 0] % len(self.starts)]
        shifts = _START_SPREAD * (words[:, 1:] / 2**31 - 1)
        return self.trajectory[starts[:, None] + np.arange(get_history_length(self.model))] + shifts

    def _inspect(self, orbits: Floats, start: int, stop: int) -> Ints:
        """Each orbit's first fault, as its place and kind. The place is `stop` if there is none."""
        found = np.empty((len(orbits), 2), np.int64)
        limits = self.low, self.high, self.memory, self.tolerance
        _first_faults(orbits, start, stop, self.trajectory, limits, found)
        return found

    def _redraw(
        self, orbit: Floats, where: int, fault: int, rng: np.random.Generator, faults: Ints
    ) -> None:
        reach, stretch = get_history_length(self.model), _CHECK_EVERY * self.memory
        back, last = self.memory, -self.memory - reach
        for _ in range(25 + len(orbit) // self.memory):
            faults[fault] += 1
            # Failing again near the same place means that the cause lies further back.
            is_stuck = abs(where - last) <= max(reach, self.memory // 4)
            back, last = 2 * back if is_stuck else self.memory, where
            now = where - back - (0 if fault == _ESCAPED else 2 * self.memory)
            if now < reach:
                now, back = reach, self.memory
                orbit[:reach] = self._start(rng.integers(2**32, size=(1, 2)))
            else:
                orbit[now - reach : now] += rng.normal(scale=self.nudge, size=reach)
            while now < len(orbit):
                stop = min((now // stretch + 1) * stretch, len(orbit))
                self.model.simulate_orbits(orbit[None, now - reach : stop])
                where, fault = self._inspect(orbit[None], now, stop)[0].tolist()
                if where < stop:
                    break
                now = stop
            else:
                return
        raise ResamplingError(
            f"Too many of the model's orbits failed: they {FAULTS[faults.argmax()]} "
            "faster than they could be redrawn."
        )


@kernel(_nrt=False)
def _first_faults(
    orbits: Floats, start: int, stop: int, trajectory: Floats, limits: _Limits, found: Ints
) -> None:
    for i in range(len(orbits)):
        found[i, 0], found[i, 1] = _first_fault(orbits[i], start, stop, trajectory, limits)


@kernel(_nrt=False)
def _first_fault(
    orbit: Floats, start: int, stop: int, trajectory: Floats, limits: _Limits
) -> tuple[int, int]:
    low, high, memory, tolerance = limits
    stretch = _CHECK_EVERY * memory
    for t in range(start, stop):
        if not low <= orbit[t] <= high:
            return t, _ESCAPED
        # Repeats are for good, so it is enough to look for them now and then.
        end = t + 1
        if end == len(orbit) or (end % stretch == 0 and end // stretch % 4 == 0):
            recent = orbit[end - memory : end]
            if _closest(recent, orbit[end - stretch : end - memory], tolerance) < tolerance:
                return t, _COLLAPSED
            if end == len(orbit):
                recent = recent[: len(trajectory) // 2]
                allowed = tolerance * (len(recent) / memory) ** 3
                if _closest(recent, trajectory, allowed) < allowed:
                    return t, _COPIED
    return stop, _ESCAPED


@kernel(_nrt=False)
def _closest(stretch: Floats, series: Floats, ceiling: float) -> float:
    """The least sum of squared differences from any part of `series`, if it is under `ceiling`."""
    for start in range(np.uint64(max(len(series) - len(stretch) + 1, 0))):
        total = 0.0
        for k in range(np.uint64(len(stretch))):
            total += (stretch[k] - series[start + k]) ** 2
            if k > 2 and not total < ceiling:  # An earlier test could not be predicted.
                break
        if total < ceiling:
            ceiling = total
    return ceiling
