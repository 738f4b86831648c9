"""Finding the length of window at which the Jacobians' exponent has settled.

A short window errs high where it leaves false neighbours, and low where noise hides the growth. A
long one errs low once the attractor folds within it.
"""

import functools
import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from chaostat._core.calibration import CALIBRATION
from chaostat._core.threads import run_all
from chaostat.measures.lyapunov.tangents import NOTHING, Stretching, stretching
from chaostat.profile.profile import Profile
from chaostat.profile.states import Reconstruction

_FLOW_CYCLES = (0.75, 1.05, 1.5, 2.1, 3.0, 4.2, 6.0)
_MAP_EXTRA_DIMS = (0, 1, 2, 4, 7, 11, 16)
_TRIAL_STEPS = 1600
_STEEP_FALL, _STEEP_RISE = 1.12, 1.05
# Neighbours that part by more e-folds than this within a window have met a fold.
_MOST_FOLDS = 1.8
_FOLDS_IN_NOISE, _USUAL_NOISE = 0.8, 0.02
MANY_CYCLES, _FARTHEST = 100, 0.15
_CLOSE, _MOST_DISAGREEMENT = 0.08, 0.8

type Stretch = Callable[[Reconstruction], Stretching]


@dataclass(frozen=True)
class Settled:
    """Rates are per sample."""

    plan: Reconstruction
    value: float
    standard_error: float
    systematic_error: float
    complete: bool


def settle(profile: Profile, given: Reconstruction | None) -> Settled | str:
    """Compare three windows, or check the `given` one by them. Text is the reason for no value."""

    @functools.cache
    def follow(steps: int | None, plan: Reconstruction) -> Stretching:
        states = profile.states(plan)
        if states is None:
            return NOTHING
        return stretching(states, profile.noise, profile.theiler, steps, profile.workers)

    stretch = functools.partial(follow, _TRIAL_STEPS)
    plans = _three_windows(profile, stretch)
    trials = [stretch(plan).exponent for plan in plans]
    if plans and not stretch(plans[0]).complete and np.ptp(trials) > _CLOSE * np.median(trials):
        stretch = functools.partial(follow, None)  # Part of the series cannot decide.
        run_all(stretch, plans[::-1], profile.workers)
    if not plans or (given and not stretch(given).measured.size):
        return "Too few states have neighbours that can be followed."
    values = np.array([stretch(plan).exponent for plan in plans])
    # Once a map is unfolded, only noise and folds are left, and both err low.
    unfolded_map = not profile.pace.flow and (plans[0].dim <= profile.dim or values[0] < values[-1])
    if not unfolded_map and np.ptp(values) > _MOST_DISAGREEMENT * abs(np.median(values)):
        return (
            f"The exponent does not settle: it runs from {values.min():.3g} to "
            f"{values.max():.3g} a sample as the window changes. The series holds too few close "
            "returns, or too much noise."
        )
    best = int(np.argmax(values) if unfolded_map else np.argsort(values)[(len(values) - 1) // 2])
    plan = given or plans[best]
    chosen = stretch(plan)
    share = chosen.exponent / values[best] if values[best] > 0 else 1.0
    if share > 2 or (share < 0.8 and chosen.radius > 0.1):
        fault = "does not unfold the attractor" if share > 1 else "leaves no states close together"
        return (
            f"The embedding with dim={plan.dim} {fault}: it gives {share:.0%} of the exponent "
            "that others agree on. Leave dim and delay open, or force a slope by fit."
        )
    scatter = CALIBRATION.window_scatter * math.sqrt(np.mean((values - chosen.exponent) ** 2))
    if not chosen.complete:
        chosen = follow(None, plan)
    # Studies of known systems show a bias that grows with the distance between neighbours.
    rate = CALIBRATION.flow_coarseness if profile.pace.flow else CALIBRATION.map_coarseness
    coarseness = CALIBRATION.exponent_bias + rate * chosen.radius
    error = math.hypot(scatter, coarseness * chosen.exponent)
    return Settled(
        plan,
        chosen.exponent,
        chosen.standard_error,
        error,
        chosen.complete,
    )


def _three_windows(profile: Profile, stretch: Stretch) -> list[Reconstruction]:
    """Move on to longer windows while the exponent changes steeply for a cause that they cure."""
    flow = profile.pace.flow
    sizes = _FLOW_CYCLES if flow else [profile.dim + extra for extra in _MAP_EXTRA_DIMS]
    plans = [profile.plan(size) for size in sizes]
    run_all(stretch, plans[2::-1], profile.workers)
    # The more noise, the further neighbours must part within a window to rise above it.
    wanted = _FOLDS_IN_NOISE * min(math.sqrt(profile.noise / profile.sd / _USUAL_NOISE), 1)
    while len(plans) > 3:
        shorter, middle, longer = map(stretch, plans[:3])
        # With few cycles, a fall means only that the longer window has too few neighbours.
        crowded = profile.cycles > MANY_CYCLES and longer.radius < _FARTHEST
        falls = crowded and shorter.exponent > _STEEP_FALL * longer.exponent
        if flow:
            folds = middle.exponent * plans[1].span * profile.pace.interval
            rises = folds < wanted and longer.radius < _FARTHEST
            falls &= folds < _MOST_FOLDS / 2
        elif longer.exponent * plans[2].dim > _MOST_FOLDS:
            break
        else:
            rises = longer.exponent > _STEEP_RISE * shorter.exponent
        if not (falls or rises) or not stretch(plans[3]).measured.size:
            break
        del plans[0]
    return [plan for plan in plans[:3] if stretch(plan).measured.size]
