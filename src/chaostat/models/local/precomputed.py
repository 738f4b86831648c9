"""Local models that are fitted in advance, one for each data point."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from chaostat._core.arrays import Floats, Ints
from chaostat._core.errors import InputError
from chaostat._core.jit import kernel
from chaostat._core.options import one_of, whole_number
from chaostat._core.threads import run_all, spans
from chaostat.models.local.local_fits import (
    CAUTION,
    MODELS,
    LocalFits,
    evaluate,
    fit_locally,
    local_value,
    unless_escaped,
)
from chaostat.models.local.refitting import RefittingModel
from chaostat.neighbors.polynomial import term_count
from chaostat.neighbors.search import nearest, nearest_into
from chaostat.neighbors.tree import Tree, build_tree

_NEIGHBORS_A_TASK = {"neural": 2_500, "linear": 50_000, "quadratic": 50_000}
_SHORTLIST = 10
# Each step waits for the last, so the processor is given several orbits to overlap.
_ABREAST = 4


class Shortlists(NamedTuple):
    """Each data point's closest few, which spare most steps a search of the tree."""

    states: Floats
    rows: Ints
    reaches: Floats
    """No point that is missing from a list is closer than this to the list's own point."""


@dataclass(frozen=True, eq=False)
class LocalModel:
    """A model for each data point. Each step evaluates the nearest point's."""

    source: RefittingModel
    """The training data and the settings."""
    shortlists: Shortlists
    local_fits: LocalFits
    target_ranges: Floats
    """The least and the greatest target of each fit."""
    is_confined: bool = False
    """If true, predictions are clipped to that range, which leads stray orbits back to the data."""

    @classmethod
    def fit(cls, source: RefittingModel, workers: int | None = None) -> Self:
        states, neighbors = source.states, source.neighbors
        listed = min(neighbors - 1, _SHORTLIST)
        rows, radii = np.empty((len(states), listed), np.int64), np.empty(len(states))
        ranges = np.empty((len(states), 2))

        def fit_span(span: tuple[int, int]) -> LocalFits:
            part = slice(*span)
            indices, distances = nearest(source.tree, states[part], neighbors, workers=1)
            rows[part], radii[part] = indices[:, :listed], distances[:, listed]
            targets = source.targets[indices]
            ranges[part, 0], ranges[part, 1] = targets.min(axis=1), targets.max(axis=1)
            return fit_locally(states, source.targets, indices, source.model, source.caution)

        pieces = spans(len(states), _NEIGHBORS_A_TASK[source.model] // neighbors + 16)
        parts = run_all(fit_span, pieces, workers)
        centres = np.concatenate([part.centres for part in parts])
        coefficients = np.concatenate([part.coefficients for part in parts])
        local_fits = LocalFits(source.model == "neural", centres, coefficients)
        return cls(source, Shortlists(states, rows, radii), local_fits, ranges)

    @property
    def dim(self) -> int:
        return self.source.dim

    @property
    def lag(self) -> int:
        return self.source.lag

    def predict_next(self, states: Floats) -> Floats:
        return self._evaluate(states)[0]

    def compute_jacobians(self, states: Floats) -> Floats:
        return self._evaluate(states)[1]

    def simulate_orbits(self, orbits: Floats) -> None:
        held = np.require(orbits, np.float64, ["C", "W"])
        scratch = np.empty(self.dim), np.empty(1, np.int64), np.empty(1), np.empty(0)
        rows = np.zeros(len(held), np.int64)
        tree, ranges = self.source.tree, self.target_ranges[: None if self.is_confined else 0]
        _run_each(tree, self.shortlists, self.local_fits, ranges, self.lag, held, rows, *scratch)
        if held is not orbits:
            orbits[:] = held

    def sample_posterior(self, count: int, rng: np.random.Generator) -> list[Self]:
        draws = self.source.sample_posterior(count, rng)
        return [replace(self.fit(each, 1), is_confined=self.is_confined) for each in draws]

    def _evaluate(self, states: Floats) -> tuple[Floats, Floats]:
        indices, _ = nearest(self.source.tree, states, 1, workers=1)
        values, gradients = evaluate(self.local_fits, indices.reshape(-1), states)
        if self.is_confined:
            # The gradient stays that of the fit, since a clip is no part of the dynamics.
            values = np.clip(values, *self.target_ranges[indices.reshape(-1)].T)
        return values, gradients


def fit_local_model(
    states: Floats,
    targets: Floats,
    *,
    lag: int,
    neighbors: int,
    model: str,
    refit: bool,
    caution: float = CAUTION,
    workers: int | None = None,
) -> LocalModel | RefittingModel:
    """Model `targets` as a function of `states`. Both are finite and scaled to [0, 1].

    More `caution` gives up one-step accuracy for orbits that escape less often.
    """
    states, targets = _checked(states, targets, neighbors, model)
    tree = build_tree(states)
    source = RefittingModel(states.shape[1], lag, model, neighbors, caution, tree, states, targets)
    return source if refit else LocalModel.fit(source, workers)


def held_out_errors(
    states: Floats,
    targets: Floats,
    rows: Ints,
    *,
    neighbors: int,
    model: str,
    theiler: int = 0,
    caution: float = CAUTION,
    workers: int | None = None,
) -> Floats:
    """Return target minus prediction at `rows`, each fitted without the rows within `theiler`.

    It costs one fit for each of `rows`, so models can be compared before any whole model is built.
    """
    states, targets = _checked(states, targets, neighbors, model, withheld=2 * theiler + 1)
    tree = build_tree(states)
    source = RefittingModel(states.shape[1], 1, model, neighbors, caution, tree, states, targets)
    return source.compute_held_out_errors(rows, theiler, workers)


def fewest_neighbors(dim: int, model: str) -> int:
    """One point more than the smallest such model has coefficients."""
    return 1 + (dim + 3 if model == "neural" else term_count(dim, 2 if model == "quadratic" else 1))


def _checked(
    states: Floats, targets: Floats, neighbors: int, model: str, withheld: int = 0
) -> tuple[Floats, Floats]:
    count, dim = states.shape
    fewest = fewest_neighbors(dim, one_of("model", model, MODELS))
    if whole_number("neighbors", neighbors) < fewest:
        raise InputError(
            f"A {model} model in dimension {dim} needs at least {fewest} neighbors, "
            f"not {neighbors}."
        )
    if neighbors + withheld > count:
        raise InputError(
            f"The series is too short for {neighbors} neighbors: it gives {count} delay vectors, "
            f"and {neighbors + withheld} are needed."
        )
    return np.require(states, np.float64, ["C", "W"]), np.require(targets, np.float64, ["C", "W"])


@kernel(_nrt=False)
def _run_each(
    tree: Tree,
    shortlists: Shortlists,
    local_fits: LocalFits,
    ranges: Floats,
    lag: int,
    orbits: Floats,
    rows: Ints,
    point: Floats,
    found: Ints,
    square: Floats,
    no_gradient: Floats,
) -> None:
    span, last = (len(point) - 1) * lag + 1, len(shortlists.states) - 1
    for first in range(0, len(orbits), _ABREAST):
        for t in range(span, orbits.shape[1]):
            for i in range(first, min(first + _ABREAST, len(orbits))):
                for c in range(len(point)):
                    point[c] = orbits[i, t - span + c * lag]
                # The orbit was near one data point, so it is now near that point's successor.
                row = _nearest_listed(shortlists, min(rows[i] + 1, last), point)
                if row < 0:
                    nearest_into(tree, point, np.int64(0), np.int64(-1), -1.0, found, square)  # type: ignore[arg-type]
                    row = found[0]
                value = np.nan if row < 0 else local_value(local_fits, row, point, no_gradient)
                if len(ranges) and row >= 0:
                    value = min(max(value, ranges[row, 0]), ranges[row, 1])
                orbits[i, t], rows[i] = unless_escaped(value), row


@kernel(_nrt=False, inline="always")
def _nearest_listed(shortlists: Shortlists, guess: int, point: Floats) -> int:
    """The nearest row, if the triangle inequality proves it to be on `guess`'s list; else -1."""
    states, rows, reaches = shortlists
    best, least, first = -1, np.inf, 0.0
    for j in range(rows.shape[1]):
        row, square = rows[guess, j], 0.0
        for c in range(len(point)):
            square += (states[np.uint64(row), c] - point[c]) ** 2
        first = first if j else square
        best, least = row if square < least else best, min(least, square)
    return best if np.sqrt(first) + np.sqrt(least) < reaches[guess] else -1
