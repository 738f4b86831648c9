"""The rounding step that a measure should correct for: the grid's, unless the ties are real."""

import numpy as np

from chaostat._core.arrays import Floats, Ints
from chaostat._core.jit import kernel
from chaostat.recording.grid import snap_to_grid, unit_scale
from chaostat.recording.ties import BUCKETS, READ_WHOLE, find_ties, may_have_atom, sampled_positions

# With fewer repeats, any grid has thousands of steps to the sd, and no measure feels it.
_FEWEST_REPEATS = 0.01
# Two values of a series with discrete ties are equal at least this often, whatever its histogram.
_DISCRETE_COINCIDENCE = 0.1


def rounding_steps(rows: Floats) -> Floats:
    """Each row's step, or 0. Plain cases take one compiled pass, and the rest the full findings."""
    length = rows.shape[1]
    samples = rows if length <= READ_WHOLE else rows.take(sampled_positions(length), axis=1)
    steps, ascending = np.zeros(len(rows)), samples.copy()
    ascending.sort()
    for row in _plain_steps(rows, ascending, steps).tolist():
        if not find_ties(rows[row]).real:
            steps[row] = steps[row] or _irregular_step(rows[row])
        else:
            steps[row] = 0
    return steps


def _irregular_step(values: Floats) -> float:
    if np.nanmin(values) == np.nanmax(values):
        return 0.0
    scaled = unit_scale(values)
    return scaled.step * scaled.extent


@kernel
def _plain_steps(rows: Floats, ascending: Floats, steps: Floats) -> Ints:
    """Fill in the steps of exact grids, and list the rows that are in doubt."""
    doubtful, count = np.empty(len(rows), np.int64), 0
    levels, buckets = np.empty(rows.shape[1]), np.empty(BUCKETS, np.uint32)
    for row in range(len(rows)):
        sample, later, repeats, present = ascending[row], ascending[row, 1:], 0, 1
        for t in range(later.size):
            repeats += later[t] == sample[t]
            present += later[t] == later[t]
        if repeats <= _FEWEST_REPEATS * present:
            continue
        steps[row] = snap_to_grid(rows[row], levels)
        may_be_real, coincidences = may_have_atom(sample, buckets), 0.0
        for bucket in range(BUCKETS):
            coincidences += float(buckets[bucket]) ** 2
        if may_be_real or coincidences >= _DISCRETE_COINCIDENCE * present**2 or not steps[row]:
            doubtful[count] = row
            count += 1
    return doubtful[:count]
