"""Golia and Sandri's rule: at every step, a model fitted to the state's own nearest neighbours.

A fit depends only on which points are the neighbours, and orbits meet the same sets again and
again. So each set's fit is kept in a hash table, which changes no bit of the result.
"""

import functools
import threading
from dataclasses import dataclass, field, fields, replace
from typing import Any, NamedTuple, Self

import numpy as np

from chaostat._core.arrays import Bools, Floats, Ints
from chaostat._core.jit import kernel
from chaostat._core.threads import spans
from chaostat.models.local.local_fits import (
    LocalFits,
    evaluate,
    fit_locally,
    local_value,
    unless_escaped,
)
from chaostat.models.protocol import get_history_length
from chaostat.neighbors.search import nearest, nearest_into
from chaostat.neighbors.tree import Tree

_SLOTS = 2**15
_ORBITS_AT_ONCE = 1024


class _Table(NamedTuple):
    marks: Ints
    """A random number for each data point. A set's key is made from all of its points' marks."""
    keys: Ints
    fitted: Bools
    local_fits: LocalFits


@dataclass(frozen=True, eq=False)
class RefittingModel:
    dim: int
    lag: int
    model: str
    neighbors: int
    caution: float
    tree: Tree
    states: Floats
    targets: Floats
    _local: threading.local = field(default_factory=threading.local, init=False, repr=False)

    def __reduce__(self) -> tuple[Any, ...]:
        return RefittingModel, tuple(getattr(self, f.name) for f in fields(self) if f.init)

    def predict_next(self, states: Floats) -> Floats:
        return self._evaluate(states)[0]

    def compute_jacobians(self, states: Floats) -> Floats:
        return self._evaluate(states)[1]

    def simulate_orbits(self, orbits: Floats) -> None:
        for start, stop in spans(len(orbits), _ORBITS_AT_ONCE):
            orbits[start:stop] = self._run(np.array(orbits[start:stop], np.float64, order="C"))

    def sample_posterior(self, count: int, rng: np.random.Generator) -> list[Self]:
        """Return a wild bootstrap: each target moves by its leave-one-out error, of random sign."""
        errors = self.compute_held_out_errors(np.arange(len(self.states)))
        signs = rng.choice([-1.0, 1.0], (count, len(errors)))
        return [replace(self, targets=self.targets + each * errors) for each in signs]

    def compute_held_out_errors(
        self, rows: Ints, theiler: int = 0, workers: int | None = 1
    ) -> Floats:
        """Return target minus prediction at `rows`, each fitted without rows within `theiler`."""
        points, count = self.states[rows], min(self.neighbors, len(self.states) - 2 * theiler - 1)
        indices, _ = nearest(self.tree, points, count, rows=rows, theiler=theiler, workers=workers)
        local_fits = fit_locally(self.states, self.targets, indices, self.model, self.caution)
        return self.targets[rows] - evaluate(local_fits, np.arange(len(rows)), points)[0]

    def _evaluate(self, states: Floats) -> tuple[Floats, Floats]:
        found, _ = nearest(self.tree, states, self.neighbors, workers=1)
        keys = np.bitwise_xor.reduce(self._marks[found], axis=1)
        _, firsts, chosen = np.unique(keys, return_index=True, return_inverse=True)
        return evaluate(self._fit(found[firsts]), np.where(found[:, 0] < 0, -1, chosen), states)

    def _run(self, orbits: Floats) -> Floats:
        """Advance every orbit until it needs a new fit, make those fits together, and go on."""
        table, count = self._table(), len(orbits)
        times, slots = np.full(count, get_history_length(self)), np.empty(count, np.int64)
        sets = np.empty((count, self.neighbors), np.int64)
        scratch = np.empty(self.dim), np.empty(self.neighbors), np.empty(0)
        while True:
            if 2 * np.count_nonzero(table.keys) > _SLOTS:
                table.fitted[:], table.keys[:] = False, 0
            waiting = _advance(self.tree, table, self.lag, orbits, times, sets, slots, *scratch)
            if not waiting:
                return orbits
            new, firsts = np.unique(slots[:waiting], return_index=True)
            _, table.local_fits.centres[new], table.local_fits.coefficients[new] = self._fit(
                sets[firsts]
            )
            table.fitted[new] = True

    def _fit(self, sets: Ints) -> LocalFits:
        return fit_locally(self.states, self.targets, np.sort(sets), self.model, self.caution)

    @functools.cached_property
    def _marks(self) -> Ints:
        return np.random.default_rng(0).integers(2**63, size=len(self.states))

    def _table(self) -> _Table:
        """Each thread has its own, so that none waits for another."""
        if not hasattr(self._local, "table"):
            neural, _, sample = self._fit(np.arange(self.neighbors)[None])
            local_fits = LocalFits(
                neural, np.empty((_SLOTS, self.dim)), np.empty((_SLOTS, sample.size))
            )
            keys, fitted = np.zeros(_SLOTS, np.int64), np.zeros(_SLOTS, bool)
            self._local.table = _Table(self._marks, keys, fitted, local_fits)
        table: _Table = self._local.table
        return table


@kernel(_nrt=False)
def _advance(
    tree: Tree,
    table: _Table,
    lag: int,
    orbits: Floats,
    times: Ints,
    sets: Ints,
    slots: Ints,
    point: Floats,
    squares: Floats,
    no_gradient: Floats,
) -> int:
    """Return how many orbits wait for a fit. Their neighbours lead `sets`, their places `slots`."""
    span, waiting = (len(point) - 1) * lag + 1, 0
    for i in range(len(orbits)):
        found = sets[waiting]
        while times[i] < orbits.shape[1]:
            t, value = times[i], np.nan
            for c in range(len(point)):
                point[c] = orbits[i, t - span + c * lag]
            nearest_into(tree, point, np.int64(0), np.int64(-1), -1.0, found, squares)  # type: ignore[arg-type]
            if found[0] >= 0:
                slot = _claim_slot(table, found)
                if not table.fitted[slot]:
                    slots[waiting], waiting = slot, waiting + 1
                    break
                value = local_value(table.local_fits, slot, point, no_gradient)
            orbits[i, t], times[i] = unless_escaped(value), t + 1
    return waiting


@kernel(_nrt=False, inline="always")
def _claim_slot(table: _Table, found: Ints) -> int:
    key = 0
    for j in range(len(found)):
        key ^= table.marks[found[j]]
    slot = key % _SLOTS
    while table.keys[slot] != key and table.keys[slot] != 0:
        slot = (slot + 1) % _SLOTS
    table.keys[slot] = key
    return slot
