"""Noises and regular signals, which need no integrator. Each takes (n, random, **parameters)."""

from collections.abc import Callable
from functools import partial
from math import tau

import numpy as np
from numpy.random import Generator

from chaostat._core.arrays import Floats
from chaostat._core.errors import InputError
from chaostat.linear.autoregression import autoregress
from chaostat.systems.system import System

_LONGEST_SETTLING = 10_000_000


def _white_noise(n: int, random: Generator) -> Floats:
    return random.standard_normal(n)


def _autoregressive(n: int, random: Generator, coefficients: Floats) -> Floats:
    slowest = np.abs(np.roots([1, *-coefficients])).max()
    if slowest > 1 - 20 / _LONGEST_SETTLING:
        raise InputError("These coefficients give no stationary process. See also random_walk.")
    settling = int(20 / (1 - slowest)) + coefficients.size
    return autoregress(random.standard_normal(settling + n), coefficients)[settling:]


def _moving_average(n: int, random: Generator, coefficients: Floats) -> Floats:
    return np.convolve(random.standard_normal(n + coefficients.size), [1, *coefficients], "valid")


def _colored_noise(n: int, random: Generator, exponent: float) -> Floats:
    # A stretch of a longer period, so that its two ends do not join up.
    size = 1 << (2 * n).bit_length()
    log_gain = -exponent / 2 * np.log(np.arange(1, size // 2 + 1))
    waves = random.standard_normal(size).view(np.complex128) * np.exp(log_gain - log_gain.max())
    x = np.fft.irfft(np.concatenate(([0], waves)))[: max(n, 2)]
    return ((x - x.mean()) / x.std())[:n]


def _random_walk(n: int, random: Generator) -> Floats:
    return np.cumsum(random.standard_normal(n))


_noise = partial(System, kind="noise")
NOISES: tuple[tuple[System, Callable[..., Floats]], ...] = (
    (_noise("white_noise", ("e[t]",)), _white_noise),
    (
        _noise(
            "autoregressive",
            ("e[t] + sum(coefficients[j] * x[t - 1 - j])",),
            {"coefficients": (1.6, -0.8)},
        ),
        _autoregressive,
    ),
    (
        _noise(
            "moving_average",
            ("e[t] + sum(coefficients[j] * e[t - 1 - j])",),
            {"coefficients": (0.8, 0.5)},
        ),
        _moving_average,
    ),
    (
        _noise("colored_noise", ("power = 1 / f**exponent",), {"exponent": 1.0}),
        _colored_noise,
    ),
    (_noise("random_walk", ("x[t - 1] + e[t]",)), _random_walk),
)

# A cube root is in step with neither the sampling nor the golden ratio, so samples fill the torus.
_PERIOD = 10 * 10 ** (1 / 3)


def _wave(name: str, amplitudes: tuple[float, ...], ratios: tuple[float, ...]) -> System:
    return System(
        name,
        ("sum(amplitudes[j] * sin(tau * ratios[j] * t / period))",),
        {"period": _PERIOD, "amplitudes": amplitudes, "ratios": ratios},
        cycle=_PERIOD,
        kind="regular",
    )


WAVES = (
    _wave("sine_wave", (1.0,), (1.0,)),
    _wave("periodic", (1.0, 0.5, 0.3), (1.0, 2.0, 3.0)),
    _wave("quasi_periodic", (1.0, 0.7), (1.0, (5**0.5 - 1) / 2)),
)


def tones(
    times: Floats, random: Generator | None, period: float, amplitudes: Floats, ratios: Floats
) -> Floats:
    """A sum of sines. A random shift of time sets the phases, and so keeps the wave's shape."""
    if amplitudes.size != ratios.size or period <= 0:
        raise InputError("Give a positive period, and as many amplitudes as ratios.")
    turns = times / period + (0 if random is None else 1000 * random.random())
    x = np.zeros(times.size)
    for amplitude, ratio in zip(amplitudes, ratios, strict=True):
        x += amplitude * np.sin(tau * ratio * turns)
    return x
