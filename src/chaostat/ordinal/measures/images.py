"""Ordinal patterns of the patches of an image."""

import functools
from dataclasses import dataclass

import numpy as np

from chaostat._core.arrays import Array, Ints
from chaostat._core.errors import InputError
from chaostat._core.options import whole_number
from chaostat._core.threads import run_all, spans
from chaostat.ordinal.measures.distribution import Distribution
from chaostat.ordinal.patterns.codes import LARGEST_DIM
from chaostat.ordinal.patterns.counts import Counts, tally
from chaostat.ordinal.patterns.windows import PIECE, window_codes


@dataclass(frozen=True)
class Texture:
    """Bandt and Wittfeld's two contrasts of 2 × 2 patches. Both are 0 for white noise."""

    smoothness: float
    structure: float


def patch_codes(image: Array, shape: tuple[int, int], delay: tuple[int, int]) -> Ints:
    """The code of each patch, whose values are read row by row."""
    (height, width), (rows, columns) = image.shape, _patch_grid(image, shape, delay)
    offsets = np.add.outer(np.arange(shape[0]) * delay[0] * width, np.arange(shape[1]) * delay[1])
    codes = np.empty(height * width, np.int64)
    found = window_codes(image.ravel(), offsets.ravel())
    codes[: found.size] = found
    return codes.reshape(height, width)[:rows, :columns]


def count_patches(
    image: Array, shape: tuple[int, int], delay: tuple[int, int], workers: int | None
) -> Counts:
    rows = _patch_grid(image, shape, delay)[0]
    margin = len(image) - rows

    def count(band: tuple[int, int]) -> Counts:
        codes = patch_codes(image[band[0] : band[1] + margin], shape, delay)
        return tally(codes.ravel(), shape[0] * shape[1])

    bands = spans(rows, max(4 * PIECE // image.shape[1], margin, 1))
    return functools.reduce(Counts.__add__, run_all(count, bands, workers))


def texture(patches: Distribution) -> Texture:
    """Sort 2 × 2 patches by the rank that lies diagonally opposite the smallest value."""
    ranks, p = patches.observed()
    opposite = ranks[np.arange(len(ranks)), 3 - ranks.argmin(axis=1)]
    _, saddle, ridge, slope = np.bincount(opposite, p, 4).tolist()
    return Texture(slope - 1 / 3, ridge - saddle)


def _patch_grid(image: Array, shape: tuple[int, int], delay: tuple[int, int]) -> tuple[int, int]:
    if image.ndim != 2:
        raise InputError(f"An image needs two axes, not shape {image.shape}. Pass one channel.")
    whole_number("The number of values in a patch", shape[0] * shape[1], 2, LARGEST_DIM)
    rows, columns = (n - (k - 1) * gap for n, k, gap in zip(image.shape, shape, delay, strict=True))
    if min(rows, columns) < 1:
        raise InputError(f"The image, of shape {image.shape}, is smaller than one patch.")
    return rows, columns
