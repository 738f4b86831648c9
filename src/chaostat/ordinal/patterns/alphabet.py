"""The symbols that a tie rule can produce, and how they are written."""

import functools
import math

import numpy as np

from chaostat._core.arrays import Array, Ints
from chaostat._core.errors import LimitError
from chaostat.ordinal.patterns.codes import PLACES, lowest_ranks

LABELS = ("index", "rank")
LARGEST_EXPANDED = 4_000_000
"""The most patterns listed in full: dimension 10, or 8 where ties are symbols."""
_LARGEST_LOOKED_UP = 6


@functools.cache
def alphabet_size(dim: int, ties: str) -> int:
    if ties == "distinct":  # Ordered partitions of a set.
        smaller = (math.comb(dim, k) * alphabet_size(k, ties) for k in range(dim))
        return sum(smaller) if dim else 1
    if ties == "bian":  # Partitions of a set into ordered lists.
        return sum(math.comb(dim - 1, k - 1) * math.perm(dim, dim - k) for k in range(1, dim + 1))
    return math.factorial(dim)


def labels_for(ties: str, labels: str) -> str:
    """Equal values can be written only as ranks under "distinct", and as indices under "bian"."""
    return {"distinct": "rank", "bian": "index"}.get(ties, labels)


def written(symbols: Ints, dim: int, ties: str, labels: str) -> Array:
    """Write each symbol as a row of ranks or indices. A gap is a row of -1."""
    if ties == "bian":
        return ((symbols[:, None] >> _shifts(dim)) & 15).astype(np.int8)
    ranks = lowest_ranks(symbols, dim)
    if ties == "distinct":
        taken = np.zeros((symbols.size, dim + 1), np.int8)
        np.put_along_axis(taken, ranks, 1, axis=1)
        rows = np.take_along_axis(taken.cumsum(axis=1, dtype=np.int8) - 1, ranks, axis=1)
    elif labels == "index":
        rows = np.zeros_like(ranks)
        np.put_along_axis(rows, ranks, np.arange(dim, dtype=np.int8), axis=1)
    else:
        return ranks
    rows[ranks[:, 0] < 0] = -1
    return rows


def bian_symbols(codes: Ints, dim: int) -> Ints:
    """List a window's indices by value, each equal value under the first index that has it."""
    ranks = lowest_ranks(codes, dim)
    first = np.empty_like(ranks)
    for j in range(dim):
        first[:, j] = (ranks == ranks[:, [j]]).argmax(axis=1)
    return sort_keys(np.take_along_axis(first, ranks.argsort(axis=1), axis=1)).view(np.int64)


def sort_keys(rows: Array) -> Array:
    """One number a row, rising in lexicographic order."""
    keys = np.zeros(len(rows), np.uint64)
    for column in rows.T:
        keys = keys << np.uint64(4) | column.astype(np.uint64)
    return keys


def positions(symbols: Ints, dim: int, ties: str, labels: str) -> Ints:
    """Find each symbol's place in the whole alphabet."""
    if dim > _LARGEST_LOOKED_UP or ties == "bian":
        return _row_positions(written(symbols, dim, ties, labels), ties)
    return _code_positions(dim, ties, labels)[symbols]


@functools.cache
def _code_positions(dim: int, ties: str, labels: str) -> Ints:
    return _row_positions(written(np.arange(PLACES[dim]), dim, ties, labels), ties)


def _row_positions(rows: Array, ties: str) -> Ints:
    dim = rows.shape[1]
    if ties in ("distinct", "bian"):
        return np.searchsorted(sort_keys(all_patterns(dim, ties)), sort_keys(rows))
    places = np.zeros(len(rows), np.int64)
    for j in range(dim - 1):
        places = places * (dim - j) + (rows[:, j + 1 :] < rows[:, [j]]).sum(axis=1)
    return places


def check_expandable(dim: int, ties: str) -> int:
    size = alphabet_size(dim, ties)
    if size > LARGEST_EXPANDED:
        raise LimitError(
            f"Dimension {dim} has {size:,} patterns, past the limit of {LARGEST_EXPANDED:,} for "
            "a full list. Use observed() for those that occur."
        )
    return size


def all_patterns(dim: int, ties: str) -> Array:
    """The whole alphabet, in lexicographic order."""
    check_expandable(dim, ties)
    return _with_ties(dim, ties).copy() if ties in ("distinct", "bian") else _permutations(dim)


def _permutations(dim: int) -> Array:
    rows = np.zeros((1, 0), np.int8)
    for size in range(1, dim + 1):
        rows = np.concatenate(
            [np.insert(rows + (rows >= first), 0, first, axis=1) for first in range(size)]
        )
    return rows


@functools.lru_cache(maxsize=8)
def _with_ties(dim: int, ties: str) -> Array:
    codes = np.flatnonzero(lowest_ranks(np.arange(PLACES[dim]), dim)[:, 0] >= 0)
    rows = written(bian_symbols(codes, dim) if ties == "bian" else codes, dim, ties, "rank")
    return rows[np.unique(sort_keys(rows), return_index=True)[1]]


def _shifts(dim: int) -> Ints:
    return 4 * np.arange(dim - 1, -1, -1)
