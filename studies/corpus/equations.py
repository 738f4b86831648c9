"""Compiled right-hand sides. A state is `[x_0, ..., x_{dimension - 1}, time, 1]`.

Numba's cache does not track callees: after an edit here, delete this package's `__pycache__`.
"""

import numpy as np
from numba import njit
from numpy import cos, exp, pi, sin, tanh

IDENTITY, TANH, SIN, ABS, EXP, CLIP, RECIPROCAL = range(7)

# Model identifiers: flows, then delay equations, then maps.
TERM_FLOW, MACKEY_GLASS, IKEDA_DELAY, NICHOLSON, TANH_DELAY, CUBIC_DELAY = range(6)
TERM_MAP, UNIMODAL, PIECEWISE_LINEAR, CIRCLE, ROTATION, GAUSS, PHASE_RESET = range(6, 13)
LOGISTIC, THETA_RICKER, HASSELL, MAYNARD_SMITH, DELAYED_RICKER, HOST_PARASITOID = range(13, 19)
PREDATOR_PREY, COMPETITION, LPA, TWO_STAGE, SEASONAL_RICKER, TWO_PARASITOIDS = range(19, 25)
LATTICE, PINCHED_FORCING, FORCED_LOGISTIC = range(25, 28)

# Reference counting would dominate these small functions, none of which allocates.
compile_inner = njit(cache=True, error_model="numpy", _nrt=False)


@compile_inner
def evaluate_terms(p, terms, state, out):
    """Sum `coefficient * x_i * x_j * function(gain * x_k + offset)` into each equation.

    A row of `terms` is (equation, i, j, k, function); `p` is coefficients, gains, then offsets.
    """
    count = terms.shape[0]
    for i in range(state.size):
        out[i] = 0.0
    last_argument = last_tanh = 0.0
    for row in range(count):
        value, function = state[terms[row, 3]], terms[row, 4]
        if function != IDENTITY:
            value = p[count + row] * value + p[2 * count + row]
            if function == TANH:
                # Rows are sorted by variable, so a network evaluates each unit once.
                if value != last_argument:
                    last_argument, last_tanh = value, 1 - 2 / (exp(2 * value) + 1)
                value = last_tanh
            elif function == SIN:
                value = sin(value)
            elif function == ABS:
                value = abs(value)
            elif function == EXP:
                value = exp(value)
            elif function == CLIP:
                value = min(max(value, -1.0), 1.0)
            else:
                value = 1 / value
        out[terms[row, 0]] += p[row] * state[terms[row, 1]] * state[terms[row, 2]] * value


@compile_inner
def evaluate_feedback(model, p, x):
    """Return f(x) in `x' = p[0] * (f(x(t - 1)) - x)`."""
    if model == MACKEY_GLASS:
        return p[1] * x / (1 + abs(x) ** p[2])
    if model == IKEDA_DELAY:
        return p[1] * sin(x - p[2])
    if model == NICHOLSON:
        return p[1] * x * exp(-x)
    if model == TANH_DELAY:
        return p[1] * (tanh(x) - p[2] * tanh(p[3] * x + p[4]))
    return p[1] * x - x**3 + p[2]


@compile_inner
def evaluate_map(model, p, terms, state, out):
    """Write the image of the dynamic variables to `out`."""
    dimension = state.size - 2
    x, y, z, time = state[0], state[1], state[2], state[dimension]
    if model == TERM_MAP:
        evaluate_terms(p, terms, state, out)
    elif model == UNIMODAL:
        out[0] = 1 - p[0] * abs(x) ** p[1] * (1 + p[2] * tanh(3 * x))
    elif model == PIECEWISE_LINEAR:
        position = min(max(x, 0.0), 1 - 1e-12) * (p.size - 1)
        knot = int(position)
        out[0] = p[knot] + (p[knot + 1] - p[knot]) * (position - knot)
    elif model == CIRCLE:
        out[0] = (x + p[0] - (p[1] * sin(2 * pi * x) + p[2] * sin(4 * pi * x)) / (2 * pi)) % 1
    elif model == ROTATION:
        radius = x * x + y * y
        angle = p[2] - p[3] / (1 + radius) + p[4] * radius
        out[0] = p[0] + p[1] * (x * cos(angle) - y * sin(angle))
        out[1] = p[1] * (x * sin(angle) + y * cos(angle))
    elif model == GAUSS:
        out[0] = exp(-p[0] * x * x) + p[1]
    elif model == PHASE_RESET:
        angle = np.arctan2(y, x + p[0]) + p[1]
        radius = 1 + p[2] * (np.hypot(x + p[0], y) - 1)
        out[0], out[1] = radius * cos(angle), radius * sin(angle)
    elif model == LOGISTIC:
        out[0] = p[0] * x * (1 - x)
    elif model == THETA_RICKER:
        out[0] = x * exp(p[0] * (1 - x ** p[1])) + p[2] * x + p[3]
    elif model == HASSELL:
        out[0] = p[0] * x / (1 + x) ** p[1]
    elif model == MAYNARD_SMITH:
        out[0] = p[0] * x / (1 + x ** p[1]) + p[2] * x
    elif model == DELAYED_RICKER:
        out[0], out[1], out[2] = x * exp(p[0] * (1 - p[1] * x - p[2] * y - p[3] * z)), x, y
    elif model == HOST_PARASITOID:
        out[0], out[1] = x * exp(p[0] * (1 - x) - p[1] * y), -x * np.expm1(-p[1] * y)
    elif model == PREDATOR_PREY:
        out[0] = x * exp(p[0] * (1 - x) - y / (1 + p[2] * x))
        out[1] = y * exp(p[1] * x / (1 + p[2] * x) - p[3] - p[4] * y)
    elif model == COMPETITION:
        for i in range(dimension):
            density = 0.0
            for j in range(dimension):
                density += state[j] * (1.0 if i == j else p[dimension * (i + 1) + j])
            out[i] = state[i] * exp(p[i] * (1 - density))
    elif model == LPA:
        out[0], out[1] = p[0] * z * exp(-p[1] * x - p[2] * z), min(p[3], 1.0) * x
        out[2] = y * exp(-p[4] * z) + p[5] * z
    elif model == TWO_STAGE:
        out[0], out[1] = p[1] * y + p[2] * x, x * exp(p[0] - x - p[3] * y)
    elif model == SEASONAL_RICKER:
        season = p[1] * sin(p[3] * time)
        out[0] = x * exp(p[0] * (1 - x * (1 + p[2] * season)) + season)
    elif model == TWO_PARASITOIDS:
        first, second = (1 + p[1] * y) ** -p[3], (1 + p[2] * z) ** -p[4]
        out[0] = x * exp(p[0] * (1 - x)) * first * second
        # Immigration prevents the competitive exclusion of either parasitoid.
        out[1], out[2] = x * (1 - first) + 1e-3, x * first * (1 - second) + 1e-3
    elif model == LATTICE:
        for i in range(dimension):
            left, right = state[(i - 1) % dimension], state[(i + 1) % dimension]
            out[i] = 1 - p[0] * ((1 - p[1]) * state[i] ** 2 + p[1] * (left**2 + right**2) / 2)
    elif model == PINCHED_FORCING:
        out[0] = p[0] * tanh(x) * cos(p[2] * time) + p[1] * cos(p[2] * time + 1)
    else:
        out[0] = p[0] * (1 + p[1] * cos(p[2] * time)) * x * (1 - x)
