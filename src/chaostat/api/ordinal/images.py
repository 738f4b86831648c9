"""Ordinal patterns of images."""

from typing import Any

import numpy as np

from chaostat._core.arrays import Array
from chaostat._core.errors import InputError
from chaostat._core.options import one_of, whole_number
from chaostat.api.ordinal.patterns import OrdinalDistribution
from chaostat.measures.entropy.ordinal import warn_of_caveats
from chaostat.ordinal.measures.assignment import pattern_rows
from chaostat.ordinal.measures.distribution import Distribution
from chaostat.ordinal.measures.estimate import check_varies, under_rule
from chaostat.ordinal.measures.images import Texture, count_patches, patch_codes, texture
from chaostat.ordinal.patterns.alphabet import LABELS
from chaostat.ordinal.ties.rules import NAMED_RULES
from chaostat.recording.numbers import plain_numbers
from chaostat.recording.series import find_gaps

type Pair = int | tuple[int, int]


def image_distribution(
    image: Any,
    shape: Pair = (2, 2),
    delay: Pair = 1,
    *,
    ties: str = "distinct",
    labels: str = "index",
    nan_policy: str = "raise",
    workers: int | None = None,
) -> OrdinalDistribution:
    """Count the patterns of all patches of `shape` (rows, columns), each read row by row.

    Even areas of an image are real ties, so by default they keep symbols of their own. Any named
    rule can be used; "auto" models a time series.

    >>> import numpy as np, chaostat as cs
    >>> cs.image_distribution(np.indices((40, 40)).sum(axis=0) % 2).observed()[0].tolist()
    [[0, 1, 1, 0], [1, 0, 0, 1]]
    """
    found = _patches(image, shape, delay, ties, labels, nan_policy, workers)
    warn_of_caveats(found.dim, ties, found.windows, 0.0)
    return OrdinalDistribution.of(found)


def image_patterns(
    image: Any,
    shape: Pair = (2, 2),
    delay: Pair = 1,
    *,
    ties: str = "distinct",
    labels: str = "index",
    nan_policy: str = "raise",
) -> Array:
    """The pattern of each patch, by the position of its top left corner.

    >>> import chaostat as cs
    >>> cs.image_patterns([[1, 5, 5], [2, 3, 0]]).tolist()
    [[[0, 3, 1, 2], [2, 2, 1, 0]]]
    """
    patch = _pair("shape", shape)
    codes = patch_codes(_pixels(image, ties, labels, nan_policy), patch, _pair("delay", delay))
    return pattern_rows(codes.ravel(), patch[0] * patch[1], ties, labels).reshape(*codes.shape, -1)


def image_texture(
    image: Any,
    delay: Pair = 1,
    *,
    ties: str = "data_driven",
    nan_policy: str = "raise",
    workers: int | None = None,
) -> Texture:
    """The smoothness and the curve structure of an image, from its 2 × 2 patches.

    >>> import numpy as np, chaostat as cs
    >>> round(cs.image_texture(np.arange(400).reshape(20, 20)).smoothness, 3)
    0.667
    """
    one_of("ties", ties, ("data_driven", "complete", "time_ordered", "random"))
    return texture(_patches(image, 2, delay, ties, "rank", nan_policy, workers))


def _patches(
    image: Any,
    shape: Pair,
    delay: Pair,
    ties: str,
    labels: str,
    nan_policy: str,
    workers: int | None,
) -> Distribution:
    pixels, steps = _pixels(image, ties, labels, nan_policy), _pair("delay", delay)
    counts = count_patches(pixels, _pair("shape", shape), steps, workers)
    check_varies(counts)
    return under_rule(counts, steps, ties, labels)


def _pixels(image: Any, ties: str, labels: str, nan_policy: str) -> Array:
    one_of("ties", ties, NAMED_RULES)
    one_of("labels", labels, LABELS)
    pixels = plain_numbers(image)
    find_gaps(pixels, nan_policy)
    return pixels


def _pair(name: str, value: Any) -> tuple[int, int]:
    if np.shape(value) not in ((), (2,)):
        raise InputError(f"{name} must be one number or (rows, columns), not {value!r}.")
    rows, columns = value if np.ndim(value) else (value, value)
    return whole_number(name, rows), whole_number(name, columns)
