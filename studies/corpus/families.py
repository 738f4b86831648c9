"""The structural families, and the probability of each under a design and a label."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from studies.corpus import equations, flows, maps, noises, waveforms
from studies.corpus.designs import DESIGN_FRACTIONS, LABEL_FRACTIONS

# Short ecological series are mostly maps; the factors apply to every label alike.
GROUP_FACTORS = {
    "standard": {"flow": 1.5, "delay": 1.5, "map": 0.9, "population": 0.45},
    "short": {"flow": 0.12, "delay": 0.15, "map": 1.3, "population": 2.0, "oscillation": 0.4},
    "coarse": {"flow": 3.0, "map": 0.3, "population": 0.1, "oscillation": 2.0, "noise": 0.2},
    "clean": {"flow": 0.8, "map": 1.5, "noise": 0.5},
    "wide": {"flow": 1.3, "delay": 1.3, "map": 0.9, "population": 0.55},
}
# Among short series without chaos, plain noises outnumber nonlinear maps that noise drives.
SHORT_STOCHASTIC_FACTORS = {"map": 0.3, "population": 0.3, "noise": 1.5}


@dataclass(frozen=True)
class Family:
    name: str
    group: str
    draw: Callable
    """`rng -> System` if `system_count` is positive, else as in `waveforms.py`."""
    labels: dict[str, float]
    """The relative weight of the family among those that can produce each label."""
    is_held_out: bool = False
    is_cyclic: bool = False
    """True if the design sets the samples per cycle and the cycle count, not the length."""
    is_strobed: bool = False
    system_count: int = 0
    max_candidate_count: int = 0
    mutation_count: int = 0
    weight: float = 0.0
    """The expected fraction of a default draw, among the training or the held-out families."""


def _define_system(name, group, draw, weight=1.0, *, count=None, labels=None, **options):
    is_cyclic = group in ("flow", "delay", "oscillation")
    count = count or (40 if is_cyclic else 150)
    options = {"is_cyclic": is_cyclic, "max_candidate_count": 60 * count} | options
    labels = labels or {
        "chaotic": weight,
        "regular": weight,
        "stochastic": weight,
        "nonstationary": 0.1 * weight,
    }
    return Family(name, group, draw, labels, system_count=count, **options)


def _define_delay(name, model, weight=1.0, **options):
    draw = partial(flows.draw_delay_equation, model=model)
    return _define_system(name, "delay", draw, weight, **options)


def _define_population(name, model, weight=1.0, **options):
    draw = partial(maps.draw_population, model=model)
    return _define_system(name, "population", draw, weight, **options)


def _define_large(name, group, draw, **options):
    return _define_system(name, group, draw, count=10, labels={"high_dimensional": 1}, **options)


def _define_signal(name, group, draw, is_cyclic=False, is_held_out=False, **labels):
    return Family(name, group, draw, labels, is_held_out, is_cyclic)


_draw_cubic_flow = partial(flows.draw_sparse_polynomial, degrees=(2, 3, 3))
_draw_sparse_4d = partial(flows.draw_sparse_polynomial, dimension=4, degrees=(2, 2, 3))
_RARE = {"mutation_count": 3, "max_candidate_count": 6000}
_RARE_MAP = {"mutation_count": 4, "count": 300}
_HELD_OUT = {"is_held_out": True}
_CYCLIC = {"is_cyclic": True}

_DEFINITIONS = [
    _define_system("sparse_quadratic", "flow", flows.draw_sparse_polynomial, 2.5, count=70,
                   **_RARE),
    _define_system("dense_quadratic", "flow", flows.draw_dense_quadratic, 1.5, count=50, **_RARE),
    _define_system("cubic_flow", "flow", _draw_cubic_flow, 1.5, count=60, **_RARE),
    _define_system("polynomial_4d", "flow", _draw_sparse_4d, 1.5, count=60, **_RARE),
    _define_system("hyperchaotic_lorenz", "flow", flows.draw_hyperchaotic, 0.4),
    _define_system("jerk", "flow", flows.draw_jerk, 1.3, count=60),
    _define_system("lorenz_like", "flow", flows.draw_lorenz_like, 2.5, count=90),
    _define_system("rossler_like", "flow", flows.draw_rossler_like),
    _define_system("scroll_circuit", "flow", flows.draw_circuit, 1.5, count=60),
    _define_system("network_flow", "flow", flows.draw_network, 1.5, count=40, mutation_count=3),
    _define_system("duffing", "flow", flows.draw_duffing),
    _define_system("pendulum", "flow", flows.draw_pendulum, 0.5),
    _define_system("forced_van_der_pol", "flow", flows.draw_forced_van_der_pol, 0.6),
    _define_system("seasonal_predation", "flow", flows.draw_seasonal_predation, 0.6),
    _define_system("hindmarsh_rose", "flow", flows.draw_hindmarsh_rose, 0.7),
    _define_system("food_chain", "flow", flows.draw_food_chain, 0.7),
    _define_system("chemical", "flow", flows.draw_chemical, 0.5),
    _define_system("conservative", "flow", flows.draw_conservative, 0.5),
    _define_system("colpitts", "flow", flows.draw_colpitts, **_HELD_OUT),
    _define_system("forced_brusselator", "flow", flows.draw_forced_brusselator, **_HELD_OUT),
    _define_system("lotka_volterra", "flow", flows.draw_lotka_volterra, **_HELD_OUT),
    _define_system("coupled_oscillators", "flow", flows.draw_coupled_oscillators, **_HELD_OUT),
    _define_system("cyclic_symmetric", "flow", flows.draw_cyclic_symmetric, **_HELD_OUT),
    _define_delay("mackey_glass", equations.MACKEY_GLASS, 1.3),
    _define_delay("ikeda_delay", equations.IKEDA_DELAY),
    _define_delay("tanh_delay", equations.TANH_DELAY, 0.7),
    _define_delay("cubic_delay", equations.CUBIC_DELAY, 0.7),
    _define_delay("nicholson", equations.NICHOLSON, **_HELD_OUT),
    _define_system("unimodal", "map", maps.draw_unimodal),
    _define_system("multimodal", "map", maps.draw_multimodal),
    _define_system("piecewise_linear", "map", maps.draw_piecewise_linear, 0.8),
    _define_system("circle", "map", maps.draw_circle, 0.6),
    _define_system("polynomial_map_2d", "map", partial(maps.draw_polynomial, dimension=2), 1.8,
                   **_RARE_MAP),
    _define_system("polynomial_map_3d", "map", partial(maps.draw_polynomial, dimension=3), 1.2,
                   **_RARE_MAP),
    _define_system("lagged_polynomial", "map", maps.draw_lagged_polynomial, 1.8, **_RARE_MAP),
    _define_system("neural_map", "map", maps.draw_neural, 1.2, count=180, mutation_count=4),
    _define_system("lagged_neural", "map", maps.draw_lagged_neural, 1.2, count=180,
                   mutation_count=4),
    _define_system("rotation", "map", maps.draw_rotation),
    _define_system("slowly_turning", "map", maps.draw_slowly_turning, 0.8),
    _define_system("forced_polynomial", "map", maps.draw_forced_polynomial, 0.6),
    _define_system("strobed_oscillator", "map", flows.draw_duffing, 0.5, count=50, is_strobed=True),
    _define_system("quasiperiodically_forced", "map", maps.draw_quasiperiodically_forced,
                   labels={"regular": 4}),
    _define_system("henon_like", "map", maps.draw_henon_like, **_HELD_OUT),
    _define_system("gauss", "map", maps.draw_gauss, 0.7, **_HELD_OUT),
    _define_system("phase_reset", "map", maps.draw_phase_reset, 0.7, mutation_count=1, **_HELD_OUT),
    _define_population("logistic", equations.LOGISTIC),
    _define_population("theta_ricker", equations.THETA_RICKER, 1.5),
    _define_population("hassell", equations.HASSELL),
    _define_population("delayed_ricker", equations.DELAYED_RICKER),
    _define_population("host_parasitoid", equations.HOST_PARASITOID),
    _define_population("competition", equations.COMPETITION, 1.3),
    _define_population("lpa", equations.LPA),
    _define_population("seasonal_ricker", equations.SEASONAL_RICKER),
    _define_population("predator_prey", equations.PREDATOR_PREY),
    _define_population("maynard_smith", equations.MAYNARD_SMITH, 0.7, **_HELD_OUT),
    _define_population("two_stage", equations.TWO_STAGE, 0.7, **_HELD_OUT),
    _define_population("two_parasitoids", equations.TWO_PARASITOIDS, 0.7, **_HELD_OUT),
    _define_large("lorenz_96", "flow", flows.draw_lorenz_96),
    _define_large("long_delay", "delay", flows.draw_long_delay),
    _define_large("map_lattice", "map", maps.draw_lattice),
    _define_large("large_network", "map", maps.draw_large_network, **_HELD_OUT),
    _define_system("planar_oscillator", "oscillation", flows.draw_planar_oscillator, count=80,
                   labels={"regular": 2, "stochastic": 3}),
    _define_signal("jittered_waveform", "oscillation", waveforms.draw_jittered_waveform,
                   stochastic=3, **_CYCLIC),
    _define_signal("jittered_pulses", "oscillation", waveforms.draw_jittered_pulses,
                   stochastic=2, **_CYCLIC),
    _define_signal("heartbeat", "oscillation", waveforms.draw_heartbeat,
                   stochastic=2.2, regular=0.7, **_CYCLIC),
    _define_signal("fixed_oscillations", "oscillation", waveforms.draw_fixed_oscillation,
                   stochastic=1.5, **_CYCLIC),
    _define_signal("ringing_pulses", "oscillation", waveforms.draw_ringing_pulses,
                   stochastic=0.7, regular=0.7, **_CYCLIC, **_HELD_OUT),
    _define_signal("conductance_neuron", "oscillation", waveforms.draw_conductance_neuron,
                   stochastic=0.7, **_CYCLIC, **_HELD_OUT),
    _define_signal("arma", "noise", noises.draw_arma, stochastic=5),
    _define_signal("narrow_band", "noise", noises.draw_narrow_band, stochastic=4, **_CYCLIC),
    _define_signal("power_law", "noise", noises.draw_power_law, stochastic=3),
    _define_signal("walk_or_trend", "noise", noises.draw_walk_or_trend, stochastic=2.5),
    _define_signal("nonlinear_ar", "noise", noises.draw_nonlinear_ar, stochastic=2),
    _define_signal("garch", "noise", noises.draw_garch, stochastic=0.7),
    _define_signal("censored", "noise", noises.draw_censored, stochastic=1.5),
    _define_signal("counts", "noise", noises.draw_counts, stochastic=1.3),
    _define_signal("fixed_noises", "noise", noises.draw_fixed_noise, stochastic=1.5),
    _define_signal("seasonal_noise", "noise", waveforms.draw_seasonal_noise,
                   stochastic=4, regular=10),
    _define_signal("fractional_gaussian", "noise", noises.draw_fractional_gaussian,
                   stochastic=1.3, **_HELD_OUT),
    _define_signal("continuous_ar", "noise", noises.draw_continuous_ar, stochastic=2, **_HELD_OUT),
    _define_signal("stochastic_volatility", "noise", noises.draw_stochastic_volatility,
                   stochastic=0.6, **_HELD_OUT),
    _define_signal("sinusoids", "regular", waveforms.draw_sinusoids, regular=7, **_CYCLIC),
    _define_signal("steady_waveform", "regular", waveforms.draw_steady_waveform, regular=4,
                   **_CYCLIC),
    _define_signal("pulse_train", "regular", waveforms.draw_pulse_train, regular=2.5),
    _define_signal("torus", "regular", waveforms.draw_torus, regular=3, **_CYCLIC),
    _define_signal("fixed_regular", "regular", waveforms.draw_fixed_regular, regular=1.5),
    _define_signal("modulated_tone", "regular", waveforms.draw_modulated_tone, regular=4,
                   **_CYCLIC, **_HELD_OUT),
    _define_signal("chirp", "nonstationary", waveforms.draw_chirp, nonstationary=1.5, **_CYCLIC),
    _define_signal("transient", "nonstationary", waveforms.draw_transient, nonstationary=2),
    _define_signal("drifting_amplitude", "nonstationary", waveforms.draw_drifting_amplitude,
                   nonstationary=1, **_CYCLIC),
]  # fmt: skip


def get_family_probabilities(design, label, held_out):
    """Return {family name: probability} given the design and the label."""
    weights = {
        family.name: family.labels[label] * GROUP_FACTORS[design].get(family.group, 1.0)
        for family in _DEFINITIONS
        if family.is_held_out == held_out and label in family.labels
    }
    if (design, label) == ("short", "stochastic"):
        for name, group in ((family.name, family.group) for family in _DEFINITIONS):
            if name in weights:
                weights[name] *= SHORT_STOCHASTIC_FACTORS.get(group, 1.0)
    total = sum(weights.values())
    return {name: weight / total for name, weight in weights.items()}


def _build_families():
    weights = {family.name: 0.0 for family in _DEFINITIONS}
    for design, design_fraction in DESIGN_FRACTIONS.items():
        for label, label_fraction in LABEL_FRACTIONS[design].items():
            for held_out in (False, True):
                for name, fraction in get_family_probabilities(design, label, held_out).items():
                    weights[name] += design_fraction * label_fraction * fraction
    return {family.name: replace(family, weight=weights[family.name]) for family in _DEFINITIONS}


FAMILIES = _build_families()
