"""The correlation dimension of Grassberger and Procaccia."""

import math
from dataclasses import dataclass, field, replace

import numpy as np

from chaostat._core.arrays import Floats, Ints
from chaostat._core.blas import serial_blas
from chaostat._core.calibration import CALIBRATION
from chaostat._core.vectors import spread
from chaostat.measures.dimension.correlation_sum import correlation_sum
from chaostat.measures.regions import scaling_region, slope
from chaostat.measures.wording import describe, settings
from chaostat.neighbors.pairs import count_pairs
from chaostat.profile.profile import Profile
from chaostat.profile.states import (
    MOST_STATES,
    Pace,
    Reconstruction,
    States,
    reconstruct,
    resample,
)
from chaostat.recording.recording import Recording

METHODS = ("slope", "takens")
_RADII = 2 ** (np.arange(-64, 5) / 4)
_FIT_RADII = 16
_OVERVIEW_STATES = 700
_MOST_MISFIT = 0.03
_HIGHEST_FLOOR = 0.36
# Larger embeddings may raise the estimate by this factor before it counts as not saturating.
_MOST_CREEP = 1.35


@dataclass(frozen=True, repr=False)
class DimensionRecord:
    value: float = math.nan
    reason: str | None = None
    """Why `value` is NaN."""
    method: str = "slope"
    dim: int | None = None
    delay: int | None = None
    theiler: int | None = None
    metric: str = "rms"
    """The root mean square over a window for automatic states, else "chebyshev"."""
    radii: Floats = field(default_factory=lambda: np.empty(0))
    """In the recording's units."""
    sums: Floats = field(default_factory=lambda: np.empty(0))
    fit: tuple[float, float] | None = None
    slope: float = math.nan
    takens: float = math.nan
    saturation: tuple[tuple[int, float], ...] = ()
    """The estimate in growing embeddings, as (coordinates, dimension)."""
    systematic_error: float = math.nan
    """The standard deviation due to the embedding, the fit range, noise and finite scales."""
    reconstruction: Reconstruction | None = None
    samples: int = 0
    subsampled: bool = False

    def __float__(self) -> float:
        return self.value

    def __repr__(self) -> str:
        details = [settings(self)]
        if self.fit:
            details[0] += f"; {self.metric} radii {self.fit[0]:.3g} to {self.fit[1]:.3g}"
        if self.saturation:
            grown = ", ".join(f"{value:.3g} with {size}" for size, value in self.saturation)
            details.append(f"As the embedding grows: {grown} coordinates.")
        return describe("Correlation dimension", self, f"{self.value:.4g}", details)


def fitted_dimension(
    signal: Recording,
    settings: tuple[int, int, int],
    fit: tuple[float, float],
    method: str,
    workers: int | None,
) -> DimensionRecord:
    """The textbook estimate over the radii that the user chose, unchecked."""
    dim, delay, theiler = settings
    radii = np.geomspace(*fit, _FIT_RADII)
    if signal.step and signal.from_unit(signal.step) > fit[0] / 1000:
        # On a grid the sum is a staircase, which meets the true curve halfway along each tread.
        step = signal.from_unit(signal.step)
        radii = np.unique(np.floor(radii / step + 1e-9) + 0.5) * step
    sums = correlation_sum(signal, radii, dim, delay, theiler, "chebyshev", workers)
    record = DimensionRecord(
        method=method, dim=dim, delay=delay, theiler=theiler, metric="chebyshev", radii=radii,
        sums=sums, fit=fit, samples=signal.present,
    )  # fmt: skip
    return _fitted(record, radii, sums)


@serial_blas()
def dimension_of(
    profile: Profile,
    regular: bool,
    given: Reconstruction | None = None,
    fit: tuple[float, float] | None = None,
    method: str = "slope",
) -> DimensionRecord:
    """The automatic estimate, for a series that is known to be chaotic or `regular`."""
    blank = DimensionRecord(
        reason=profile.shortfall, method=method, theiler=profile.theiler,
        samples=profile.signal.present, subsampled=profile.subsampled,
        metric="chebyshev" if given else "rms",
    )  # fmt: skip
    workers = profile.workers
    if blank.reason:
        return blank
    if given:
        plans = [replace(given, dim=given.dim + extra) for extra in range(3)]
    else:
        sizes = (0.52, 0.9, 1.5) if profile.pace.flow else range(profile.dim, profile.dim + 3)
        plans = [profile.plan(size) for size in sizes]

    def estimates(plans: list[Reconstruction]) -> list[DimensionRecord]:
        embedded = filter(None, map(profile.states, plans))
        return [_estimate(blank, profile, states, regular) for states in embedded]

    tried = estimates(plans)
    if regular and plans[0].pace.flow and not all(each.value > 0.8 for each in tried):
        # A cycle sampled in step with its period is a ring of beads. Interpolation joins them up.
        tried = estimates([_finer(plan, len(profile.series)) for plan in plans])
    if not tried:
        return replace(blank, reason="Too few states are free of gaps.")
    scaling = [each for each in tried if not each.reason]
    if not scaling or (given and tried[0].reason):
        return tried[0]
    values = np.array([each.value for each in scaling])
    chosen = scaling[0 if given else np.argsort(values)[(len(values) - 1) // 2]]
    plans = [each.reconstruction for each in scaling if each.reconstruction]
    widths = [plan.components or plan.dim * profile.signal.channels for plan in plans]
    record = replace(
        chosen,
        saturation=tuple(zip(widths, values.tolist(), strict=True)),
        systematic_error=math.hypot(chosen.systematic_error, float(values.std())),
    )
    if fit is not None:
        return _refitted(replace(record, fit=fit), profile.signal, None, workers)
    if len(values) == 3 and min(np.diff(values)) > (_MOST_CREEP - 1) / 2 * values[0] + 1e-3:
        reason = (
            f"The estimate does not saturate: it grows from {values[0]:.2f} to {values[2]:.2f} "
            "with the embedding."
        )
        return replace(record, value=math.nan, systematic_error=math.nan, reason=reason)
    return record


def repeat_dimension(
    record: DimensionRecord, signal: Recording, states: int | None = 4000
) -> float:
    """Estimate again on another series, with every choice in `record` frozen. It never refuses.

    At most `states` states are paired, which widens the scatter of long series.
    """
    return _refitted(record, signal, states, 1).value if record.fit else math.nan


def _refitted(
    record: DimensionRecord, signal: Recording, most: int | None, workers: int | None
) -> DimensionRecord:
    assert record.fit
    plan = record.reconstruction or Reconstruction(
        Pace(False, 1), record.dim or 1, record.delay or 1
    )
    part = signal.excerpt(round(MOST_STATES * plan.pace.interval))
    states = reconstruct(resample(part, plan.pace), plan)
    octaves = math.log2(record.fit[1] / record.fit[0])
    radii = np.geomspace(*record.fit, int(np.clip(round(4 * octaves), 2, 100)) + 1)
    scaled = signal.to_unit(radii) / _unit(record, states)
    counts, pairs = _count(record, states, _rows(states, most), scaled, workers)
    return _fitted(record, radii, counts / max(pairs, 1))


def _estimate(
    blank: DimensionRecord, profile: Profile, states: States, regular: bool
) -> DimensionRecord:
    """Find the scaling region in one embedding."""
    plan, rows, workers = states.reconstruction, _rows(states, None), profile.workers
    coordinates = states.points.shape[1]
    narrowing = math.sqrt(coordinates) / 1.5 if blank.metric == "chebyshev" else 1.0
    radii = _RADII / narrowing
    floor = states.blur(profile.noise) * (2 + math.sqrt(2 * coordinates)) / narrowing
    if plan.pace.flow and plan.pace != profile.pace:  # Nothing scales between the beads.
        floor = max(floor, 4 * np.nanmedian(np.linalg.norm(np.diff(states.points, axis=0), axis=1)))
    radii = radii[radii > min(floor / 2, 0.1 / narrowing)]
    # A few states sketch the whole curve. All of them are paired only where it may scale.
    counts, pairs = _count(blank, states, spread(rows, _OVERVIEW_STATES), radii, workers)
    sums = counts / max(pairs, 1)
    flow = profile.pace.flow
    fewest = (3.0 if flow else 0.6) / len(rows)
    low = max(np.searchsorted(sums, fewest), np.searchsorted(radii, floor))
    high = min(
        np.searchsorted(radii, (0.2 if flow else 0.07) / narrowing),
        np.searchsorted(sums, 400 / len(rows)),
    )
    high = min(max(high, low + 6), np.searchsorted(radii, 0.75 / narrowing))
    counts, pairs = _count(blank, states, rows, radii[: high + 1], workers)
    sums[: high + 1] = counts / max(pairs, 1)
    dim, delay = plan.plain
    shown = profile.signal.from_unit(radii * _unit(blank, states))
    thinned = len(rows) < len(states.rows()) * min(plan.pace.interval, 1)
    record = replace(
        blank,
        dim=dim,
        delay=delay,
        radii=shown,
        sums=sums,
        reconstruction=plan,
        subsampled=profile.subsampled or thinned,
    )

    usable = (radii[: high + 1] >= floor) & (sums[: high + 1] >= fewest)
    logs = np.log(np.where(usable, counts, np.nan))
    errors = 3 / np.sqrt(np.maximum(counts, 1))
    region = scaling_region(np.log(radii[: high + 1]), logs, errors, math.log(2))
    if regular and not flow and usable.sum() > 1:
        first = np.argmax(usable)
        if counts[min(first + 2, high)] < 1.1 * counts[first]:  # A cycle of a few points.
            fit = float(shown[first]), float(shown[first + 1])
            return replace(record, value=0.0, slope=0.0, takens=0.0, systematic_error=0.0, fit=fit)
    if floor * narrowing > _HIGHEST_FLOOR:
        return replace(
            record, reason="Noise or rounding hides every scale below the attractor's size."
        )
    if region is None or region.misfit > _MOST_MISFIT:
        reason = (
            "The correlation sum follows no power law between the noise and the attractor's size."
        )
        return replace(record, reason=reason)
    part = slice(region.first, region.last + 1)
    record = replace(record, fit=(float(shown[region.first]), float(shown[region.last])))
    record = _fitted(record, radii[part], sums[part])
    coarseness = float(np.sqrt(radii[region.first] * radii[region.last])) * narrowing
    bias = np.polyval(CALIBRATION.dimension_bias[::-1], coarseness)
    error = math.hypot(region.scatter, record.value * bias)
    return replace(record, systematic_error=error)


def _finer(plan: Reconstruction, states: int) -> Reconstruction:
    """The same windows, with states several times closer along the orbit."""
    factor = 8 if states < MOST_STATES // 2 else 4
    pace = replace(plan.pace, up=plan.pace.up * factor)
    return replace(plan, pace=pace, delay=factor)


def _rows(states: States, most: int | None) -> Ints:
    rows = states.rows()
    return spread(rows, most or max(10_000, len(rows) // 4))


def _unit(record: DimensionRecord, states: States) -> float:
    """What a distance of 1 between the states is in the signal's units."""
    return states.size * (math.sqrt(states.points.shape[1]) if record.metric == "chebyshev" else 1)


def _count(
    record: DimensionRecord, states: States, rows: Ints, radii: Floats, workers: int | None
) -> tuple[Ints, int]:
    theiler = round((record.theiler or 0) / states.reconstruction.pace.interval)
    metric = "euclidean" if record.metric == "rms" else record.metric
    return count_pairs(states.points, rows, radii, theiler, metric, workers)


def _fitted(record: DimensionRecord, radii: Floats, sums: Floats) -> DimensionRecord:
    """Fit both estimators to the radii that hold any pairs."""
    x, held = np.log(radii[sums > 0]), sums[sums > 0]
    if len(held) < 2:
        reason = "Fewer than two distinct radii of the fit range hold any pair of states."
        return replace(record, value=math.nan, reason=reason)
    # Takens's estimate with a lower cut-off: the pairs gained over the integral of C d(log r).
    rises = np.diff(np.log(held))
    means = held[:-1] * np.divide(np.expm1(rises), rises, out=np.ones_like(rises), where=rises > 0)
    takens, line = float((held[-1] - held[0]) / (means @ np.diff(x))), slope(x, np.log(held))
    return replace(
        record, value=line if record.method == "slope" else takens, slope=line, takens=takens
    )
