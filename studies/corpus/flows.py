"""Candidate flows and delay equations at random parameters. Each function takes a generator."""

from functools import cache
from itertools import combinations_with_replacement

import numpy as np

from studies.corpus import equations
from studies.corpus.equations import ABS, CLIP, EXP, RECIPROCAL, SIN, TANH
from studies.corpus.system import (
    VARIABLES,
    build_coded_system,
    build_term_system,
    draw_choice,
    draw_log_uniform,
)


@cache
def list_monomials(dimension, *degrees):
    names = VARIABLES[:dimension]
    return ["".join(m) for d in degrees for m in combinations_with_replacement(names, d)]


def _build_flow(rng, rates, step, **options):
    return build_term_system(rates, rng.normal(0, 0.5, len(rates)), step, **options)


def _scatter_values(rng, size, *values):
    return np.array(values) * np.exp(rng.uniform(-size, size, len(values)))


def draw_sparse_polynomial(rng, dimension=3, degrees=(2,)):
    # A rotation, a damped variable and a feedback loop make bounded oscillation far more likely.
    a = rng.normal(size=8)
    rates = [{"y": 1.0}, {"x": -abs(a[0]) - 0.2}]
    rates += [{name: -abs(a[i + 1]) - 0.1} for i, name in enumerate(VARIABLES[2:dimension])]
    linear, nonlinear = list_monomials(dimension, 0, 1), list_monomials(dimension, *degrees)
    for i in range(2, dimension):
        driver = draw_choice(rng, list_monomials(i, 1, *degrees))
        rates[i][driver] = a[i + 2]
        rates[rng.integers(i)][draw_choice(rng, ["", "x", "y"]) + VARIABLES[i]] = a[i + 4]
    for options in (linear, nonlinear):
        for _ in range(rng.integers(1, 4)):
            rates[rng.integers(dimension)][draw_choice(rng, options)] = rng.normal()
    return _build_flow(rng, rates, 0.1)


def draw_dense_quadratic(rng, dimension=3):
    # The quadratic terms nearly conserve energy, as in truncated fluid equations.
    tensor = rng.normal(size=(dimension,) * 3)
    tensor = tensor - tensor.transpose(1, 0, 2) + 0.03 * rng.normal(size=tensor.shape)
    linear = 0.7 * rng.normal(size=(dimension, dimension)) - 0.15 * np.eye(dimension)
    rates = [{"": 0.5 * rng.normal()} for _ in range(dimension)]
    for i, j in np.ndindex(dimension, dimension):
        rates[i][VARIABLES[j]] = linear[i, j]
        for k in range(j, dimension):
            rates[i][bytes([j, k])] = 0.4 * (tensor[i, j, k] + (j != k) * tensor[i, k, j])
    return _build_flow(rng, rates, 0.1)


def draw_hyperchaotic(rng):
    a, b, c, d = _scatter_values(rng, 0.5, 10, 2.7, 30, 1.2)
    rates = [{"y": a, "x": -a}, {"x": c, "y": -1, "xz": -1}, {"xy": 1, "z": -b}]
    if rng.random() < 0.5:
        rates[0]["w"] = 1
        return _build_flow(rng, [*rates, {"yz": -1, "w": -d}], 0.01)
    rates[1]["w"] = 1
    return _build_flow(rng, [*rates, {draw_choice(rng, "xy"): -4 * d}], 0.01)


def draw_jerk(rng):
    u, sign = rng.uniform, draw_choice(rng, (-1, 1))
    nonlinearity = draw_choice(rng, [
        {("", ABS, "x", 1, 0): u(0.6, 2), "": -1},
        {("", TANH, "x", u(1.5, 6), 0): 2 * sign, "x": -sign * u(0.6, 1.6)},
        {("", SIN, "x", 1, 0): u(0.8, 3), "x": -u(0.02, 0.5)},
        {"xx": 1, "x": -u(0.5, 1.5)},
        {"xxx": sign, "x": -sign * u(0.5, 2)},
        {("", EXP, "y", 1, 0): -u(0.1, 1), "x": -u(0.5, 2)},
    ])  # fmt: skip
    jerk = {"z": -u(0.25, 1), "y": -u(0.5, 1.6)} | nonlinearity
    return _build_flow(rng, [{"y": 1}, {"z": 1}, jerk], 0.15)


def draw_lorenz_like(rng):
    u, variant = rng.uniform, rng.random()
    if variant < 0.55:  # Small `sigma` and `beta` give the spiral chaos of far-infrared lasers.
        sigma, rho = draw_log_uniform(rng, 1.8, 16), draw_log_uniform(rng, 12, 90)
        beta = sigma * u(0.08, 0.35)
        rates = [{"y": sigma, "x": -sigma}, {"x": rho, "y": -1, "xz": -1}, {"xy": 1, "z": -beta}]
        return _build_flow(rng, rates, 0.1 / np.sqrt(sigma * rho) + 0.005)
    if variant < 0.8:
        rates = [
            {"y": 1, "x": -1},
            {"x": u(-0.4, 1), "y": u(0, 0.85), "xz": -1},
            {draw_choice(rng, ["xy", "xx", "yy"]): 1, "z": -u(0.05, 0.4)},
        ]
        if rng.random() < 0.4:
            rates[0]["yz"] = u(-0.5, 1)
    else:
        rates = [{"y": 1}, {"x": 1, "y": -u(0.3, 1.2), "xz": -1}, {"xx": 1, "z": -u(0.1, 0.8)}]
    return _build_flow(rng, rates, 0.15)


def draw_rossler_like(rng):
    u = rng.uniform
    rates = [{"y": -1, "z": -1}, {"x": 1, "y": u(0.08, 0.45)}, {"xz": 1, "z": -u(2.5, 14)}]
    rates[2] |= {"": u(0.1, 2)} if rng.random() < 0.7 else {"x": u(0.1, 0.5)}
    if rng.random() < 0.4:
        rates[rng.integers(2)][draw_choice(rng, ["xy", "yy", "xx", "yz"])] = rng.normal(0, 0.02)
    return _build_flow(rng, rates, 0.06)


def draw_circuit(rng):
    u = rng.uniform
    alpha = u(6, 18)
    diode = draw_choice(rng, [
        {("", CLIP, "x", 1, 0): u(0.38, 0.55), "x": -u(0.22, 0.34)},
        {("", TANH, "x", 1, 0): u(0.45, 0.65), "x": -u(0.22, 0.34)},
        {"x": u(0.1, 0.25), "xxx": -0.1},
        {("", SIN, "x", 1, 0): u(0.12, 0.3), "x": -u(0.003, 0.04)},
    ])  # fmt: skip
    first = {term: alpha * value for term, value in (diode | {"y": 1}).items()}
    third = {"y": -alpha * u(1.25, 2.1), "z": -u(0, 0.15)}
    return _build_flow(rng, [first, {"x": 1, "y": -1, "z": 1}, third], 0.05)


def draw_colpitts(rng):
    gain, quality = rng.uniform(2, 6), rng.uniform(1, 2.5)
    rates = [
        {"z": 2 * gain / quality, "": 2 * gain / quality},
        {"z": 2 * gain / quality},
        {"x": -quality / 4 / gain, "y": -quality / 4 / gain, "z": -1 / quality},
    ]
    rates[0]["", EXP, "y", -1, 0] = -2 * gain / quality
    return _build_flow(rng, rates, 0.08)


def draw_network(rng):
    # Antisymmetric coupling makes units oscillate, and self-excitation makes them bistable.
    size = draw_choice(rng, (3, 3, 4, 4, 5, 6))
    matrix = rng.normal(0, 2, (size, size))
    matrix = matrix - matrix.T + 1.5 * rng.normal(size=(size, size))
    np.fill_diagonal(matrix, rng.uniform(1, 3, size))
    rates = [
        {("", TANH, j, 1, 0): weight for j, weight in enumerate(row)}
        | {bytes([i]): -1, "": 0.1 * rng.normal()}
        for i, row in enumerate(matrix)
    ]
    return _build_flow(rng, rates, 0.15)


def _build_forced(rng, rates, amplitude, frequency, step):
    rates[-1]["", SIN, "t", frequency, 0] = amplitude
    return _build_flow(rng, rates, step, forcing_period=2 * np.pi / frequency)


def draw_duffing(rng):
    u = rng.uniform
    if rng.random() < 0.6:
        force = {"y": -u(0.1, 0.5), "x": u(0.6, 1.2), "xxx": -1}
        return _build_forced(rng, [{"y": 1}, force], u(0.25, 0.8), u(0.7, 1.4), 0.12)
    force = {"y": -u(0.05, 0.3), "x": -u(0, 0.3), "xxx": -1}
    return _build_forced(rng, [{"y": 1}, force], u(5, 13), u(0.9, 1.1), 0.06)


def draw_pendulum(rng):
    """The variables are the velocity and the sine and cosine of the angle, which stay bounded."""
    u = rng.uniform
    frequency = u(0.5, 0.9)
    rates = [
        {"x": -u(0.15, 0.6), "y": -1, ("", SIN, "t", frequency, 0): u(0.9, 2)},
        {"xz": 1, "y": 1, "yyy": -1, "yzz": -1},
        {"xy": -1, "z": 1, "zzz": -1, "yyz": -1},
    ]
    return _build_flow(rng, rates, 0.12, forcing_period=2 * np.pi / frequency)


def draw_forced_van_der_pol(rng):
    u = rng.uniform
    mu = draw_log_uniform(rng, 0.2, 5)
    force = {"y": mu, "xxy": -mu, "x": -u(0, 1), "xxx": -u(0.2, 1)}
    return _build_forced(rng, [{"y": 1}, force], u(1, 10), u(1.2, 4), 0.04)


def draw_forced_brusselator(rng):
    a, b, amplitude, frequency = _scatter_values(rng, 0.12, 0.4, 1.2, 0.08, 0.85)
    first = {"": a, "xxy": 1, "x": -b - 1, ("", SIN, "t", frequency, 0): amplitude}
    rates = [first, {"x": b, "xxy": -1}]
    period = 2 * np.pi / frequency
    return build_term_system(rates, [0.4, 2.5], 0.15, forcing_period=period, is_positive=True)


def draw_seasonal_predation(rng):
    u = rng.uniform
    half, frequency, attack = u(0.2, 0.5), u(0.3, 1.2), u(1, 2)
    uptake = ("xy", RECIPROCAL, "x", 1, half)
    prey = {"x": 1, "xx": -1, uptake: -1, ("x", SIN, "t", frequency, 0): u(0.3, 1)}
    rates = [prey, {uptake: attack, "y": -attack * u(0.35, 0.6)}]
    period = 2 * np.pi / frequency
    return build_term_system(rates, [0.4, 0.3], 0.15, forcing_period=period, is_positive=True)


def draw_hindmarsh_rose(rng):
    u, rate = rng.uniform, draw_log_uniform(rng, 0.005, 0.025)
    rates = [
        {"y": 1, "xxx": -1, "xx": u(2.85, 3.05), "z": -1, "": u(2.8, 3.4)},
        {"": 1, "xx": -5, "y": -1},
        {"x": 4 * rate, "": 6.4 * rate, "z": -rate},
    ]
    return build_term_system(rates, [-1, -5, 3], 0.08, screening_stride=20)


def draw_food_chain(rng):
    a, b, c, d, e, f = _scatter_values(rng, 0.25, 5, 3, 0.15, 2, 0.4, 0.016)
    first, second = ("xy", RECIPROCAL, "x", b, 1), ("yz", RECIPROCAL, "y", d, 1)
    rates = [{"x": 1, "xx": -1, first: -a}, {first: a, second: -c, "y": -e}, {second: c, "z": -f}]
    return build_term_system(rates, [0.8, 0.2, 6], 0.4, is_positive=True)


def draw_chemical(rng):
    """The Willamowski–Rössler mass-action network."""
    a, b, c, d, e = _scatter_values(rng, 0.12, 30, 0.3, 10, 16.5, 0.5)
    rates = [
        {"x": a, "xx": -b, "xy": -1, "xz": -1, "yy": 1e-3},
        {"xy": 1, "y": -c, "yy": -1e-3},
        {"z": d, "xz": -1, "zz": -e, "": 1e-2},
    ]
    return build_term_system(rates, [10, 8, 5], 0.008, is_positive=True)


def draw_lotka_volterra(rng):
    # Chaos is rare in four-species competition, so the search starts near Vano et al.'s example.
    growth = _scatter_values(rng, 0.2, 1, 0.72, 1.53, 1.27)
    matrix = [[1, 1.09, 1.52, 0], [0, 1, 0.44, 1.36], [2.33, 0, 1, 0.47], [1.21, 0.51, 0.35, 1]]
    matrix = np.array(matrix) * np.exp(0.03 * rng.normal(size=(4, 4)))
    rates = [
        {bytes([i]): r} | {bytes([i, j]): -r * a for j, a in enumerate(matrix[i]) if a}
        for i, r in enumerate(growth)
    ]
    return build_term_system(rates, [0.3, 0.46, 0.13, 0.36], 0.6, is_positive=True)


def draw_coupled_oscillators(rng):
    u = rng.uniform
    mu, coupling = u(0.2, 1.5), u(0.2, 2.5)
    first = {"y": mu, "xxy": -mu, "x": -u(0.5, 3), "z": coupling * u(-0.5, 0.5)}
    second = {"w": -u(0.05, 0.5), "z": u(-1, 1), "zzz": -1, "x": coupling}
    return _build_flow(rng, [{"y": 1}, first, {"w": 1}, second], 0.08)


def draw_conservative(rng):
    u = rng.uniform
    if rng.random() < 0.5:
        rates = [{"y": 1}, {"x": -1, "yz": -1}, {"yy": 1, "": -u(0.5, 3), "z": -u(0, 0.02)}]
        return build_term_system(rates, rng.normal(0, 2, 3), 0.06)
    coupling = u(1, 6)
    rates = [
        {"y": 1}, {"x": -1, "xzz": -coupling}, {"w": 1}, {"z": -u(0.3, 2), "xxz": -coupling},
    ]  # fmt: skip
    return build_term_system(rates, rng.normal(0, 0.7, 4), 0.04)


def draw_cyclic_symmetric(rng):
    u = rng.uniform
    damping, halvorsen, is_sine = u(0.1, 0.22), u(1.2, 1.7), rng.random() < 0.5
    rates = [
        {a: -damping * u(0.95, 1.05), ("", SIN, b, 1, 0): 1}
        if is_sine
        else {a: -halvorsen * u(0.95, 1.05), b: -4, c: -4, b + b: -1}
        for a, b, c in ("xyz", "yzx", "zxy")
    ]
    return _build_flow(rng, rates, 0.3 if is_sine else 0.02)


def draw_planar_oscillator(rng):
    u, variant = rng.uniform, rng.integers(6)
    if variant == 0:
        mu = draw_log_uniform(rng, 0.2, 7)
        return _build_flow(rng, [{"y": 1}, {"y": mu, "xxy": -mu, "x": -1}], 0.04)
    if variant == 1:
        rate = u(0.03, 0.15)
        fast = {"x": 1, "xxx": -1 / 3, "y": -1, "": u(0.2, 0.8)}
        return _build_flow(rng, [fast, {"x": rate, "": 0.7 * rate, "y": -0.8 * rate}], 0.2)
    if variant == 2:
        growth, shear = u(-0.1, 0.5), u(0, 1.5)
        first = {"x": growth, "y": -1, "xxx": -1, "xyy": -1, "xxy": -shear, "yyy": -shear}
        second = {"y": growth, "x": 1, "yyy": -1, "xxy": -1, "xyy": shear, "xxx": shear}
        return _build_flow(rng, [first, second], 0.1)
    if variant == 3:
        b = u(1.8, 3.5)
        rates = [{"": 1, "xxy": 1, "x": -b - 1}, {"x": b, "xxy": -1}]
    elif variant == 4:
        a = u(0.03, 0.12)
        rates = [{"x": -1, "y": a, "xxy": 1}, {"": u(0.45, 0.8), "y": -a, "xxy": -1}]
    else:
        uptake = ("xy", RECIPROCAL, "x", 1, 1)
        rates = [{"x": 1, "xx": -1 / u(2.5, 5), uptake: -1}, {uptake: 1, "y": -u(0.4, 0.6)}]
    return build_term_system(rates, [1.2, 1.5], 0.06, is_positive=True)


def draw_lorenz_96(rng):
    size, forcing = rng.integers(11, 25), rng.uniform(7, 12)
    rates = [
        {
            bytes([(i + 1) % size, (i - 1) % size]): 1,
            bytes([(i - 2) % size, (i - 1) % size]): -1,
            bytes([i]): -1,
            "": forcing,
        }
        for i in range(size)
    ]
    return _build_flow(rng, rates, 0.03)


def draw_delay_equation(rng, model, delay_factor=1.0):
    """Time is in units of the delay, so the first parameter is the delay times the decay rate."""
    u = rng.uniform
    parameters = {
        equations.MACKEY_GLASS: [u(1.4, 4), u(1.7, 2.8), u(7, 14)],
        equations.IKEDA_DELAY: [u(1, 3), u(2.5, 6), u(0, np.pi)],
        equations.NICHOLSON: [u(2, 7), draw_log_uniform(rng, 15, 120)],
        equations.TANH_DELAY: [u(1.5, 5), u(5, 20), u(0.9, 1.4), u(0.3, 0.7), u(-0.3, 0.3)],
        equations.CUBIC_DELAY: [u(0.8, 4), u(2.1, 3.1), u(-0.2, 0.2)],
    }[model]
    parameters[0] *= delay_factor
    step_count = int(max(20, 6 * parameters[0]))
    history = u(0.3, 0.9) + 0.1 * np.sin(np.linspace(0, 3, step_count + 2))
    is_positive = model in (equations.MACKEY_GLASS, equations.NICHOLSON)
    return build_coded_system(model, parameters, history, 1 / step_count, is_positive=is_positive)


def draw_long_delay(rng):
    model = draw_choice(rng, (equations.MACKEY_GLASS, equations.IKEDA_DELAY))
    return draw_delay_equation(rng, model, rng.uniform(3, 6))
