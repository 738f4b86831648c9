"""Further chaotic maps, in neither half of `tie_cases`, on which the gate of "auto" is trained."""

import math

import numpy as np

TRANSIENT = 500


def orbit(step, start, length):
    """The first coordinate of a two-dimensional orbit, or None if it escapes."""
    (x, y), values = start, []
    for _ in range(TRANSIENT + length):
        x, y = step(x, y)
        if not abs(x) < 1e4:
            return None
        values.append(x)
    return np.array(values[TRANSIENT:])


def is_chaotic(step, start):
    one, other = (orbit(step, (start[0] + shift, start[1]), 300) for shift in (0, 1e-12))
    return (
        one is not None and other is not None and np.abs(one - other).max() > 0.1 * one.std() > 1e-3
    )


def families(rng):
    """One map of each family, with parameters drawn at random."""
    u, c = rng.uniform, rng.uniform(-1.2, 1.2, 12).tolist()
    growth, power, order, width, drop = u(30, 300), u(5, 12), u(1.2, 2), u(4.5, 8), u(-0.7, -0.4)
    rate, damping, peak, spike = u(3, 9), u(3.5, 12), u(0.1, 0.9), u(4.1, 4.6)
    return {
        "Hassell": lambda x, y: (growth * x / (1 + x) ** power, y),
        "Maynard Smith": lambda x, y: (rate * x / (1 + x**damping), y),
        "Manneville": lambda x, y: ((x + x**order) % 1, y),
        "bell": lambda x, y: (math.exp(-width * x * x) + drop, y),
        "skew tent": lambda x, y: (0.9999 * min(x / peak, (1 - x) / (1 - peak)), y),
        "Rulkov": lambda x, y: (spike / (1 + x * x) + y - 3, y - 0.002 * (x + 1.2)),
        "quadratic": lambda x, y: (
            c[0] + x * (c[1] + c[2] * x + c[3] * y) + y * (c[4] + c[5] * y),
            c[6] + x * (c[7] + c[8] * x + c[9] * y) + y * (c[10] + c[11] * y),
        ),
        "trigonometric": lambda x, y: (
            math.sin(2 * c[0] * y) + c[1] * math.cos(2 * c[0] * x),
            math.sin(2 * c[2] * x) + c[3] * math.cos(2 * c[2] * y),
        ),
    }


def further_maps(rng, length):
    """Yield (family, series) for chaotic members of each family."""
    start = (0.11, 0.07)
    for family in families(rng):
        wanted = {"quadratic": 30, "trigonometric": 10}.get(family, 5)
        while wanted:
            step = families(rng)[family]
            if is_chaotic(step, start) and (x := orbit(step, start, length)) is not None:
                wanted -= 1
                yield f"{family} {wanted % 4}" if family == "quadratic" else family, x
