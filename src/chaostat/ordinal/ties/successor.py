"""Where each rounded value lay within its cell, according to what followed it.

If the next value rises with this one, then of two values in one cell the larger has the larger
successor. Run backwards through the series, this recovers the order of a one-dimensional map.
"""

import numpy as np

from chaostat._core.arrays import Floats
from chaostat._core.jit import kernel

_SAMPLES_A_BIN = 16
_LARGEST_GAIN = 0.4


@kernel
def place_by_successor(levels: Floats, highest: float, placed: Floats) -> float:
    """Fill `placed`. Return the share of a value's rounding error that its successor explains."""
    size = levels.size
    bins = int(min(highest + 1, max(size // _SAMPLES_A_BIN, 8)))
    density = bins / (highest + 1)
    slots, later = np.zeros(size, np.uint32), levels[1:]  # Slot 0 takes the gaps.
    for t in range(size - 1):
        slots[t] = np.int32((levels[t] + 0.5) * density + 1 if levels[t] + later[t] >= 0 else 0.0)
    counts, means, squares = np.zeros(bins + 2), np.zeros(bins + 2), np.zeros(bins + 2)
    for t in range(size - 1):
        counts[slots[t]] += 1
        means[slots[t]] += later[t]
        squares[slots[t]] += later[t] * later[t]
    counts[0] = 0
    for slot in range(bins + 1):
        means[slot] /= max(counts[slot], 1)

    gains, explained = np.zeros(bins + 2), 0.0
    for slot in range(1, bins + 1):
        if counts[slot]:
            below = slot - 1 if counts[slot - 1] else slot
            above = slot + 1 if counts[slot + 1] else slot
            slope = (means[above] - means[below]) * density / max(above - below, 1)
            variance = max(squares[slot] / counts[slot] - means[slot] ** 2, 0) + 1 / 12
            # Even where the slope is flat, a tie must go one way.
            gain = min(max(abs(slope) / (12 * variance), 0.01 / np.sqrt(variance)), _LARGEST_GAIN)
            gains[slot] = -gain if slope < 0 else gain
            explained += counts[slot] * min(slope * slope / (12 * variance), 1)

    shift, placed[-1] = 0.0, levels[-1]
    for back in range(size - 1):
        at = np.uint64(size - 2 - back)
        slot = slots[at]
        shift = gains[slot] * (later[at] - means[slot] + shift) if slot else 0.0
        placed[at] = levels[at] + min(max(shift / 8, -0.49), 0.49)
    return explained / size
