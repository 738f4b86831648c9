"""Permutation entropy of one series, of many, and in sliding windows."""

import math
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from chaostat.adapters.apply import number
from chaostat.adapters.dispatch import stacked
from chaostat.api.registry import registered
from chaostat.measures.entropy.ordinal import (
    PermutationEntropy,
)


@registered(PermutationEntropy, default=True)
def permutation_entropy(
    x: Any,
    dim: int = 3,
    delay: int | Sequence[int] = 1,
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
    """The Shannon entropy of the ordinal patterns of `dim` values, `delay` samples apart.

    One series gives a float. An array gives one value for each series along `axis`, and NaN for a
    flat or empty one. With `window`, the time axis holds the entropy of each `window` samples,
    `step` (default 1) apart. Several delays add a first axis. `ties` is as in
    `ordinal_distribution`; `base` matters only without `normalize`.

    >>> import numpy as np, chaostat as cs
    >>> dice = np.random.default_rng(0).integers(1, 7, size=(4, 50_000))
    >>> round(cs.permutation_entropy(dice[0]), 3)
    1.0
    >>> cs.permutation_entropy(dice, ties="time_ordered").round(2)
    array([0.98, 0.98, 0.98, 0.98])
    >>> cs.permutation_entropy(dice, delay=[1, 2], window=10_000, step=5_000).shape
    (2, 4, 9)
    """
    delays: Any = delay
    if type(delay) is not int and np.ndim(delays) == 1 and len(delays):
        each = partial(
            permutation_entropy,
            ties=ties,
            normalize=normalize,
            base=base,
            axis=axis,
            window=window,
            step=step,
            nan_policy=nan_policy,
            workers=workers,
        )
        return stacked([each(x, dim, one) for one in delays], "delay", delays)
    estimator = PermutationEntropy(dim, delays, ties, normalize, base)
    return number(estimator, x, axis, window, step, nan_policy, workers)
