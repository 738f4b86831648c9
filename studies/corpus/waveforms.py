"""Steady, jittered and drifting waveforms at random parameters.

Each `draw_` function takes (rng, n, period, label) and returns (values, settings), or None if the
label cannot hold at that length.
"""

import numpy as np
from numpy import pi
from scipy.interpolate import CubicSpline
from scipy.signal import sawtooth

from studies import unchaotic
from studies.corpus.noises import apply_static_nonlinearity, generate_ar1, standardize
from studies.corpus.search import measure_cycle_length
from studies.corpus.system import draw_choice, draw_log_uniform

MAX_FIXED_SAMPLE_COUNT = 15_000


def _draw_steady_phase(rng, n, period):
    return np.arange(n) / period + rng.random()


def _draw_period(rng, period):
    """Make a fifth of the periods integers, as seasons and clocks have."""
    return float(round(period)) if rng.random() < 0.2 else period


def _draw_jittered_phase(rng, n, period):
    """Return the phase in cycles, an amplitude, and the settings of their fluctuations."""
    count = int(2 * n / period) + 12
    jitter, amplitude_sd = draw_log_uniform(rng, 0.015, 0.25), draw_log_uniform(rng, 0.01, 0.4)
    # Few cycles need more jitter to differ from a steady waveform at all.
    jitter = max(jitter, 0.2 / np.sqrt(n / period))
    if rng.random() < 0.3:
        phase = np.cumsum(1 / period + jitter / np.sqrt(period) * rng.standard_normal(n))
        phase += rng.random()
    else:
        log_lengths = jitter * generate_ar1(rng, count, rng.uniform(-0.2, 0.9))
        if rng.random() < 0.3:
            log_lengths += jitter * np.sin(np.arange(count) * rng.uniform(0.8, 2))
        ends = np.cumsum(period * np.exp(log_lengths))
        phase = np.interp(np.arange(n) + period * rng.uniform(2, 3), ends, np.arange(count))
    amplitudes = np.exp(amplitude_sd * generate_ar1(rng, count, rng.uniform(0, 0.95)))
    amplitude = np.interp(phase, np.arange(count), amplitudes)
    return phase, amplitude, {"phase_jitter": jitter, "amplitude_sd": amplitude_sd}


def _draw_shape(rng):
    """Return a random function of period 1."""
    variant, a = rng.random(), rng.random()
    if variant < 0.12:
        return lambda phase: sawtooth(2 * pi * phase, a)
    if variant < 0.24:
        return lambda phase: np.tanh(20**a * np.sin(2 * pi * phase))
    if variant < 0.36:
        return lambda phase: np.exp((1 + 5 * a) * np.cos(2 * pi * phase))
    orders = np.arange(1, rng.integers(2, 8))
    sizes = np.r_[1, rng.normal(size=orders.size - 1)] / orders ** rng.uniform(0.5, 2)
    offsets = rng.random(orders.size)
    return lambda phase: np.sin(2 * pi * (np.outer(phase, orders) + offsets)) @ sizes


def _draw_pulse_shape(rng):
    width = draw_log_uniform(rng, 0.02, 0.12)
    others = [
        (rng.uniform(0.25, 0.75), width * rng.uniform(0.7, 2), rng.uniform(-0.6, 0.7))
        for _ in range(rng.integers(3))
    ]
    shape = unchaotic.bumps((0.4, width, 1), *others)
    return lambda phase: shape(phase % 1, 0)


def _render_waveform(rng, n, period, label, shape):
    if label == "regular":
        return shape(_draw_steady_phase(rng, n, _draw_period(rng, period))), {}
    phase, amplitude, settings = _draw_jittered_phase(rng, n, period)
    return amplitude * shape(phase), settings


def draw_jittered_waveform(rng, n, period, label):
    return _render_waveform(rng, n, period, label, _draw_shape(rng))


def draw_jittered_pulses(rng, n, period, label):
    return _render_waveform(rng, n, period, label, _draw_pulse_shape(rng))


def draw_steady_waveform(rng, n, period, label):
    shape = _draw_shape(rng) if rng.random() < 0.75 else _draw_pulse_shape(rng)
    return _render_waveform(rng, n, period, label, shape)


def draw_heartbeat(rng, n, period, label):
    u, width = rng.uniform, max(rng.uniform(0.01, 0.03), 0.3 / period)
    shape = unchaotic.bumps(
        (u(0.15, 0.25), 0.03, u(0.05, 0.25)),
        (0.4 - 2 * width, width, -u(0, 0.25)),
        (0.4, width, 1),
        (0.4 + 2 * width, width, -u(0.1, 0.6)),
        (u(0.6, 0.72), u(0.04, 0.07), u(-0.2, 0.7)),
    )
    values, settings = _render_waveform(rng, n, period, label, lambda phase: shape(phase % 1, 0))
    if label == "stochastic" and rng.random() < 0.4:
        values += u(0.1, 0.7) * values.std() * generate_ar1(rng, n, np.exp(-0.3 / period))
    return values, settings


def draw_ringing_pulses(rng, n, period, label):
    decay, frequency = rng.uniform(3, 9), draw_choice(rng, (1, rng.uniform(8, 25)))

    def evaluate_shape(phase):
        return np.exp(-decay * (phase % 1)) * np.sin(frequency * (phase % 1))

    return _render_waveform(rng, n, period, label, evaluate_shape)


def _resample_oscillation(rng, n, period, names):
    name = draw_choice(rng, names)
    generate = unchaotic.RHYTHMS[name]
    interval = measure_cycle_length(generate(1200, rng)) / period
    if not n * interval < MAX_FIXED_SAMPLE_COUNT:
        return None
    values = generate(int(n * interval) + 4, rng)
    return CubicSpline(np.arange(values.size), values)(np.arange(n) * interval), {"kind": name}


_NEURON_NAMES = [name for name in unchaotic.RHYTHMS if name.startswith(("Morris", "Hodgkin"))]
# Other families cover these at random parameters, with labels that follow from their exponents.
_COVERED_PREFIXES = (
    "Morris", "Hodgkin", "FitzHugh", "Hindmarsh", "van der Pol", "Rössler", "Hopf", "Brusselator",
    "Glycolysis", "Predator", "Logistic", "Ricker", "Delayed", "Glottal", "Ringing",
)  # fmt: skip
_FIXED_NAMES = [name for name in unchaotic.RHYTHMS if not name.startswith(_COVERED_PREFIXES)]


def draw_fixed_oscillation(rng, n, period, label):
    return _resample_oscillation(rng, n, period, _FIXED_NAMES)


def draw_conductance_neuron(rng, n, period, label):
    return _resample_oscillation(rng, n, period, _NEURON_NAMES)


def draw_fixed_regular(rng, n, period, label):
    name = draw_choice(rng, list(unchaotic.REGULAR))
    values = unchaotic.REGULAR[name](n, rng).astype(float)
    return None if np.isnan(measure_cycle_length(values)) else (values, {"kind": name})


def _sum_sinusoids(rng, n, periods):
    sizes = np.r_[1, np.exp(rng.uniform(-2.5, 0, len(periods) - 1))]
    return sum(
        size * np.sin(2 * pi * _draw_steady_phase(rng, n, period))
        for size, period in zip(sizes, periods, strict=True)
    )


def draw_sinusoids(rng, n, period, label):
    # A short series cannot resolve many components.
    max_count = int(np.clip(n / 40, 1, 10))
    count = min(draw_choice(rng, (1, 1, 1, 2, 2, 3, 4, rng.integers(5, 11))), max_count)
    ratios = np.exp(rng.uniform(-1, 1.5, count - 1))
    if rng.random() < 0.45:  # Close periods in a few bands, as tides have.
        ratios = rng.choice([0.5, 1, 1, 2], count - 1) * np.exp(rng.normal(0, 0.05, count - 1))
    values = _sum_sinusoids(rng, n, [_draw_period(rng, period), *np.maximum(period * ratios, 2.1)])
    return apply_static_nonlinearity(rng, values, {"component_count": int(count)}, 0.2)


def draw_seasonal_noise(rng, n, period, label):
    """Steady sinusoids plus noise, labelled by the fraction of the variance that they hold."""
    u, min_cycle_count = rng.uniform, 10
    correlation = 1 - draw_log_uniform(rng, 0.005, 0.7)
    period = draw_log_uniform(rng, 3, max(min(n / 10, 400), 4))
    if label == "regular" and (n < 40 or rng.random() < 0.35):
        correlation, fraction, min_cycle_count = 0.0, u(0.5, 1), 2
        period = draw_log_uniform(rng, 3, max(min(n / 6, 400), 12))
    elif label == "regular":
        fraction = u(0.8, 0.99)
    elif rng.random() < 0.25:
        period, fraction, min_cycle_count = n / u(2, 6), u(0.3, 0.85), 2
    else:
        fraction, min_cycle_count = u(0.1, 0.65), 2
    if rng.random() < 0.4:
        period = float(round(period)) if period > 30 else draw_choice(rng, (4.0, 7.0, 12.0, 12.0))
    is_ambiguous = label == "stochastic" and fraction > 0.65 and n > 6 * period
    if n < min_cycle_count * period or is_ambiguous:
        return None
    ratios = draw_choice(rng, [(1,), (1,), (1, 1 / 2), (1, 1 / 2, 1 / 3), (1, u(0.4, 0.97))])
    season = _sum_sinusoids(rng, n, [period * r for r in ratios if period * r > 2])
    noise = generate_ar1(rng, n, correlation)
    values = np.sqrt(fraction) * standardize(season) + np.sqrt(1 - fraction) * standardize(noise)
    settings = {"periodic_fraction": fraction, "correlation": correlation}
    settings |= {"samples_per_cycle": period, "cycle_count": n / period}
    return (np.exp(0.3 * values) if rng.random() < 0.25 else values), settings


def draw_pulse_train(rng, n, period, label):
    period = draw_log_uniform(rng, 4, min(300, n / 5))
    period = float(round(period)) if rng.random() < 0.6 else period
    width = min(draw_choice(rng, (1, draw_log_uniform(rng, 1, 10))), period / 3)
    offset = (np.arange(n) + rng.integers(1000)) % period
    values = draw_choice(
        rng, (offset < width, np.exp(-offset / width), np.exp(-((offset / width - 1.5) ** 2)))
    )
    settings = {"samples_per_cycle": period, "cycle_count": n / period, "pulse_width": width}
    return values.astype(float), settings


def draw_torus(rng, n, period, label):
    count = 2 + (n > 500 and rng.random() < 0.2)
    periods = period * np.r_[1, np.exp(rng.uniform(-0.4, 2, count - 1))]
    phases = 2 * pi * np.array([_draw_steady_phase(rng, n, p) for p in periods])
    orders = np.vstack([np.eye(count), rng.integers(-2, 3, (rng.integers(1, 6), count))])
    sizes = rng.uniform(0.3, 1, len(orders)) / np.maximum(np.abs(orders).sum(axis=1), 1) ** 1.3
    values = sizes @ np.sin(orders @ phases + rng.uniform(0, 2 * pi, (len(orders), 1)))
    return apply_static_nonlinearity(rng, values, {"frequency_count": int(count)})


def draw_modulated_tone(rng, n, period, label):
    ratio = draw_log_uniform(rng, 1.5, np.clip(n / period / 4, 2, 15))
    modulation = np.sin(2 * pi * _draw_steady_phase(rng, n, period * ratio))
    depth, deviation = rng.uniform(0, (0.8, 1.5)) * (rng.random(2) < 0.6)
    phase = 2 * pi * _draw_steady_phase(rng, n, period) + deviation * modulation
    return (1 + depth * modulation) * np.sin(phase), {"depth": depth, "deviation": deviation}


def draw_chirp(rng, n, period, label):
    ratio = rng.uniform(1.4, 4)
    periods = period * ratio ** np.linspace(0, 1, n)[:: draw_choice(rng, (-1, 1))]
    return _draw_shape(rng)(np.cumsum(1 / periods) + rng.random()), {"frequency_ratio": ratio}


def draw_drifting_amplitude(rng, n, period, label):
    ratio = draw_log_uniform(rng, 2.5, 30)
    amplitude = draw_choice(rng, (np.linspace, np.geomspace))(1, ratio, n)
    values = standardize(_draw_shape(rng)(_draw_steady_phase(rng, n, period)))
    return values * amplitude[:: draw_choice(rng, (-1, 1))], {"amplitude_ratio": ratio}


def draw_transient(rng, n, period, label):
    kind = draw_choice(rng, ("step", "spike", "decay", "ringdown"))
    width = draw_log_uniform(rng, 0.3, n / 20) if kind in ("step", "spike") else n / 15
    time = (np.arange(n) - int(rng.uniform(0.1, 0.9) * n)) / width
    if kind == "step":
        values = np.tanh(time)
    elif kind == "spike":
        values = np.exp(-(time**2))
    else:
        time = (time - time[0] * (rng.random() < 0.7)) * rng.uniform(0.3, 2)
        values = np.exp(-np.abs(time)) * (time >= 0)
        values *= np.cos(2 * pi * np.arange(n) / period) if kind == "ringdown" else 1
    return draw_choice(rng, (-1, 1)) * values, {"kind": kind, "max_noise_level": 0.1}
