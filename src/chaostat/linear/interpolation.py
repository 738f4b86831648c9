"""The values that a linear Gaussian series could have had where none were recorded."""

import math

import numpy as np

from chaostat._core.arrays import Floats, marking, stretches_of
from chaostat.linear.autoregression import Autoregression, autoregress, best_autoregression

_REFITS = 4
_MOST_BRIDGING_ORDER = 12
# Once forecasts have lost this share of their skill, any value can follow.
_FORGOTTEN = 0.8
_RIDGE = 1e-13
_BRIDGED_CYCLES, _BRIDGED_SAMPLES = 1 / 3, 3
_MISFIT = 1.2  # Times the largest error away from the gaps.


def bridged(values: Floats, cycle: float | None = None) -> Floats:
    """Give gaps their likeliest values (Janssen, Veldhuis and Vries 1986).

    With a flow's `cycle`, only short gaps are filled, and only if their two sides meet. Those of
    recordings that were joined do not.
    """
    if not np.isnan(values).any():
        return values
    model = best_autoregression(values, most_order=_MOST_BRIDGING_ORDER)
    filled = conditional_draw(values, model, None) if model.order else values
    if cycle is None or not model.order:
        return filled
    usual, misses = (
        np.abs(np.convolve(each - model.mean, model.taps, "valid")) for each in (values, filled)
    )
    surprises = np.append(0, np.cumsum(misses > _MISFIT * np.fmax.reduce(usual)))
    starts, stops = stretches_of(np.isnan(values))
    first, last = (at.clip(0, len(misses)) for at in (starts - model.order, stops))
    kept = (surprises[first] == surprises[last]) & (starts > 0) & (stops < len(values))
    kept &= stops - starts <= max(_BRIDGED_CYCLES * cycle, _BRIDGED_SAMPLES)
    return np.where(marking(starts[kept], stops[kept], len(values)), filled, values)


def fill_gaps(values: Floats, rng: np.random.Generator) -> Floats:
    """Draw each NaN given the rest. Scattered gaps hide the long lags, so the fit is repeated."""
    filled = values
    for _ in range(_REFITS if np.isnan(values).any() else 0):
        filled = conditional_draw(values, best_autoregression(filled), rng)
    return filled


def close_loop(values: Floats, rng: np.random.Generator) -> Floats:
    """Append a stretch that leads from the series' end back to its start.

    A Fourier transform reads a series as one period. A jump or a kink at the join would be spread
    over the whole of each surrogate as roughness, which makes a smooth linear noise look nonlinear.
    """
    from scipy.fft import next_fast_len

    model, n = best_autoregression(values), values.size
    lost = np.cumsum(autoregress(np.eye(1, min(n, 10_000))[0], model.coefficients) ** 2)
    least = model.order + int(np.searchsorted(lost, _FORGOTTEN * lost[-1]))
    bridge = np.full(next_fast_len(n + least, real=True) - n, np.nan)
    around = np.concatenate((values[n - model.order :], bridge, values[: model.order]))
    return np.append(values, conditional_draw(around, model, rng)[model.order :][: bridge.size])


def conditional_draw(
    values: Floats, model: Autoregression, rng: np.random.Generator | None
) -> Floats:
    """Draw the missing values given the rest or, without `rng`, give their mean.

    The model's precision matrix is banded, and so is its part among the missing values.
    """
    from scipy.linalg import cholesky_banded, lapack

    gaps, taps, order = np.flatnonzero(np.isnan(values)), model.taps, model.order
    if not gaps.size:
        return values
    known, last = np.nan_to_num(values - model.mean), values.size - 1
    band, pull = np.zeros((order + 1, gaps.size)), np.zeros(gaps.size)
    for lag in range(order + 1):
        # The entry of times t and t + lag is a sum of products, cut short near either end.
        sums = np.append(np.cumsum(taps[: taps.size - lag] * taps[lag:]), 0.0)
        for first, other in ((gaps - lag, gaps - lag), (gaps, gaps + lag)):
            terms = np.clip(np.minimum(first, last - first - lag), -1, order - lag)
            pull -= sums[terms] * known.take(other, mode="clip")
        later = np.minimum(np.searchsorted(gaps, gaps + lag), gaps.size - 1)
        pairs = np.flatnonzero(gaps[later] == gaps + lag)
        band[later[pairs] - pairs, pairs] = sums[terms[pairs]]
    band[0] *= 1 + _RIDGE
    factor = cholesky_banded(band, lower=True)
    whitened = lapack.dtbtrs(factor, pull, uplo="L")[0]
    if rng is not None:
        whitened += math.sqrt(model.variance) * rng.standard_normal(gaps.size)
    filled = values.copy()
    filled[gaps] = model.mean + lapack.dtbtrs(factor, whitened, uplo="L", trans="T")[0]
    return filled
