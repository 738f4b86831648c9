"""The named tie rules, each a way to turn counts of codes into weights of symbols."""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from chaostat._core.arrays import Array, Floats, Ints
from chaostat._core.errors import LimitError
from chaostat._core.jit import kernel
from chaostat.ordinal.patterns.alphabet import bian_symbols
from chaostat.ordinal.patterns.codes import PLACES, decode, in_time_order, is_tied
from chaostat.ordinal.patterns.counts import Counts, add_up, index_codes

NAMED_RULES = ("data_driven", "complete", "time_ordered", "random", "distinct", "bian")
RULES = ("auto", *NAMED_RULES)
LARGEST_TABULATED_DIM = 7
MOST_SPREAD = 20_000_000
"""The most pairs of a tied order and a compatible pattern that a rule will spread over."""

FIRST, UNTIED, EVENLY, BY_UNTIED, AMONG_UNTIED, _STEEPLY = range(6)
MANY_WAYS = 6
"""The ways to break a tie of three values."""
ACTIONS = {"complete": UNTIED, "random": EVENLY, "data_driven": BY_UNTIED, "auto": AMONG_UNTIED}
"""What `weigh` does for each rule. For "auto" that is one expert of its mixture."""

_MOST_SPREAD_BY_AUTO = 200_000


class Table(NamedTuple):
    """Row r may become the symbols `symbols[targets[starts[r]:starts[r + 1]]]`.

    Time order gives the first of them.
    """

    starts: Array
    targets: Array
    tied: Array
    symbols: Ints


def apply_rule(counts: Counts, ties: str) -> tuple[Ints, Floats, int]:
    """Return the symbols that occur, their weights, and the number of tied windows."""
    if counts.dim > LARGEST_TABULATED_DIM:
        tied_count, weights = counts.census[1], counts.counts.astype(np.float64)
        if ties == "distinct" or not (tied_count or ties == "bian"):
            return counts.codes, weights, tied_count
        if ties == "time_ordered":
            return *add_up(in_time_order(counts.codes, counts.dim)[0], weights), tied_count
        if ties == "complete":
            untied = ~is_tied(counts.codes, counts.dim)
            return counts.codes[untied], weights[untied], tied_count
    table, rows = table_for(counts.codes, counts.dim, ties)
    weights, prior = np.empty((2, table.symbols.size))
    action = ACTIONS.get(ties, FIRST)
    tied_count = int(weigh(rows, counts.counts, *table[:3], action, weights, prior))
    found = (weights > 0).nonzero()[0]
    return table.symbols[found], weights[found], tied_count


def weigher(total: Counts, ties: str) -> Callable[[Ints], Floats]:
    """Prepare to apply a rule to many sets of counts, each on the codes of `total`."""
    table, rows = table_for(total.codes, total.dim, ties)
    prior = np.empty(table.symbols.size)

    def weights_of(counts: Ints) -> Floats:
        weights = np.empty(table.symbols.size)
        weigh(rows, counts, *table[:3], ACTIONS.get(ties, FIRST), weights, prior)
        return weights

    return weights_of


def table_for(codes: Ints, dim: int, ties: str) -> tuple[Table, Ints]:
    """Return a table that covers `codes`, and their rows in it."""
    if dim <= LARGEST_TABULATED_DIM:
        return whole_table(dim, ties), codes
    return _table(codes, dim, ties), np.arange(codes.size)


def whole_table(dim: int, ties: str) -> Table:
    """The table whose rows are all the codes of a small dimension."""
    return _whole_table(dim, ties if ties in ("distinct", "bian") else "random")


@functools.cache
def _whole_table(dim: int, ties: str) -> Table:
    return _table(np.arange(PLACES[dim]), dim, ties)


def _table(codes: Ints, dim: int, ties: str) -> Table:
    firsts, ways = in_time_order(codes, dim)
    tied = ways > 1
    if ties in ("distinct", "bian", "time_ordered", "complete"):
        ways = np.minimum(ways, 1)
    elif ties == "auto":  # The most heavily tied codes fall back on time order.
        ordered = np.sort(ways[tied])
        too_many = ordered[ordered.cumsum(dtype=np.float64) > _MOST_SPREAD_BY_AUTO]
        ways[ways >= too_many.min(initial=2**62)] = 1
    elif ways[tied].sum(dtype=np.float64) > MOST_SPREAD:
        raise LimitError(
            f"At dimension {dim} the ties can be broken in more than {MOST_SPREAD:,} ways, the "
            f'limit for ties="{ties}". Use a smaller dimension, or ties="auto".'
        )
    starts = np.concatenate(([0], ways.cumsum()))
    if ties == "distinct":
        reached = codes[ways > 0]
    elif ties == "bian":
        reached = bian_symbols(codes[ways > 0], dim)
    else:
        reached = _break_ties(codes, dim, firsts, starts)
    symbols, targets = (
        np.unique(reached, return_inverse=True) if ties == "bian" else index_codes(reached, dim)
    )
    return Table(starts.astype(np.uint32), targets.astype(np.uint32), tied, symbols)


@kernel
def _break_ties(codes: Ints, dim: int, firsts: Ints, starts: Ints) -> Ints:
    """List as many of each code's untied forms as `starts` leaves room for."""
    untied = np.empty(starts[-1], np.int64)
    below, up_to = np.empty(dim, np.int64), np.empty(dim, np.int64)
    for row in range(codes.size):
        first, stop = starts[row], starts[row + 1]
        if stop > first:
            untied[first] = firsts[row]
        if stop - first < 2:
            continue
        decode(codes[row], below, up_to)
        filled = first + 1
        for j in range(1, dim):
            known = filled - first
            for _ in range(min(known * (up_to[j] - below[j]), stop - filled)):
                untied[filled] = untied[filled - known] - 2 * PLACES[j]
                filled += 1
    return untied


@kernel
def weigh(
    rows: Ints,
    counts: Array,
    starts: Array,
    targets: Array,
    tied: Array,
    action: int,
    weights: Floats,
    prior: Floats,
) -> float:
    """Fill `weights` and return the count of tied windows. `prior` is scratch space."""
    for symbol in range(weights.size):
        weights[symbol] = 0.0
    tied_count = 0.0
    for i in range(rows.size):
        row = np.uint64(rows[i])
        tied_count += counts[i] * tied[row]
        weights[targets[starts[row]]] += counts[i] * ((action == FIRST) | (not tied[row]))
    if action in (FIRST, UNTIED) or tied_count == 0:
        return tied_count
    for symbol in range(weights.size):
        prior[symbol] = weights[symbol]
    for i in range(rows.size):
        row = np.uint64(rows[i])
        if tied[row]:
            first, stop = np.uint64(starts[row]), np.uint64(starts[row + np.uint64(1)])
            favour, seen = _favour_of(action, stop - first), 0.0
            for k in range(first, stop):
                seen += _favoured(prior[targets[k]], favour)
            if seen > 0:
                share = counts[i] / seen
                for k in range(first, stop):
                    weights[targets[k]] += share * _favoured(prior[targets[k]], favour)
            else:  # No compatible pattern was seen untied, so none is favoured.
                share = counts[i] / (stop - first)
                for k in range(first, stop):
                    weights[targets[k]] += share
    return tied_count


@kernel(inline="always")
def _favour_of(action: int, ways: Any) -> int:
    """Two values tie where their curves cross, and either order is as likely. Three or more tie
    where the signal lingers, and there it keeps to its commonest patterns."""
    return _STEEPLY if action == AMONG_UNTIED and ways >= MANY_WAYS else action


@kernel(inline="always")
def _favoured(count: float, favour: int) -> float:
    if favour == BY_UNTIED:
        return count
    if favour == AMONG_UNTIED:
        return min(count, 1.0)
    return count * count * count if favour == _STEEPLY else 0.0
