"""Random search for a family's systems, labelled by Lyapunov exponents from the equations."""

from dataclasses import replace

import numpy as np
from scipy.signal import find_peaks

from studies.corpus.equations import TERM_FLOW
from studies.corpus.integration import compute_spectrum, estimate_step_error
from studies.corpus.system import draw_log_uniform

# Exponents are per cycle of a flow or per iteration of a map.
MIN_CHAOTIC_EXPONENT = 0.04
MAX_REGULAR_EXPONENT = 0.006
MAX_DRIVEN_EXPONENT = 0.02
MAX_EXPONENT_ERROR = 0.02
MAX_LOW_DIMENSION = 4.3
MIN_HIGH_DIMENSION = 6.0
MIN_PEAK_PROMINENCE = 0.5
MAX_STEPS_PER_CYCLE = 1200
MAX_STEP_ERROR = 3e-5
MAX_EXPONENT_STEP_COUNT = 120_000
ROLES = ("chaotic", "noisy_chaotic", "regular", "driven")


def measure_cycle_length(values):
    """Return the mean sample count between prominent maxima, or NaN if there are under four."""
    peaks = find_peaks(values, prominence=MIN_PEAK_PROMINENCE * values.std(), wlen=801)[0]
    return (peaks[-1] - peaks[0]) / (len(peaks) - 1) if len(peaks) > 3 else np.nan


def _measure_cycle_time(samples, interval):
    lengths = sorted(v for v in map(measure_cycle_length, samples.T[:3]) if v > 0)
    return lengths[(len(lengths) - 1) // 2] * interval if lengths else np.nan


def screen_system(system, rng):
    """Converge onto the attractor and estimate its exponent roughly; None if that fails."""
    interval = system.step * (1 if system.is_map else system.screening_stride)
    samples, _, system = system.simulate(rng, 400, interval)
    if system is None:
        return None
    if np.ptp(samples[-120:, 0]) < 1e-3:
        return replace(system, regime="fixed_point")
    samples, growth, system = system.simulate(
        rng, 500 if system.is_map else 700, interval, with_growth=True
    )
    if system is None:
        return None
    half = len(samples) // 2
    early_sd, scale = samples[:half].std(axis=0), samples[half:].std(axis=0)
    if scale[0] < 1e-5 or (scale < 0.3 * early_sd).all():
        return replace(system, regime="fixed_point")
    cycle_time = 1.0 if system.is_map else _measure_cycle_time(samples, interval)
    if scale.min() < 1e-4 or np.isnan(cycle_time):
        return None
    start = len(growth) // 4
    exponent = (growth[-100:].mean() - growth[start - 100 : start].mean()) / (3 * start * interval)
    regime = "chaotic" if exponent * cycle_time > 0.75 * MIN_CHAOTIC_EXPONENT else "regular"
    return replace(system, regime=regime, cycle_time=cycle_time, scale=scale, exponent=exponent)


def _refine_step(system):
    if system.model != TERM_FLOW:
        return system
    error = estimate_step_error(system.parameters, system.terms, system.state, system.step, 500)
    error = np.max(error[: system.scale.size] / system.scale) + 1e-15
    step = min(system.step * (MAX_STEP_ERROR / error) ** 0.2, system.cycle_time / 24)
    return replace(system, step=step) if system.cycle_time < MAX_STEPS_PER_CYCLE * step else None


def _get_interval(system):
    return 1.0 if system.is_map else system.cycle_time / 12


def confirm_chaos(system, rng):
    """Extend the run until the exponent is precise; None if the chaos is weak or transient."""
    interval, rates, elapsed = _get_interval(system), [], 0.0
    sample_count = 12_000 if system.is_map else 3000
    while True:
        samples, growth, system = system.simulate(rng, sample_count + 1, interval, with_growth=True)
        if system is None:
            return None
        block_size = sample_count // 10
        block_rates = np.diff(growth[::block_size]) / (block_size * interval)
        rates.extend(block_rates)
        elapsed += sample_count * interval
        exponent, error = np.mean(rates), np.std(rates) / np.sqrt(len(rates) - 1)
        min_half_rate = min(block_rates[:5].mean(), block_rates[5:].mean())
        if not (
            exponent * system.cycle_time > MIN_CHAOTIC_EXPONENT and min_half_rate > exponent / 4
        ):
            return None
        is_precise = len(rates) >= 20 and error < MAX_EXPONENT_ERROR * exponent
        if is_precise or (len(rates) >= 20 and elapsed > MAX_EXPONENT_STEP_COUNT * system.step):
            break
    first, second = np.reshape(rates, (2, -1)).mean(axis=1)
    scale = samples.std(axis=0)
    is_bounded = (scale < 3 * system.scale).all() and scale.min() > 1e-4
    if abs(first - second) > 0.3 * exponent or not is_bounded:
        return None
    return replace(system, exponent=exponent, exponent_error=error / exponent, scale=scale)


def _add_dimension(system):
    """Add the Kaplan–Yorke dimension, capped at 7, where the state has more than four variables."""
    if system.dimension <= 4:
        return system
    count = min(system.dimension, 7)
    step_count = 500 if system.is_map else int(80 * system.cycle_time / system.step)
    spectrum = compute_spectrum(
        system.model, system.parameters, system.terms, system.state, system.step, count, step_count
    )
    sums = np.cumsum(spectrum)
    k = int(np.count_nonzero(sums > 0))
    dimension = k if k in (0, count) else k + sums[k - 1] / abs(spectrum[k])
    return replace(system, kaplan_yorke_dimension=float(dimension))


def _find_period(system, rng):
    interval = 1.0 if system.is_map else system.forcing_period
    if not interval:
        return 0.0
    samples = system.simulate(rng, 128 if system.is_map else 36, interval)[0]
    for lag in range(1, len(samples) // 2):
        if (np.abs(samples[lag:] - samples[:-lag]) < 2e-3 * system.scale).all():
            return lag * interval
    return 0.0


def _measure_exponent(system, rng, sample_count):
    """Fit the slope of the log growth, which averages out its oscillation within a cycle."""
    interval = _get_interval(system)
    samples, growth, system = system.simulate(rng, sample_count, interval, with_growth=True)
    if system is None:
        return samples, None
    start = sample_count // 4
    times = np.arange(sample_count - start) - (sample_count - start - 1) / 2
    exponent = times @ growth[start:] / (times @ times) / interval
    return samples[start:], replace(system, exponent=exponent)


def confirm_regular(system, rng):
    samples, system = _measure_exponent(system, rng, 4000)
    if system is None:
        return None
    max_exponent = MAX_REGULAR_EXPONENT / (4 if system.is_map else 1)
    early, late = (part.std(axis=0) for part in np.array_split(samples, 2))
    is_steady = late.min() > 1e-4 and (np.abs(early - late) < 0.04 * late).all()
    if not (is_steady and system.exponent * system.cycle_time < max_exponent):
        return None
    cycle_time = 1.0 if system.is_map else _measure_cycle_time(samples, _get_interval(system))
    if np.isnan(cycle_time):
        return None
    system = replace(system, scale=late, cycle_time=cycle_time)
    period = _find_period(system, rng)
    is_autonomous_flow = not (system.is_map or system.forcing_period)
    regime = "periodic" if period else "cycle_or_torus" if is_autonomous_flow else "quasiperiodic"
    if not period and system.is_map and system.dimension == 1 and system.forcing_period:
        regime = "strange_nonchaotic" if _is_graph_rough(system, rng) else regime
    return replace(system, period=period, regime=regime)


def _is_graph_rough(system, rng):
    """True if the orbit is a fractal function of the forcing phase, on up to four branches."""
    values = system.simulate(rng, 32_000, 4.0)[0][:, 0]
    phases = np.arange(values.size) * 4 / system.forcing_period % 1

    def measure_variation(count):
        return np.abs(np.diff(values[np.argsort(phases[:count])])).sum()

    return measure_variation(32_000) > 1.5 * measure_variation(2000)


def add_process_noise(system, rng, level):
    """Drive some or all variables with noise that accumulates to `level` sd in one cycle."""
    scale = system.scale[:1] if system.is_delay else system.scale
    if system.is_positive:
        samples = system.simulate(rng, 200, _get_interval(system))[0]
        if not len(samples):
            return None
        scale = scale / np.sqrt((samples**2).mean(axis=0))[: scale.size]
        scale = np.clip(scale, 0.1, 1)
    is_driven = rng.random(scale.size) < (0.5 if rng.random() < 0.6 else 1)
    is_driven[0 if system.is_map else rng.integers(scale.size)] = True
    noise = level * scale * is_driven * np.sqrt(system.step / system.cycle_time)
    return replace(system, noise=noise, noise_level=level)


def _build_driven(system, rng):
    system = add_process_noise(system, rng, draw_log_uniform(rng, 0.01, 0.5))
    if system is None:
        return None
    samples, system = _measure_exponent(system, rng, 3000)
    if system is None:
        return None
    if not system.is_map:
        system = replace(system, cycle_time=_measure_cycle_time(samples, _get_interval(system)))
    early, late = (part.std(axis=0) for part in np.array_split(samples, 2))
    is_stationary = (late < 2 * early).all() and (early < 2 * late).all()
    is_stable = system.exponent * system.cycle_time < MAX_DRIVEN_EXPONENT
    return system if is_stationary and is_stable else None


class _Search:
    def __init__(self, family, rng):
        self.family, self.rng = family, rng
        self.pool = {role: [] for role in ROLES}
        self.fixed_points = []
        self.is_high_dimensional = "high_dimensional" in family.labels

    def add_chaotic(self, system):
        system = _refine_step(system)
        if system is None:
            return False
        system = _add_dimension(system)
        dimension = system.kaplan_yorke_dimension
        if self.is_high_dimensional:
            is_accepted = dimension > MIN_HIGH_DIMENSION
        else:
            is_accepted = not dimension > MAX_LOW_DIMENSION
        system = confirm_chaos(system, self.rng) if is_accepted else None
        if system is not None:
            self.pool["chaotic"].append(system)
        return system is not None

    def add_stable(self, system, max_count):
        if system.regime == "fixed_point":
            if len(self.fixed_points) < max_count // 3:
                if system.scale is None:
                    scale = 0.5 * np.abs(system.state[: min(system.dimension, 6)]) + 0.05
                    cycle_time = 1.0 if system.is_map else 60 * system.step
                    system = replace(system, scale=scale, cycle_time=cycle_time)
                self.fixed_points.append(replace(system, period=0.0))
        elif system.regime == "regular" and len(self.pool["regular"]) < max_count:
            system = _refine_step(system)
            system = system and confirm_regular(system, self.rng)
            if system is not None:
                self.pool["regular"].append(system)

    def search_candidates(self):
        family, rng = self.family, self.rng
        count = family.system_count
        has_chaos = "chaotic" in family.labels or self.is_high_dimensional
        for _ in range(family.max_candidate_count):
            if len(self.pool["chaotic" if has_chaos else "regular"]) >= count:
                return
            system = screen_system(family.draw(rng), rng)
            if system is None:
                continue
            if not self.is_high_dimensional:
                self.add_stable(system, count // 3 if has_chaos else count)
            if not has_chaos:
                continue
            # Where chaos is rare, it is found sooner near an oscillation or near other chaos.
            for _ in range(family.mutation_count):
                if system.regime != "regular":
                    break
                mutant = screen_system(system.perturb_parameters(rng, 0.35), rng)
                if mutant is not None and mutant.regime != "fixed_point":
                    system = mutant
            if system.regime == "chaotic" and self.add_chaotic(system):
                self.add_descendants(system)

    def add_descendants(self, system):
        """Add up to `mutation_count` chaotic systems along a random walk of the parameters."""
        chaotic = self.pool["chaotic"]
        max_size = len(chaotic) + self.family.mutation_count
        for _ in range(8 * self.family.mutation_count):
            if len(chaotic) >= max_size:
                return
            mutant = screen_system(system.perturb_parameters(self.rng, 0.25), self.rng)
            if mutant is not None and mutant.regime == "chaotic" and self.add_chaotic(mutant):
                system = mutant

    def search_neighbors(self):
        rng, chaotic, count = self.rng, self.pool["chaotic"], self.family.system_count
        for attempt in range(8 * count if chaotic else 0):
            if len(self.pool["regular"]) >= count:
                return
            parent = chaotic[attempt % len(chaotic)]
            neighbor = parent.perturb_parameters(rng, draw_log_uniform(rng, 0.03, 0.7))
            neighbor = screen_system(neighbor, rng)
            if neighbor is not None:
                self.add_stable(neighbor, count)

    def add_noisy_systems(self):
        rng, pool = self.rng, self.pool
        for system in pool["chaotic"][::4]:
            system = add_process_noise(system, rng, draw_log_uniform(rng, 0.002, 0.04))
            system = system and confirm_chaos(system, rng)
            if system is not None:
                pool["noisy_chaotic"].append(system)
        for system in pool["regular"] * 3 + self.fixed_points * 2:
            if system.regime != "strange_nonchaotic" and (driven := _build_driven(system, rng)):
                pool["driven"].append(driven)


def search_systems(family, rng):
    """Return the family's systems by role; see `ROLES`."""
    search = _Search(family, rng)
    with np.errstate(all="ignore"):
        search.search_candidates()
        if not search.is_high_dimensional:
            search.search_neighbors()
            search.add_noisy_systems()
    return search.pool
