"""Ordinal networks: which pattern follows which."""

import math
from dataclasses import dataclass

import numpy as np

from chaostat._core.arrays import Array, Floats, Ints
from chaostat._core.errors import InputError
from chaostat._core.options import whole_number
from chaostat.ordinal.measures.assignment import assign, pattern_rows
from chaostat.ordinal.measures.estimate import distribution
from chaostat.ordinal.patterns import alphabet
from chaostat.ordinal.patterns.codes import LARGEST_DIM
from chaostat.ordinal.patterns.counts import NoPatternsError, add_up
from chaostat.ordinal.patterns.shannon import shannon
from chaostat.ordinal.patterns.windows import row_codes
from chaostat.recording.ties import find_atom


@dataclass(frozen=True, eq=False, repr=False)
class Network:
    """A row of `links` holds two rows of `nodes`, from and to. The `weights` sum to one."""

    dim: int
    ties: str
    labels: str
    overlapping: bool
    """Whether linked windows share all but one value, which rules most links out."""
    nodes: Ints
    links: Ints
    weights: Floats

    @property
    def possible_links(self) -> int:
        size = alphabet.alphabet_size(self.dim, self.ties)
        if not self.overlapping:
            return size**2
        return size * self.dim if size == math.factorial(self.dim) else len(self._possible())

    @property
    def missing_links(self) -> int:
        return self.possible_links - len(self.links)

    def missing(self) -> Ints:
        """The possible links that do not occur, as pairs of patterns: shape (n, 2, dim)."""
        possible = self._possible()
        both = np.concatenate((self.nodes[self.links], possible))
        _, first = np.unique(_pair_ids(both[:, 0], both[:, 1])[1], return_index=True)
        return both[first[first >= len(self.links)]]

    def node_entropies(self) -> Array:
        """The entropy, in nats, of the step out of each node."""
        sources = self.links[:, 0]
        p = self.weights / self._strength(0)[sources]
        return np.bincount(sources, -p * np.log(p), len(self.nodes))

    def global_node_entropy(self) -> float:
        """The node entropies, each weighted by the links that lead into its node."""
        return float(self._strength(1) @ self.node_entropies())

    def conditional_entropy(self) -> float:
        """The entropy, in nats, of a pattern given the one before."""
        return max(shannon(self.weights) - shannon(self._strength(0)), 0.0)

    def undirected(self) -> tuple[Ints, Floats]:
        """The links and weights with the two directions added together."""
        ends = np.sort(self.links, axis=1)
        pairs, weights = add_up(ends[:, 0] * len(self.nodes) + ends[:, 1], self.weights)
        return np.column_stack(np.divmod(pairs, len(self.nodes))), weights

    def __repr__(self) -> str:
        return (
            f"Ordinal network (dim={self.dim}, ties={self.ties!r}): {len(self.nodes):,} nodes, "
            f"{len(self.links):,} links, global node entropy {self.global_node_entropy():.4f}"
        )

    def _strength(self, end: int) -> Array:
        return np.bincount(self.links[:, end], self.weights, len(self.nodes))

    def _possible(self) -> Ints:
        full = _unconstrained(self.dim, self.ties, self.labels, self.overlapping)
        return full.nodes[full.links]


def network(
    x: Array,
    dim: int,
    delay: int,
    lag: int,
    ties: str,
    labels: str,
    nan_policy: str,
    workers: int | None,
) -> Network:
    """Link each window to the one `lag` samples later."""
    if ties == "auto" and find_atom(x):
        ties = "distinct"
    labels = alphabet.labels_for(ties, labels)
    if lag == delay and ties != "complete" and dim < LARGEST_DIM:
        # Two overlapping windows are one longer window, whose ties are broken once for both.
        rule = "distinct" if ties == "bian" else ties
        longer = distribution(x, dim + 1, delay, rule, nan_policy=nan_policy, workers=workers)
        ranks = alphabet.written(longer.symbols, dim + 1, rule, "rank")
        return _from_longer(ranks, longer.weights, ties, labels)

    from scipy.sparse import coo_array

    assignment = assign(x, dim, delay, ties, nan_policy, workers)
    rows, shares = assignment.rows, assignment.shares
    steps = coo_array((np.ones(rows[lag:].size), (rows[:-lag], rows[lag:])), (shares.shape[0],) * 2)
    linked = (shares.T @ steps.tocsr() @ shares).tocoo()
    linked.eliminate_zeros()
    if not linked.nnz:
        raise NoPatternsError("No two successive windows are left to link.")
    patterns = alphabet.written(assignment.whole.symbols, dim, ties, labels)
    return _assemble(
        patterns[linked.row], patterns[linked.col], linked.data, ties, labels, lag == delay
    )


def random_network(dim: int, labels: str, overlapping: bool) -> Network:
    """The exact network of independent, untied values."""
    return _unconstrained(
        whole_number("dim", dim, 2, LARGEST_DIM), "time_ordered", labels, overlapping
    )


def _unconstrained(dim: int, ties: str, labels: str, overlapping: bool) -> Network:
    if overlapping:
        ranks = alphabet.all_patterns(dim + 1, "distinct" if ties == "bian" else ties)
        return _from_longer(ranks, np.ones(len(ranks)), ties, labels)
    size = alphabet.alphabet_size(dim, ties)
    if size**2 > alphabet.LARGEST_EXPANDED:
        raise InputError(f"The {size**2:,} links of dimension {dim} are too many to list.")
    patterns = alphabet.all_patterns(dim, ties)
    sources, targets = np.repeat(patterns, size, axis=0), np.tile(patterns, (size, 1))
    return _assemble(sources, targets, np.ones(size**2), ties, labels, False)


def _from_longer(ranks: Array, weights: Floats, ties: str, labels: str) -> Network:
    dim, rule = ranks.shape[1] - 1, ties if ties in ("distinct", "bian") else "complete"
    first = pattern_rows(row_codes(ranks[:, :-1]), dim, rule, labels)
    second = pattern_rows(row_codes(ranks[:, 1:]), dim, rule, labels)
    return _assemble(first, second, weights, ties, labels, True)


def _assemble(
    sources: Array, targets: Array, weights: Floats, ties: str, labels: str, overlapping: bool
) -> Network:
    nodes, ids = _pair_ids(sources, targets)
    pairs, totals = add_up(ids, weights)
    links = np.column_stack(np.divmod(pairs, len(nodes)))
    return Network(nodes.shape[1], ties, labels, overlapping, nodes, links, totals / totals.sum())


def _pair_ids(sources: Array, targets: Array) -> tuple[Ints, Ints]:
    """List the distinct patterns, and give each pair one number."""
    both = np.concatenate((sources, targets))
    _, first, ids = np.unique(alphabet.sort_keys(both), return_index=True, return_inverse=True)
    return both[first].astype(np.int64), ids[: len(sources)] * first.size + ids[len(sources) :]
