"""Weighted, amplitude-aware, conditional and multiscale permutation entropy."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from chaostat._core.arrays import Floats
from chaostat._core.errors import InputError
from chaostat._core.options import whole_number
from chaostat.adapters.apply import number
from chaostat.api.registry import registered
from chaostat.measures.entropy.ordinal import (
    AmplitudeAwareEntropy,
    ConditionalEntropy,
    PermutationEntropy,
    WeightedEntropy,
)
from chaostat.ordinal.measures import amplitude
from chaostat.ordinal.measures.batch import entropy_of
from chaostat.recording.series import as_series


@registered(WeightedEntropy)
def weighted_permutation_entropy(
    x: Any,
    dim: int = 3,
    delay: int = 1,
    *,
    ties: str = "auto",
    normalize: bool = True,
    base: float = math.e,
    axis: int | str | None = None,
    window: int | None = None,
    step: int | None = None,
    nan_policy: str = "raise",
    workers: int | None = None,
) -> Any:
    """Permutation entropy with each window weighted by its variance.

    >>> import chaostat as cs
    >>> round(cs.weighted_permutation_entropy(cs.systems.logistic(10_000)), 1)
    0.8
    """
    estimator = WeightedEntropy(dim, delay, ties, normalize, base)
    return number(estimator, x, axis, window, step, nan_policy, workers)


@registered(AmplitudeAwareEntropy)
def amplitude_aware_entropy(
    x: Any,
    dim: int = 3,
    delay: int = 1,
    *,
    balance: float = 0.5,
    origin: float | None = None,
    ties: str = "auto",
    normalize: bool = True,
    base: float = math.e,
    axis: int | str | None = None,
    window: int | None = None,
    step: int | None = None,
    nan_policy: str = "raise",
    workers: int | None = None,
) -> Any:
    """Permutation entropy with each window weighted by its amplitude and its steps.

    The weight is `balance` times the mean distance from `origin`, plus `1 - balance` times the mean
    absolute step. The origin is the series' mean, so that an offset changes nothing; pass 0 for
    the raw values.

    >>> import chaostat as cs
    >>> round(cs.amplitude_aware_entropy(cs.systems.white_noise(10_000, rng=0)), 1)
    1.0
    """
    estimator = AmplitudeAwareEntropy(dim, delay, balance, origin, ties, normalize, base)
    return number(estimator, x, axis, window, step, nan_policy, workers)


@registered(ConditionalEntropy)
def conditional_entropy(
    x: Any,
    dim: int = 3,
    delay: int = 1,
    *,
    ties: str = "auto",
    base: float = math.e,
    axis: int | str | None = None,
    window: int | None = None,
    step: int | None = None,
    nan_policy: str = "raise",
    workers: int | None = None,
) -> Any:
    """The entropy of a pattern given the one `delay` samples before. It is not normalised.

    For a chaotic map it approaches the Kolmogorov–Sinai entropy as `dim` grows.

    >>> import chaostat as cs
    >>> round(cs.conditional_entropy(cs.systems.logistic(100_000), dim=6), 1)
    0.7
    """
    estimator = ConditionalEntropy(dim, delay, ties, base)
    return number(estimator, x, axis, window, step, nan_policy, workers)


def multiscale_entropy(
    x: Any,
    dim: int = 3,
    delay: int = 1,
    *,
    scales: int | Sequence[int] = 10,
    ties: str = "auto",
    normalize: bool = True,
    base: float = math.e,
    nan_policy: str = "raise",
    workers: int | None = None,
) -> Floats:
    """Permutation entropy of the means of consecutive blocks, for each block length in `scales`.

    A single number means the scales from 1 up to it. This is not Costa's multiscale entropy, which
    is `multiscale_sample_entropy` and ranks white and 1/f noise the other way round.

    >>> import chaostat as cs
    >>> cs.multiscale_entropy(cs.systems.logistic(100_000), scales=[1, 10]).round(2)
    array([0.83, 1.  ])
    """
    estimator = PermutationEntropy(dim, delay, ties, normalize, base)
    values = as_series(x, nan_policy=nan_policy)
    listed = list(scales) if np.ndim(scales) else [scales]  # type: ignore[arg-type]
    chosen: Sequence[int] = [whole_number("A scale", scale) for scale in listed]
    if not chosen or values.size // max(chosen) < estimator.shortest:
        raise InputError(
            f"The series is too short for these scales: its {values.size:,} values allow scales "
            f"from 1 to {values.size // estimator.shortest:,}."
        )
    summable = amplitude.summable(values)
    coarse = (
        amplitude.block_sums(summable, scale) if scale > 1 else values
        for scale in (chosen if np.ndim(scales) else range(1, chosen[0] + 1))
    )
    found = np.array([estimator.summary(each, "omit", workers) for each in coarse])
    estimator.caveats(found)
    return entropy_of(found, estimator.unit)
