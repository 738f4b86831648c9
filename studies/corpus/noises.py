"""Stochastic processes at random parameters.

Each `draw_` function takes (rng, n, period, label) and returns (values, settings).
"""

import numpy as np
from numba import njit
from scipy.signal import butter, lfilter, sosfilt

from studies import noise_processes, unchaotic
from studies.corpus.system import draw_choice, draw_log_uniform

TRANSIENT_LENGTH = 1000
STATIC_NONLINEARITIES = {
    "exp": lambda z, a: np.exp(a * z),
    "cube": lambda z, a: z + 3 * a * z**3,
    "tanh": lambda z, a: np.tanh(2 * a * z),
    "square": lambda z, a: (z + 1 - a) ** 2,
    "absolute": lambda z, a: np.abs(z),
    "signed_root": lambda z, a: np.sign(z) * np.sqrt(np.abs(z)),
}


def standardize(values):
    return (values - values.mean(axis=0)) / (values.std(axis=0) + 1e-300)


def generate_ar1(rng, n, correlation):
    """Return a stationary AR(1) series of variance 1."""
    innovations = rng.standard_normal(n)
    innovations[1:] *= np.sqrt(1 - correlation**2)
    return lfilter([1], [1, -correlation], innovations)


def apply_static_nonlinearity(rng, values, settings, probability=0.35):
    if rng.random() >= probability:
        return values, settings
    name = "exp" if rng.random() < 0.4 else draw_choice(rng, list(STATIC_NONLINEARITIES))
    values = STATIC_NONLINEARITIES[name](standardize(values), rng.uniform(0.2, 1.1))
    return values, settings | {"static_nonlinearity": name}


def _draw_innovations(rng, n):
    variant, size = rng.random(), n + TRANSIENT_LENGTH
    if variant < 0.75:
        return rng.standard_normal(size)
    if variant < 0.85:
        return rng.standard_t(rng.uniform(2.5, 6), size)
    return rng.exponential(size=size) - 1 if variant < 0.93 else rng.uniform(-1, 1, size)


def draw_arma(rng, n, period, label):
    real_count, pair_count = draw_choice(
        rng, [(0, 0), (1, 0), (1, 0), (1, 0), (2, 0), (0, 1), (0, 1), (1, 1), (0, 2), (1, 2)]
    )
    pairs = rng.uniform(0.4, 0.98, pair_count) * np.exp(1j * rng.uniform(0.1, 3, pair_count))
    poles = [*(0.99 - 1.9 * rng.random(real_count) ** 1.6), *pairs, *pairs.conj()]
    moving_average = [1, *rng.uniform(-0.9, 0.9, draw_choice(rng, (0, 0, 0, 1, 2, 3)))]
    denominator = np.atleast_1d(np.poly(poles)).real
    values = lfilter(moving_average, denominator, _draw_innovations(rng, n))[-n:]
    return apply_static_nonlinearity(rng, values, {"ar_order": len(poles)})


def draw_narrow_band(rng, n, period, label):
    innovations, variant = _draw_innovations(rng, n + int(40 * period)), rng.random()
    if variant < 0.6:
        decay_cycles = draw_log_uniform(rng, 0.5, min(12, max(n / period / 3, 1)))
        first, second = unchaotic.ringing(period, np.exp(-1 / (decay_cycles * period)))
        values = lfilter([1], [1, -first, -second], innovations)
        settings = {"decay_cycles": decay_cycles}
    else:
        width, center = draw_log_uniform(rng, 0.06, 0.5), 2 / period
        band = (center * (1 - width), min(center * (1 + width), 0.98))
        kind, cutoff = ("band", band) if variant < 0.85 else ("low", min(1.3 * center, 0.9))
        values = sosfilt(butter(rng.integers(2, 7), cutoff, kind, output="sos"), innovations)
        settings = {"kind": f"{kind}_pass"}
    return apply_static_nonlinearity(rng, values[-n:], settings)


def draw_power_law(rng, n, period, label):
    slope = draw_choice(rng, (-2, -1, 0, 1, 2)) if rng.random() < 0.4 else rng.uniform(-2, 2.5)
    size = 2 ** int(np.log2(n) + 2)
    spectrum = np.fft.rfft(rng.standard_normal(size))
    spectrum[1:] *= np.arange(1.0, spectrum.size) ** (-slope / 2)
    spectrum[0] = 0
    return apply_static_nonlinearity(rng, np.fft.irfft(spectrum)[:n], {"slope": slope}, 0.25)


def draw_walk_or_trend(rng, n, period, label):
    time = np.linspace(0, 1, n)
    if rng.random() < 0.7:
        drift = draw_choice(rng, (0, rng.normal(0, 0.5) * min(1, (100 / n) ** 0.5)))
        steps = generate_ar1(rng, n, draw_choice(rng, (0, 0, rng.uniform(-0.5, 0.9))))
        values = np.cumsum(drift + steps)
        values = np.exp(0.5 * standardize(values)) if rng.random() < 0.25 else values
        return values, {"kind": "walk", "drift": drift}
    trend = draw_choice(rng, (time, time**2, np.exp(-4 * time), np.exp(3 * time)))
    noise = generate_ar1(rng, n, rng.uniform(0, 0.9))
    return rng.uniform(-3.5, 3.5) * standardize(trend) + noise, {"kind": "trend"}


@njit(cache=True)
def _iterate_nonlinear_ar(variant, a, b, innovations):
    x = innovations.copy()
    for t in range(2, x.size):
        if variant == 0:
            x[t] += 0.5 * a * x[t - 1] + 0.5 * b * x[t - 1] * innovations[t - 1]
        elif variant == 1:
            x[t] += (0.5 * a + 1.3 * b * np.exp(-(x[t - 1] ** 2) / 4)) * x[t - 1] - 0.3 * x[t - 2]
        elif variant == 2:
            x[t] += a * innovations[t - 1] ** 2 + b * innovations[t - 1] * innovations[t - 2]
        else:
            x[t] += (1.5 + abs(a)) * np.tanh(x[t - 1]) + 0.3 * b * x[t - 1]
    return x


def draw_nonlinear_ar(rng, n, period, label):
    u, variant = rng.uniform, int(rng.integers(6))
    if variant < 4:
        innovations = rng.standard_normal(n + TRANSIENT_LENGTH)
        values = _iterate_nonlinear_ar(variant, u(-1, 1), u(-1, 1), innovations)[-n:]
    else:
        # Each regime contracts, so that the skeleton cannot be chaotic.
        below, above = ((u(-1.5, 1.5), *(u(-0.95, 0.95) * rng.dirichlet((4, 1)))) for _ in "ab")
        values = noise_processes.threshold(n, rng, below, above)
    kinds = ("bilinear", "exponential", "moving_average", "bistable", "threshold", "threshold")
    return values, {"kind": kinds[variant]}


def draw_garch(rng, n, period, label):
    reaction = rng.uniform(0.05, 0.5)
    values = noise_processes.garch(n, rng, reaction, rng.uniform(0.5, 0.98) * (1 - reaction))
    return lfilter([1], [1, -draw_choice(rng, (0, rng.uniform(0, 0.9)))], values), {}


def draw_censored(rng, n, period, label):
    values = np.exp(rng.uniform(0.3, 1.5) * generate_ar1(rng, n, rng.uniform(0, 0.97)))
    fraction = rng.uniform(0.05, 0.75)
    limit = np.quantile(values, fraction)
    values = np.where(values < limit, limit * draw_choice(rng, (0, 0.5, 1, 1)), values)
    if rng.random() < 0.2:
        values = np.minimum(values, np.quantile(values, rng.uniform(0.85, 0.97)))
    return values, {"censored_fraction": fraction, "is_exact": rng.random() < 0.6}


def draw_counts(rng, n, period, label):
    mean = draw_log_uniform(rng, 0.2, 50)
    intensity = mean * np.exp(rng.uniform(0, 1.2) * generate_ar1(rng, n, rng.uniform(0, 0.97)))
    is_observed = rng.random(n) > draw_choice(rng, (0, rng.uniform(0.1, 0.6)))
    values = (rng.poisson(intensity) * is_observed).astype(float)
    return values, {"mean_count": mean, "is_exact": rng.random() < 0.6}


def draw_fixed_noise(rng, n, period, label):
    name = draw_choice(rng, list(unchaotic.NOISES))
    return unchaotic.NOISES[name](n + 100, rng)[-n:].astype(float), {"kind": name}


def draw_fractional_gaussian(rng, n, period, label):
    hurst = rng.uniform(0.1, 0.95)
    values = noise_processes.fractional_gaussian(n, rng, hurst)
    values = np.cumsum(values) if rng.random() < 0.3 else values
    return apply_static_nonlinearity(rng, values, {"hurst": hurst})


def draw_continuous_ar(rng, n, period, label):
    """A sum of independent relaxations and resonances."""
    values = rng.random() * generate_ar1(rng, n, rng.uniform(-0.7, 0.97))
    for _ in range(rng.integers(3)):
        coefficients = unchaotic.ringing(draw_log_uniform(rng, 3, 40), rng.uniform(0.8, 0.97))
        values += standardize(unchaotic.linear(*coefficients)(n, rng))
    return apply_static_nonlinearity(rng, values, {})


def draw_stochastic_volatility(rng, n, period, label):
    volatility = np.exp(rng.uniform(0.3, 1) * generate_ar1(rng, n, rng.uniform(0.8, 0.99)))
    return volatility * generate_ar1(rng, n, rng.uniform(-0.3, 0.8)), {}
