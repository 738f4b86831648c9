"""Lyapunov exponents, dimensions and K2, and the curves that they are read from."""

from dataclasses import replace
from typing import Any

import numpy as np

from chaostat._core.arrays import Floats
from chaostat._core.errors import InputError, InputTypeError
from chaostat._core.options import number_between, one_of, whole_number, yes_or_no
from chaostat.analysis.invariants import dimension_for, exponent_of, find_rejection_reason
from chaostat.analysis.segmentation import Segmentation, segment_recording
from chaostat.api.clock import with_step
from chaostat.api.embedding import MOST_STEPS, checked_settings
from chaostat.api.result import Result
from chaostat.measures.dimension import (
    correlation_sum as correlation,
    entropy_rate,
    estimate as dimension,
)
from chaostat.measures.lyapunov import divergence, estimate as exponent, spectrum
from chaostat.neighbors.pairs import METRICS
from chaostat.profile import embedding as choice
from chaostat.profile.channels import unmix_channels
from chaostat.profile.profile import Profile
from chaostat.recording.recording import Recording, as_recording
from chaostat.recording.series import as_numbers


class DivergenceCurve(divergence.DivergenceRecord, Result):
    """The mean log distance between neighbours at each step. `numpy.asarray` gives its values."""


class Lyapunov(exponent.LyapunovRecord, Result):
    """The largest Lyapunov exponent, with its settings and divergence curve."""


class CorrelationDimension(dimension.DimensionRecord, Result):
    """The correlation dimension, with its settings and correlation sum."""


class LyapunovSpectrum(spectrum.SpectrumRecord, Result):
    """The exponents that the attractor shows, and their Kaplan–Yorke dimension."""


class CorrelationEntropy(entropy_rate.EntropyRateRecord, Result):
    """The correlation entropy K2, with the sums behind it."""


def divergence_curve(
    x: Any,
    *,
    dim: int | None = None,
    delay: int | None = None,
    theiler: int | None = None,
    steps: int = 20,
    method: str = "rosenstein",
    radius: float | None = None,
    multichannel: bool = False,
    nan_policy: str = "raise",
    workers: int | None = None,
) -> DivergenceCurve:
    """The mean log Euclidean distance between neighbouring states, 0 to `steps` samples later.

    `"rosenstein"` follows each state's nearest distinct neighbour. `"kantz"` follows the root mean
    square distance to all those within `radius`.

    >>> import chaostat as cs
    >>> curve = cs.divergence_curve(cs.systems.logistic(5000), dim=1, steps=3)
    >>> print(f"{curve.values[3] - curve.values[2]:.1f}")
    0.7
    """
    settings = checked_settings(dim, delay, theiler, workers)
    steps = whole_number("steps", steps, most=MOST_STEPS)
    radius = _radius(one_of("method", method, ("rosenstein", "kantz")), radius)
    signal = as_recording(x, nan_policy=nan_policy, multichannel=multichannel, shared_units=True)
    chosen = choice.plain_settings(signal, *settings, workers)
    if method == "kantz" and radius is None:
        radius = divergence.kantz_radius(signal, *chosen, 0.0, workers)
    curve = divergence.divergence_curve(signal, *chosen, steps, radius=radius, workers=workers)
    if not curve.counts.any():
        where = f"within the radius {radius:g}" if radius else "outside its Theiler window"
        raise InputError(f"No state has a distinct neighbour {where}.")
    return DivergenceCurve.of(curve)


def correlation_sum(
    x: Any,
    radii: Any,
    *,
    dim: int | None = None,
    delay: int | None = None,
    theiler: int | None = None,
    metric: str = "chebyshev",
    multichannel: bool = False,
    nan_policy: str = "raise",
    workers: int | None = None,
) -> Floats:
    """The share of all pairs of states, more than `theiler` samples apart, within each radius.

    >>> import chaostat as cs
    >>> cs.correlation_sum([0, 1, 2, 3, 4], [1, 2, 4], dim=1, theiler=0)
    array([0.4, 0.7, 1. ])
    """
    settings = checked_settings(dim, delay, theiler, workers)
    one_of("metric", metric, METRICS)
    sizes = np.atleast_1d(as_numbers(radii)).astype(np.float64)
    if sizes.ndim != 1 or not (sizes >= 0).all():
        raise InputError("radii must be a list of numbers from 0 up.")
    whole_number("The number of radii", len(sizes), most=correlation.MOST_RADII)
    signal = as_recording(x, nan_policy=nan_policy, multichannel=multichannel, shared_units=True)
    chosen = choice.plain_settings(signal, *settings, workers)
    return correlation.correlation_sum(signal, sizes, *chosen, metric, workers)


def lyapunov(
    x: Any,
    *,
    dt: float | None = None,
    dim: int | None = None,
    delay: int | None = None,
    theiler: int | None = None,
    fit: tuple[int, int] | None = None,
    fit_time: tuple[float, float] | None = None,
    method: str = "auto",
    radius: float | None = None,
    clean: bool = True,
    multichannel: bool = False,
    nan_policy: str = "raise",
    workers: int | None = None,
) -> Lyapunov:
    """The largest Lyapunov exponent, in nats per unit of time, in which a sample lasts `dt`.

    It is the number that `analyze` gives: positive for a chaotic series, and otherwise NaN, with
    a `.reason`. A regular series has `.regular` set, and an `.upper_bound`. Artifacts are excluded
    first, unless `clean` is false.
    `dt` defaults to the step of the input's own clock, or to 1.

    `method` may name local `"jacobian"` fits, or the curve of `"rosenstein"` or `"kantz"`. With
    `fit=(first, last)` in samples, or `fit_time` in units of time, the value is the plain slope of
    that part of the curve, on the series as it is and unchecked.

    >>> import chaostat as cs
    >>> print(f"{cs.lyapunov(cs.systems.logistic(5000)).value:.2f}")
    0.69
    """
    dim, delay, theiler = checked_settings(dim, delay, theiler, workers)
    series, dt, _ = with_step(x, dt)
    radius = _radius(one_of("method", method, exponent.METHODS), radius)
    fit = _fit_steps(fit, fit_time, dt)
    signal = as_recording(series, nan_policy=nan_policy, multichannel=multichannel)
    if fit is None:
        segmentation, embedding = _segment_and_embed(signal, clean, dim, delay, theiler, workers)
        return Lyapunov.of(exponent_of(segmentation, dt, embedding, method, radius))
    if method == "jacobian":
        raise InputError('fit is a range of a divergence curve, and method="jacobian" fits none.')
    signal = unmix_channels(signal) if multichannel else signal
    settings = choice.plain_settings(signal, dim, delay, theiler, workers)
    return Lyapunov.of(exponent.fitted_slope(signal, dt, settings, fit, method, radius, workers))


def correlation_dimension(
    x: Any,
    *,
    dim: int | None = None,
    delay: int | None = None,
    theiler: int | None = None,
    fit: tuple[float, float] | None = None,
    method: str = "slope",
    clean: bool = True,
    multichannel: bool = False,
    nan_policy: str = "raise",
    workers: int | None = None,
) -> CorrelationDimension:
    """The correlation dimension, as the `"slope"` of the log correlation sum or by `"takens"`.

    `fit=(smallest, largest)` names the radii to fit. Without it, the value is NaN unless the series
    is chaotic or regular, scales, and saturates as the embedding grows, and `.reason` says why.
    Blemishes are set aside as in `analyze`, unless `clean` is false.

    >>> import chaostat as cs
    >>> print(f"{cs.correlation_dimension(cs.systems.henon(5000)).value:.1f}")
    1.2
    """
    dim, delay, theiler = checked_settings(dim, delay, theiler, workers)
    one_of("method", method, dimension.METHODS)
    if fit is not None:
        smallest = number_between("The smallest radius of fit", _pair(fit)[0])
        fit = smallest, number_between("The largest radius of fit", fit[1], smallest)
    signal = as_recording(x, nan_policy=nan_policy, multichannel=multichannel)
    if fit is None or not (dim or delay):
        segmentation, embedding = _segment_and_embed(signal, clean, dim, delay, theiler, workers)
        if fit is None or not (
            find_rejection_reason(segmentation) or segmentation.longest.profile.shortfall
        ):
            return CorrelationDimension.of(dimension_for(segmentation, embedding, fit, method))
    signal = unmix_channels(signal) if multichannel else signal
    settings = choice.plain_settings(signal, dim, delay, theiler, workers)
    return CorrelationDimension.of(
        dimension.fitted_dimension(signal, settings, fit, method, workers)
    )


def lyapunov_spectrum(
    x: Any,
    *,
    dt: float | None = None,
    count: int | None = None,
    theiler: int | None = None,
    clean: bool = True,
    multichannel: bool = False,
    nan_policy: str = "raise",
    workers: int | None = None,
) -> LyapunovSpectrum:
    """The Lyapunov exponents, per unit of time, and their Kaplan–Yorke dimension.

    `count` defaults to the number of directions that the attractor fills. The data say nothing
    of any others.

    >>> import chaostat as cs
    >>> cs.lyapunov_spectrum(cs.systems.henon(5000)).exponents.round(1)
    array([ 0.4, -1.6])
    """
    _, _, theiler = checked_settings(None, None, theiler, workers)
    x, dt, _ = with_step(x, dt)
    count = None if count is None else whole_number("count", count, most=spectrum.MOST_EXPONENTS)
    signal = as_recording(x, nan_policy=nan_policy, multichannel=multichannel)
    profile, largest, stride = _largest(signal, clean, theiler, workers)
    return LyapunovSpectrum.of(spectrum.spectrum_of(profile, largest, dt * stride, count))


def correlation_entropy(
    x: Any,
    *,
    dt: float | None = None,
    theiler: int | None = None,
    clean: bool = True,
    multichannel: bool = False,
    nan_policy: str = "raise",
    workers: int | None = None,
) -> CorrelationEntropy:
    """The correlation entropy K2, in nats per unit of time: a lower bound on Kolmogorov's.

    >>> import chaostat as cs
    >>> print(f"{cs.correlation_entropy(cs.systems.logistic(5000)).value:.1f}")
    0.7
    """
    _, _, theiler = checked_settings(None, None, theiler, workers)
    x, dt, _ = with_step(x, dt)
    signal = as_recording(x, nan_policy=nan_policy, multichannel=multichannel)
    profile, largest, stride = _largest(signal, clean, theiler, workers)
    return CorrelationEntropy.of(entropy_rate.entropy_rate_of(profile, largest, dt * stride))


def _segment_and_embed(
    signal: Recording,
    clean: bool,
    dim: int | None,
    delay: int | None,
    theiler: int | None,
    workers: int | None,
) -> tuple[Segmentation, tuple[int, int] | None]:
    """Also return the user's own embedding, completed, if any of it is given."""
    segmentation = segment_recording(
        signal, clean=yes_or_no("clean", clean), theiler=theiler, workers=workers
    )
    if not (dim or delay):
        return segmentation, None
    profile = segmentation.longest.profile
    dim, delay, _ = choice.plain_settings(profile.whole, dim, delay, profile.theiler, workers)
    signal.rows(dim, delay, 1, theiler or 0)
    return segmentation, (dim, delay)


def _largest(
    signal: Recording, clean: bool, theiler: int | None, workers: int | None
) -> tuple[Profile, exponent.LyapunovRecord, float]:
    """The profile, its exponent per sample, and the recording's samples for each of its own."""
    segmentation, _ = _segment_and_embed(signal, clean, None, None, theiler, workers)
    largest = exponent_of(segmentation, 1 / segmentation.stride)
    if not largest.reason:
        largest = replace(largest, reason=segmentation.longest.profile.shortfall)
    return segmentation.longest.profile, largest, segmentation.stride


def _fit_steps(fit: Any, fit_time: Any, dt: float) -> tuple[int, int] | None:
    if fit_time is not None:
        if fit is not None:
            raise InputError("Give fit, in samples, or fit_time, in units of time, and not both.")
        fit = [
            round(number_between("A time of fit_time", t, -dt / 2) / dt) for t in _pair(fit_time)
        ]
        if fit[1] <= fit[0]:
            raise InputError(f"fit_time must span at least one sample, which lasts {dt:g}.")
    elif fit is None:
        return None
    elif any(isinstance(step, float | np.floating) for step in _pair(fit)):
        raise InputTypeError(f"fit counts whole samples, not {fit!r}. Give times as fit_time.")
    first = whole_number("The first step of fit", fit[0], 0)
    return first, whole_number("The last step of fit", fit[1], first + 1, MOST_STEPS)


def _radius(method: str, radius: float | None) -> float | None:
    if radius is not None and method != "kantz":
        raise InputError(f'radius belongs to method="kantz", not to {method!r}.')
    return None if radius is None else number_between("radius", radius)


def _pair(fit: Any) -> Any:
    if not isinstance(fit, tuple | list | np.ndarray) or np.shape(fit) != (2,):
        raise InputTypeError(f"fit must be a pair, from where to where, not {fit!r}.")
    return fit
