"""The transition function: Cauchy radial basis functions, a linear term and a constant.

Channels are interleaved into one series, and each value is a function of the values before it. So
each channel has its own function, whose inputs include the earlier channels of the same sample.
"""

from typing import NamedTuple

import numpy as np

from chaostat._core.arrays import Floats, Ints
from chaostat._core.jit import kernel

LINEAR_PRIOR_SD = 0.3
"""The prior sd of the linear weights and the constant, relative to the kernel's."""
_GRAM_JITTER = 1e-7
_VECTORIZED = {"reassoc", "contract"}


class Basis(NamedTuple):
    """The functions `1 / (1 + |metric @ state - center|**2)`, the state's coordinates, and 1."""

    metric: Floats
    """Shape (rank, inputs)."""
    centers: Floats
    """Shape (rank, centers), in the space that `metric` maps to."""

    @property
    def center_count(self) -> int:
        return self.centers.shape[1]

    def compute_features(self, states: Floats) -> Floats:
        """Return the value of every function, in one row for each state."""
        features = np.empty((len(states), self.center_count + states.shape[1] + 1))
        _fill_features(self.project(states), self.centers, np.ascontiguousarray(states), features)
        return features

    def compute_gradients(self, states: Floats, weights: Floats) -> Floats:
        """Return shape (states, inputs, functions), for one column of `weights` per function."""
        (rank, count), function_count = self.centers.shape, weights.shape[1]
        moments = np.vstack([self.centers, np.ones(count)]).T[:, :, None] * weights[:count, None]
        squares = np.square(self.compute_features(states)[:, :count])
        sums = squares @ moments.reshape(count, (rank + 1) * function_count)
        sums = sums.reshape(len(states), rank + 1, function_count)
        projected = sums[:, :-1] - self.project(states)[:, :, None] * sums[:, -1:]
        radial = np.tensordot(projected, 2 * self.metric, (1, 0)).swapaxes(1, 2)
        return radial + weights[count:-1]

    def compute_directional_features(self, states: Floats, directions: Floats) -> Floats:
        """Return the derivative of every function along each state's own direction."""
        derivatives, count = self.compute_features(states), self.center_count
        projected = self.project(directions)
        slopes = projected @ self.centers - (projected * self.project(states)).sum(axis=1)[:, None]
        derivatives[:, :count] *= 2 * derivatives[:, :count] * slopes
        derivatives[:, count:-1], derivatives[:, -1] = directions, 0.0
        return derivatives

    def compute_prior_precision(self) -> Floats:
        """Return the precision of the weights under a Gaussian process of unit variance."""
        count, size = self.center_count, self.center_count + self.metric.shape[1] + 1
        precision, squares = np.eye(size) / LINEAR_PRIOR_SD**2, np.square(self.centers).sum(axis=0)
        distances = np.add.outer(squares, squares) - 2 * self.centers.T @ self.centers
        precision[:count, :count] = 1 / (1 + distances) + _GRAM_JITTER * np.eye(count)
        return precision

    def project(self, states: Floats) -> Floats:
        return states @ self.metric.T


class Transition(NamedTuple):
    """One function for each channel, in the array layout that the kernels take."""

    metric: Floats
    centers: Floats
    """Shape (channels, rank, centers)."""
    weights: Floats
    """Shape (channels, features), in the order of `Basis.compute_features`."""

    @property
    def channel_count(self) -> int:
        return len(self.weights)

    @property
    def input_count(self) -> int:
        return self.metric.shape[1]

    def get_basis(self, channel: int) -> Basis:
        return Basis(self.metric, self.centers[channel])

    def predict(self, states: Floats, channels: Ints | int) -> tuple[Floats, Floats]:
        """Return the value of each state's channel that follows it, and the gradient."""
        values, gradients = np.empty(len(states)), np.empty(states.shape)
        _predict_rows(
            self, np.ascontiguousarray(states), np.full(len(states), channels, np.int64), values,
            gradients, self.allocate_workspace(),
        )  # fmt: skip
        return values, gradients

    def allocate_workspace(self) -> Floats:
        """Return the scratch array of `evaluate_transition`."""
        return np.empty((2, max(self.centers.shape[1:])))


def build_basis(
    states: Floats, metric: Floats, center_count: int, priorities: Floats | float = 1.0
) -> Basis:
    """Choose centers among `states` by farthest-point sampling.

    A state's squared distance from the chosen centers is multiplied by its entry of `priorities`.
    """
    points = np.ascontiguousarray(metric @ states.T)
    indices = np.zeros(min(center_count, len(states)), np.int64)
    workspace = np.full((3, len(states)), np.inf)
    workspace[2] = priorities
    _sample_farthest_points(points, workspace, indices)
    return Basis(np.ascontiguousarray(metric), np.ascontiguousarray(points[:, indices]))


@kernel(_nrt=False)
def _sample_farthest_points(points: Floats, workspace: Floats, indices: Ints) -> None:
    min_squares, squares, priorities = workspace[0], workspace[1], workspace[2]
    for position in range(1, len(indices)):
        for i in range(len(squares)):
            squares[i] = 0.0
        for axis in range(len(points)):
            coordinates = points[axis]
            latest = coordinates[indices[position - 1]]
            for i in range(len(squares)):
                squares[i] += (coordinates[i] - latest) ** 2
        for i in range(len(squares)):
            min_squares[i] = min(min_squares[i], squares[i] * priorities[i])
        threshold = -1.0
        for i in range(len(squares)):
            if min_squares[i] > threshold:
                # The relative margin breaks ties identically in any units.
                threshold, indices[position] = min_squares[i] * (1 + 1e-9), i


@kernel(_nrt=False, fastmath=_VECTORIZED, forceinline=True)
def _fill_radial_values(point: Floats, centers: Floats, values: Floats) -> None:
    count = centers.shape[1]
    for j in range(count):
        values[j] = 1.0
    for axis in range(len(centers)):
        coordinate, row = point[axis], centers[axis]
        for j in range(count):
            values[j] += (coordinate - row[j]) ** 2
    for j in range(count):
        values[j] = 1 / values[j]


@kernel(_nrt=False, fastmath=_VECTORIZED)
def _fill_features(points: Floats, centers: Floats, states: Floats, features: Floats) -> None:
    for i in range(len(points)):
        _fill_radial_values(points[i], centers, features[i])
        for k in range(states.shape[1]):
            features[i, centers.shape[1] + k] = states[i, k]
        features[i, -1] = 1.0


@kernel(_nrt=False, fastmath=_VECTORIZED)
def evaluate_transition(
    transition: Transition, state: Floats, channel: int, gradient: Floats, workspace: Floats
) -> float:
    """Return the value that follows `state`, and fill `gradient` unless it is empty."""
    metric, centers = transition.metric, transition.centers[channel]
    weights, point, radial = transition.weights[channel], workspace[0], workspace[1]
    (rank, input_count), count = metric.shape, centers.shape[1]
    for axis in range(rank):
        total = 0.0
        for k in range(input_count):
            total += metric[axis, k] * state[k]
        point[axis] = total
    _fill_radial_values(point, centers, radial)
    value = weights[count + input_count]
    for j in range(count):
        term = weights[j] * radial[j]
        value += term
        radial[j] *= term
    for k in range(input_count):
        value += weights[count + k] * state[k]
    if len(gradient):
        for k in range(input_count):
            gradient[k] = weights[count + k]
        for axis in range(rank):
            slope, coordinate, row = 0.0, point[axis], centers[axis]
            for j in range(count):
                slope += radial[j] * (row[j] - coordinate)
            for k in range(input_count):
                gradient[k] += 2 * slope * metric[axis, k]
    return value


@kernel(_nrt=False)
def _predict_rows(
    transition: Transition,
    states: Floats,
    channels: Ints,
    values: Floats,
    gradients: Floats,
    workspace: Floats,
) -> None:
    for i in range(len(states)):
        values[i] = evaluate_transition(transition, states[i], channels[i], gradients[i], workspace)
