"""Candidate maps at random parameters. Each function takes a generator."""

import numpy as np

from studies.corpus import equations
from studies.corpus.equations import ABS, SIN, TANH
from studies.corpus.flows import list_monomials
from studies.corpus.system import (
    VARIABLES,
    build_coded_system,
    build_term_system,
    draw_choice,
    draw_log_uniform,
)


def _build_map(rng, images, **options):
    return build_term_system(images, rng.normal(0, 0.1, len(images)), **options)


def _build_lagged_map(rng, image, lag_count):
    return _build_map(rng, [image, *({name: 1} for name in VARIABLES[: lag_count - 1])])


def _draw_polynomial(rng, dimension, degree, density):
    monomials = list_monomials(dimension, *range(degree + 1))
    coefficients = rng.uniform(-1.3, 1.3, len(monomials)) * (rng.random(len(monomials)) < density)
    return {"": 0.1} | {m: c for m, c in zip(monomials, coefficients, strict=True) if c}


def _draw_frequency(rng):
    return 2 * np.pi * rng.uniform(0.05, 0.47)


def draw_unimodal(rng):
    u = rng.uniform
    return build_coded_system(equations.UNIMODAL, [u(1, 2), u(1.1, 4), u(-0.2, 0.2)], [0.1])


def draw_multimodal(rng):
    u = rng.uniform
    if rng.random() < 0.4:
        sign = draw_choice(rng, (-1, 1))
        return _build_map(rng, [{"x": sign * u(1.8, 3), "xxx": -sign, "": u(-0.3, 0.3)}])
    image = {("", SIN, "x", k, u(0, 2 * np.pi)): u(0, 3) / k**2 for k in (1, 2, 3)}
    return _build_map(rng, [image | {"x": u(-0.5, 0.5)}])


def draw_piecewise_linear(rng):
    u = rng.uniform
    if rng.random() < 0.35:
        image = {"": 1, ("", ABS, "x", 1, 0): -u(0.9, 1.9), "y": u(-0.5, 0.55), "x": u(-0.2, 0.2)}
        return _build_lagged_map(rng, image, 2)
    knots = rng.random(rng.integers(3, 7))
    return build_coded_system(equations.PIECEWISE_LINEAR, knots, [rng.random()])


def draw_circle(rng):
    u = rng.uniform
    return build_coded_system(equations.CIRCLE, [u(0, 1), u(0.3, 4), u(-0.3, 0.3)], [u(0, 1)])


def draw_polynomial(rng, dimension):
    degree, density = 2 + (rng.random() < 0.25), rng.uniform(0.4, 1) * (2 / dimension) ** 1.5
    images = [_draw_polynomial(rng, dimension, degree, density) for _ in range(dimension)]
    return _build_map(rng, images)


def draw_lagged_polynomial(rng):
    lag_count = rng.integers(2, 4)
    image = _draw_polynomial(rng, lag_count, 2 + (rng.random() < 0.3), rng.uniform(0.3, 0.9))
    return _build_lagged_map(rng, image, lag_count)


def draw_henon_like(rng):
    u = rng.uniform
    if rng.random() < 0.6:
        return _build_lagged_map(rng, {"": 1, "xx": -u(0.8, 2), "y": u(-0.4, 0.45)}, 2)
    return _build_lagged_map(rng, {"x": u(2.1, 2.9), "xxx": -1, "y": u(-0.35, 0.2)}, 2)


def draw_neural(rng):
    size = rng.integers(2, 5)
    images = [
        {("", TANH, name, 1, 0): rng.normal(0, 2.2) for name in VARIABLES[:size]}
        | {"": rng.normal(0, 0.7), VARIABLES[i]: rng.uniform(-0.3, 0.6)}
        for i in range(size)
    ]
    return _build_map(rng, images)


def draw_lagged_neural(rng):
    lag_count = rng.integers(1, 4)
    image = {
        ("", TANH, name, rng.uniform(0.5, 3), rng.normal()): rng.normal(0, 1.5)
        for name in VARIABLES[:lag_count] * 2 + "x"
    }
    return _build_lagged_map(rng, image, lag_count)


def draw_rotation(rng):
    u = rng.uniform
    twist = [u(3, 8), 0] if rng.random() < 0.7 else [0, u(0.3, 1.5)]
    parameters = [u(0.6, 1.4), u(0.4, 0.92), u(0, 1), *twist]
    return build_coded_system(equations.ROTATION, parameters, [0.1, 0.1])


def draw_slowly_turning(rng):
    """Maps beyond a Neimark–Sacker bifurcation, which take many iterations for a revolution."""
    u, variant = rng.uniform, rng.integers(4)
    if variant == 0:
        images = [{"x": u(0.6, 0.95), "yy": -1}, {"y": u(1.4, 1.9), "xy": 1}]
    elif variant == 1:
        step = u(0.5, 1)
        images = [{"x": 1 + u(0.8, 1.3) * step, "xy": -step}, {"y": 1 - step, "xx": step}]
    elif variant == 2:
        rate = u(1.95, 2.28)
        return build_term_system([{"x": rate, "xy": -rate}, {"x": 1, "y": u(0, 0.03)}], [0.4, 0.3])
    else:
        first = {"xx": 1, "yy": -1, "x": u(0.6, 0.95), "y": -u(0.5, 0.7)}
        images = [first, {"xy": 2, "x": u(1.8, 2.2), "y": u(0.4, 0.55)}]
    return _build_map(rng, images)


def draw_gauss(rng):
    return build_coded_system(equations.GAUSS, [rng.uniform(4, 12), rng.uniform(-0.8, -0.1)], [0.1])


def draw_phase_reset(rng):
    parameters = [rng.uniform(0.8, 1.6), rng.uniform(1.5, 4.8), rng.uniform(0, 0.2)]
    return build_coded_system(equations.PHASE_RESET, parameters, [0.6, 0.8])


def draw_forced_polynomial(rng):
    u, frequency = rng.uniform, _draw_frequency(rng)
    image = {"x": -u(0.8, 2.2), "xxx": 1} if rng.random() < 0.6 else {"": u(0.5, 1.6), "xx": -1}
    image["", SIN, "t", frequency, 0] = u(0.05, 0.8)
    return _build_map(rng, [image], forcing_period=2 * np.pi / frequency)


def draw_quasiperiodically_forced(rng):
    u = rng.uniform
    frequency = 2 * np.pi * draw_choice(rng, ((5**0.5 - 1) / 2, 2**0.5 - 1, u(0.1, 0.45)))
    if rng.random() < 0.5:
        model = equations.PINCHED_FORCING
        parameters = [u(2.1, 4), draw_choice(rng, (0, u(0, 0.4)))]
    else:
        model, rate = equations.FORCED_LOGISTIC, u(2.6, 3.6)
        parameters = [rate, u(0.3, 1) * (4 / rate - 1)]
    period = 2 * np.pi / frequency
    return build_coded_system(
        model, [*parameters, frequency], [0.4], fixed_count=1, forcing_period=period
    )


def draw_lattice(rng):
    size = rng.integers(8, 25)
    if rng.random() < 0.3:
        last = {"": rng.uniform(1.6, 1.78), bytes([size - 2] * 2): -1, bytes([size - 1]): -0.1}
        return _build_map(rng, [last, *({bytes([i]): 1} for i in range(size - 1))])
    parameters = [rng.uniform(1.8, 2), rng.uniform(0.25, 0.7)]
    return build_coded_system(equations.LATTICE, parameters, rng.uniform(-0.5, 0.5, size))


def draw_large_network(rng):
    size = rng.integers(20, 40)
    images = [
        {("", TANH, j, 1, 0): rng.normal(0, 1.1) for j in rng.choice(size, 8, False).tolist()}
        for _ in range(size)
    ]
    return _build_map(rng, images)


def draw_population(rng, model):
    u = rng.uniform

    def draw_optional(high):
        return u(0, high) * (rng.random() < 0.4)

    options = {}
    match model:
        case equations.LOGISTIC:
            dimension, parameters = 1, [4 - 1.4 * rng.random() ** 2]
        case equations.THETA_RICKER:
            theta = draw_choice(rng, (1, u(0.5, 2)))
            dimension = 1
            parameters = [u(1.6, 3.8) / theta, theta, draw_optional(0.2), draw_optional(0.03)]
        case equations.HASSELL:
            dimension, parameters = 1, [draw_log_uniform(rng, 15, 300), u(4, 14)]
        case equations.MAYNARD_SMITH:
            dimension, parameters = 1, [u(1.8, 7), u(3, 10), draw_optional(0.3)]
        case equations.DELAYED_RICKER:
            dimension, parameters = 3, [u(1, 3.6), u(0, 1), u(0, 1), draw_optional(0.5)]
        case equations.HOST_PARASITOID:
            dimension, parameters = 2, [u(1, 3.4), u(2, 6)]
        case equations.PREDATOR_PREY:
            dimension = 2
            parameters = [u(1, 3.6), u(0.5, 3), draw_optional(2), u(0.2, 1.2), u(0, 0.5)]
        case equations.COMPETITION:
            dimension = rng.integers(2, 4)
            parameters = [*(u(2, 3.4) + u(-0.4, 0.4, dimension)), *u(0, 0.6, dimension**2)]
        case equations.LPA:
            dimension = 3
            parameters = [u(5, 30), u(0.8, 1.6), u(0.8, 1.5), u(0.6, 0.9)]
            parameters += [draw_log_uniform(rng, 0.5, 50), u(0.02, 0.3)]
        case equations.TWO_STAGE:
            dimension, parameters = 2, [u(2, 4.8), u(0.3, 0.9), u(0, 0.5), u(0, 1)]
        case equations.SEASONAL_RICKER:
            period = float(draw_choice(rng, (4, 6, 12, 12, 13, 24, 26)))
            dimension = 1
            parameters = [u(0.6, 3.5), u(0.1, 0.7), draw_optional(0.8), 2 * np.pi / period]
            options = {"fixed_count": 1, "forcing_period": period}
        case equations.TWO_PARASITOIDS:
            dimension = 3
            parameters = [u(2.8, 5), u(2, 4), u(3, 5), u(0.7, 1.2), u(0.6, 1.1)]
    start = u(0.1, 0.6, dimension)
    return build_coded_system(model, parameters, start, is_positive=True, **options)
