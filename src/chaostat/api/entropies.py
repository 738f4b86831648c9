"""The entropies of matching templates, and Lempel–Ziv complexity."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from chaostat.adapters.apply import Axis, curve, fields, number
from chaostat.api.registry import registered
from chaostat.api.result import Result
from chaostat.measures.entropy import multiscale
from chaostat.measures.entropy.cross import CrossSampleEntropy
from chaostat.measures.entropy.fuzzy import FuzzyEntropy
from chaostat.measures.entropy.lempel_ziv import LempelZiv
from chaostat.measures.entropy.sample import ApproximateEntropy, SampleEntropy


class MultiscaleSampleEntropy(multiscale.MultiscaleRecord, Result):
    """Sample entropy against the scale. NumPy reads it as the array of its `values`."""


@registered(SampleEntropy, default=True)
def sample_entropy(
    x: Any,
    dim: int = 2,
    delay: int = 1,
    *,
    tolerance: float = 0.2,
    radius: float | None = None,
    rounding: str = "auto",
    axis: Axis = None,
    window: int | None = None,
    step: int | None = None,
    nan_policy: str = "raise",
    workers: int | None = None,
) -> Any:
    """Minus the log of the chance that templates which match for `dim` values match for one more.

    Two templates match if every difference is at or within `tolerance` standard deviations or, if
    given, `radius` in the units of `x`. With `rounding="auto"` the value is an estimate of what
    the unrounded series would give; `"ignore"` gives the textbook's. `axis`, `window` and `step`
    are as in `permutation_entropy`. A flat or short series gives NaN, and a warning says why.

    >>> import chaostat as cs
    >>> x = cs.systems.white_noise(5000, rng=0)
    >>> rounded = (4.9 * x).round()
    >>> round(cs.sample_entropy(x), 1), round(cs.sample_entropy(rounded), 1)
    (2.2, 2.2)
    >>> round(cs.sample_entropy(rounded, rounding="ignore"), 1)
    2.9
    """
    estimator = SampleEntropy(dim, delay, tolerance, radius, rounding)
    return number(estimator, x, axis, window, step, nan_policy, workers)


@registered(ApproximateEntropy)
def approximate_entropy(
    x: Any,
    dim: int = 2,
    delay: int = 1,
    *,
    tolerance: float = 0.2,
    radius: float | None = None,
    rounding: str = "auto",
    axis: Axis = None,
    window: int | None = None,
    step: int | None = None,
    nan_policy: str = "raise",
    workers: int | None = None,
) -> Any:
    """Like `sample_entropy`, but a template matches itself, and logarithms come before the mean.

    It is biased low on short series, as Pincus defined it.

    >>> import chaostat as cs
    >>> round(cs.approximate_entropy(cs.systems.logistic(3000)), 1)
    0.7
    """
    estimator = ApproximateEntropy(dim, delay, tolerance, radius, rounding)
    return number(estimator, x, axis, window, step, nan_policy, workers)


@registered(FuzzyEntropy)
def fuzzy_entropy(
    x: Any,
    dim: int = 2,
    delay: int = 1,
    *,
    tolerance: float = 0.2,
    radius: float | None = None,
    power: float = 1.0,
    rounding: str = "auto",
    axis: Axis = None,
    window: int | None = None,
    step: int | None = None,
    nan_policy: str = "raise",
    workers: int | None = None,
) -> Any:
    """Like `sample_entropy`, but templates lose their mean, and match by exp(-(d / r) ** power).

    `d` is their largest difference, and `r` the radius.

    >>> import chaostat as cs
    >>> round(cs.fuzzy_entropy(cs.systems.white_noise(2000, rng=0)), 1)
    1.6
    """
    estimator = FuzzyEntropy(dim, delay, tolerance, radius, power, rounding)
    return number(estimator, x, axis, window, step, nan_policy, workers)


def cross_sample_entropy(
    x: Any,
    y: Any,
    dim: int = 2,
    delay: int = 1,
    *,
    tolerance: float = 0.2,
    radius: float | None = None,
    rounding: str = "auto",
    axis: Axis = None,
    window: int | None = None,
    step: int | None = None,
    nan_policy: str = "raise",
    workers: int | None = None,
) -> Any:
    """Sample entropy with one template from `x` and the other from `y`.

    Each series is standardised, unless `radius` is given in their common units. Two plain series
    may differ in length. For a batch, `y` has the shape of `x`, or is one series.

    >>> import chaostat as cs
    >>> x, y = (cs.systems.henon(2000, rng=seed) for seed in (0, 1))
    >>> round(cs.cross_sample_entropy(x, y), 1)
    0.5
    """
    estimator = CrossSampleEntropy(dim, delay, tolerance, radius, rounding)
    return number(estimator, x, axis, window, step, nan_policy, workers, y)


@registered(multiscale.MultiscaleSampleEntropy)
def multiscale_sample_entropy(
    x: Any,
    dim: int = 2,
    *,
    scales: int | Sequence[int] = 20,
    method: str = "coarse",
    tolerance: float = 0.2,
    radius: float | None = None,
    rounding: str = "auto",
    axis: Axis = None,
    window: int | None = None,
    step: int | None = None,
    nan_policy: str = "raise",
    workers: int | None = None,
) -> MultiscaleSampleEntropy:
    """Costa's multiscale entropy: the sample entropy of the means of blocks of each length.

    A single number means the scales from 1 up to it. The radius is that of the series itself at
    every scale, so white noise falls below 1/f noise. `multiscale_entropy`, which is ordinal and
    blind to amplitude, ranks them the other way round. `method="refined_composite"` pools the
    matches of every way to cut the blocks.

    >>> import chaostat as cs
    >>> x = cs.systems.white_noise(20_000, rng=0)
    >>> cs.multiscale_sample_entropy(x, scales=[1, 4, 16]).values.round(1)
    array([2.2, 1.5, 0.9])
    """
    estimator = multiscale.MultiscaleSampleEntropy(dim, scales, method, tolerance, radius, rounding)
    found = curve(
        fields(estimator, x, axis, window, step, nan_policy, workers),
        estimator,
        "scale",
        estimator.scales,
    )
    share = estimator.tolerance if radius is None else None
    return MultiscaleSampleEntropy(
        **found,
        scales=np.array(estimator.scales),
        dim=dim,
        tolerance=share,
        radius=radius,
        method=method,
        rounding=rounding,
    )


@registered(LempelZiv, default=True)
def lempel_ziv(
    x: Any,
    *,
    threshold: str | None = "median",
    normalize: bool = True,
    rounding: str = "auto",
    axis: Axis = None,
    window: int | None = None,
    step: int | None = None,
    nan_policy: str = "raise",
    workers: int | None = None,
) -> Any:
    """The number of phrases in Lempel and Ziv's parsing of 1976; by default as a share of noise's.

    A symbol says whether a value is above the `"median"` or the `"mean"`. With `threshold=None`
    the values are the symbols. `normalize` divides by n / log(n), to the base of their number.

    >>> import chaostat as cs
    >>> cs.lempel_ziv([int(bit) for bit in "0001101001000101"], normalize=False)
    6.0
    """
    estimator = LempelZiv(threshold, normalize, rounding)
    return number(estimator, x, axis, window, step, nan_policy, workers)
