"""Stretches that an instrument or a program filled in: flat, straight, clipped or held."""

import math

import numpy as np

from chaostat._core.arrays import Bools, Floats, Ints, marking, stretches_of
from chaostat._core.calibration import CALIBRATION
from chaostat._core.vectors import spread
from chaostat.profile.blemishes.analogues import FEWEST_STATES, analogues, around, complete

_BEFORE = np.arange(-3, 0)
_EXACT = 1e-9
_FEWEST_LEVELS, _LEVELS_SAMPLE = 20, 20_000
_LONG, _LONGER_THAN_USUAL = 50, 30
_CHANCE = 1e-3  # Of one false stretch in the whole series.
_JUDGED_POINTS = 7
_HELD_SHARE, _LEAST_HOLD = 0.9, 1.3
_NEXT_LEVELS = 0.02  # Of the range.
_CROWDED = 0.25


def _runs(values: Floats) -> tuple[Ints, Ints]:
    """The start and the length of each run of equal values."""
    starts = np.append(0, np.flatnonzero(values[1:] != values[:-1]) + 1)
    return starts, np.diff(starts, append=len(values))


def _levels(values: Floats) -> Floats:
    return np.unique(values[spread(np.flatnonzero(np.isfinite(values)), _LEVELS_SAMPLE)])


def fresh_samples(values: Floats) -> Ints | None:
    """If every reading is held for about as many samples, the first sample of each."""
    starts, lengths = _runs(values)
    usual = lengths[np.isfinite(values[starts]) & (lengths <= np.median(lengths) + 1)]
    if len(usual) < FEWEST_STATES / 2 or (hold := usual.mean()) < _LEAST_HOLD:
        return None
    # Two readings in a row may be equal by chance, and one run then stands for both.
    readings = np.maximum(np.rint(lengths / hold), 1).astype(np.int64)
    even = np.abs(lengths - readings * hold) < 1
    steps = np.abs(np.diff(values[starts]))
    # A slow series on a coarse grid has runs too, but it moves by one level at a time.
    jumps = np.nanmedian(steps) > 2.5 * np.nanmin(steps)
    if even.mean() < _HELD_SHARE or (readings == 1).mean() < 2 / 3 or not jumps:
        return None
    if (
        hold < 2
        and np.mean((lengths[1:] == 1) & (lengths[:-1] == 1)) > max(2 * (2 - hold) - 1, 0) + 0.05
    ):
        return None  # A clock spreads the longer runs evenly, and chance does not.
    edges = np.append(0, np.cumsum(readings))
    return np.interp(np.arange(edges[-1]), edges, np.append(starts, len(values))).astype(np.int64)


def long_dropouts(values: Floats) -> Bools:
    """Flat stretches that are far longer than the series' usual ones."""
    _, lengths = _runs(values)
    flats = lengths[lengths > 1]
    # Where flat spells are the rule, as dry ones are in rainfall, a long one is no surprise.
    usual = (
        np.quantile(flats if len(flats) > _LONG else lengths, 0.75) if len(lengths) > 7 else np.inf
    )
    return np.repeat(lengths > max(_LONG, _LONGER_THAN_USUAL * usual), lengths)


def fills(values: Floats, step: float, order: int, workers: int | None) -> Bools:
    """Flat stretches (`order` 1) or straight ones (2), beyond what chance and dynamics give."""
    nothing = np.zeros(len(values), bool)
    bends = np.abs(np.diff(values, order))
    # Values that were converted from other units skip levels of their grid.
    step = step and max(step, float(np.median(np.diff(_levels(values)))))
    # Rounding leaves a flat stretch flat, and bends a straight one by up to a step.
    tolerance, band = (order - 1) * step + _EXACT, 2 * max(step, _EXACT)
    level = bends <= tolerance
    if not level.any() or len(_levels(values)) < _FEWEST_LEVELS:
        return nothing
    beside = np.mean(~level & (bends <= tolerance + band)) * (2 * order - 1) / 4
    chance = max(beside / max(1 - level.mean(), beside, 1e-9), 1 / len(values) ** 2)
    excess = level.sum() > CALIBRATION.fill_excess * (beside * len(values) + 1)
    shortest = 1 if excess else math.log(_CHANCE / len(values)) / math.log(min(chance, 0.9))
    starts, stops = stretches_of(level)
    # A smooth series eases into a flat or straight course, and a fill meets it at an angle.
    kinks = np.fmax(bends.take(starts - 1, mode="clip"), bends.take(stops, mode="clip"))
    proposed = (stops - starts >= shortest) & ~(kinks <= 2 * band)
    starts, stops = starts[proposed], stops[proposed] + order
    times = complete(values, _BEFORE)
    starts, stops = starts[known := np.isin(starts, times)], stops[known]
    if len(times) < FEWEST_STATES or not starts.size:
        return nothing
    found, _ = analogues(
        around(values, times, _BEFORE), times, np.searchsorted(times, starts), workers
    )
    shares = np.linspace(0, 1, _JUDGED_POINTS)
    offsets = np.rint((stops - starts - 1)[:, None] * shares).astype(np.int64)
    courses = values.take(times[found][:, :, None] + offsets[:, None], mode="clip")
    along = (offsets / offsets[:, -1:])[:, None] * (order - 1)
    lines = courses[:, :, :1] + along * (courses[:, :, -1:] - courses[:, :, :1])
    strays = np.sort(np.nan_to_num(np.abs(courses - lines).max(axis=2), nan=np.inf), axis=1)
    # It is signal if similar states go on to be as flat or straight, or nearly so.
    alike = np.mean(strays <= tolerance + step, axis=1)
    if np.average(alike, weights=(stops - starts - order) ** 2) > CALIBRATION.foreseen_share:
        return nothing
    odd = strays[:, 1] > max(CALIBRATION.least_fill * np.nanstd(values), 2 * band)
    return marking(starts[odd] + order - 1, stops[odd] - order + 1, len(values))


def clipping(values: Floats, step: float) -> Bools:
    """Piles at an extreme that the levels next to it do not lead up to."""
    marked, present = np.zeros(len(values), bool), np.count_nonzero(np.isfinite(values))
    if len(_levels(values)) < _FEWEST_LEVELS:
        return marked
    for extreme in (np.nanmin(values), np.nanmax(values)):
        distances, width = np.abs(values - extreme), max(_NEXT_LEVELS, 2 * step)
        pile, beside = (
            distances == 0,
            np.count_nonzero((distances > 0) & (distances <= width * (1 + _EXACT))),
        )
        # Populations and rainfall crowd against a floor that is their own.
        if np.nanmedian(distances) < _CROWDED or pile.sum() > CALIBRATION.most_clipped * present:
            continue
        expected = (beside + 1) * max(step, width / 8) / width
        # A wave that levels off by itself creeps up to its extreme.
        changes = np.abs(np.diff(values))
        edges = changes[(pile[1:] != pile[:-1]) & np.isfinite(changes)]
        abrupt = edges.size and np.median(edges) > max(1.5 * step, np.nanmedian(changes) / 5)
        if (
            abrupt
            and beside
            and pile.sum() > CALIBRATION.clipping_excess * expected + _FEWEST_LEVELS / 2
        ):
            marked |= pile
    return marked
