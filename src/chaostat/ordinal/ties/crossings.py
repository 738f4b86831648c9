"""A short cut for the commonest job: a short, smooth noise at dimension 3, such as an EEG epoch.

Its ties are places where the curve crosses a level twice, and either order is about as likely.
The counts alone then place them as well as the experts that read the values.
"""

import math
from typing import Any

import numpy as np

from chaostat._core.arrays import Array, Floats, Ints
from chaostat._core.jit import kernel
from chaostat.ordinal.patterns.codes import FLAT
from chaostat.ordinal.ties.rules import BY_UNTIED, weigh

MIXTURE = (("seen_patterns", 0.93), ("data_driven", 0.07))
ERROR_A_TIED_SHARE = 0.04
_DATA_DRIVEN_SHARE = MIXTURE[1][1]
_MOST_WINDOWS, _MOST_TIED_SHARE = 4096, 0.25
# White noise has a third, as many maps do.
_LEAST_MONOTONE_SHARE = 0.45


@kernel(_nrt=False)
def place_crossings(
    codes: Ints, counts: Ints, starts: Array, targets: Array, tied: Array, ties: float, room: Floats
) -> bool:
    """Say whether the short cut holds, and if so finish the weights.

    `room` has three rows. `weigh` has left the weights of "auto" and the untied counts in two.
    """
    weights, untied, data_driven = room[0], room[1], room[2]
    windows = flat = 0
    for i in range(codes.size):
        windows, flat = windows + counts[i], flat + counts[i] * (codes[i] == FLAT[3])
    falling, rising = weights[0] / windows, weights[5] / windows
    holds = (
        0 < ties < _MOST_TIED_SHARE * windows
        and windows <= _MOST_WINDOWS
        and falling + rising > _LEAST_MONOTONE_SHARE
        # Noise rises about as often as it falls, and three values tie only by chance.
        and abs(rising - falling) < 0.05 + 3 / math.sqrt(windows)
        and flat <= 0.6 * ties**2 / windows + 4
    )
    for symbol in range(weights.size):
        holds = holds and untied[symbol] > 0
    if holds:
        action: Any = np.int64(BY_UNTIED)  # A literal would compile the callee twice.
        weigh(codes, counts, starts, targets, tied, action, data_driven, untied)
        for symbol in range(weights.size):
            weights[symbol] += _DATA_DRIVEN_SHARE * (data_driven[symbol] - weights[symbol])
    return holds
