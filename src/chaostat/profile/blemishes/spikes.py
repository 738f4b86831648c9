"""Single samples that are out of place."""

import numpy as np

from chaostat._core.arrays import Bools, Floats, Ints, marking, stretches_of, typical_size
from chaostat._core.calibration import CALIBRATION
from chaostat._core.vectors import spread
from chaostat.profile.blemishes.analogues import FEWEST_STATES, analogues, around, complete, index

_BOTH_SIDES, _FURTHER_AFTER = np.array([-2, -1, 1, 2]), np.array([-2, -1, 3, 4])
_BEFORE, _ANALOGUES = np.arange(-3, 0), 12
_PROBES = 400
_TAIL = 0.1
_FEW, _RARE = 4, 0.005
_MOST_SENTINELS = 0.4
_SEVERAL = 3
_NEARBY, _MOSTLY_HARD = 50, 0.35
_BEYOND = 0.75  # Of the range, from its middle.
_SMOOTH = 0.1


def sentinels(readings: Floats, workers: int | None) -> Bools:
    """Values far beyond all the others, such as 9999: a few of any size, or many that are equal."""
    marked, present = np.zeros(len(readings), bool), readings[np.isfinite(readings)] / 2
    for sign in (1, -1, 1):  # A wild value on one side hides those on the other.
        ascending = np.sort(sign * present)
        found = _beyond_the_rest(ascending)
        if found is None:
            continue
        beyond = sign * readings / 2 >= found
        if np.count_nonzero(beyond & ~marked) <= max(_FEW, _RARE * len(present)) or (
            found == ascending[-1] and not is_foreseen(readings / 2, beyond, workers)
        ):
            marked |= beyond
            present = present[sign * present < found]
    return marked


def _beyond_the_rest(ascending: Floats) -> float | None:
    """The least value past a gap that neither the range nor the tail below it explains."""
    last = np.arange(int((1 - _MOST_SENTINELS) * len(ascending)), len(ascending) - 1)
    gaps, body = (
        np.diff(ascending)[last],
        ascending[last] - ascending[int(_TAIL * len(ascending)) // 4],
    )
    tail = ascending[last] - ascending[(last * (1 - _TAIL)).astype(np.int64)]
    wide = (
        (body > 0)
        & (gaps / CALIBRATION.sentinel_ranges > body)
        & (gaps / CALIBRATION.sentinel_tails > tail)
    )
    return float(ascending[last[wide.argmax()] + 1]) if wide.any() else None


def is_foreseen(values: Floats, marked: Bools, workers: int | None) -> bool:
    """Whether states like those before the `marked` stretches lead to one too, as signal does."""
    times = complete(values, _BEFORE)
    states = around(np.where(marked, np.nan, values), times, _BEFORE)
    times, states = times[whole := np.isfinite(states).all(axis=1)], states[whole]
    asked = spread(np.flatnonzero(np.isin(times, stretches_of(marked)[0])), _PROBES)
    if len(times) < FEWEST_STATES or not asked.size:
        return True
    found, _ = analogues(states / np.abs(states).max(initial=1e-300), times, asked, workers)
    return bool(marked[times[found]].mean() > CALIBRATION.foreseen_share)


def is_predictable(values: Floats, workers: int | None) -> bool:
    """Whether a sample can be told from those beside it, so that a wrong one would show."""
    judge = _Judge.of(values, _BOTH_SIDES, workers)
    size = typical_size(values[np.isfinite(values)] - np.nanmedian(values))
    return judge is not None and judge.usual < CALIBRATION.predictable_error * size


def spikes(values: Floats, workers: int | None) -> Bools:
    """Samples that differ from those with the same neighbours in time. A neuron's spikes do not."""
    marked = _outlying(values, _BOTH_SIDES, workers)
    if marked.sum() >= _SEVERAL:
        # Two spikes close together hide each other, until one side is read from further off.
        rest = np.where(marked, np.nan, values)
        marked |= _outlying(rest, _FURTHER_AFTER, workers) | _outlying(
            rest, -_FURTHER_AFTER, workers
        )
        # Longer bursts cannot be judged at all, but most lie beyond the samples that could be.
        sound = values[complete(np.where(marked, np.nan, values), _BOTH_SIDES)]
        if len(sound) > len(values) / 2:
            low, high = np.quantile(sound, [_RARE / 2, 1 - _RARE / 2])
            marked |= np.abs(values - (low + high) / 2) > (high - low) * _BEYOND
    return marked & np.isfinite(values)


def _outlying(values: Floats, offsets: Ints, workers: int | None) -> Bools:
    marked, judge = np.zeros(len(values), bool), _Judge.of(values, offsets, workers)
    if judge is None:
        return marked
    times, rest, sd = judge.times, judge.rest, np.nanstd(values)
    least = CALIBRATION.least_spike * sd
    # Where the linear part says much, as in a flow, only what it misses need be looked at.
    is_asked = np.abs(rest) > (least / 2 if typical_size(rest) < _SMOOTH * sd else -1)
    is_asked[judge.probes] = True
    asked = np.flatnonzero(is_asked)
    # Most samples are cleared by their nearest analogue alone.
    suspects = asked[np.abs(judge.misses(asked, 1)[0][:, 0]) > least]
    misses, distances = judge.misses(suspects)
    scatter = np.ptp(np.sort(misses, axis=1)[:, _ANALOGUES // 4 : -_ANALOGUES // 4], axis=1)
    doubts = np.maximum(judge.usual, scatter) + distances[:, _ANALOGUES // 2] / 2
    # Where one state can lead to several values, as at a jump, any of them is in place.
    allowed = np.maximum(CALIBRATION.spike_sds * doubts, least)
    spiked = times[suspects[np.abs(misses).min(axis=1) > allowed]]
    # In a stretch where nothing can be foretold, no one sample is out of place.
    beside = asked[marking(spiked - _NEARBY, spiked + _NEARBY, len(values))[times[asked]]]
    hard = times[beside[np.abs(judge.misses(beside)[0]).min(axis=1) > 2 * judge.usual]]
    nearby = np.searchsorted(hard, spiked + _NEARBY) - np.searchsorted(hard, spiked - _NEARBY)
    marked[spiked[nearby <= 2 * _NEARBY * _MOSTLY_HARD]] = True
    return marked


class _Judge:
    """Foretells the sample at each of `times` from those around it, by a line and by analogues."""

    def __init__(self, values: Floats, times: Ints, offsets: Ints, workers: int | None) -> None:
        states, rest = around(values, times, offsets), values[times] - np.nanmean(values)
        fitted = spread(np.arange(len(times)), 5 * _PROBES)
        centred = states - np.nanmean(values)
        for _ in range(2):  # The linear part is fitted once more without the worst rows.
            slopes = np.linalg.lstsq(centred[fitted], rest[fitted], rcond=1e-6)[0]
            sizes = np.abs(rest[fitted] - centred[fitted] @ slopes)
            fitted = fitted[sizes <= np.quantile(sizes, 1 - _TAIL)]
        self.times, self.rest = times, rest - centred @ slopes
        self._states, self._tree, self._workers = states, index(states, times), workers
        self.probes = spread(np.arange(len(times)), _PROBES)
        self.usual = typical_size(np.median(self.misses(self.probes)[0], axis=1))

    @classmethod
    def of(cls, values: Floats, offsets: Ints, workers: int | None) -> _Judge | None:
        times = complete(values, offsets)
        return cls(values, times, offsets, workers) if len(times) >= FEWEST_STATES else None

    def misses(self, asked: Ints, count: int = _ANALOGUES) -> tuple[Floats, Floats]:
        """By how much each row differs from its nearest analogues, and how far off they lie."""
        found, distances = analogues(
            self._states, self.times, asked, self._workers, count=count, tree=self._tree
        )
        return self.rest[asked, None] - self.rest[found], distances
