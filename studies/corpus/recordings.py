"""Draw one labelled recording: a design, a label, a family, a plan, a signal, a measurement."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from studies.corpus.designs import DESIGN_FRACTIONS, DESIGNS, LABEL_FRACTIONS, draw_plan
from studies.corpus.families import FAMILIES, get_family_probabilities
from studies.corpus.measurement import measure_signal
from studies.corpus.noises import standardize
from studies.corpus.orbits import observe_orbit
from studies.corpus.pools import load_pool
from studies.corpus.system import draw_choice

MAX_FAMILY_ATTEMPTS = 100
MAX_SIGNAL_ATTEMPTS = 12
WARMUP_LENGTH = 12
"""Leading samples that are dropped, so that a recording excludes the filter's transient."""

_get_family_probabilities = cache(get_family_probabilities)


@dataclass(frozen=True)
class LabelledRecording:
    values: np.ndarray
    """Float64 of shape (n,) or (n, channels), with NaN at gaps."""
    label: str
    """One of "chaotic", "regular", "stochastic", "high_dimensional" and "nonstationary"."""
    family: str
    group: str
    design: str
    exponent: float
    """The largest Lyapunov exponent per sample; NaN without equations or with a drift."""
    settings: dict


def _draw_key(rng, probabilities):
    return list(probabilities)[rng.choice(len(probabilities), p=list(probabilities.values()))]


def _generate_signal(rng, family, plan, label):
    """Return (values of shape (n, channels), NaN, settings) without equations, or None."""
    n, period = plan.sample_count, plan.samples_per_cycle
    drawn = family.draw(rng, n, period, label)
    if drawn is None:
        return None
    values, settings = drawn
    if plan.channel_count == 1:
        return values[:, None], np.nan, settings
    channels = [standardize(values)]
    is_noise = family.group == "noise" and label == "stochastic"
    correlation = draw_choice(rng, (0, rng.uniform(0.3, 0.95)))
    for _ in range(1, plan.channel_count):
        if is_noise:
            other = family.draw(rng, n, period, label)
            if other is None:
                return None
            channel = correlation * channels[0] + (1 - correlation**2) ** 0.5 * standardize(
                other[0]
            )
        else:
            angle = rng.uniform(0, 2 * np.pi)
            channel = np.cos(angle) * channels[0] + np.sin(angle) * standardize(np.gradient(values))
        channels.append(channel)
    values = np.column_stack(channels)
    if is_noise and family.name != "seasonal_noise" and rng.random() < 0.4:
        # The season holds at most 56% of the variance.
        phases = 2 * np.pi * np.arange(n)[:, None] / (n / rng.uniform(2, min(n / 4, 60)))
        sizes = rng.uniform(0.4, 1.6, plan.channel_count)
        values += sizes * np.sin(phases + rng.normal(0, 0.7, plan.channel_count))
        settings = settings | {"has_shared_season": True}
    return values, np.nan, settings


def _record_signal(rng, seed, family, plan, label):
    n = plan.sample_count
    if plan.noise_kind == "filtered":
        plan = replace(plan, sample_count=n + WARMUP_LENGTH)
    if family.system_count:
        drawn = observe_orbit(rng, family, load_pool(seed, family.name), plan, label)
    else:
        drawn = _generate_signal(rng, family, plan, label)
    if drawn is None:
        return None
    signal, exponent, signal_settings = drawn
    if not (np.isfinite(signal).all() and (signal.std(axis=0) > 1e-9).all()):
        return None
    # Observation noise would erase the ties that counts and detection limits are included for.
    if signal_settings.pop("is_exact", False):
        plan = replace(plan, noise_level=0.0)
    max_noise_level = signal_settings.pop("max_noise_level", np.inf)
    plan = replace(plan, noise_level=min(plan.noise_level, max_noise_level))
    values, settings = measure_signal(rng, signal, plan, family.is_cyclic)
    values = values[-n:]
    if np.isinf(values).any() or not (np.nanmax(values, axis=0) > np.nanmin(values, axis=0)).all():
        return None
    samples_per_cycle = plan.samples_per_cycle if family.is_cyclic else np.nan
    settings |= {
        "sample_count": n,
        "samples_per_cycle": samples_per_cycle,
        "cycle_count": n / samples_per_cycle,
        "process_noise": np.nan,
    }
    values = np.ascontiguousarray(values[:, 0] if plan.channel_count == 1 else values)
    return values, exponent, settings | signal_settings


def draw_recording(seed, index, held_out=False, design=None):
    """Return recording `index` of corpus `seed`, from the training or the held-out families.

    `design` is one of `DESIGNS`, or None for the default mixture. The result depends on the
    arguments alone. A family's first use under a seed builds its pool of systems.
    """
    if design is not None and design not in DESIGNS:
        raise ValueError(f"`design` is {design!r}; expected one of {DESIGNS}.")
    design_index = [None, *DESIGNS].index(design)
    rng = np.random.default_rng([seed, index, int(held_out), design_index])
    design = design or _draw_key(rng, DESIGN_FRACTIONS)
    label = _draw_key(rng, LABEL_FRACTIONS[design])
    # The plans outlive rejections, which would otherwise correlate them with the label.
    plans = {is_cyclic: draw_plan(rng, design, is_cyclic) for is_cyclic in (False, True)}
    for _ in range(MAX_FAMILY_ATTEMPTS):
        family = FAMILIES[_draw_key(rng, _get_family_probabilities(design, label, bool(held_out)))]
        for _ in range(MAX_SIGNAL_ATTEMPTS):
            if recorded := _record_signal(rng, seed, family, plans[family.is_cyclic], label):
                values, exponent, settings = recorded
                return LabelledRecording(
                    values, label, family.name, family.group, design, exponent, settings
                )
    raise RuntimeError(f"No family gave a {label!r} recording for seed={seed}, index={index}.")
