"""The entropy of a histogram, which tie rules need as well as measures."""

import math

from chaostat._core.arrays import Floats
from chaostat._core.jit import kernel


@kernel
def shannon(weights: Floats) -> float:
    """The entropy, in nats, of weights that need not sum to one. NaN if all are zero."""
    total = weighted_logs = largest = 0.0
    for weight in weights:
        if weight > 0:
            total += weight
            weighted_logs += weight * math.log(weight)
            largest = max(largest, weight)
    if largest == total:
        return 0.0 if total > 0 else math.nan
    return max(math.log(total) - weighted_logs / total, 0.0)
