"""What a tie rule makes of each single window, for measures that need more than the totals."""

import functools
from dataclasses import dataclass
from typing import Any

import numpy as np

from chaostat._core.arrays import Array, Ints
from chaostat._core.errors import InputError
from chaostat.ordinal.measures.distribution import Distribution
from chaostat.ordinal.measures.estimate import distribution
from chaostat.ordinal.patterns.alphabet import bian_symbols, labels_for, written
from chaostat.ordinal.patterns.codes import PLACES, in_time_order
from chaostat.ordinal.patterns.counts import Counts, index_codes, tally
from chaostat.ordinal.patterns.windows import window_codes, window_offsets
from chaostat.ordinal.ties.flats import without_flats
from chaostat.ordinal.ties.rules import ACTIONS, LARGEST_TABULATED_DIM, table_for

SPREADING_RULES = ("auto", "data_driven", "random")
_FITTING_ROUNDS = 20


@dataclass(frozen=True, eq=False)
class Assignment:
    whole: Distribution
    rows: Ints
    """Each window's row of `shares`. The last row, which is empty, takes those left out."""
    shares: Any
    """A sparse matrix: the share of a row's weight that goes to each of `whole.symbols`."""


def assign(
    x: Array, dim: int, delay: int, ties: str, nan_policy: str, workers: int | None
) -> Assignment:
    whole = distribution(x, dim, delay, ties, nan_policy=nan_policy, workers=workers)
    codes = window_codes(
        without_flats(x, 0, whole.findings.flat_bounds), window_offsets(dim, delay), workers
    )
    return Assignment(whole, index_codes(codes, dim)[1], share_matrix(tally(codes, dim), whole))


def share_matrix(counts: Counts, whole: Distribution) -> Any:
    """Share each code out among the symbols so that the totals are those of `whole`."""
    from scipy.sparse import csr_array

    size, symbols = counts.codes.size, whole.symbols
    table, rows = table_for(counts.codes, counts.dim, whole.ties)
    starts, tied = table.starts.astype(np.int64), table.tied[rows]
    if whole.ties in SPREADING_RULES:
        ways = starts[rows + 1] - starts[rows]
    else:
        ways = (~tied if whole.ties in ACTIONS else np.ones(size)).astype(np.int64)
    owners = np.repeat(np.arange(size), ways)
    entries = np.arange(owners.size) + (starts[rows] - ways.cumsum() + ways)[owners]
    reached = table.symbols[table.targets[entries]]
    columns = np.minimum(np.searchsorted(symbols, reached), symbols.size - 1)
    found = symbols[columns] == reached
    owners, columns = owners[found], columns[found]

    def shares_by(prior: Array) -> Array:
        wanted = prior[columns]
        wanted = np.where(np.bincount(owners, wanted, size)[owners] > 0, wanted, 1.0)
        return wanted / np.bincount(owners, wanted, size)[owners]

    amounts, spread = counts.counts[owners], tied[owners]
    untied = np.bincount(columns, amounts * ~spread, symbols.size)
    prior = untied if whole.ties == "data_driven" else np.ones(symbols.size)
    if whole.ties == "auto" and whole.tied_windows:  # Proportional fitting to the mixture's totals.
        wanted = np.maximum(whole.weights - untied, 0)
        for _ in range(_FITTING_ROUNDS):
            placed = np.bincount(columns, amounts * spread * shares_by(prior), symbols.size)
            prior = prior * wanted / np.maximum(placed, 1e-12)
    return csr_array((shares_by(prior), (owners, columns)), shape=(size + 1, symbols.size))


def pattern_rows(codes: Ints, dim: int, ties: str, labels: str) -> Array:
    """Write out each window's pattern. A window that is left out gives a row of -1."""
    if ties in SPREADING_RULES:
        raise InputError(
            f'ties="{ties}" shares a tied window among patterns, so it has no sequence. '
            'Use "time_ordered", "complete", "distinct" or "bian".'
        )
    if dim <= LARGEST_TABULATED_DIM:
        return _all_pattern_rows(dim, ties, labels).take(codes, axis=0)
    distinct, places = index_codes(codes, dim)
    return _rows_of(distinct, dim, ties, labels).take(places, axis=0)


@functools.cache
def _all_pattern_rows(dim: int, ties: str, labels: str) -> Array:
    return _rows_of(np.arange(PLACES[dim] + 1), dim, ties, labels)


def _rows_of(codes: Ints, dim: int, ties: str, labels: str) -> Array:
    untied, ways = in_time_order(codes, dim)
    kept = (codes < PLACES[dim]) & (ways == 1 if ties == "complete" else ways > 0)
    symbols = (untied if ties == "time_ordered" else codes)[kept]
    if ties == "bian":
        symbols = bian_symbols(symbols, dim)
    patterns = np.full((codes.size, dim), -1, np.int8)
    patterns[kept] = written(symbols, dim, ties, labels_for(ties, labels))
    return patterns
