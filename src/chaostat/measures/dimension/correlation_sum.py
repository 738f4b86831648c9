"""Correlation sums: the share of pairs of states within each radius."""

import numpy as np

from chaostat._core.arrays import Floats
from chaostat._core.errors import LimitError
from chaostat._core.vectors import delay_vectors, spread
from chaostat.neighbors.pairs import count_pairs
from chaostat.recording.recording import Recording, check_entries

MOST_RADII = 1000
MOST_PAIRS = 10**12


def correlation_sum(
    signal: Recording,
    radii: Floats,
    dim: int,
    delay: int,
    theiler: int,
    metric: str,
    workers: int | None = None,
) -> Floats:
    """Count every pair. `radii` are in the recording's units, in any order."""
    rows = signal.rows(dim, delay, 0, theiler)
    check_entries(len(rows), dim * signal.channels)
    vectors = delay_vectors(signal.values, dim, delay)
    ascending, places = np.unique(signal.to_unit(radii), return_inverse=True)
    if len(rows) ** 2 / 2 > MOST_PAIRS:
        near, pairs = count_pairs(vectors, spread(rows, 3000), ascending[-1:], 0, metric, workers)
        work = len(rows) * (len(rows) / 2 * near[0] / pairs + theiler)
        if work > MOST_PAIRS:
            raise LimitError(
                f"About {work:.0e} pairs lie within the largest radius or the Theiler window, past "
                f"the limit of {MOST_PAIRS:.0e}. Use smaller radii or a shorter stretch."
            )
    counts, pairs = count_pairs(vectors, rows, ascending, theiler, metric, workers)
    return (counts / pairs)[places]
