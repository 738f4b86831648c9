"""How far a model's orbits lie from orbits of the true dynamics.

The true rule differs from the model by a small error `e[t]` at each step. To first order, a true
orbit is the model's orbit plus a correction `c` with `A c = e`, where row `t` of the banded matrix
`A` holds minus the model's gradient and then 1. The smallest such `c` is `Aᵀ (A Aᵀ)⁻¹ e`.
"""

import math
from dataclasses import dataclass

import numpy as np

from chaostat._core.arrays import Floats
from chaostat._core.blas import serial_blas
from chaostat._core.errors import InputError
from chaostat._core.jit import kernel
from chaostat._core.streams import Seed, spawn_seeds
from chaostat._core.threads import run_all
from chaostat._core.vectors import delay_vectors
from chaostat.models.protocol import Model, get_history_length


@dataclass(frozen=True, repr=False)
class ShadowingRecord:
    """Medians over the orbits. Lengths are in the recording's units."""

    brittleness: float
    """The largest correction along an orbit, over the rms one-step error."""
    one_step_error: float
    distance: float
    """The estimated shadowing distance: brittleness times the one-step error."""
    typical_distance: float
    """The median correction along an orbit. The largest is set by a few near-tangencies."""
    extent: float
    noise: float
    smallest_radius: float | None
    within_extent: bool
    """Necessary for shadowing, and not sufficient."""
    within_noise: bool
    within_radius: bool | None
    """None where no radius was fitted."""
    time_rescaled: bool
    orbits: int
    length: int

    def __repr__(self) -> str:
        def side(within: bool | None) -> str:
            return "within" if within else "beyond"

        fine = f"{side(self.within_noise)} the recording's noise ({self.noise:.3g})"
        if self.smallest_radius is not None:
            fine += (
                f" and {side(self.within_radius)} the smallest fitted radius "
                f"({self.smallest_radius:.3g})"
            )
        return (
            f"Shadowing over {self.length:,} steps"
            f"{', with time rescaled' if self.time_rescaled else ''}: brittleness "
            f"{self.brittleness:.2g} × one-step error {self.one_step_error:.2g} = distance "
            f"{self.distance:.2g} at worst, {self.typical_distance:.2g} at a typical step\n"
            f"The distance is {side(self.within_extent)} the attractor's extent "
            f"({self.extent:.3g}): a necessary condition only\n"
            f"It is {fine}"
        )


@serial_blas()
def estimate_shadowing(
    model: Model,
    orbits: Floats,
    errors: Floats,
    *,
    noise: float,
    smallest_radius: float | None,
    unit: float = 1.0,
    flow: bool = False,
    rng: Seed = None,
    workers: int | None = None,
) -> ShadowingRecord:
    """Estimate the distance from each row of `orbits`, free of noise, to a true orbit.

    Every length is given in the model's units, and reported multiplied by `unit`. Each orbit
    meets a run of the one-step `errors` from a random start, which keeps their correlation.
    """
    orbits = np.atleast_2d(orbits)
    steps = orbits.shape[1] - get_history_length(model)
    if not len(orbits) or steps < 2 or not np.isfinite(orbits).all():
        raise InputError("Shadowing needs finite orbits that are longer than the model's history.")
    pool = errors[np.isfinite(errors)]
    if not pool.size:
        raise InputError("Shadowing needs at least one estimated one-step error.")
    one_step_error = math.sqrt(np.mean(pool**2))

    def measure(job: tuple[Floats, np.random.SeedSequence]) -> tuple[float, float]:
        orbit, random = job[0], np.random.default_rng(job[1])
        if one_step_error:
            start = random.integers(pool.size)
            pushes = pool[(start + np.arange(steps)) % pool.size] / one_step_error
        else:  # An exact model still has a brittleness.
            pushes = random.standard_normal(steps)
        sizes = np.abs(smallest_correction(model, orbit, pushes, flow=flow))
        return sizes.max(), float(np.median(sizes))

    jobs = list(zip(orbits, spawn_seeds(rng, len(orbits)), strict=True))
    brittleness, typical = np.median(run_all(measure, jobs, workers), axis=0).tolist()
    distance, extent = brittleness * one_step_error, float(np.ptp(orbits))
    radius = None if smallest_radius is None or math.isnan(smallest_radius) else smallest_radius
    return ShadowingRecord(
        brittleness=brittleness,
        one_step_error=one_step_error * unit,
        distance=distance * unit,
        typical_distance=typical * one_step_error * unit,
        extent=extent * unit,
        noise=noise * unit,
        smallest_radius=None if radius is None else radius * unit,
        within_extent=distance < extent,
        within_noise=bool(distance <= noise),
        within_radius=None if radius is None else bool(distance <= radius),
        time_rescaled=bool(flow),
        orbits=len(orbits),
        length=orbits.shape[1],
    )


def smallest_correction(
    model: Model, orbit: Floats, errors: Floats, *, flow: bool = False
) -> Floats:
    """The least-squares change to `orbit` that makes it obey `x[t + 1] = f(...) + errors[t]`.

    A flow's clock may also run fast or slow; a change of pace by some share costs as much as a
    correction by that share of the orbit's sd. The result is infinite where rounding
    hides the answer.
    """
    from scipy.linalg import LinAlgError, solveh_banded

    span = get_history_length(model)
    states = np.ascontiguousarray(delay_vectors(orbit[:-1], model.dim, model.lag))
    # Row t covers the samples t to t + span.
    rows = np.zeros((len(states), span + 1))
    rows[:, : span : model.lag] = -model.compute_jacobians(states)
    rows[:, span] = 1.0
    gram = np.zeros_like(rows)
    _add_gram(rows, gram)
    if flow and orbit.std() > 0:
        # Stretching one step moves every earlier sample of the row back along the orbit.
        speeds = delay_vectors(np.gradient(orbit) / orbit.std(), span + 1, 1)
        stretches = np.cumsum(rows * speeds, axis=1)
        stretches[:, span] = 0.0
        _add_gram(stretches, gram)
    try:
        weights = solveh_banded(gram.T, errors, overwrite_ab=True, lower=True, check_finite=False)
    except LinAlgError:
        return np.full(orbit.size, np.inf)
    correction = np.zeros(orbit.size)
    for offset in (*range(0, span, model.lag), span):
        correction[offset : offset + len(rows)] += rows[:, offset] * weights
    return correction


@kernel(fastmath={"reassoc"})
def _add_gram(rows: Floats, gram: Floats) -> None:
    """Add to `gram[t, k]` the product of row `t` and row `t + k`, which starts `k` later."""
    count, width = rows.shape
    for t in range(count):
        for k in range(min(width, count - t)):
            total = 0.0
            for j in range(width - k):
                total += rows[t, j + k] * rows[t + k, j]
            gram[t, k] += total
