"""The largest exponent from the growth of a tangent vector carried along the recording."""

from dataclasses import dataclass

import numpy as np

from chaostat._core.arrays import Bools, Floats, Ints
from chaostat._core.jit import kernel
from chaostat._core.vectors import runs_of, spread
from chaostat.models.local.jacobians import local_jacobians
from chaostat.models.tangent_growth import estimate_sampling_error
from chaostat.neighbors.search import nearest
from chaostat.neighbors.tree import Tree, build_tree
from chaostat.profile.states import MOST_STATES, Reconstruction, States, reconstruct, resample
from chaostat.recording.recording import Recording

_STRIDE_CYCLES = 0.2
_NEIGHBORS, _NEIGHBORS_IN_NOISE = 12, 20
# Steps that a fresh vector is given to turn towards the unstable direction.
_SETTLING = 2
_FEWEST_BLOCKS = 8
_FEWEST_INDEXED = 2000


@dataclass(frozen=True)
class Stretching:
    measured: Floats
    """The log growth at each step where it could be measured, per sample of the recording."""
    radius: float
    """The median distance to the nearest neighbour."""
    complete: bool
    """Whether the whole series was followed."""

    @property
    def exponent(self) -> float:
        return float(self.measured.mean()) if self.measured.size else np.nan

    @property
    def standard_error(self) -> float:
        return estimate_sampling_error(self.measured) if self.measured.size else np.nan

    def block_means(self, rng: np.random.Generator, count: int) -> Floats:
        """Gençay's bootstrap: the exponent from redrawn blocks of successive steps.

        Every block keeps the tangent direction that it has in the recording. Multiplying Jacobians
        across the joins instead would bias the exponent.
        """
        growth, steps = self.measured, len(self.measured)
        blocks = min(max(round(steps ** (1 / 3)), _FEWEST_BLOCKS), steps)
        length = steps // blocks
        totals = np.cumsum(np.concatenate(([0], growth, growth[:length])))  # Blocks wrap around.
        means = (totals[length : length + steps] - totals[:steps]) / length - self.exponent
        # Deviations from the recording's own mean are too small by this factor.
        widening = np.sqrt(blocks / max(blocks - 1, 1))
        return self.exponent + rng.choice(means, (count, blocks)).mean(axis=1) * widening


NOTHING = Stretching(np.empty(0), np.inf, True)


def stretching(
    states: States, noise: float, theiler: int, most: int | None, workers: int | None
) -> Stretching:
    """Follow the orbit through local Jacobians: `most` of them, or as many as its length merits."""
    pace = states.reconstruction.pace
    stride = pace.steps(_STRIDE_CYCLES) if pace.flow else 1
    most = most or max(10_000, len(states.points) // 8)
    usable, rows = orbit_rows(states, stride, most)
    if not len(rows):
        return NOTHING
    # The windows of a flow have averaged its noise already.
    count = _NEIGHBORS if pace.flow or noise < 3e-3 * states.size else _NEIGHBORS_IN_NOISE
    jacobians = local_jacobians(
        states.points,
        _sparse_tree(states, usable, len(rows), count, states.blur(noise)),
        rows,
        stride=stride,
        count=count,
        theiler=round(theiler / pace.interval / (2 if pace.flow else 1)),
        blur=max(states.blur(noise), 1e-3 if pace.flow else 1e-6),
        flow=pace.flow,
        workers=workers,
    )
    fresh = np.diff(rows, prepend=-stride - 1) != stride
    growth, vectors = np.empty(len(rows)), np.zeros((2, states.points.shape[1]))
    _carry(jacobians.forward, jacobians.resolved, jacobians.widest, fresh, vectors, growth)
    measured = growth[np.isfinite(growth)] / (stride * pace.interval)
    return Stretching(measured, float(np.median(jacobians.radii)), len(usable) <= most * stride)


def restretch(
    signal: Recording,
    plan: Reconstruction,
    noise: float,
    theiler: int,
    most: int | None,
    workers: int | None,
) -> Stretching:
    """Follow a series in a reconstruction that was chosen earlier."""
    part = signal.excerpt(round(MOST_STATES * plan.pace.interval))
    return stretching(reconstruct(resample(part, plan.pace), plan), noise, theiler, most, workers)


def orbit_rows(states: States, stride: int, most: int) -> tuple[Ints, Ints]:
    """The states that can be followed for `stride` steps, and a few long runs of such steps."""
    usable = states.rows(stride)
    return usable, runs_of(usable[usable % stride == 0], most)


def _sparse_tree(states: States, usable: Ints, followed: int, count: int, blur: float) -> Tree:
    """Index few enough states that a neighbourhood reaches beyond the noise, which has no slope."""
    pace, points = states.reconstruction.pace, states.points
    reach = 2.5 * blur * np.sqrt(points.shape[1])
    # A few states a cycle are enough to find every passing orbit of a flow.
    kept = len(usable) // pace.steps(0.08) + 1 if pace.flow else len(usable)
    kept = min(kept, 10 * followed + _FEWEST_INDEXED)
    probes = points[spread(usable, 64)]
    while True:
        tree = build_tree(points, spread(usable, kept), leaf_size=16)
        radius = np.median(nearest(tree, probes, count, workers=1)[1][:, -1])
        if radius >= reach or kept <= _FEWEST_INDEXED:
            return tree
        kept = max(int(kept * np.clip((radius / reach) ** 2, 0.1, 0.7)), _FEWEST_INDEXED)


@kernel(_nrt=False)
def _carry(
    forward: Floats, resolved: Floats, widest: Floats, fresh: Bools, vectors: Floats, growth: Floats
) -> None:
    """Start a new vector wherever `fresh` is set, or the old one has been lost."""
    dim, age = widest.shape[1], 0
    for i in range(len(growth)):
        if fresh[i] or age == 0:
            age = 0
            for c in range(dim):
                vectors[0, c] = widest[i, c]
        before = after = 0.0
        for a in range(dim):
            start = end = 0.0
            for c in range(dim):
                start += resolved[i, a, c] * vectors[0, c]
                end += forward[i, a, c] * vectors[0, c]
            vectors[1, a] = end
            before += start * start
            after += end * end
        growth[i] = np.nan
        if before > 1e-40 and after > 1e-40:
            if age >= _SETTLING:
                growth[i] = np.log(after / before) / 2
            for c in range(dim):
                vectors[0, c] = vectors[1, c] / np.sqrt(after)
            age += 1
        else:
            age = 0
