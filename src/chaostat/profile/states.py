"""States for the automatic estimates: windows of the series, filtered if it is a flow."""

import math
from dataclasses import dataclass

import numpy as np

from chaostat._core.arrays import Floats, Ints
from chaostat._core.threads import spans
from chaostat._core.vectors import delay_vectors, spread, unbroken_starts
from chaostat.recording.recording import Recording

# A flow is resampled to between this many samples a cycle and twice as many.
_SAMPLES_A_CYCLE = 22
_SINC_REACH = 6
# Longer series are cut down to a few stretches that hold this many states in all.
MOST_STATES = 200_000


@dataclass(frozen=True)
class Pace:
    """How a series is resampled before it is embedded."""

    flow: bool
    cycle: float
    """In samples of the recording."""
    up: int = 1
    """Each sample becomes this many, by interpolation."""
    down: int = 1
    """This many samples are averaged into one."""

    @classmethod
    def of_flow(cls, cycle: float) -> Pace:
        share = cycle / _SAMPLES_A_CYCLE
        return cls(True, cycle, math.ceil(1 / share), max(math.floor(share), 1))

    @property
    def interval(self) -> float:
        """The recording's samples from one state to the next."""
        return self.down / self.up

    def steps(self, cycles: float) -> int:
        return max(round(cycles * self.cycle / self.interval), 1)


@dataclass(frozen=True)
class Reconstruction:
    """Everything needed to turn a series into states. `dim` and `delay` count resampled steps."""

    pace: Pace
    dim: int
    delay: int = 1
    components: int | None = None
    """How many principal components of each window are kept. None keeps the window as it is."""

    @property
    def span(self) -> int:
        return (self.dim - 1) * self.delay + 1

    @property
    def plain(self) -> tuple[int, int]:
        """The dimension and delay of the plain delay vectors that see the same window."""
        if self.components is None:
            return self.dim, self.delay
        window = self.span * self.pace.interval
        delay = max(round(window / self.components), 1)
        return max(round(window / delay), 2), delay


@dataclass(frozen=True)
class States:
    reconstruction: Reconstruction
    series: Floats
    """The resampled series. State `t` is the window that starts at its row `t`."""
    points: Floats
    """Scaled to a total variance of 1. Rows that touch a gap are NaN."""
    size: float
    """What a distance of 1 between points is as a root mean square over a window of `series`."""

    def rows(self, ahead: int = 0) -> Ints:
        """The states that can be followed for `ahead` steps."""
        return unbroken_starts(self.series, self.reconstruction.span + ahead)

    def blur(self, noise: float) -> float:
        """The standard deviation that white noise in the recording leaves in each coordinate."""
        plan = self.reconstruction
        samples = plan.span * plan.pace.interval if plan.components else plan.dim
        return noise / self.size / math.sqrt(max(samples, 1) * self.series.shape[1])


def resample(signal: Recording, pace: Pace) -> Floats:
    values = signal.values
    if signal.step and not pace.flow:
        # Spreading rounded values over their cells, alike on every call, parts equal states.
        values = values + signal.step * (np.random.default_rng(0).random(values.shape) - 0.5)
    if pace.down > 1:
        whole = len(values) // pace.down
        values = values[: whole * pace.down].reshape(whole, pace.down, -1).mean(axis=1)
    if pace.up == 1 or len(values) <= 2 * _SINC_REACH:
        return values
    offsets = np.arange(1 - _SINC_REACH, _SINC_REACH + 1)[:, None] - np.arange(pace.up) / pace.up
    taps = np.sinc(offsets) * np.i0(7 * np.sqrt(1 - (offsets / _SINC_REACH) ** 2))
    taps /= taps.sum(axis=0)
    return np.column_stack(
        [_project(delay_vectors(column, len(taps), 1), taps).ravel() for column in values.T]
    )


def reconstruct(series: Floats, plan: Reconstruction) -> States:
    """Embed a series from `resample`. It must hold some windows without gaps."""
    windows = delay_vectors(series, plan.dim, plan.delay)
    sample = windows[spread(unbroken_starts(series, plan.span), 2000)]
    mean = sample.mean(axis=0)
    sample -= mean
    size = max(math.sqrt(np.mean(sample**2)), 1e-100)
    scale = 1 / (size * math.sqrt(windows.shape[1]))
    if plan.components is None:
        return States(plan, series, (windows - mean) * scale, size)
    axes = np.linalg.eigh(sample.T @ sample)[1][:, ::-1][:, : plan.components] * scale
    return States(plan, series, _project(windows, axes) - mean @ axes, size)


def _project(windows: Floats, axes: Floats) -> Floats:
    """Multiply in pieces, as overlapping windows must be copied first."""
    pieces = spans(len(windows), 2048)
    return np.vstack([np.ascontiguousarray(windows[start:stop]) @ axes for start, stop in pieces])
