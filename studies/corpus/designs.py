"""The recording designs. A plan is drawn without reference to the label."""

from dataclasses import dataclass

from studies.corpus.system import draw_choice, draw_log_uniform

DESIGN_FRACTIONS = {"standard": 0.36, "short": 0.38, "wide": 0.26}
DESIGNS = (*DESIGN_FRACTIONS, "coarse", "clean")
"""The last two are not part of the default mixture."""
LABEL_FRACTIONS = {
    "standard": {"chaotic": 0.46, "regular": 0.18, "stochastic": 0.36},
    "coarse": {"chaotic": 0.5, "regular": 0.1, "stochastic": 0.4},
    "clean": {"chaotic": 0.55, "regular": 0.2, "stochastic": 0.25},
    "short": {
        "chaotic": 0.44, "regular": 0.17, "stochastic": 0.36,
        "high_dimensional": 0.01, "nonstationary": 0.02,
    },
    "wide": {
        "chaotic": 0.33, "regular": 0.155, "stochastic": 0.33,
        "high_dimensional": 0.1, "nonstationary": 0.085,
    },
}  # fmt: skip
MIN_CYCLE_COUNT = 8
MAX_CYCLE_COUNT = 3000


@dataclass(frozen=True)
class Plan:
    sample_count: int
    samples_per_cycle: float
    """Families that are not cyclic ignore it."""
    noise_level: float
    process_noise_probability: float = 0.12
    noise_kind: str = "white"
    sensor: str = "linear"
    bits: int = 0
    """0 for no rounding."""
    is_rounded_to_counts: bool = False
    gap_fraction: float = 0.0
    channel_count: int = 1
    min_exponent: float = 0.0
    """Per cycle or step. A chaotic system below it is redrawn."""


def _draw_noise_kind(rng):
    return draw_choice(rng, ("colored", "filtered")) if rng.random() < 0.3 else "white"


def _draw_sensor(rng):
    sensors = ("saturating", "saturating", "exponential", "power")
    return draw_choice(rng, sensors) if rng.random() < 0.2 else "linear"


def _draw_standard_plan(rng, is_cyclic):
    samples_per_cycle = draw_log_uniform(rng, 8, 40)
    if is_cyclic:
        sample_count = samples_per_cycle * draw_log_uniform(rng, 60, 400)
    else:
        sample_count = draw_log_uniform(rng, 300, 5000)
    return Plan(
        round(sample_count),
        samples_per_cycle,
        draw_log_uniform(rng, 0.005, 0.1),
        noise_kind=_draw_noise_kind(rng),
        sensor=_draw_sensor(rng),
        bits=int(rng.integers(8, 13)) if rng.random() < 0.5 else 0,
    )


def _draw_short_plan(rng, is_cyclic):
    sample_count, noise_level = round(draw_log_uniform(rng, 25, 300)), rng.uniform(0.01, 0.3)
    if rng.random() < 0.5:
        sample_count = draw_choice(rng, (25, 50, 75, 100, 250))
    if rng.random() < 0.5:
        noise_level = draw_choice(rng, (0.01, 0.1, 0.2, 0.3))
    return Plan(
        sample_count,
        draw_log_uniform(rng, 3, min(max(sample_count / 6, 8), 16)),
        noise_level,
        process_noise_probability=0.25,
        noise_kind="lognormal" if rng.random() < 0.85 else "white",
        is_rounded_to_counts=rng.random() < 0.12,
        # Random search finds mostly weak chaos, of which so few samples show nothing.
        min_exponent=rng.uniform(0, 0.3),
    )


def _draw_wide_plan(rng, is_cyclic):
    low, high = draw_choice(
        rng, [(25, 300)] * 5 + [(300, 12_000)] * 41 + [(12_000, 30_000)] * 3 + [(30_000, 100_000)]
    )
    sample_count = round(draw_log_uniform(rng, low, high))
    # Half are coarse, as many laboratory recordings are.
    max_rate = min(12 if rng.random() < 0.4 else 250, sample_count / MIN_CYCLE_COUNT)
    min_rate = max(3, sample_count / MAX_CYCLE_COUNT)
    is_noise_free = rng.random() < 0.2
    return Plan(
        sample_count,
        draw_log_uniform(rng, min_rate, max(min_rate, max_rate)),
        0.0 if is_noise_free else draw_log_uniform(rng, 0.002, 0.3),
        noise_kind=_draw_noise_kind(rng),
        sensor=_draw_sensor(rng),
        bits=draw_choice(rng, (4, 5, 6, 7, 8, 8, 8, 10, 12, 16)) if rng.random() < 0.45 else 0,
        gap_fraction=draw_log_uniform(rng, 0.005, 0.1) if rng.random() < 0.15 else 0.0,
        channel_count=int(rng.integers(2, 6)) if rng.random() < 0.15 else 1,
    )


def _draw_coarse_plan(rng, is_cyclic):
    """A long, clean laboratory recording of an oscillation, with few samples in each cycle."""
    return Plan(
        round(draw_log_uniform(rng, 1500, 12_000)),
        draw_log_uniform(rng, 2.5, 8),
        draw_log_uniform(rng, 0.002, 0.03),
        sensor=_draw_sensor(rng),
        bits=int(rng.integers(8, 13)),
    )


def _draw_clean_plan(rng, is_cyclic):
    """A simulation's own output: no observation noise, and no rounding."""
    samples_per_cycle = draw_log_uniform(rng, 5, 60)
    sample_count = draw_log_uniform(rng, 500, 5000)
    if is_cyclic:
        sample_count = samples_per_cycle * draw_log_uniform(rng, 25, 400)
    return Plan(round(sample_count), samples_per_cycle, 0.0, process_noise_probability=0.0)


def draw_plan(rng, design, is_cyclic):
    draw = {"standard": _draw_standard_plan, "short": _draw_short_plan, "wide": _draw_wide_plan}
    draw |= {"coarse": _draw_coarse_plan, "clean": _draw_clean_plan}
    return draw[design](rng, is_cyclic)
