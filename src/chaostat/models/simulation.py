"""The one loop that iterates a fitted transition function, with or without process noise."""

from typing import NamedTuple

import numpy as np

from chaostat._core.arrays import Floats
from chaostat._core.jit import kernel
from chaostat.models.state_space.basis import Transition, evaluate_transition

# An innovation is drawn from the steps with the closest predictions, which keeps its local size.
_POOL_FRACTION, _MIN_POOL_SIZE = 0.03, 10


class Innovations(NamedTuple):
    """Residuals to resample as process noise. Both arrays have shape (channels, steps)."""

    predictions: Floats
    """In ascending order."""
    residuals: Floats


_NO_INNOVATIONS = Innovations(np.empty((0, 0)), np.empty((0, 0)))


def iterate_transition(
    transition: Transition,
    orbits: Floats,
    bounds: Floats,
    *,
    innovations: Innovations | None = None,
    gradients: Floats | None = None,
) -> None:
    """Continue each row of interleaved `orbits` in place from its first `input_count` values.

    Predictions are clipped to `bounds`, of shape (channels, 2). With `innovations`, the rest of
    each row must hold uniform numbers in [0, 1), which select the residuals that are added.
    `gradients`, of shape (orbits, steps, inputs), receives the gradient at each step.
    """
    innovations = innovations or _NO_INNOVATIONS
    count = innovations.residuals.shape[1]
    pool_size = min(max(int(_POOL_FRACTION * count), _MIN_POOL_SIZE), count)
    gradients = np.empty((1, 1, 0)) if gradients is None else gradients
    workspace = transition.allocate_workspace()
    _iterate(transition, orbits, bounds, innovations, pool_size, gradients, workspace)


@kernel(_nrt=False)
def _iterate(
    transition: Transition,
    orbits: Floats,
    bounds: Floats,
    innovations: Innovations,
    pool_size: int,
    gradients: Floats,
    workspace: Floats,
) -> None:
    input_count, count = transition.metric.shape[1], innovations.residuals.shape[1]
    for i in range(len(orbits)):
        orbit, channel = orbits[i], 0
        for t in range(len(orbit) - input_count):
            gradient = gradients[i, t] if gradients.shape[2] else gradients[0, 0]
            state = orbit[t : t + input_count]
            value = evaluate_transition(transition, state, channel, gradient, workspace)
            value = min(max(value, bounds[channel, 0]), bounds[channel, 1])
            if count:
                predictions, low, high = innovations.predictions[channel], 0, count
                while low < high:
                    middle = (low + high) // 2
                    low, high = (middle + 1, high) if predictions[middle] < value else (low, middle)
                first = min(max(low - pool_size // 2, 0), count - pool_size)
                offset = int(orbit[t + input_count] * pool_size)
                value += innovations.residuals[channel, first + offset]
            orbit[t + input_count] = value
            channel = channel + 1 if channel + 1 < len(bounds) else 0
