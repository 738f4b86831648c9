"""A baseline that drifts or shifts, read from stretches of the same shape at different levels."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from chaostat._core.arrays import Floats, Ints, stretches_of, typical_size
from chaostat._core.calibration import CALIBRATION
from chaostat._core.vectors import spread
from chaostat.profile.blemishes.analogues import analogues, around, complete
from chaostat.profile.timescale import local_cycle

_POINTS, _REFERENCES, _FEWEST = 6, 3000, 200
_WAVES = (0, 2, 4, 8, 16, 32, 64)
_CYCLES_A_WAVE = 6
_SIDE = 31  # References on each side of a shift.
_ROUNDS = 5
_OUTLIER = 4.0


@dataclass(frozen=True, eq=False)
class Baseline:
    values: Floats
    shifts: tuple[Ints, Ints]
    """The start and the stop of a short stretch around each."""
    drift: float
    """The sd of the smooth part, over that of what is left of the series."""


def find_baseline(values: Floats, workers: int | None) -> Baseline | None:
    cycle = local_cycle(values[:, None])
    offsets = np.arange(_POINTS) * max(round(min(cycle, len(values) / 30) / _POINTS), 1)
    times = spread(complete(values, offsets), _REFERENCES)
    if len(times) < _FEWEST:
        return None
    windows = around(values, times, offsets)
    levels = windows.mean(axis=1)
    shapes, everyone = windows - levels[:, None], np.arange(len(times))
    found, _ = analogues(shapes, times, everyone, workers, len(values) // 20)
    size, fitted = shapes.std(), np.zeros(len(times))
    waves = [count for count in _WAVES if count * _CYCLES_A_WAVE * cycle <= len(values)] or [0]
    for attempt in range(_ROUNDS):
        offsets_seen = levels - np.median((levels - fitted)[found], axis=1)
        steps = _steps(offsets_seen, size) if attempt else np.empty(0, np.int64)
        design = _design(times, times[steps], waves[-1], len(values))
        weights = _robust_fit(
            design, offsets_seen, [len(steps) + 3 + count for count in waves], cycle / len(values)
        )
        fitted = design @ weights
        scatter = typical_size(offsets_seen - fitted) * (1 if attempt == _ROUNDS - 1 else 1 / 4)
        # Each shift must pay its way: visits to a lobe pass for many small ones.
        least = CALIBRATION.least_baseline * size * max(len(steps) / 2, 1)
        if fitted.std() < max(CALIBRATION.baseline_scatters * scatter, least):
            return None
    middles = times[steps] + offsets[-1] // 2
    baseline = _curve(len(values), middles, offsets[-1] // 2, weights, waves[-1])
    reach = offsets[-1] + 3 * len(values) // len(times)
    smooth = design[:, len(steps) :] @ weights[len(steps) :]
    return Baseline(baseline, (middles - reach, middles + reach), float(smooth.std() / size))


def _design(times: Ints, steps: Ints, waves: int, length: int) -> Floats:
    share = times[:, None] / length
    cosines = np.cos(np.pi * share * np.arange(1, waves + 1))
    return np.hstack([times[:, None] >= steps, (share - 0.5) ** np.arange(3), cosines])


def _curve(length: int, steps: Ints, lead: int, weights: Floats, waves: int) -> Floats:
    knots = np.linspace(-lead, length - lead, 2000).astype(np.int64)
    smooth = _design(knots, steps[:0], waves, length) @ weights[len(steps) :]
    jumps = np.cumsum(np.bincount(steps, weights[: len(steps)], length))
    return np.interp(np.arange(length), knots + lead, smooth) + jumps[:length]


def _robust_fit(design: Floats, targets: Floats, sizes: list[int], cycle_share: float) -> Floats:
    """The weights of the first few columns: as many, among `sizes`, as pay their way."""
    kept, best = np.ones(len(targets), bool), np.zeros(design.shape[1])
    independent = min(1 / cycle_share, len(targets))
    for _ in range(3):
        rows = design[kept]
        gram, pull = rows.T @ rows, rows.T @ targets[kept]
        gram += 1e-9 * len(targets) * np.eye(len(gram))
        fits = [np.linalg.solve(gram[:size, :size], pull[:size]) for size in sizes]
        rests = [targets - design[:, : len(fit)] @ fit for fit in fits]
        costs = [
            np.log(typical_size(rest) + 1e-9) + 2 * size / independent
            for rest, size in zip(rests, sizes, strict=True)
        ]
        chosen = int(np.argmin(costs))
        kept = np.abs(rests[chosen]) <= _OUTLIER * typical_size(rests[chosen]) + 1e-9
        best = np.pad(fits[chosen], (0, design.shape[1] - sizes[chosen]))
    return best


def _steps(offsets: Floats, size: float) -> Ints:
    """The references at which the running median jumps."""
    medians = np.median(sliding_window_view(offsets, _SIDE), axis=1)
    jumps = medians[_SIDE:] - medians[:-_SIDE]
    jumps -= np.median(jumps)
    least = max(
        CALIBRATION.spike_sds * 2 * typical_size(jumps), 3 * CALIBRATION.least_baseline * size
    )
    steps = []
    for start, stop in zip(*stretches_of(np.abs(jumps) > least), strict=True):
        if stop - start > _SIDE // 2:
            part = offsets[start : stop + 2 * _SIDE]
            sides = np.sign(part - (medians[start] + medians[stop + _SIDE - 1]) / 2)
            steps.append(start + 1 + int(np.argmin(np.cumsum(sides * np.sign(jumps[start])))))
    return np.unique(np.array(steps, np.int64).clip(max=len(offsets) - 1))
