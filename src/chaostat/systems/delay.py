"""The Mackey–Glass delay equation, whose state is a whole stretch of its past."""

import math

import numpy as np

from chaostat._core.arrays import Floats
from chaostat._core.jit import kernel
from chaostat.systems.equations import Four
from chaostat.systems.system import System

MACKEY_GLASS = System(
    "mackey_glass",
    ("a * x(t - delay) / (1 + x(t - delay) ** power) - b * x(t)",),
    {"a": 0.2, "b": 0.1, "power": 10.0, "delay": 17.0},
    (1.2,),
    0.0052,
    cycle=50.0,
    kind="flow",
)


@kernel
def feedback(p: Four, delayed: float) -> float:
    return p[0] * delayed / (1 + delayed ** p[2])


def steps_per_delay(p: Four) -> int:
    return max(8, math.ceil(p[3] * max(abs(p[0]), abs(p[1])) * 20))


@kernel
def _between(x: Floats, rates: Floats, i: int, h: float, share: float) -> float:
    """Hermite's cubic from slot `i` of the ring to the next."""
    i, j = i % x.size, (i + 1) % x.size
    rise = x[j] - x[i]
    bend = (1 - share) * (h * rates[i] - rise) - share * (h * rates[j] - rise)
    return x[i] + share * (rise + (1 - share) * bend)


@kernel
def integrate_delay(p: Four, steps: int, start: float, skip: float, dt: float, out: Floats) -> None:
    """Runge–Kutta steps that divide the delay, from a constant past; samples are interpolated."""
    h, decay = p[3] / steps, p[1]
    x, rates = np.empty(steps + 2), np.empty(steps + 2)
    middle = late = feedback(p, start)
    x[0], rates[0] = start, late - decay * start
    done = 0
    for t in range(out.shape[0]):
        position = (skip + t * dt) / h
        while done <= position:
            if done >= steps:
                middle = feedback(p, _between(x, rates, done - steps, h, 0.5))
                late = feedback(p, x[(done + 1 - steps) % x.size])
            now, k1 = x[done % x.size], rates[done % x.size]
            k2 = middle - decay * (now + h / 2 * k1)
            k3 = middle - decay * (now + h / 2 * k2)
            k4 = late - decay * (now + h * k3)
            now += h / 6 * (k1 + 2 * (k2 + k3) + k4)
            done += 1
            x[done % x.size], rates[done % x.size] = now, late - decay * now
        out[t, 0] = _between(x, rates, done - 1, h, position - (done - 1))
