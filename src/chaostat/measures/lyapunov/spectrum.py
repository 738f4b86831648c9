"""The Lyapunov spectrum, from Jacobians within the attractor's own tangent spaces.

A large embedding has directions in which the data do not extend, and exponents that mean nothing.
Each neighbourhood is therefore cut down to as many principal axes as the attractor fills.
"""

import math
from dataclasses import dataclass

import numpy as np

from chaostat._core.arrays import Floats
from chaostat._core.blas import serial_blas
from chaostat._core.jit import kernel
from chaostat.measures.dimension.estimate import dimension_of
from chaostat.measures.lyapunov.estimate import LyapunovRecord
from chaostat.measures.lyapunov.tangents import orbit_rows
from chaostat.measures.wording import describe, time_unit
from chaostat.models.state_space.fitting import fit_state_space
from chaostat.models.state_space.model import Hyperparameters
from chaostat.models.state_space.training_data import TrainingData
from chaostat.neighbors.polynomial import fit_polynomials, term_count
from chaostat.neighbors.search import nearest
from chaostat.neighbors.tree import build_tree
from chaostat.profile.profile import Profile
from chaostat.profile.states import States
from chaostat.systems.spectrum import orthonormalize

MOST_EXPONENTS = 6
_STEPS = 4000
_MAX_FITTED_SAMPLES, _CENTER_COUNT, _LENGTH_SCALES = 3000, 200, (6.0, 2.8, 1.4)
_EXACT, _AGREEING = 0.002, 0.15  # As shares of the sd, and of the largest exponent.


@dataclass(frozen=True, repr=False)
class SpectrumRecord:
    exponents: Floats
    """Largest first, in nats per unit of time. Empty when there is a `reason`."""
    kaplan_yorke: float = math.nan
    reason: str | None = None
    dt: float = 1.0
    flow: bool = False
    """If so, one exponent is that along the orbit, and is zero by definition."""
    samples: int = 0
    subsampled: bool = False

    def __repr__(self) -> str:
        listed = ", ".join(f"{exponent:.4g}" for exponent in self.exponents)
        dimension = f"Kaplan–Yorke dimension {self.kaplan_yorke:.3f}"
        return describe("Lyapunov spectrum", self, f"{listed} {time_unit(self.dt)}", [dimension])


@serial_blas()
def spectrum_of(
    profile: Profile, largest: LyapunovRecord, dt: float, count: int | None
) -> SpectrumRecord:
    """`largest` is the first exponent, per sample."""
    flow = profile.pace.flow

    def record(exponents: Floats, reason: str | None = None) -> SpectrumRecord:
        dimension = math.nan if reason else kaplan_yorke(exponents)
        return SpectrumRecord(
            exponents / dt, dimension, reason, dt, flow, profile.signal.present, profile.subsampled
        )

    if largest.reason:
        reason = (
            "The motion is regular: no exponent is positive, and no state lies off the orbit "
            "to show the negative ones."
        )
        return record(np.empty(0), reason if largest.regular else largest.reason)
    if count is None:
        size = dimension_of(profile, regular=False)
        if size.reason:
            return record(np.empty(0), f"The number of exponents is unknown. {size.reason}")
        margin = max(0.1, size.systematic_error)
        count = min(max(math.ceil(size.value - margin), 3 if flow else 1), MOST_EXPONENTS)
    plan = profile.plan(0.4 * (count - 1) if flow else max(profile.dim, count))
    states = profile.states(plan)
    if states is None or states.points.shape[1] < count:
        return record(np.empty(0), f"The series is too short for {count} exponents.")
    is_whole = profile.recording.channels == profile.whole.channels == count
    exponents = _of_whole_state(profile, largest.value) if is_whole else None
    if exponents is None:
        exponents = np.sort(_exponents(states, count, profile.noise, profile.workers))[::-1]
    if not np.isfinite(exponents).all():
        return record(np.empty(0), f"The states do not extend in {count} directions.")
    exponents[0] = largest.value  # Measured across the orbit, which is more accurate.
    if flow and count > 1:
        exponents[1 + np.argmin(np.abs(exponents[1:]))] = 0.0
    return record(np.sort(exponents)[::-1].copy())


def kaplan_yorke(exponents: Floats) -> float:
    """How many directions span a volume that neither grows nor shrinks. All, if it still grows."""
    sums = np.cumsum(exponents)
    whole = int(np.count_nonzero(sums >= 0))
    if whole in (0, len(exponents)):
        return float(whole)
    return float(whole - sums[whole - 1] / exponents[whole])


def _of_whole_state(profile: Profile, largest: float) -> Floats | None:
    """From a state-space model, if the channels are the system's whole state and noise-free.

    A flow's attractor is too thin for local fits to see across it. A global model finds those
    slopes from how the attractor bends.
    """
    if not profile.pace.flow:
        return None
    # Averaging or interpolating would blur the little that lies across the attractor.
    values, stride = profile.recording.values, profile.pace.down
    series = values[np.argmax(np.isfinite(values[:, 0])) :: stride][:_MAX_FITTED_SAMPLES]
    series = (series - np.nanmean(series, axis=0)) / np.nanstd(series, axis=0)
    data, count = TrainingData.build(series), series.shape[1]
    if not data.can_fit(1):
        return None
    # The smoothest kernel that fits exactly extrapolates best across the attractor.
    for length_scale in _LENGTH_SCALES:
        model = fit_state_space(data, Hyperparameters(1, length_scale), _CENTER_COUNT * count, 0)
        if model.process_variances.mean() < _EXACT**2:
            break
    else:
        return None
    # Each step shifts the state by one channel. The Jacobians are laid out as polynomial fits.
    fits = np.tile(np.eye(count, count + 1, 2), (len(model.steps), 1, 1))
    fits[:, -1, 1:] = model.transition.predict(model.states, model.step_channels)[1]
    growth = np.zeros(count)
    _multiply(fits, np.eye(count), np.empty(count), growth)
    exponents = np.sort(growth)[::-1] * count / (len(fits) * stride)
    return exponents if abs(exponents[0] - largest) < _AGREEING * largest else None


def _exponents(states: States, count: int, noise: float, workers: int | None) -> Floats:
    pace, points = states.reconstruction.pace, states.points
    stride = pace.steps(0.1) if pace.flow else 1
    usable, rows = orbit_rows(states, stride, _STEPS)
    neighbors = min(3 * term_count(count, 2), len(usable))
    tree = build_tree(points, usable)
    found, distances = nearest(tree, points[rows], neighbors, workers=workers)
    if np.median(distances[:, -1]) < 6 * states.blur(noise):  # Wider, to reach beyond the noise.
        neighbors = min(4 * neighbors, len(usable), 200)
        found, _ = nearest(tree, points[rows], neighbors, workers=workers)
    offsets = points[found] - points[rows, None]
    centred = offsets - offsets.mean(axis=1, keepdims=True)
    axes = np.linalg.eigh(centred.swapaxes(1, 2) @ centred)[1][:, :, ::-1][:, :, :count]
    joined = np.flatnonzero(np.diff(rows) == stride)
    before = offsets[joined] @ axes[joined]
    after = (points[found[joined] + stride] - points[rows[joined] + stride, None]) @ axes[
        joined + 1
    ]
    fits = fit_polynomials(
        before.reshape(-1, count),
        after.reshape(-1, count),
        np.zeros((len(joined), count)),
        np.arange(len(joined) * neighbors).reshape(-1, neighbors),
        degree=2,
        ridge=1e-8,
        workers=workers,
    )
    growth = np.zeros(count)
    _multiply(fits, np.eye(count), np.empty(count), growth)
    return growth / (len(joined) * stride * pace.interval)


@kernel(_nrt=False)
def _multiply(fits: Floats, vectors: Floats, image: Floats, growth: Floats) -> None:
    """Carry the rows of `vectors` through each fit's linear part, keeping them orthonormal."""
    count = len(vectors)
    for step in range(len(fits)):
        for v in range(count):
            for a in range(count):
                image[a] = 0.0
                for b in range(count):
                    image[a] += fits[step, a, 1 + b] * vectors[v, b]
            for a in range(count):
                vectors[v, a] = image[a]
        orthonormalize(vectors, growth)
