"""What an analysis keeps of the series itself, so that it can be drawn without the recording.

These are small pictures of a bounded excerpt. The kernels of `measures.recurrence` serve whole
recordings, and would add seconds of compiling to every first analysis.
"""

from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from chaostat._core.arrays import Floats, Ints
from chaostat.analysis.record import Recurrences
from chaostat.analysis.segmentation import Segmentation
from chaostat.profile.events import find_events
from chaostat.recording.recording import Recording

EXCERPT = 3000
_ENVELOPE_BINS = 600
_NEARLY_AS_FULL = 0.9
_PLOT_DELAY_CYCLES = 1 / 6
_FEWEST_PEAKS = 20
_FEWEST_STATES, _MOST_STATES, _STATES_A_CYCLE, _RECURRENCE_RATE = 50, 240, 10, 0.05


def sketch(recording: Recording, segmentation: Segmentation) -> dict[str, Any]:
    """The fields of an `AnalysisRecord` that are there to be drawn."""
    segment = segmentation.longest
    regime = next(each for each in segmentation.segments if each.analysis is segment)
    found, scaled = segment.findings, segment.profile.recording.scaled
    first = _fullest_start(scaled.values)
    excerpt = scaled.values[first : first + EXCERPT]
    delay = max(round(found.cycle * _PLOT_DELAY_CYCLES), 1) if found.flow else 1
    peaks = recurrences = None
    if segment.verdict == "regular" or segment.is_nonlinear:
        step = max(round(found.cycle / _STATES_A_CYCLE), 1) if found.flow else 1
        recurrences = _recurrences(excerpt, 3 if found.flow else 2, delay, step)
        # Of a map, the delay plot is the return map.
        if segment.profile.oscillates:
            peaks = _peak_pairs(excerpt, found.cycle, segment.profile.noise)
    envelope, missing = _overview(recording)
    return {
        "envelope": envelope,
        "missing": missing,
        "excerpt": scaled.restore(excerpt),
        "excerpt_start": regime.start + int(first * segmentation.stride),
        "plot_delay": delay,
        "peak_pairs": None if peaks is None else scaled.restore(peaks),
        "recurrences": recurrences,
    }


def bin_edges(length: int, bins: int) -> Ints:
    return np.arange(bins + 1) * length // bins


def _overview(recording: Recording) -> tuple[Floats, Ints]:
    gaps = np.isnan(recording.values[:, 0])
    series = recording.readings.reshape(len(gaps), -1)[:, 0]
    series = np.where(gaps, np.nan, series) if gaps.any() else series
    starts = bin_edges(len(gaps), min(len(gaps), _ENVELOPE_BINS))[:-1]
    extremes = np.column_stack([each.reduceat(series, starts) for each in (np.fmin, np.fmax)])
    places = np.searchsorted(starts, np.flatnonzero(gaps), "right") - 1
    return extremes.astype(float), np.bincount(places, minlength=len(starts))


def _fullest_start(values: Floats) -> int:
    """The first value whose excerpt has about as few gaps as any."""
    if not np.isnan(values[:EXCERPT]).any():
        return 0
    present = np.flatnonzero(~np.isnan(values))
    tried = present[:: len(present) // EXCERPT + 1]
    counts = np.searchsorted(present, tried + EXCERPT) - np.searchsorted(present, tried)
    return int(tried[np.argmax(counts >= _NEARLY_AS_FULL * counts.max())])


def _peak_pairs(excerpt: Floats, cycle: float, noise: float) -> Floats | None:
    peaks = find_events(excerpt[:, None], cycle, noise).traits[:, 2]
    pairs = np.column_stack([peaks[:-1], peaks[1:]])
    pairs = pairs[np.isfinite(pairs).all(axis=1)]
    return pairs if len(pairs) >= _FEWEST_PEAKS else None


def _recurrences(excerpt: Floats, dim: int, delay: int, step: int) -> Recurrences | None:
    span = (dim - 1) * delay + 1
    if len(excerpt) < span + _FEWEST_STATES * step:
        return None
    states = sliding_window_view(excerpt, span)[::step, ::delay][:_MOST_STATES]
    whole = np.flatnonzero(np.isfinite(states).all(axis=1))
    if len(whole) < _FEWEST_STATES:
        return None
    earlier, later = (whole[each] for each in np.triu_indices(len(whole), 1))
    distances = np.max([np.abs(each[earlier] - each[later]) for each in states.T], axis=0)
    # The margin settles equal distances alike in any units.
    near = distances <= np.quantile(distances, _RECURRENCE_RATE, method="lower") + 1e-12
    return Recurrences(len(states), step, np.column_stack([earlier[near], later[near]]))
