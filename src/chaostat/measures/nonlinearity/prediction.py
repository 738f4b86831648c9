"""The error of forecasting each state by the mean future of its nearest neighbours."""

import math

import numpy as np

from chaostat._core.arrays import Floats
from chaostat._core.options import whole_number
from chaostat._core.vectors import delay_vectors, unbroken_starts
from chaostat.measures.epochs import Series, check_rounding
from chaostat.measures.estimator import Estimator, Fields
from chaostat.measures.unrounding import extrapolated, replicas
from chaostat.neighbors.search import nearest
from chaostat.neighbors.tree import build_tree
from chaostat.recording.recording import MOST_COORDINATES, check_entries


class PredictionError(Estimator):
    label = "prediction error"

    def __init__(
        self, dim: int, delay: int, horizon: int, neighbors: int, theiler: int | None, rounding: str
    ) -> None:
        self.dim, self.delay = (
            whole_number("dim", dim, most=MOST_COORDINATES),
            whole_number("delay", delay, most=10**9),
        )
        self.horizon = whole_number("horizon", horizon, most=10**9)
        self.neighbors, self.rounding = (
            whole_number("neighbors", neighbors, most=1000),
            check_rounding(rounding),
        )
        self.ahead = (self.dim - 1) * self.delay + self.horizon
        # Nearer neighbours than this share samples with the state or its future.
        self.theiler = self.ahead if theiler is None else whole_number("theiler", theiler, 0, 10**9)
        self.shortest = self.ahead + 2 * self.theiler + self.neighbors + 1

    def one(self, series: Series) -> Fields:
        check_entries(series.values.size, self.dim + self.neighbors)
        squares = [self._mean_square(x, series.workers) for x in replicas(series, self.rounding)]
        # An error far below the step cannot be resolved, and must not come out negative.
        square = max(
            extrapolated(squares), squares[0] ** 2 / (4 * squares[-1]) if squares[-1] else 0
        )
        return {"value": math.sqrt(square) / series.sd(self.rounding)}

    def _mean_square(self, values: Floats, workers: int | None) -> float:
        rows, states = (
            unbroken_starts(values, self.ahead + 1),
            delay_vectors(values, self.dim, self.delay),
        )
        tree = build_tree(states, rows)
        # In the tree's own order, one search leaves the cache ready for the next.
        found, _ = nearest(
            tree, tree.points, self.neighbors, rows=tree.rows, theiler=self.theiler, workers=workers
        )
        future = values[self.ahead :]
        return float(np.mean((future[found] - future[tree.rows, None]).mean(axis=1) ** 2))
