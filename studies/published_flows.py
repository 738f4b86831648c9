"""The flows of the dysts package, with exponents worked out here from their equations.

A flow is kept if its first variable is bounded, and if it is chaotic with the same exponent, to
10%, on two orbits at two step sizes. In order of name, they go by turns to the two halves.
"""

import inspect
import warnings
from dataclasses import dataclass

import numba
import numpy as np

SAMPLES_A_CYCLE = 25
_SETTLING, _CYCLES = 100, 3000
_NUDGE = 1e-8
_WEAKEST = 0.03  # Nats a cycle.
_FIELD = numba.void(numba.float64[::1], numba.float64, numba.float64[::1])


@dataclass(frozen=True)
class Flow:
    name: str
    exponent: float
    """Per sample."""
    orbit: np.ndarray
    """The first variable, over thousands of cycles."""

    def record(self, seed, length=5000, noise=0.02):
        """A stretch of the orbit with noise, in 8 bits."""
        rng = np.random.default_rng([seed, *self.name.encode()])
        x = self.orbit[(start := rng.integers(len(self.orbit) - length)) : start + length]
        x = x + noise * x.std() * rng.standard_normal(length)
        return np.rint(255 * (x - x.min()) / np.ptp(x))


def flows(half):
    with warnings.catch_warnings(action="ignore"):
        import dysts.base
        import dysts.flows

    kinds = [
        kind
        for _, kind in inspect.getmembers(dysts.flows, inspect.isclass)
        if issubclass(kind, dysts.base.DynSys)
        and not issubclass(kind, dysts.base.DynSysDelay)
        and kind.__module__ == "dysts.flows"
    ]
    return list(filter(None, map(_solved, kinds[("development", "held-out").index(half) :: 2])))


def _solved(kind):
    system = kind()
    if 0 in system.unbounded_indices or system.dimension > 8:
        return None
    try:
        field = _compiled(system)
    except numba.TypingError:
        return None
    dt, found = system.period / SAMPLES_A_CYCLE, []
    steps = int(np.clip(dt / system.dt / 4, 8, 100))
    for count in (steps, 2 * steps):
        start = np.array(system.ic, float) * (1 + 1e-6 * count)
        found.append(_follow(field, start, dt / count, count, SAMPLES_A_CYCLE * _CYCLES))
    (_, rough), (orbit, exponent) = found
    early, late = orbit[: len(orbit) // 2], orbit[len(orbit) // 2 :]
    steady = abs(early.mean() - late.mean()) < 0.5 * early.std() < 0.75 * late.std()
    if steady and exponent * SAMPLES_A_CYCLE > _WEAKEST and abs(rough / exponent - 1) < 0.1:
        return Flow(system.name, (rough + exponent) / 2, orbit)
    return None


def _compiled(system):
    """The package's functions take each variable and parameter as an argument of its own."""
    values = [np.asarray(p, float) if np.ndim(p) else float(p) for p in system.param_list]
    names = {"rates": system._rhs} | {f"p{i}": value for i, value in enumerate(values)}
    variables = range(len(system.ic))
    arguments = [*(f"x[{i}]" for i in variables), "t", *list(names)[1:]]
    body = [f"r = rates({', '.join(arguments)})", *(f"out[{i}] = r[{i}]" for i in variables)]
    exec("def field(x, t, out):\n " + "\n ".join(body), names)
    return numba.cfunc(_FIELD, error_model="numpy")(names["field"])


@numba.njit(error_model="numpy")
def _follow(field, start, h, steps, samples):
    """Runge–Kutta steps of an orbit and of a twin that is pulled back after each sample."""
    size, skipped = len(start), SAMPLES_A_CYCLE * _SETTLING
    pair, trial, rate, total = np.empty((2, size)), np.empty(size), np.zeros(size), np.empty(size)
    pair[0], pair[1] = start, start + _NUDGE
    orbit, growth = np.empty(samples), 0.0
    for sample in range(-skipped, samples):
        for step in range(steps):
            t = ((sample + skipped) * steps + step) * h
            for state in pair:
                for reach, weight in ((0.0, 1.0), (0.5, 2.0), (0.5, 2.0), (1.0, 1.0)):
                    for i in range(size):
                        trial[i] = state[i] + reach * h * rate[i]
                    field(trial, t + reach * h, rate)
                    for i in range(size):
                        total[i] = (total[i] if reach else 0.0) + weight * rate[i]
                for i in range(size):
                    state[i] += h / 6 * total[i]
        stretch = np.sqrt(np.sum((pair[1] - pair[0]) ** 2)) / (100 * _NUDGE)
        pair[1] = pair[0] + (pair[1] - pair[0]) / stretch
        if sample >= 0:
            orbit[sample], growth = pair[0, 0], growth + np.log(stretch)
    return orbit, growth / samples
