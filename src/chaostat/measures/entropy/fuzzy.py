"""Fuzzy entropy (Chen et al. 2007): templates lose their mean, and match by degrees."""

import math

import numpy as np

from chaostat._core.arrays import Floats
from chaostat._core.jit import kernel
from chaostat._core.options import number_between
from chaostat._core.threads import run_all, spans
from chaostat._core.vectors import unbroken_starts
from chaostat.measures.entropy.templates import NO_MATCHES, TemplateEntropy
from chaostat.measures.epochs import Series
from chaostat.measures.estimator import Fields, NoEstimateError
from chaostat.measures.unrounding import extrapolated, replicas

_TILE = 512
_LARGEST_EXPONENT = 300


class FuzzyEntropy(TemplateEntropy):
    label = "fuzzy entropy"
    most_values = 1_000_000

    def __init__(
        self,
        dim: int,
        delay: int,
        tolerance: float,
        radius: float | None,
        power: float,
        rounding: str,
    ) -> None:
        super().__init__(dim, delay, tolerance, radius, rounding)
        self.power = number_between("power", power)

    def one(self, series: Series) -> Fields:
        radius = self.radii(series.epochs).item(series.row)
        drawn = replicas(series, self.rounding)
        return {"value": extrapolated([self._entropy(x, radius, series.workers) for x in drawn])}

    def _entropy(self, values: Floats, radius: float, workers: int | None) -> float:
        starts = unbroken_starts(values, self.dim * self.delay + 1)
        coordinates = values[starts + self.delay * np.arange(self.dim + 1)[:, None]]
        coordinates -= coordinates[0].copy()  # An offset would cost digits in the means.
        shorter, longer = (
            _similarity((part - part.mean(axis=0)) / radius, self.power, workers)
            for part in (coordinates[:-1], coordinates)
        )
        if not (shorter > 0 and longer > 0):
            raise NoEstimateError(NO_MATCHES)
        return math.log(shorter) - math.log(longer)


def _similarity(coordinates: Floats, power: float, workers: int | None) -> float:
    """The sum over pairs of exp(-distance ** power). A template is a column."""
    if len(coordinates) == 2:  # Without their mean, two values mirror each other.
        coordinates = coordinates[:1]
    # exp(-|a - b|) is the lesser of exp(a) / exp(b) and its inverse, which needs no exp for a pair.
    is_factored = power == 1 and np.abs(coordinates).max() < _LARGEST_EXPONENT
    if is_factored:
        coordinates = np.exp(np.concatenate((coordinates, -coordinates)))
    coordinates = np.ascontiguousarray(coordinates)

    def tile_sum(span: tuple[int, int]) -> float:
        if is_factored:
            return _factored_sum(coordinates, *span)
        return _direct_sum(coordinates, power, *span)

    return math.fsum(run_all(tile_sum, spans(coordinates.shape[1], _TILE), workers))


@kernel(fastmath=True)
def _factored_sum(factors: Floats, start: int, stop: int) -> float:
    """Pair the templates from `start` to `stop` with all before them."""
    dim, total, least = len(factors) // 2, 0.0, np.empty(stop - start)
    for i in range(stop):
        first = max(start, i + 1)
        for c in range(dim):
            ups, downs = factors[c, first:stop], factors[dim + c, first:stop]
            up, down = factors[c, i], factors[dim + c, i]
            if dim == 1:
                for j in range(ups.size):
                    total += _lesser(up * downs[j], down * ups[j])
            elif c == 0:
                for j in range(ups.size):
                    least[j] = _lesser(up * downs[j], down * ups[j])
            elif c < dim - 1:
                for j in range(ups.size):
                    least[j] = _lesser(least[j], _lesser(up * downs[j], down * ups[j]))
            else:
                for j in range(ups.size):
                    total += _lesser(least[j], _lesser(up * downs[j], down * ups[j]))
    return total


@kernel(_nrt=False, fastmath=True)
def _lesser(a: float, b: float) -> float:
    return a if a < b else b


@kernel(_nrt=False)
def _direct_sum(coordinates: Floats, power: float, start: int, stop: int) -> float:
    total = 0.0
    for j in range(start, stop):
        for i in range(j):
            distance = 0.0
            for c in range(len(coordinates)):
                distance = max(distance, abs(coordinates[c, i] - coordinates[c, j]))
            total += math.exp(-(distance * distance if power == 2 else distance**power))
    return total
