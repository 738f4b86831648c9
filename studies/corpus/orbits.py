"""Noise-free observations of a pooled system's orbit."""

from dataclasses import replace

import numpy as np

from studies.corpus.noises import standardize
from studies.corpus.search import MAX_DRIVEN_EXPONENT, MIN_CHAOTIC_EXPONENT, measure_cycle_length
from studies.corpus.system import draw_choice

MIN_REGULAR_FRACTION = 0.9
MAX_STOCHASTIC_FRACTION = 0.65
MAX_STEP_COUNT = 3_000_000
PILOT_SAMPLES_PER_CYCLE = 24
PHASE_BINS_PER_CYCLE = 24


def _choose_system(rng, pool, plan, label):
    has_process_noise = rng.random() < plan.process_noise_probability
    if label == "stochastic":
        systems = pool["driven"]
    elif label == "regular":
        # About half of these are rejected later, for losing their phase.
        has_process_noise = has_process_noise or rng.random() < plan.process_noise_probability
        systems = has_process_noise and [s for s in pool["driven"] if _get_locking_period(s)]
        systems = systems or pool["regular"]
    else:
        systems = label == "chaotic" and has_process_noise and pool["noisy_chaotic"]
        systems = systems or pool["chaotic"]
    return draw_choice(rng, systems) if systems else None


def _get_locking_period(system):
    return system.period or system.forcing_period


def _draw_observable(rng, family, system, variable):
    """Return a function of the state samples, and its name."""
    count, variant = len(system.observed_indices), rng.random()
    if family.name == "lorenz_like" and variant < 0.3:
        return lambda states: states[:, variable % 2] ** 2, "intensity"
    if count > 1 and variant > 0.7 and family.group != "population":
        weights = rng.normal(size=count) / system.scale[:count]
        return lambda states: states @ weights, "mixture"
    return lambda states: states[:, variable % count], f"variable_{variable % count}"


def _compute_periodic_fraction(values, period, cycle_length):
    """Return the fraction of the variance that the mean cycle explains, adjusted for its size."""
    if period == round(period):
        bins = np.arange(values.size) % round(period)
    else:
        bin_count = PHASE_BINS_PER_CYCLE * max(round(period / cycle_length), 1)
        bins = (np.arange(values.size) / period % 1 * bin_count).astype(int)
    counts = np.bincount(bins)
    residuals = values - (np.bincount(bins, values) / np.maximum(counts, 1))[bins]
    degrees_of_freedom = max(values.size - np.count_nonzero(counts), 1)
    return 1 - residuals @ residuals / degrees_of_freedom / values.var()


def _has_plain_drift(values):
    first, _, last = np.array_split(values, 3)
    low, high = sorted((first.std(), last.std()))
    return high > 1.6 * low or abs(first.mean() - last.mean()) > 1.2 * high


def _start_orbit(rng, system, label):
    """Move to a random state on the attractor; None if the orbit diverges."""
    if label not in ("regular", "stochastic"):
        state = system.state.copy()
        state[:-2] *= 1 + 1e-5 * rng.normal()
        system = replace(system, state=state)
    duration = system.cycle_time * (rng.uniform(100, 400) if system.is_map else rng.uniform(5, 25))
    return system.simulate(rng, 2, np.ceil(duration / system.step) * system.step)[2]


def observe_orbit(rng, family, pool, plan, label):
    """Return (values of shape (n, channels), exponent per sample, settings), or None to redraw."""
    system = _choose_system(rng, pool, plan, label)
    system = system and _start_orbit(rng, system, label)
    if system is None:
        return None
    variable = 0 if system.is_delay or rng.random() < 0.3 else int(rng.integers(60))
    observables = [
        _draw_observable(rng, family, system, variable + channel)
        for channel in range(plan.channel_count)
    ]
    observe, observable_name = observables[0]
    settings = {"observable": observable_name, "regime": system.regime}
    if family.is_cyclic:
        interval = system.cycle_time / PILOT_SAMPLES_PER_CYCLE
        states, _, system = system.simulate(rng, 50 * PILOT_SAMPLES_PER_CYCLE, interval)
        if system is None:
            return None
        cycle_time = measure_cycle_length(observe(states)) * interval
        interval = cycle_time / plan.samples_per_cycle
        if np.isnan(interval):
            return None
    else:
        cycle_time = interval = system.forcing_period if family.is_strobed else 1.0

    # The thresholds must also hold for the cycle of the observed variable.
    exponent_per_cycle = system.exponent * cycle_time
    if label == "chaotic" and exponent_per_cycle < max(MIN_CHAOTIC_EXPONENT, plan.min_exponent):
        return None
    if label in ("regular", "stochastic") and exponent_per_cycle > MAX_DRIVEN_EXPONENT:
        return None

    n = plan.sample_count
    period = _get_locking_period(system) / interval if system.noise.size else 0.0
    period = period if label in ("regular", "stochastic") else 0.0
    # The mean cycle needs enough repetitions, even where the recording is shorter.
    length = max(n, int(12 * period), 300) if period else n
    if length * interval / system.step > MAX_STEP_COUNT:
        return None
    drifted = system.perturb_parameters(rng, 0.5) if label == "nonstationary" else system
    states = system.simulate(rng, length, interval, last_parameters=drifted.parameters)[0]
    if not len(states):
        return None
    values = np.column_stack([function(states) for function, _ in observables])
    if not (values[:n].std(axis=0) > 1e-6 * (1 + np.abs(values).mean())).all():
        return None
    if period:
        cycle_length = plan.samples_per_cycle if family.is_cyclic else period
        fraction = _compute_periodic_fraction(standardize(values[:, 0]), period, cycle_length)
        if label == "stochastic" and 4 * period <= n < length and period == round(period):
            # A short recording may keep the phase that the longer run loses.
            recorded = standardize(values[:n, 0])
            fraction = max(fraction, _compute_periodic_fraction(recorded, period, cycle_length))
        if label == "regular" and fraction < MIN_REGULAR_FRACTION:
            return None
        if label == "stochastic" and fraction >= MAX_STOCHASTIC_FRACTION:
            return None
        settings["periodic_fraction"] = float(fraction)
    if label == "nonstationary" and not _has_plain_drift(values[:, 0]):
        return None
    settings |= {
        "process_noise": system.noise_level,
        "period": system.period / interval,
        "state_dimension": system.dimension,
        "kaplan_yorke_dimension": system.kaplan_yorke_dimension,
        "is_strange_nonchaotic": system.regime == "strange_nonchaotic",
    }
    if label == "nonstationary":
        return values[:n], np.nan, settings | {"regime": "drifting"}
    settings["exponent_per_cycle"] = float(exponent_per_cycle)
    if label in ("chaotic", "high_dimensional"):
        settings["exponent_relative_error"] = float(system.exponent_error)
    return values[:n], float(system.exponent * interval), settings
