"""From ordered times to the sampling step and the steps that are absent."""

import math
from dataclasses import dataclass

import numpy as np

from chaostat._core.arrays import Array, Bools, Floats, Ints
from chaostat._core.threads import spans

# As shares of the step. Months of unequal length stay inside the first.
_TOLERANCE = 0.2
_MOST_JITTER = 0.8
_MOST_SCATTER = 0.02
_EXACT = 1e-3
_SKIPPING = 1.5 + 1e-6
# As shares of all steps.
_MOST_ODD = 0.05
_MOST_INTERRUPTED = 0.1
_MOST_HOLIDAYS = 0.08
_LEAST_UNBROKEN = 0.25
_LONGEST_HOLIDAY = 4
_FEWEST_FOR_JITTER = 20
_PIECE = 1 << 15


@dataclass(frozen=True)
class Sampling:
    dt: float | None
    """None where the times are uneven, or all alike."""
    absent: Ints | None = None
    """How many samples are missing after each row but the last."""
    note: str | None = None


def is_even(times: Array) -> bool:
    """Say whether the times advance, either way, by one step throughout."""
    if times.size < 2 or times[-1] == times[0]:
        return False
    step, low, high = _straight_line(times)
    return max(high, -low) <= _TOLERANCE * abs(step)


def is_mostly_even(times: Array) -> bool:
    """Say whether most steps are one and the same, as on a clock that skips or restarts."""
    steps = np.diff(times[:_PIECE])
    usual = np.median(steps) if steps.size else 0
    return bool(usual and np.mean(np.abs(steps - usual) <= 0.01 * abs(usual)) > 0.6)


def sampling(times: Array, unit: str | None) -> Sampling:
    if times[-1] == times[0]:
        return Sampling(None)
    mean, low, high = _straight_line(times)
    straight = _simplest(mean, (high - low) / (times.size - 1))
    if max(high, -low) <= _TOLERANCE * mean:
        return Sampling(straight)
    steps = np.diff(times).astype(np.float64, copy=False)
    tick = _tick(steps[steps > 0])
    if unit == "day" and abs(tick - 1) <= _TOLERANCE and (working := _working_days(times)):
        return working
    is_near_line = times.size >= _FEWEST_FOR_JITTER and high - low <= _MOST_JITTER * mean
    if (is_near_line and not _skips_whole_ticks(steps, tick, unit)) or _loses_digits(
        steps, high - low
    ):
        return Sampling(straight, note="The times jitter or are rounded, about an even clock.")
    return _with_absences(steps, tick)


def _straight_line(times: Array) -> tuple[float, float, float]:
    """The mean step, and the furthest that the times fall below and above its line."""
    step = (times[-1].item() - times[0].item()) / (times.size - 1)
    ramp, low, high = step * np.arange(min(times.size, _PIECE)), 0.0, 0.0
    for start, stop in spans(times.size, _PIECE):
        off = times[start:stop] - times[0] - ramp[: stop - start]
        low, high = min(low, off.min() - step * start), max(high, off.max() - step * start)
    return step, float(low), float(high)


def _tick(steps: Floats) -> float:
    """The clock's own step: the median or, where most steps skip, the shortest and commonest."""
    ticks = steps / steps.min()
    single, double = (np.mean(np.abs(ticks - count) < _EXACT) for count in (1, 2))
    if single > max(double, _LEAST_UNBROKEN) and np.abs(ticks - np.rint(ticks)).max() < _EXACT:
        return float(steps.min())
    return float(np.quantile(steps, 0.5, method="lower"))


def _skips_whole_ticks(steps: Floats, tick: float, unit: str | None) -> bool:
    """Steps of 1, 1, 2 in a timer's last digit come from rounding. Days, or 5, 5, 10, do not."""
    digit = math.log10(tick)
    is_timer = digit < -_EXACT or unit in ("s", "ms", "µs", "ns")
    if is_timer and abs(digit - round(digit)) < _EXACT:
        return False
    return bool(np.abs(steps / tick - np.rint(steps / tick)).max() < _EXACT)


def _loses_digits(steps: Floats, spread: float) -> bool:
    """Times kept to six significant digits, say, grow too coarse to tell the later rows apart."""
    longest = steps.max()
    is_usual = np.count_nonzero(steps > (1 - _EXACT) * longest) >= _FEWEST_FOR_JITTER
    return bool(is_usual and steps.min() == 0 and spread <= 2 * longest)


def _with_absences(steps: Floats, tick: float) -> Sampling:
    skips = steps > _SKIPPING * tick
    changes = np.flatnonzero(steps)
    if is_coarse := changes.size < (1 - _MOST_ODD) * steps.size:  # Several rows to a time stamp.
        step = tick * (changes.size - 1) / max(changes[-1] - changes[0], 1) or tick
    else:
        # A stamp that is merely late is made up for by its neighbours.
        step = float(steps[~skips].mean())
        delays = np.convolve(steps - step, np.ones(5))[2:-2]
        skips = (steps > _SKIPPING * step) & (delays > step / 2)
        step = float(steps[~skips].mean())
    usual = tick if is_coarse else step
    absent = np.where(skips, np.clip(np.rint((steps - usual) / step), 1, 2**53), 0)
    errors = np.abs(steps / step - 1 - absent)
    odd = np.count_nonzero(errors > _TOLERANCE)
    drift = _drift(np.where(skips, usual, steps) - step, skips)
    keeps_time = drift <= usual * (1 + is_coarse)
    if odd <= _MOST_ODD * steps.size:  # A logger's small errors may add up. A heart's are larger.
        is_clock = keeps_time or np.median(errors) <= _MOST_SCATTER
    else:
        is_clock = keeps_time and skips.mean() <= _MOST_INTERRUPTED
    if not is_clock:
        return Sampling(None)
    note = f"Irregular time steps: {odd:,} of {steps.size:,} lie off the clock, and are rounded."
    return Sampling(
        _simplest(step, 0 if is_coarse else drift / steps.size),
        absent.astype(np.int64) if skips.any() else None,
        "Several rows share each time, and are spread evenly over it."
        if is_coarse
        else (note if odd else None),
    )


def _drift(errors: Floats, skips: Bools) -> float:
    """The furthest that any unbroken stretch wanders about its even clock."""
    path, starts = np.cumulative_sum(errors, include_initial=True), np.flatnonzero(skips) + 1
    starts = np.r_[0, starts]
    return float((np.maximum.reduceat(path, starts) - np.minimum.reduceat(path, starts)).max())


def _working_days(times: Array) -> Sampling | None:
    """A calendar that leaves out the same days of every week, and a few holidays."""
    days = np.rint(times - times[0]).astype(np.int64)
    counts = np.bincount(days % 7, minlength=7)
    works = counts > 0.1 * np.median(counts)
    if days[-1] < 14 or not 4 <= works.sum() < 7 or not np.diff(days).all():
        return None
    numbers = days // 7 * works.sum() + np.cumsum(works)[days % 7]
    absent = np.maximum(np.diff(numbers) - 1, 0)
    holidays = absent * (absent <= _LONGEST_HOLIDAY)
    skipped = "weekends"
    if 0 < holidays.sum() <= max(_MOST_HOLIDAYS * days.size, _LONGEST_HOLIDAY):
        absent, skipped = absent - holidays, f"weekends and {holidays.sum():,} holidays"
    note = f"The calendar skips {skipped}, so time is counted in working days."
    return Sampling(1.0, absent if absent.any() else None, note)


def _simplest(step: float, doubt: float) -> float:
    """The number of fewest digits that the times cannot tell from `step`."""
    rounded = [float(f"{step:.{digits}g}") for digits in range(1, 11)]
    return next((value for value in rounded if abs(value - step) <= 1.1 * doubt), rounded[-1])
