"""Fit the networks that correct sample, approximate and cross-sample entropy for rounding.

python -m studies.rounding_fit writes src/chaostat/measures/entropy/tolerance.json, in about six
minutes. It sees the development processes only: studies/rounding.py holds the others out.
"""

import functools
import json
from itertools import pairwise
from pathlib import Path

import numpy as np
from scipy.signal import lfilter

import chaostat as cs
from chaostat.measures.entropy import tolerance
from chaostat.measures.entropy.cross import cross_counts
from chaostat.measures.entropy.multiscale import block_means
from chaostat.measures.entropy.sample import log_counts, mean_log_counts
from chaostat.measures.matches import pair_counts

MAPS = (
    *("logistic", "sine", "tent", "cubic", "ricker", "gauss", "cusp", "henon", "lozi", "ikeda"),
    *("delayed_logistic", "burgers", "holmes", "sinai", "chirikov", "lorenz_3d"),
)
FLOWS = (
    *("lorenz", "rossler", "chua", "mackey_glass", "ueda", "burke_shaw", "moore_spiegel"),
    *("hadley", "rikitake", "linz_sprott", "van_der_pol"),
)
ORBIT, SAMPLES_A_CYCLE = 400_000, 160
CASES = {"sample": 130_000, "approximate": 24_000, "cross": 24_000}
HIDDEN = (48, 40, 24)


@functools.cache
def orbit(name):
    cycle = cs.systems.info(name).cycle
    dt = cycle / SAMPLES_A_CYCLE if cycle else None
    states = cs.systems.generate(name, ORBIT, dt=dt, rng=0, state=True).reshape(ORBIT, -1)
    return (states - states.mean(axis=0)) / states.std(axis=0)


def observed(name, length, stride, rng):
    """A stretch of one coordinate, or of a mixture of them."""
    states = orbit(name)
    stride = min(stride, (ORBIT - 1) // length)
    states = states[rng.integers(ORBIT - length * stride) :: stride][:length]
    if rng.random() < 0.25:
        return states @ rng.normal(size=states.shape[1])
    return states[:, 0 if rng.random() < 0.6 else rng.integers(states.shape[1])]


def one_humped(length, rng):
    """A map of the interval with a peak of any sharpness and height."""
    power, height, x = rng.uniform(1, 3), rng.uniform(1.6, 1.999), rng.uniform(-0.5, 0.5)
    return np.array([x := 1 - height * abs(x) ** power for _ in range(length + 100)])[100:]


def noise(length, rng):
    kind = rng.random()
    if kind < 0.3:
        return cs.systems.colored_noise(length, exponent=rng.uniform(0, 2.6), rng=rng)
    shocks = (rng.normal, rng.normal, rng.exponential, rng.uniform, rng.laplace)[rng.integers(5)](
        size=length + 500
    )
    if kind < 0.5:
        return shocks[500:]
    poles = [1 - 10 ** rng.uniform(-2.5, 0.25)]
    for _ in range(rng.integers(3)):
        pole = (1 - 10 ** rng.uniform(-2, -0.2)) * np.exp(1j * np.pi * 10 ** rng.uniform(-1.5, 0))
        poles += [pole, pole.conjugate()]
    return lfilter([1], np.poly(poles).real, shocks - shocks.mean())[500:]


def process(length, rng):
    kind = rng.random()
    if kind < 0.33:
        x = noise(length, rng)
    elif kind < 0.58:
        x = observed(rng.choice(MAPS), length, 1, rng)
    elif kind < 0.66:
        x = one_humped(length, rng)
    elif kind < 0.96:
        x = observed(rng.choice(FLOWS), length, round(log_uniform(1, 30, rng)), rng)
    else:
        phases = np.arange(length)[:, None] * log_uniform(0.03, 2, rng) * [1, rng.uniform(0.3, 3)]
        x = np.sin(phases) @ [1, max(rng.uniform(-0.5, 1), 0)]
    x = (x - x.mean()) / x.std()
    if rng.random() < 0.25:
        x = np.exp(rng.uniform(-0.9, 0.9) * np.clip(x, -5, 5))
    if kind >= 0.33 and rng.random() < 0.35:
        x = x + log_uniform(0.005, 0.3, rng) * x.std() * rng.normal(size=length)
    return (x - x.mean()) / x.std()


def log_uniform(low, high, rng):
    return np.exp(rng.uniform(np.log(low), np.log(high)))


def logs_of(name, rows, plan, dim, delay):
    order = rows.argsort(axis=1)
    if name == "sample":
        return log_counts(pair_counts(rows, order, plan.radii, dim + 1, delay, 1))
    return mean_log_counts(rows[0], order[0], plan, dim, delay, 1)[0]


def cases(name, count, rng):
    if name == "cross":
        return cross_cases(count, rng)
    found = []
    while len(found) < count:
        scale = 1 if name != "sample" or rng.random() < 0.65 else round(log_uniform(1.5, 25, rng))
        length = min(
            round(log_uniform(*((150, 1500) if rng.random() < 0.25 else (1500, 7000)), rng)),
            30_000 // scale,
        )
        x = process(length * scale, rng)
        dim = rng.choice([1, 2, 3, 4, 5], p=[0.1, 0.66, 0.15, 0.06, 0.03])
        delay = 1 if scale > 1 or rng.random() < 0.9 else rng.integers(2, 6)
        share = rng.choice([0.2, 0.15, log_uniform(0.08, 0.5, rng)], p=[0.5, 0.15, 0.35])
        plain = tolerance.lattice(np.array([share]), np.zeros(1))
        shorter, longer = logs_of(name, block_means(x[None], scale), plain, dim, delay)[0, 0]
        if name == "sample" and longer < np.log(5):
            continue
        for _ in range(2):
            levels = np.rint(
                x * log_uniform(2.5, 12 if rng.random() < 0.5 else 55, rng) + rng.random()
            )
            radius = share * np.sqrt([levels.var() - 1 / 12])
            plan, means = (
                tolerance.lattice(radius, np.ones(1), scale),
                block_means(levels[None], scale),
            )
            if not np.isnan(plan.radii).any():
                logs = logs_of(name, means, plan, dim, delay)
                found.append(case(plan, logs, means, dim, delay, shorter - longer))
    return np.array(found)


def cross_cases(count, rng):
    """Two halves of one series or, now and then, two different series."""
    found = []
    while len(found) < count:
        length, dim = round(log_uniform(400, 5000, rng)), rng.choice([1, 2, 2, 2, 2, 3, 4])
        x, y = process(2 * length, rng).reshape(2, -1)
        y = process(length, rng) if rng.random() < 0.2 else y
        share = rng.choice([0.2, log_uniform(0.1, 0.4, rng)])
        plain = tolerance.lattice(np.array([share]), np.zeros(1))
        shorter, longer = log_counts(cross_counts(x, y, 0, plain, dim, 1, 1))[0, 0]
        step = 1 / log_uniform(2.5, 12 if rng.random() < 0.5 else 55, rng)
        finer, plan = (
            step * min(rng.uniform(0.1, 2), 1),
            tolerance.lattice(plain.radius, np.array([step])),
        )
        if longer < np.log(5) or np.isnan(plan.radii).any():
            continue
        x, y = (
            (np.rint(each / size + offset) - offset) * size
            for each, size, offset in zip((x, y), (step, finer), rng.random(2), strict=True)
        )
        logs = log_counts(cross_counts(x, y, finer, plan, dim, 1, 1))
        found.append(case(plan, logs, x[None], dim, 1, shorter - longer))
    return np.array(found)


def case(plan, logs, rows, dim, delay, truth):
    """The network's inputs, its wanted output, and how much its error counts."""
    value, reach, inputs = tolerance.evidence(plan, logs, rows, dim, delay)
    weight = reach / (truth + tolerance.FLOOR)
    # Most is asked of long series on the finer grids.
    weight *= min(plan.radius / plan.blur, 1.6) * min(rows.size / 2000, 1) ** 0.5
    return np.r_[inputs[0], (truth - value) / reach, weight]


def fit(table, rng, size=500):
    """Adam on a smoothed absolute error of the entropy, as a share of it."""
    centre, spread = table[:, :-2].mean(axis=0), table[:, :-2].std(axis=0) + 1e-9
    spread[spread < 1e-6] = np.inf
    data = np.c_[(table[:, :-2] - centre) / spread, table[:, -2:]].astype(np.float32)
    widths = (len(centre), *HIDDEN, 1)
    shapes = [shape for a, b in pairwise(widths) for shape in ((a, b), (b,))]
    parts = [
        (rng.normal(size=s) * (len(s) - 1) / np.sqrt(2 * s[0])).astype(np.float32) for s in shapes
    ]
    first, second = ([np.zeros_like(part) for part in parts] for _ in range(2))
    turns = len(table)
    for turn in range(turns):
        batch = data[rng.integers(len(data), size=size)]
        signals = [batch[:, :-2]]
        for layer in range(0, len(parts) - 2, 2):
            signals.append(np.tanh(signals[-1] @ parts[layer] + parts[layer + 1]))
        wanted, weight = batch[:, -2:-1], batch[:, -1:]
        error = weight * (signals[-1] @ parts[-2] + parts[-1] - wanted)
        slope, slopes = weight * error / np.sqrt(error**2 + 0.04**2) / size, []
        for layer in reversed(range(len(signals))):
            slopes[:0] = signals[layer].T @ slope, slope.sum(axis=0)
            slope = slope @ parts[2 * layer].T * (1 - signals[layer] ** 2)
        rate = 0.005 * min(turn / 200, 1 - turn / turns)
        for part, change, mean, square in zip(parts, slopes, first, second, strict=True):
            mean += 0.1 * (change - mean)
            square += 0.005 * (change**2 - square)
            part -= rate * (mean / (np.sqrt(square) + 1e-8) + 0.03 * part)
    parts = [part.astype(float) for part in parts]
    parts[0] /= spread[:, None]
    parts[1] -= centre @ parts[0]
    return [
        [parts[i].round(5).tolist(), parts[i + 1].round(5).tolist()]
        for i in range(0, len(parts), 2)
    ]


def main():
    networks = {}
    for name, count in CASES.items():
        networks[name] = fit(cases(name, count, np.random.default_rng(0)), np.random.default_rng(1))
    text = json.dumps(networks, separators=(",", ":"))
    Path(tolerance.__file__).with_suffix(".json").write_text(text + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
