"""Short series after the design of Rogers, Johnson and Munch (Nature Ecol. Evol. 6, 1105, 2022).

The parameters are this study's own. `python -m studies.populations` prints each model's exponent.
"""

import itertools
import zlib
from dataclasses import dataclass
from math import cos, exp, pi, sin, sqrt, tanh

import numpy as np

from chaostat import systems
from studies.unchaotic import linear, ringing, system, wave

LENGTHS = (25, 50, 75, 100, 250)
NOISES = (0.01, 0.1, 0.2, 0.3)
PROCESS_NOISE = 0.02
_SETTLING = 300


@dataclass(frozen=True)
class Map:
    step: object
    start: tuple
    population: bool = False
    """If so, its noises are lognormal."""

    def __call__(self, n, rng, kick=0.0):
        while True:
            state = [v * (1 + 1e-3 * rng.random()) for v in self.start]
            values = []
            try:
                for push in (kick * rng.standard_normal(_SETTLING + n)).tolist():
                    first, *rest = self.step(*state)
                    state = [first * exp(push) if self.population else first + push / 4, *rest]
                    values.append(state[0])
            except OverflowError, ValueError:
                kick *= 0.8  # The noise threw the orbit off its attractor.
                continue
            if abs(values[-1]) < 1e3:
                return np.array(values[_SETTLING:])
            kick *= 0.8

    def exponent(self, steps=20_000):
        state = np.array(self.start, float)
        offset, growth = np.full(len(state), 1e-8), 0.0
        for _ in range(steps):
            state, twin = np.array(self.step(*state)), np.array(self.step(*(state + offset)))
            stretch = np.linalg.norm(twin - state) / 1e-8 + 1e-12
            offset, growth = (twin - state) / stretch + 1e-16, growth + np.log(stretch)
        return growth / steps


def logistic(r):
    return Map(lambda x: (r * min(x, 0.999) * (1 - min(x, 0.999)),), (0.3,), True)


def ricker(r):
    return Map(lambda x: (x * exp(r * (1 - x)),), (0.3,), True)


def hassell(r):
    return Map(lambda x: (r * x / (1 + x) ** 8,), (0.3,), True)


def maynard_smith(b):
    return Map(lambda x: (3 * x / (1 + x**b),), (0.3,), True)


def predator_prey(r):
    return Map(lambda x, y: (x * exp(r * (1 - x) - 5 * y), x * (1 - exp(-5 * y))), (0.5, 0.3), True)


def competition(r):
    def step(x, y):
        return x * exp(r * (1 - x - 0.2 * y)), y * exp((r - 0.15) * (1 - y - 0.25 * x))

    return Map(step, (0.4, 0.7), True)


def two_parasitoids(r):
    def step(h, p, q):
        first, second = (1 + 3 * p) ** -0.9, (1 + 4 * q) ** -0.8
        return h * exp(r * (1 - h)) * first * second, h * (1 - first), h * first * (1 - second)

    return Map(step, (0.5, 0.1, 0.1), True)


def stages(r):
    return Map(lambda a, j: (0.8 * j + 0.1 * a, a * exp(r - a - 0.3 * j)), (1.0, 0.5), True)


def seasonal_ricker(r):
    return Map(lambda x, t: (x * exp(r * (1 - x) + 0.3 * sin(pi * t / 6)), t + 1), (0.3, 0), True)


def ikeda(mu):
    def step(x, y):
        turn = 0.4 - 6 / (1 + x * x + y * y)
        return 1 + mu * (x * cos(turn) - y * sin(turn)), mu * (x * sin(turn) + y * cos(turn))

    return Map(step, (0.1, 0.1))


def henon(a):
    return Map(lambda x, y: (1 - a * x * x + 0.3 * y, x), (0.1, 0.1))


def forced_cubic(f):
    def step(x, phase):
        return f * cos(2 * pi * phase) - 1.5 * x + x**3, phase + (sqrt(5) - 1) / 2

    return Map(step, (0.1, 0.1))


def poincare_oscillator(delay):
    def step(c, s):
        c, s = (c + 1.13) / (size := sqrt((c + 1.13) ** 2 + s * s)), s / size
        return c * cos(delay) - s * sin(delay), c * sin(delay) + s * cos(delay)

    return Map(step, (0.6, 0.8))


def mouse(beta):
    return Map(lambda x: (exp(-6.2 * x * x) + beta,), (0.1,))


def tinkerbell(a):
    def step(x, y):
        return x * x - y * y + a * x - 0.6013 * y, 2 * x * y + 2 * x + 0.5 * y

    return Map(step, (-0.72, -0.64))


def neuron(gain):
    return Map(lambda x, y: (tanh(gain * x) * 2.4 - 1.6 * x + 0.1 * y, x), (0.1, 0.2))


def _walk(trend):
    return lambda n, rng: np.cumsum(trend + rng.standard_normal(n))


def _seasonal(period, memory):
    return lambda n, rng: 2 * wave(np.sin, period)(n, rng) + linear(memory)(n, rng)


# The paper's first set gives the development half, and further models the held-out one.
CHAOTIC = {
    "development": {
        "logistic": logistic(3.9), "Ricker": ricker(3.4), "Ikeda": ikeda(0.9),
        "forced cubic": forced_cubic(0.7),
        "Poincaré oscillator": poincare_oscillator(2 * pi * 0.65),
        "predator and prey": predator_prey(3), "two parasitoids": two_parasitoids(4.2),
    },
    "held-out": {
        "logistic": logistic(3.8), "Ricker": ricker(3.0), "Hassell": hassell(100),
        "Maynard Smith": maynard_smith(7), "competition": competition(3.5),
        "Hassell, steep": hassell(150),
        "seasonal Ricker": seasonal_ricker(3.3), "Hénon": henon(1.4), "mouse": mouse(-0.5),
        "Tinkerbell": tinkerbell(0.9), "sine": Map(lambda x: (0.99 * sin(pi * x),), (0.3,)),
        "neuron": neuron(4),
    },
}  # fmt: skip
UNCHAOTIC = {
    "development": {
        "logistic, period 8": logistic(3.55), "Ricker, period 2": ricker(2.2),
        "Hénon, period 4": henon(0.95), "predator and prey, cycle": predator_prey(1.5),
        "two parasitoids, cycle": two_parasitoids(3.4), "sine": wave(np.sin, 12),
        "AR(1)": linear(0.8), "AR(2)": linear(0.9, -0.4), "seasonal AR(1)": _seasonal(12, 0.5),
        "narrow-band AR(2)": linear(*ringing(10, 0.95)), "walk": _walk(0),
        "walk with trend": _walk(0.3),
        "white": system("white_noise"), "red": system("colored_noise", exponent=2.0),
        "blue": system("colored_noise", exponent=-1.0),
    },
    "held-out": {
        "logistic, period 3": logistic(3.835), "Ricker, period 4": ricker(2.6),
        "Hassell, period 2": hassell(20), "competition, cycle": competition(2.3),
        "stages, cycle": stages(3.5), "seasonal Ricker, stable": seasonal_ricker(1.6),
        "mouse, cycle": mouse(-0.2), "Ikeda, period 2": ikeda(0.5), "sine": wave(np.sin, 7.4),
        "AR(1)": linear(-0.6), "AR(2)": linear(0.3, 0.5), "seasonal AR(1)": _seasonal(4, 0.7),
        "narrow-band AR(2)": linear(*ringing(5.5, 0.93)), "walk": _walk(0),
        "walk with trend": _walk(-0.6),
        "lognormal AR(1)": linear(0.5, through=np.exp), "pink": system("colored_noise"),
        "violet": system("colored_noise", exponent=-2.0),
    },
}  # fmt: skip


def recordings(half, seeds, kick=0.0):
    """Yield (model, whether it is chaotic, length, noise, series) over the whole design."""
    for chaotic, models in ((True, CHAOTIC[half]), (False, UNCHAOTIC[half])):
        for name, n, noise, seed in itertools.product(models, LENGTHS, NOISES, seeds):
            rng = np.random.default_rng([zlib.crc32(name.encode()), n, round(100 * noise), seed])
            model = models[name]
            x = model(n, rng, kick) if isinstance(model, Map) else model(n, rng)
            if getattr(model, "population", False):
                x = x * np.exp(noise * x.std() / x.mean() * rng.standard_normal(n))
            else:
                x = systems.add_noise(x, noise, rng=rng)
            yield name, chaotic, n, noise, x


if __name__ == "__main__":
    for group, half in itertools.product((CHAOTIC, UNCHAOTIC), CHAOTIC):
        for name, model in group[half].items():
            if isinstance(model, Map):
                exponent = model.exponent()
                fault = (
                    "" if (exponent > 0.05 if group is CHAOTIC else exponent < 0.005) else " WRONG"
                )
                print(f"{half}, {name}: {exponent:.3f}{fault}")
