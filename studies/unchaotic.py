"""Series that are not chaotic: rhythms and events driven by noise, other noises, regular signals.

Without its noise, each system rests or runs on a cycle. Within each group the kinds go by turns to
the development half and the held-out half.
"""

import zlib
from functools import partial

import numba
import numpy as np
from numpy import cos, exp, pi, sin, tanh
from scipy.signal import butter, filtfilt, lfilter, sawtooth

from chaostat import systems

SETTLING = 300


def kicked(field, start, dt, kick, steps=20, seen=0):
    """A flow of up to four variables, driven by white noise of sd `kick` in each."""
    compiled = numba.njit(field)

    def generate(n, rng):
        h = dt * rng.uniform(0.7, 1.4) / steps
        pushes = rng.standard_normal((SETTLING + n, steps, len(start))) * np.sqrt(h) * kick
        return _euler(compiled, np.array(start, float), h, pushes)[SETTLING:, seen]

    return generate


@numba.njit
def _euler(field, state, h, pushes):
    out, t = np.empty((len(pushes), len(state))), 0.0
    for sample in range(len(pushes)):
        for push in pushes[sample]:
            rates, t = field(state, t), t + h
            for i in range(len(state)):
                state[i] += h * rates[i] + push[i]
        for i in range(len(state)):
            out[sample, i] = state[i]
    return out


def iterated(step, start, kick):
    """A map whose newest value is multiplied by lognormal noise."""

    def generate(n, rng):
        values = list(start)
        for factor in exp(kick * rng.standard_normal(SETTLING + n)).tolist():
            values.append(step(*values[-len(start) :]) * factor)
        return np.array(values[-n:])

    return generate


def beats(shape, period, jitter, *, memory=0.0, size=0.0, sway=0.0, cutoff=None, noise=0.0):
    """One waveform a beat. `shape` gets the share and the samples of the beat gone."""

    def generate(n, rng):
        count = int(3 * n / period) + 9
        shocks = lfilter([np.sqrt(1 - memory**2)], [1, -memory], rng.standard_normal(count))
        lengths = period * exp(jitter * shocks + sway * sin(np.arange(count) * 1.43))
        ends, times = np.cumsum(lengths), np.arange(n) + 2 * period
        phase = np.interp(times, ends, np.arange(count))
        sizes = np.interp(phase, np.arange(count), exp(size * rng.standard_normal(count)))
        x = sizes * shape(phase % 1, times - ends[phase.astype(int)])
        x = x + noise * x.std() * rng.standard_normal(n)
        return x if cutoff is None else filtfilt(*butter(4, cutoff), x)

    return generate


def bumps(*each):
    return lambda p, _: sum(a * exp(-(((p - at) / width) ** 2) / 2) for at, width, a in each)


def harmonics(*each):
    return lambda p, _: sum(a * sin(2 * pi * k * p + k * k) for k, a in enumerate(each, 1))


_QRS = (0.37, 0.012, -0.15), (0.4, 0.014, 1), (0.43, 0.012, -0.25)
ECG = bumps((0.2, 0.03, 0.15), *_QRS, (0.68, 0.05, 0.35))
TALL_T = bumps((0.15, 0.03, 0.1), (0.3, 0.02, 1), (0.35, 0.02, -0.3), (0.62, 0.06, 0.7))


def integrate_and_fire(drive, kick):
    def generate(n, rng):
        v, out = 0.0, []
        for push in (kick * rng.standard_normal(n)).tolist():
            v = 0.0 if v > 2 else 3.0 if v > 1 else v + 0.05 * (drive - v) + push
            out.append(v)
        return np.array(out)

    return generate


def shots(rate, response):
    return lambda n, rng: np.convolve(rng.poisson(rate, n + 99), response(np.arange(100)), "valid")


def linear(*coefficients, through=None, shocks=None):
    def generate(n, rng):
        pushes = rng.standard_normal(SETTLING + n) if shocks is None else shocks(rng, SETTLING + n)
        x = lfilter([1], [1, *(-c for c in coefficients)], pushes)[SETTLING:]
        return x if through is None else through(x / x.std())

    return generate


def ringing(period, radius):
    return 2 * radius * cos(2 * pi / period), -(radius**2)


def filtered(order, band, kind="low"):
    return lambda n, rng: filtfilt(*butter(order, band, kind), rng.standard_normal(n + 400))[
        200:-200
    ]


def wave(shape, *periods):
    return lambda n, rng: shape(*(2 * pi * (np.arange(n) / p + rng.random()) for p in periods))


def system(name, **options):
    return lambda n, rng: systems.generate(name, n, rng=rng, **options)


def _morris_lecar(current):
    def field(s, t):
        v, w = s[0], s[1]
        calcium = 2.2 * (1 + tanh((v + 1.2) / 18)) * (v - 120)
        rate = 0.04 * np.cosh((v - 2) / 60) * ((1 + tanh((v - 2) / 30)) / 2 - w)
        return (current - calcium - 8 * w * (v + 84) - 2 * (v + 60)) / 20, rate

    return field


def _hodgkin_huxley(current):
    def field(s, t):
        v, m, h, n = s[0], s[1], s[2], s[3]
        return (
            current - 120 * m**3 * h * (v - 115) - 36 * n**4 * (v + 12) - 0.3 * (v - 10.6),
            (2.5 - 0.1 * v) / np.expm1(2.5 - 0.1 * v) * (1 - m) - 4 * exp(-v / 18) * m,
            0.07 * exp(-v / 20) * (1 - h) - h / (exp(3 - 0.1 * v) + 1),
            (0.1 - 0.01 * v) / np.expm1(1 - 0.1 * v) * (1 - n) - 0.125 * exp(-v / 80) * n,
        )

    return field


def _hindmarsh_rose(current):
    return lambda s, t: (
        s[1] - s[0] ** 3 + 3 * s[0] ** 2 - s[2] + current,
        1 - 5 * s[0] ** 2 - s[1],
        0.006 * (4 * (s[0] + 1.6) - s[2]),
    )


def _fitzhugh(a):
    return lambda s, t: (s[0] - s[0] ** 3 / 3 - s[1] + a, 0.08 * (s[0] + 0.7 - 0.8 * s[1]))


def _van_der_pol(mu):
    return lambda s, t: (s[1], mu * (1 - s[0] ** 2) * s[1] - s[0])


def _rossler(c):
    return lambda s, t: (-s[1] - s[2], s[0] + 0.2 * s[1], 0.2 + s[2] * (s[0] - c))


def _hopf(growth, shear):
    def field(s, t):
        size = s[0] ** 2 + s[1] ** 2
        turn = 1 + shear * size
        return (growth - size) * s[0] - turn * s[1], (growth - size) * s[1] + turn * s[0]

    return field


def _double_well(force):
    return lambda s, t: (s[0] - s[0] ** 3 + force * sin(0.2 * t),)


def _brusselator(s, t):
    return 1 + s[0] ** 2 * s[1] - 4 * s[0], 3 * s[0] - s[0] ** 2 * s[1]


def _glycolysis(s, t):
    return -s[0] + (0.08 + s[0] ** 2) * s[1], 0.6 - (0.08 + s[0] ** 2) * s[1]


def _log_predation(s, t):
    prey = exp(s[0])
    return 1 - prey / 4 - exp(s[1]) / (1 + prey), prey / (1 + prey) - 0.5


def _wilson_cowan(s, t):
    return (
        -s[0] + 1 / (1 + exp(-(12 * s[0] - 10 * s[1] - 2))),
        (-s[1] + 1 / (1 + exp(-(10 * s[0] - s[1] - 4)))) / 2,
    )


def _logistic(r):
    return lambda x: min(max(r * x * (1 - x), 1e-3), 0.99)


_AT_REST = (1, 0.1, 0.6, 0.3)
RHYTHMS = {
    "FitzHugh–Nagumo, excitable": kicked(_fitzhugh(0.25), (-1, 0), 1.5, (0.12, 0), 30),
    "FitzHugh–Nagumo, barely excitable": kicked(_fitzhugh(0.3), (-1, 0), 1.5, (0, 0.008), 30),
    "FitzHugh–Nagumo, firing": kicked(_fitzhugh(0.5), (-1, 0), 1.5, (0.05, 0), 30),
    "Morris–Lecar, excitable": kicked(_morris_lecar(86), (-30, 0.1), 3, (0.5, 0), 30),
    "Morris–Lecar, firing": kicked(_morris_lecar(100), (-30, 0.1), 3, (0.4, 0), 30),
    "Hodgkin–Huxley, firing": kicked(_hodgkin_huxley(11), _AT_REST, 0.5, (1, 0, 0, 0), 40),
    "Hodgkin–Huxley, excitable": kicked(_hodgkin_huxley(4), _AT_REST, 0.5, (2, 0, 0, 0), 40),
    "Hindmarsh–Rose, doublets": kicked(_hindmarsh_rose(1.7), (-1, -5, 2), 1, (0.02, 0, 0), 80),
    "Hindmarsh–Rose, triplets": kicked(_hindmarsh_rose(2.2), (-1, -5, 2), 1, (0.02, 0, 0), 80),
    "van der Pol, mild": kicked(_van_der_pol(1), (2, 0), 0.3, (0, 0.15)),
    "van der Pol, relaxing": kicked(_van_der_pol(4), (2, 0), 0.3, (0, 0.4), 40),
    "van der Pol, stiff": kicked(_van_der_pol(7), (2, 0), 0.4, (0.05, 0), 80),
    "Rössler, period 1": kicked(_rossler(2.4), (1, 1, 0), 0.3, (0.05, 0.05, 0), 200),
    "Rössler, period 1 near doubling": kicked(_rossler(2.7), (1, 1, 0), 0.4, (0.03, 0, 0), 200),
    "Rössler, period 2": kicked(_rossler(3.3), (1, 1, 0), 0.3, (0.04, 0, 0), 200),
    "Rössler, period 2, y": kicked(_rossler(3.5), (1, 1, 0), 0.5, (0.02, 0.02, 0), 300, 1),
    "Hopf, below onset": kicked(_hopf(-0.03, 0.5), (1, 0), 0.4, (0.05, 0.05), 50),
    "Hopf, above onset": kicked(_hopf(0.2, 0), (1, 0), 0.3, (0.03, 0.03), 50),
    "Hopf, sheared": kicked(_hopf(0.5, 1), (1, 0), 0.2, (0.05, 0.05), 50),
    "Brusselator": kicked(_brusselator, (1, 2), 0.25, (0.02, 0.02)),
    "Glycolysis": kicked(_glycolysis, (1, 1), 0.4, (0.01, 0.01)),
    "Wilson–Cowan": kicked(_wilson_cowan, (0.3, 0.3), 0.3, (0.015, 0)),
    "Predator and prey": lambda n, rng: exp(_PREDATION(n, rng)),
    "Double well": kicked(_double_well(0), (1,), 0.5, (0.45,)),
    "Double well, forced": kicked(_double_well(0.25), (1,), 1, (0.35,)),
    "Integrate and fire, driven": integrate_and_fire(1.3, 0.02),
    "Integrate and fire, below threshold": integrate_and_fire(0.9, 0.05),
    "Pulses": beats(bumps((0.5, 0.08, 1)), 35, 0.06),
    "Narrow pulses": beats(bumps((0.5, 0.035, 1)), 60, 0.12, size=0.1),
    "Biphasic pulses": beats(bumps((0.4, 0.05, 1), (0.52, 0.08, -0.5)), 45, 0.1),
    "Calcium transients": beats(lambda _, t: t * exp(-t / 4), 50, 0.2, size=0.15),
    "Glottal pulses": beats(lambda _, t: exp(-t / 10) * sin(0.7 * t), 55, 0.02, size=0.05),
    "Ringing knocks": beats(lambda _, t: exp(-t / 15) * sin(0.45 * t), 80, 0.1),
    "ECG": beats(ECG, 90, 0.05, memory=0.7),
    "ECG with breathing": beats(ECG, 70, 0.02, sway=0.06, size=0.05),
    "ECG with a tall T wave": beats(TALL_T, 60, 0.06, memory=0.4),
    "ECG with a tall T wave, filtered": beats(TALL_T, 80, 0.04, cutoff=0.25, noise=0.1),
    "Pulse wave": beats(bumps((0.3, 0.09, 1), (0.6, 0.12, 0.5)), 40, 0.05, memory=0.8, size=0.05),
    "Pulse wave, notched": beats(bumps((0.25, 0.07, 1), (0.58, 0.09, 0.6)), 50, 0.04, sway=0.04),
    "Gait": beats(harmonics(1, 0.7, 0.3), 90, 0.025, memory=0.5, cutoff=0.14, noise=0.1),
    "Gait, trunk": beats(harmonics(0.3, 1, 0.2, 0.5), 60, 0.02, size=0.05, cutoff=0.2, noise=0.2),
    "Gait, knee": beats(bumps((0.2, 0.08, 0.3), (0.7, 0.1, 1)), 70, 0.03, cutoff=0.15, noise=0.05),
    "Breathing": beats(harmonics(1, 0.25), 30, 0.12, memory=0.5, size=0.2),
    "Tremor": beats(harmonics(1, 0.1, 0.15), 14, 0.04, memory=0.8, size=0.15),
    "Jittered sawtooth": beats(lambda p, _: p, 28, 0.05),
    "Jittered square wave": beats(lambda p, _: tanh(6 * sin(2 * pi * p)), 36, 0.07),
    "Logistic, period 2": iterated(_logistic(3.2), (0.5,), 0.02),
    "Logistic, period 4": iterated(_logistic(3.5), (0.5,), 0.004),
    "Ricker, period 2": iterated(lambda x: x * exp(2.25 * (1 - x)), (0.5,), 0.06),
    "Delayed Ricker, cycle": iterated(lambda y, x: x * exp(1.15 * (1 - y)), (0.5, 0.6), 0.04),
}  # fmt: skip
_PREDATION = kicked(_log_predation, (0, 0), 0.8, (0.05, 0.02), 80)


def _autoregressive_counts(n, rng):
    return rng.poisson(exp(0.5 + linear(0.8, through=lambda z: 0.8 * z)(n, rng)))


def _switching(n, rng):
    return np.cumsum(rng.random(n) < 0.02) % 2 * 2.0 + linear(0.6)(n, rng) * 0.3


def _nonlinear(step):
    def generate(n, rng):
        x, last = [0.0, 0.0], 0.0
        for shock in rng.standard_normal(n).tolist():
            x.append(step(x[-2], x[-1], last) + shock)
            last = shock
        return np.array(x[2:])

    return generate


NOISES = {
    "Exponential noise": lambda n, rng: rng.exponential(size=n),
    "Heavy-tailed noise": lambda n, rng: rng.standard_t(3, n),
    "Heavy-tailed AR(1)": linear(0.8, shocks=lambda rng, n: rng.standard_t(3, n)),
    "Skewed AR(2)": linear(1.2, -0.5, shocks=lambda rng, n: rng.exponential(size=n)),
    "Low-passed noise": filtered(4, 0.1),
    "Steeply low-passed noise": filtered(8, 0.25),
    "Band-passed noise": filtered(3, (0.08, 0.12), "band"),
    "Narrowly band-passed noise": filtered(2, (0.19, 0.21), "band"),
    "Blue noise": system("colored_noise", exponent=-1.0),
    "1/f^1.5 noise": system("colored_noise", exponent=1.5),
    "Rectified ringing": linear(*ringing(24, 0.97), through=np.abs),
    "Saturated ringing": linear(*ringing(18, 0.98), through=lambda z: tanh(2 * z)),
    "Counts with zeros": _autoregressive_counts,
    "Rain": linear(0.5, through=lambda z: np.maximum(z - 0.3, 0) ** 1.5),
    "Shot noise": shots(0.05, lambda t: exp(-t / 8)),
    "Ringing shots": shots(0.02, lambda t: exp(-t / 15) * sin(t / 2)),
    "Switching levels": _switching,
    "Bilinear": _nonlinear(lambda y, x, e: 0.4 * x + 0.4 * x * e),
    "Exponential AR": _nonlinear(lambda y, x, e: (0.4 + 1.2 * exp(-x * x / 4)) * x - 0.3 * y),
    "Nonlinear moving average": _nonlinear(lambda y, x, e: 0.8 * e * e),
    "Seasons and AR(1)": lambda n, rng: 2 * wave(sin, 12)(n, rng) + linear(0.7)(n, rng),
    "Integrated ringing": lambda n, rng: np.cumsum(linear(*ringing(15, 0.9))(n, rng)),
}

REGULAR = {
    "Slow sine": wave(sin, 143.7),
    "Fast sine": wave(sin, 3.37),
    "Sawtooth": wave(sawtooth, 43.1),
    "Triangle": wave(partial(sawtooth, width=0.5), 26.9),
    "Square wave": wave(lambda a: np.sign(sin(a)), 57.3),
    "Steady ECG": wave(lambda a: ECG(a / 2 / pi % 1, 0), 83.3),
    "Steady gait": wave(lambda a: harmonics(1, 0.7, 0.3)(a / 2 / pi, 0), 64.4),
    "Beating tones": wave(lambda a, b: sin(a) + sin(b), 19.1, 21.3),
    "Tides": wave(lambda a, b, c: sin(a) + 0.45 * sin(b) + 0.3 * sin(c), 12.42, 12, 23.93),
    "Modulated pulses": wave(lambda a, b: exp(3 * cos(a)) * (2 + sin(b)), 21.7, 103.1),
    "Logistic, period 8": system("logistic", r=3.555),
    "Logistic, period 6": system("logistic", r=3.845),
    "Hénon, period 4": system("henon", a=0.95),
    "Ikeda, period 2": system("ikeda", mu=0.5),
    "Circle map, quasi-periodic": system("sine_circle", omega=0.29, k=0.6),
    "Delayed logistic, torus": system("delayed_logistic", r=2.05),
    "Lorenz, period 2": system("lorenz", rho=100.0, dt=0.02),
    "Rössler, period 1": system("rossler", c=2.5, dt=0.4),
    "Stiff van der Pol": system("van_der_pol", mu=8.0, dt=0.3),
    "Mackey–Glass, cycle": system("mackey_glass", delay=10.0),
}
GROUPS = {
    "Rhythms and events": (RHYTHMS, "stochastic"),
    "Other noises": (NOISES, "stochastic"),
    "Regular": (REGULAR, "regular"),
}


def recordings(half, seeds):
    """Yield (group, kind, right verdict, series): 1,500 to 8,000 samples with 0.5% to 5% noise."""
    for group, (kinds, verdict) in GROUPS.items():
        for name in list(kinds)[("development", "held-out").index(half) :: 2]:
            for seed in seeds:
                rng = np.random.default_rng([zlib.crc32(name.encode()), seed])
                x = kinds[name](round(1500 * (16 / 3) ** rng.random()), rng)
                if x.dtype.kind == "f":
                    x = systems.add_noise(x, 0.005 * 10 ** rng.random(), rng=rng)
                    x = systems.quantize(x, bits=10) if seed % 2 else x
                yield group, name, verdict, x
