"""Multifractal detrended fluctuation analysis (Kantelhardt et al. 2002)."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from chaostat._core.arrays import Floats, Ints
from chaostat._core.errors import InputError
from chaostat._core.options import number_between, whole_number
from chaostat._core.threads import run_all, workers_for
from chaostat.measures.epochs import Series, check_rounding
from chaostat.measures.estimator import Estimator, Fields, NoEstimateError
from chaostat.measures.records import Curve, shown
from chaostat.measures.scaling.dfa import LEAST_LEFT, NO_FLUCTUATION
from chaostat.measures.scaling.fluctuation import (
    MOST_ORDER,
    checked_scales,
    curvatures,
    rounding_variances,
    running_sum,
    window_variances,
)
from chaostat.measures.scaling.slopes import log_slopes
from chaostat.measures.stretches import stretches_of

MOST_MOMENT = 100
_SMALLEST, _SCALES, _FEWEST_WINDOWS = 16, 20, 10
_LONG = 50_000


@dataclass(frozen=True, repr=False, eq=False)
class MultifractalRecord(Curve):
    values: Any
    """The generalised Hurst exponent h(q), along a last axis."""
    value: Any
    """h at the lowest q less h at the highest: near 0 for a monofractal."""
    q: Floats
    order: int
    rounding: str
    scales: Ints | None = None
    fluctuations: Floats | None = None
    """Shape (q, scales), in the series' units. A batch keeps no curves."""
    reason: str = ""

    @property
    def tau(self) -> Floats:
        """The mass exponents."""
        return self.q * np.asarray(self) - 1

    @property
    def alpha(self) -> Floats:
        """The singularity strengths, as the derivative of `tau`."""
        return np.gradient(self.tau, self.q, axis=-1) if self.q.size > 1 else np.asarray(self)

    @property
    def spectrum(self) -> Floats:
        """The dimension f of the set with each strength."""
        return self.q * self.alpha - self.tau

    def __repr__(self) -> str:
        title = f"Multifractal DFA for q from {self.q[0]:g} to {self.q[-1]:g}"
        return shown(title, self.reason, h=self.values, range=self.value)


class MultifractalDFA(Estimator):
    label = "range of h"

    def __init__(self, q: Any, scales: Any, order: int, rounding: str) -> None:
        listed = range(-5, 6) if q is None else np.ravel(q).tolist()
        self.q = np.unique(
            [number_between("q", each, -MOST_MOMENT, MOST_MOMENT) for each in listed]
        )
        if not self.q.size:
            raise InputError("Give at least one q.")
        self.order, self.rounding = (
            whole_number("order", order, most=MOST_ORDER),
            check_rounding(rounding),
        )
        self.scales = None if scales is None else checked_scales(scales, self.order)
        self.shortest = self.scales[1] if self.scales else 8 * _SMALLEST
        self.outputs = ("value", *(f"h{each:.15g}" for each in self.q))

    def one(self, series: Series) -> Fields:
        values, step = series.values, series.step(self.rounding)
        largest = max(values.size // _FEWEST_WINDOWS, 2 * _SMALLEST)
        listed = (
            self.scales
            or np.unique(np.geomspace(_SMALLEST, largest, _SCALES).round().astype(int)).tolist()
        )
        scales = tuple(scale for scale in listed if scale <= values.size)
        profile, stretches, times = (
            np.empty(values.size),
            stretches_of(values),
            np.arange(float(scales[-1])),
        )
        round_off = running_sum(values, series.mean, profile)
        noises = np.zeros(len(scales))
        if step:
            noises = rounding_variances(values[None], np.array([step]), scales, self.order)[0]

        def at(place: int) -> Floats:
            curves = curvatures(scales[place], self.order)
            variances, count = np.empty(2 * (values.size // scales[place])), 0
            for backwards in (False, True):
                count += window_variances(
                    profile, stretches, times, curves, backwards, variances[count:]
                )
            variances = np.where(variances[:count] > round_off, variances[:count], 0.0)
            return _power_means(
                _less_noise(variances, noises[place]) if step else variances, self.q
            )

        workers = workers_for(values.size * (values.size > _LONG), series.workers)
        curves = np.array(run_all(at, range(len(scales)), workers)).T.copy()
        exponents = log_slopes(np.array(scales, float), curves, np.ones((1, len(scales))))[:, 0]
        if np.isnan(exponents).all():
            raise NoEstimateError(NO_FLUCTUATION)
        fields: dict[str, Any] = {"scales": np.array(scales), "fluctuations": curves * series.unit}
        if (undefined := (curves == 0).any(axis=1) & (self.q <= 0)).any():
            exponents[undefined] = np.nan
            fields["reason"] = (
                "Some windows are flat, so the moments with q at or below 0 do not exist."
            )
        return fields | dict(
            zip(
                self.outputs,
                [float(exponents[0] - exponents[-1]), *exponents.tolist()],
                strict=True,
            )
        )


def _less_noise(variances: Floats, noise: float) -> Floats:
    """Take rounding's variance from the loud windows, and leave none of the quiet ones at 0."""
    if not variances.size or variances.mean() - noise < LEAST_LEFT * variances.mean():
        return variances[:0]
    lifted = np.maximum(variances, noise)
    shrunk = lifted**2 / (lifted + noise)
    return shrunk * ((variances.mean() - noise) / shrunk.mean())


def _power_means(variances: Floats, q: Floats) -> Floats:
    """The mean of order q of the standard deviations: 0 if q is not positive and one is 0."""
    if not variances.any():
        return np.full(q.size, np.nan)
    logs = np.log(variances[variances > 0]) / 2
    means, low, high = np.zeros(q.size), logs.min(), logs.max()
    for k, order in enumerate(q.tolist()):
        if order > 0 or logs.size == variances.size:
            top = high if order > 0 else low  # Keeps the powers from overflowing.
            if abs(order) < 1e-6:
                means[k] = np.exp(logs.mean())
            else:
                means[k] = np.exp(top) * (np.exp(order * (logs - top)).sum() / variances.size) ** (
                    1 / order
                )
    return means
