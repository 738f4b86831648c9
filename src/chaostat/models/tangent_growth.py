"""The growth of a tangent vector under the Jacobians of a transition function."""

import numpy as np

from chaostat._core.arrays import Floats
from chaostat._core.jit import kernel

_MIN_STEPS_FOR_BLOCKS = 10


def compute_log_growth(gradients: Floats, lag: int = 1) -> Floats:
    """Return the log growth at each step of each of several chains: shape (steps, chains).

    `gradients` has shape (steps, inputs, chains). The inputs lie `lag` steps apart, oldest first.
    """
    step_count, input_count, chain_count = gradients.shape
    span = (input_count - 1) * lag + 1
    vectors = np.linspace(1, 2, span + 1)[:, None].repeat(chain_count, axis=1)
    vectors /= np.linalg.norm(vectors[:span, 0])
    squares = np.empty((step_count, chain_count))
    _propagate_tangents(np.ascontiguousarray(gradients), lag, vectors, squares)
    return np.log(squares) / 2


@kernel(_nrt=False)
def _propagate_tangents(gradients: Floats, lag: int, vectors: Floats, squares: Floats) -> None:
    step_count, input_count, chain_count = gradients.shape
    span = len(vectors) - 1
    for t in range(step_count):
        for c in range(chain_count):
            # A zero gradient must not annihilate the vector permanently.
            vectors[span, c], squares[t, c] = 1e-100, 0.0
        for k in range(input_count):
            for c in range(chain_count):
                vectors[span, c] += gradients[t, k, c] * vectors[k * lag, c]
        for k in range(span):
            for c in range(chain_count):
                vectors[k, c] = vectors[k + 1, c]
                squares[t, c] += vectors[k, c] ** 2
        for c in range(chain_count):
            vectors[span, c] = 1 / np.sqrt(squares[t, c])
        for k in range(span):
            for c in range(chain_count):
                vectors[k, c] *= vectors[span, c]


def estimate_sampling_error(growth: Floats) -> float:
    """Return the sd of the mean of `growth` among segments of its length.

    The variance of a sum grows linearly with its length, above a floor that is set by changes in
    the tangent vector's direction. Sums of several lengths separate the two.
    """
    count = len(growth)
    if count < _MIN_STEPS_FOR_BLOCKS:
        return float(growth.std() / np.sqrt(count))
    totals = np.append(0, np.cumsum(growth - growth.mean()))
    lengths = np.unique(np.geomspace(max(count / 60, 1), count / 6, 6).astype(np.int64))
    variances = np.array([np.mean((totals[k:] - totals[:-k]) ** 2) for k in lengths])
    variances /= 1 - lengths / count
    short, long = np.array_split(np.arange(len(lengths)), 2)
    if not long.size:
        return float(np.sqrt(variances[0] / count))
    slope = (variances[long].mean() - variances[short].mean()) / (
        lengths[long].mean() - lengths[short].mean()
    )
    rate = max(slope, variances[-1] / lengths[-1] / 4)
    return float(np.sqrt(rate * count + variances[0]) / count)
