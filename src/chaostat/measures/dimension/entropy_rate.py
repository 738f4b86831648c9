"""The correlation entropy K2: how fast pairs of close stretches cease to be close."""

import math
from dataclasses import dataclass, field, replace

import numpy as np

from chaostat._core.arrays import Floats, Ints
from chaostat._core.vectors import delay_vectors, spread, unbroken_starts
from chaostat.measures.lyapunov.estimate import LyapunovRecord
from chaostat.measures.regions import slope
from chaostat.measures.wording import describe, time_unit
from chaostat.neighbors.pairs import count_pairs
from chaostat.profile.profile import FEWEST_STATES, Profile
from chaostat.recording.recording import MOST_COORDINATES

_STATES = 4000
_FEWEST_PAIRS = 100


@dataclass(frozen=True, repr=False)
class EntropyRateRecord:
    value: float = math.nan
    """In nats per unit of time, in which a sample lasts `dt`."""
    reason: str | None = None
    dt: float = 1.0
    theiler: int = 0
    radius: float = math.nan
    """In the Chebyshev norm and the recording's units."""
    durations: Floats = field(default_factory=lambda: np.empty(0))
    """The lengths of the stretches compared, in units of time."""
    sums: Floats = field(default_factory=lambda: np.empty(0))
    """The share of pairs within `radius` throughout each duration."""
    samples: int = 0
    subsampled: bool = False

    def __float__(self) -> float:
        return self.value

    def __repr__(self) -> str:
        settings = "The motion is regular."
        if len(self.durations):
            settings = (
                f"radius {self.radius:.3g}; stretches of {self.durations[0]:.3g} to "
                f"{self.durations[-1]:.3g}; theiler={self.theiler}"
            )
        return describe(
            "Correlation entropy K2", self, f"{self.value:.4g} {time_unit(self.dt)}", [settings]
        )


def entropy_rate_of(profile: Profile, largest: LyapunovRecord, dt: float) -> EntropyRateRecord:
    """`largest` is the exponent per sample."""
    pace, series, workers = profile.pace, profile.series, profile.workers
    record = EntropyRateRecord(
        reason=largest.reason, dt=dt, theiler=profile.theiler, samples=profile.signal.present,
        subsampled=profile.subsampled,
    )  # fmt: skip
    if largest.reason:
        return replace(record, value=0.0, reason=None) if largest.regular else record
    too_few = replace(record, reason="Too few pairs of stretches stay close for long enough.")
    if largest.value <= 0:
        return too_few
    # The rate settles once the stretches outlast a few e-folding times.
    folds = np.linspace(2.0, 5.5, 6) if pace.flow else np.linspace(3.8, 8, 5)
    steps = folds / largest.value / pace.interval
    most = min(64, MOST_COORDINATES // series.shape[1])
    delay = max(pace.steps(1 / 8) if pace.flow else 1, math.ceil(steps[-1] / most))
    dims = np.maximum(np.rint(steps / delay), profile.dim + np.arange(len(steps))).astype(np.int64)
    rows = spread(unbroken_starts(series, dims[-1] * delay), _STATES)
    if len(rows) < FEWEST_STATES:
        return too_few
    deviation = math.sqrt(np.nanvar(series, axis=0).mean())
    least = max((0.6 if pace.flow else 0.15) * deviation, 6 * profile.noise)
    theiler = round(profile.theiler / pace.interval)

    def tally(dim: int, radii: Floats) -> tuple[Ints, int]:
        vectors = delay_vectors(series, dim, delay)
        return count_pairs(vectors, rows, radii, theiler, "chebyshev", workers)

    radii = least * np.array([1, 1.5, 2.25])
    counts, pairs = tally(dims[-1], radii)
    radius = radii[(counts >= _FEWEST_PAIRS) & (radii < 1.5 * deviation)][:1]
    if not radius.size:
        return too_few
    durations = dims * delay * pace.interval * dt
    sums = np.array([tally(dim, radius)[0][0] for dim in dims]) / pairs
    logs = np.log(sums)
    if pace.flow:
        # Pairs also drift out of step along the orbit, which is no entropy. It is taken to cost
        # the square root of the duration, as diffusion would.
        logs += np.log(durations) / 2
    return replace(
        record, value=-slope(durations, logs), radius=float(profile.signal.from_unit(radius[0])),
        durations=durations, sums=sums,
    )  # fmt: skip
