"""Ordinal networks."""

from typing import Any

from chaostat._core.options import one_of
from chaostat.api.ordinal.checks import checked
from chaostat.api.result import Result
from chaostat.ordinal.measures.network import Network, network, random_network
from chaostat.ordinal.patterns.alphabet import LABELS
from chaostat.ordinal.patterns.windows import window_offsets


class OrdinalNetwork(Network, Result):
    """Patterns as nodes, and how often each follows each as weighted links."""


def ordinal_network(
    x: Any,
    dim: int = 3,
    delay: int = 1,
    *,
    ties: str = "auto",
    labels: str = "index",
    nan_policy: str = "raise",
    workers: int | None = None,
) -> OrdinalNetwork:
    """Link the pattern of each window to that of the window one sample later.

    >>> import chaostat as cs
    >>> net = cs.ordinal_network(cs.systems.logistic(10_000))
    >>> len(net.nodes), net.missing_links, net.possible_links
    (5, 9, 18)
    """
    values, offsets = checked(x, ties, nan_policy, labels), window_offsets(dim, delay)
    return OrdinalNetwork.of(
        network(values, offsets.size, offsets.item(1), 1, ties, labels, nan_policy, workers)
    )


def random_ordinal_network(
    dim: int = 3, *, overlapping: bool = True, labels: str = "index"
) -> OrdinalNetwork:
    """The exact network of white noise. Windows overlap at delay 1, and not at longer delays.

    >>> import chaostat as cs
    >>> round(cs.random_ordinal_network(3).global_node_entropy(), 4)
    1.0397
    """
    return OrdinalNetwork.of(random_network(dim, one_of("labels", labels, LABELS), overlapping))
