"""Setting blemishes aside. The profile proposes them, and the dynamics confirm them."""

from dataclasses import dataclass, replace

import numpy as np

from chaostat._core.arrays import Bools, Floats, Ints, marking, stretches_of
from chaostat._core.calibration import CALIBRATION
from chaostat.linear.interpolation import bridged
from chaostat.profile.blemishes.angles import advances
from chaostat.profile.blemishes.baseline import find_baseline
from chaostat.profile.blemishes.hum import find_hum
from chaostat.profile.blemishes.spikes import is_predictable, sentinels, spikes
from chaostat.profile.blemishes.stretches import clipping, fills, fresh_samples, long_dropouts
from chaostat.profile.profile import Profile
from chaostat.profile.timescale import timescale
from chaostat.recording.recording import Recording, as_recording

# These are corrected over the whole recording, and cost it no samples.
CORRECTIONS = ("drift", "hum", "wrapped angle", "held samples")
_FEWEST_KEPT, _MOST_BRIDGED = 1 / 3, 0.4
_JUDGED, _MIN_PULSE_INTERVAL_COUNT = 20_000, 3
_CLEAR_HARMONIC_ERROR, _MAX_HARMONIC_ERROR = 0.45, 0.85
_HARMONIC_ERROR_FACTOR, _HARMONIC_ERROR_MARGIN = 1.12, 0.012


@dataclass(frozen=True)
class SetAside:
    """Samples `start` to `stop - 1`, which were left out or, for the `CORRECTIONS`, corrected."""

    kind: str
    start: int
    stop: int


@dataclass(frozen=True, eq=False)
class Cleaned:
    recording: Recording
    set_aside: tuple[SetAside, ...] = ()
    stride: float = 1.0
    """The original's samples for each of `recording`'s. It is above 1 where they were held."""


def cleaned(recording: Recording, workers: int | None) -> Cleaned:
    if recording.channels == 1:
        return _Cleaner(recording, workers).run(may_thin=True)
    parts = [
        _Cleaner(as_recording(column, nan_policy="omit"), workers).run(may_thin=False)
        for column in recording.readings.T
    ]
    set_aside = {each for part in parts for each in part.set_aside}
    joined = Recording.of_channels([part.recording for part in parts])
    return Cleaned(joined, tuple(sorted(set_aside, key=_in_order)))


def _in_order(each: SetAside) -> tuple[int, int, str]:
    return each.start, each.stop, each.kind


class _Cleaner:
    """Works through one channel, the grossest faults first."""

    def __init__(self, recording: Recording, workers: int | None) -> None:
        self.recording, self.workers = recording, workers
        self.length = len(recording.values)
        self.places: Ints = np.arange(self.length + 1)
        """Where each sample, and the end, lies in the original."""
        self.set_aside: list[SetAside] = []

    @property
    def values(self) -> Floats:
        return self.recording.values[:, 0]

    def run(self, may_thin: bool) -> Cleaned:
        self._drop_sentinels()
        if may_thin and (fresh := fresh_samples(self.values)) is not None:
            self.recording = self.recording.edited(self.values[fresh])
            self.places = np.append(fresh, self.length)
            self.set_aside.append(SetAside("held samples", 0, self.length))
        self._drop("dropout", long_dropouts(self.values))
        self._correct("wrapped angle", advances(self.values))
        if is_predictable(self.values, self.workers):
            self._drop("clipping", clipping(self.values, self.recording.step))
            self._drop("dropout", fills(self.values, self.recording.step, 1, self.workers))
            self._drop("straight fill", fills(self.values, self.recording.step, 2, self.workers))
            if not _is_evenly_spaced(marked := spikes(self.values, self.workers)):
                self._drop("spike", marked)
        self._bridge()
        self._remove_hum_and_baseline()
        stride = self.length / len(self.values)
        return Cleaned(self.recording, tuple(sorted(self.set_aside, key=_in_order)), stride)

    def _drop_sentinels(self) -> None:
        # They are found among the readings, as a wild one leaves the scaled values no precision.
        readings = self.recording.readings.astype(np.float64)
        marked = sentinels(readings, self.workers)
        if marked.any() and not _is_evenly_spaced(marked):
            rest = as_recording(np.where(marked, np.nan, readings), nan_policy="omit")
            self.recording = replace(rest, readings=self.recording.readings)
            self._note("sentinel", marked)

    def _drop(self, kind: str, marked: Bools) -> None:
        kept = self.values[~marked & np.isfinite(self.values)]
        if marked.any() and len(kept) > _FEWEST_KEPT * self.recording.present and np.ptp(kept):
            self._note(kind, marked & np.isfinite(self.values))
            self.recording = self.recording.edited(np.where(marked, np.nan, self.values))

    def _note(self, kind: str, marked: Bools) -> None:
        starts, stops = (self.places[at].tolist() for at in stretches_of(marked))
        self.set_aside += [SetAside(kind, *pair) for pair in zip(starts, stops, strict=True)]

    def _bridge(self) -> None:
        """A flow's windows are long, and scattered gaps would leave few of them whole."""
        dropped = np.isnan(self.values)
        if not 0 < dropped.mean() < _MOST_BRIDGED:
            return
        if not (scale := timescale(self.recording.values)).is_flow:
            return
        values = bridged(self.values, scale.cycle)
        if step := self.recording.step:
            values = np.where(dropped, np.rint(values / step) * step, values)
        self.recording = self.recording.edited(values)

    def _remove_hum_and_baseline(self) -> None:
        """Either can hide the dynamics that would confirm the other, so both are judged at once."""
        values, kinds = self.values, []
        if (hum := find_hum(values, self.workers)) is not None:
            values, kinds = values - hum, ["hum"]
        shifts = np.zeros(len(values), bool)
        if baseline := find_baseline(values, self.workers):
            shifts = marking(*baseline.shifts, len(values))
            values = np.where(shifts, np.nan, values - baseline.values)
            kinds += ["drift"] * (baseline.drift > CALIBRATION.least_baseline or not shifts.any())
        if (kinds or baseline) and self._confirms(values, allow_rhythm=baseline is not None):
            self.recording = self.recording.edited(values)
            self.set_aside += [SetAside(kind, 0, self.length) for kind in kinds]
            self._note("level shift", shifts)

    def _correct(self, kind: str, values: Floats | None) -> None:
        if values is not None and self._confirms(values, allow_rhythm=False):
            self.recording = self.recording.edited(values)
            self.set_aside.append(SetAside(kind, 0, self.length))

    def _confirms(self, values: Floats, allow_rhythm: bool) -> bool:
        """A correction must bring dynamics to light. The wandering of a noise is its own.

        So is one tone among others, unless `allow_rhythm` is set.
        """
        if not np.nanstd(values) > 1e-6:
            return False
        profile = Profile(self.recording.edited(values).excerpt(_JUDGED), workers=self.workers)
        return allow_rhythm if _is_periodic(profile) else profile.skill.is_nonlinear


def _is_evenly_spaced(marked: Bools) -> bool:
    """True if the marked runs recur with one period, to within a sample, as real pulses do."""
    intervals = np.diff(stretches_of(marked)[0])
    return len(intervals) >= _MIN_PULSE_INTERVAL_COUNT and bool(np.ptp(intervals) <= 1)


def _is_periodic(profile: Profile) -> bool:
    """True if harmonics predict the last quarter well, or as well as a model predicts one step."""
    error = profile.rhythm.forecast_error
    if not _CLEAR_HARMONIC_ERROR < error < _MAX_HARMONIC_ERROR:
        return error < _MAX_HARMONIC_ERROR
    step_error = np.fmin(profile.autoregression_error, profile.skill.rms_error / profile.sd)
    return bool(error < _HARMONIC_ERROR_FACTOR * step_error + _HARMONIC_ERROR_MARGIN)
