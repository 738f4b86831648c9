"""Checks and caveats that the ordinal functions share."""

from collections.abc import Collection
from typing import Any

from chaostat._core.arrays import Array
from chaostat._core.options import one_of
from chaostat.measures.entropy.ordinal import warn_of_caveats
from chaostat.ordinal.measures.distribution import Distribution
from chaostat.ordinal.patterns.alphabet import LABELS
from chaostat.ordinal.ties.rules import RULES
from chaostat.recording.series import NAN_POLICIES, as_numbers, one_series


def checked(
    x: Any, ties: str, nan_policy: str, labels: str = "index", rules: Collection[str] = RULES
) -> Array:
    """Check the common options, and return one series whose values are not yet scanned."""
    one_of("ties", ties, rules)
    one_of("nan_policy", nan_policy, NAN_POLICIES)
    one_of("labels", labels, LABELS)
    return one_series(as_numbers(x))


def with_caveats(result: Distribution) -> Distribution:
    warn_of_caveats(result.dim, result.ties, result.windows, result.tied_share)
    return result
