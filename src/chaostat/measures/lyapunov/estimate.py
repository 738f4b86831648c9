"""The largest Lyapunov exponent."""

import math
from dataclasses import dataclass, replace

import numpy as np

from chaostat.measures.lyapunov.divergence import DivergenceRecord, divergence_curve, kantz_radius
from chaostat.measures.lyapunov.exponent import Exponent
from chaostat.measures.regions import Region, scaling_region, slope
from chaostat.measures.wording import describe, settings, time_unit
from chaostat.profile.profile import Profile
from chaostat.profile.states import Reconstruction
from chaostat.recording.recording import MOST_COORDINATES, Recording

METHODS = ("auto", "jacobian", "rosenstein", "kantz")
_CURVE_REFERENCES = 1000
_MOST_MISFIT = 0.05


@dataclass(frozen=True, repr=False)
class LyapunovRecord:
    value: float = math.nan
    """In nats per unit of time, in which a sample lasts `dt`."""
    reason: str | None = None
    """Why `value` is NaN."""
    method: str = "jacobian"
    dt: float = 1.0
    dim: int | None = None
    delay: int | None = None
    theiler: int | None = None
    curve: DivergenceRecord | None = None
    fit: tuple[int, int] | None = None
    """The curve's straight steps, inclusive."""
    curve_slope: float = math.nan
    """The curve's slope over `fit`, in the units of `value`. It checks a Jacobian estimate."""
    regular: bool = False
    """Whether the motion is periodic or quasi-periodic."""
    standard_error: float = math.nan
    """From the scatter of the Jacobians' growth along the recording."""
    systematic_error: float = math.nan
    """The standard deviation due to the embedding, the fit range, noise and finite scales."""
    reconstruction: Reconstruction | None = None
    """The states behind a Jacobian estimate."""
    noise: float = 0.0
    """An upper estimate of the noise's standard deviation, as a share of the range."""
    samples: int = 0
    subsampled: bool = False
    correction: float = 1.0
    """`value` over the estimate of the local Jacobians alone."""
    upper_bound: float = math.nan
    """Of regular motion, whose `value` is NaN. It is in the units of `value`."""

    @property
    def unit(self) -> str:
        return time_unit(self.dt)

    def __float__(self) -> float:
        return self.value

    def __repr__(self) -> str:
        details = [settings(self)]
        if self.regular and self.reason:
            bound = f"Largest Lyapunov exponent: at most {self.upper_bound:.2g} {self.unit}"
            return f"{bound}\n  {self.reason}"
        if self.fit and self.method in ("rosenstein", "kantz"):
            first, last = self.fit
            details[0] += f"; steps {first} to {last}"
            details[0] += f" (times {first * self.dt:g} to {last * self.dt:g})" * (self.dt != 1)
        return describe("Largest Lyapunov exponent", self, f"{self.value:.4g} {self.unit}", details)


def fitted_slope(
    signal: Recording,
    dt: float,
    settings: tuple[int, int, int],
    fit: tuple[int, int],
    method: str,
    radius: float | None,
    workers: int | None,
) -> LyapunovRecord:
    """The textbook slope over the steps that the user chose, unchecked."""
    if method == "kantz" and radius is None:
        radius = kantz_radius(signal, *settings, 0.0, workers)
    curve = divergence_curve(signal, *settings, fit[1], radius=radius, workers=workers)
    value = _slope(curve, fit) / dt
    reason = "No state has a distinct neighbour to follow." if math.isnan(value) else None
    return LyapunovRecord(
        value, reason, curve.method, dt, *settings, curve, fit, value, samples=signal.present
    )


def lyapunov_record(
    profile: Profile,
    exponent: Exponent,
    embedding: tuple[int, int] | None = None,
    method: str = "auto",
    radius: float | None = None,
) -> LyapunovRecord:
    """Set `exponent` beside the divergence curve, or read that if `method` names a curve."""
    theiler, regular = profile.theiler, exponent.upper_bound > 0
    dim, delay = embedding or (None, None)
    if exponent.reason and not regular:
        return LyapunovRecord(
            reason=exponent.reason, method=exponent.method if method == "auto" else method, dim=dim,
            delay=delay, theiler=theiler, samples=profile.whole.present,
        )  # fmt: skip
    signal = profile.signal
    record = LyapunovRecord(
        exponent.value, exponent.reason, exponent.method if method == "auto" or regular else method,
        1.0,
        dim, delay, theiler, regular=regular, standard_error=exponent.standard_error,
        systematic_error=exponent.systematic_error, reconstruction=exponent.plan,
        noise=profile.noise, samples=signal.present,
        subsampled=profile.subsampled or not exponent.complete, correction=exponent.correction,
        upper_bound=exponent.upper_bound,
    )  # fmt: skip
    if not (dim and delay):
        dim, delay = (exponent.plan or profile.plan(1.5 if profile.pace.flow else 4)).plain
        dim = min(dim, MOST_COORDINATES // signal.channels)
    span = (dim - 1) * delay + 1
    steps = _steps_to_saturate(profile, span, exponent.value)
    if signal.count(span + steps) <= 2 * theiler + 1:  # Too short a series for any curve.
        return replace(record, dim=dim, delay=delay)
    if method == "kantz" and radius is None:
        radius = kantz_radius(signal, dim, delay, theiler, profile.noise, profile.workers)
    curve = divergence_curve(
        signal, dim, delay, theiler, steps, radius=radius, references=_CURVE_REFERENCES,
        workers=profile.workers,
    )  # fmt: skip
    record = replace(record, dim=dim, delay=delay, curve=curve)
    if regular:
        slope = _slope(curve, (0, steps))
        return replace(record, fit=(0, steps), curve_slope=slope)
    return _with_slope(record, curve, profile, method)


def per_time(record: LyapunovRecord, dt: float) -> LyapunovRecord:
    """Turn a record per sample into one per unit of time, in which a sample lasts `dt`."""
    rates = ("value", "curve_slope", "standard_error", "systematic_error", "upper_bound")
    return replace(record, dt=dt, **{name: getattr(record, name) / dt for name in rates})


def _steps_to_saturate(profile: Profile, span: int, exponent: float) -> int:
    signal, cycle = profile.signal, max(profile.pace.cycle, 2)
    parting = 9 / exponent if exponent > 0 else 10 * cycle
    steps = math.ceil(min(span + parting, 40 * cycle, len(signal.values) / 4))
    while steps > 1 and signal.count(span + steps) < signal.present / 5:
        steps //= 2
    return steps


def _with_slope(
    record: LyapunovRecord, curve: DivergenceRecord, profile: Profile, method: str
) -> LyapunovRecord:
    """Fit the curve, and take its slope as the value where `method` calls for that."""
    region = _straight_part(curve, profile)
    if region:
        fit = region.first, region.last
        record = replace(record, fit=fit, curve_slope=_slope(curve, fit))
    if method in ("auto", "jacobian"):
        return record
    record = replace(record, method=curve.method, reconstruction=None)
    if not region:
        reason = "The divergence curve has no straight part between its floor and its saturation."
        nan = math.nan
        return replace(record, value=nan, standard_error=nan, systematic_error=nan, reason=reason)
    error = math.hypot(region.scatter, record.curve_slope - record.value, record.systematic_error)
    return replace(record, value=record.curve_slope, systematic_error=error)


def _straight_part(curve: DivergenceRecord, profile: Profile) -> Region | None:
    """Search above the floor of noise and well below the distance between unrelated states."""
    signal, flow = profile.signal, profile.pace.flow
    unit = signal.log_extent + math.log(2 * curve.dim * signal.channels) / 2
    floor = unit + math.log(max(profile.noise, 1e-300))
    ceiling = unit + math.log(np.nanvar(signal.values, axis=0).mean()) / 2
    # Kantz's mean follows the fastest neighbours: it starts higher, and takes longer to settle.
    kantz = curve.method == "kantz"
    ceiling -= 0.9 if kantz else 1.2
    values = np.where((curve.values > floor) & (curve.values < ceiling), curve.values, np.nan)
    # Neighbours were chosen for being close throughout the first window, and part slowly in it.
    values[: (curve.dim - 1) * curve.delay // (1 if kantz and flow else 2)] = np.nan
    errors = 1 / np.sqrt(np.maximum(curve.counts, 1))
    region = scaling_region(
        curve.steps.astype(np.float64), values, errors, profile.pace.cycle / 2 if flow else 1
    )
    return region if region and region.misfit < _MOST_MISFIT else None


def _slope(curve: DivergenceRecord, fit: tuple[int, int]) -> float:
    part = slice(fit[0], fit[1] + 1)
    return slope(curve.steps[part].astype(np.float64), curve.values[part])
