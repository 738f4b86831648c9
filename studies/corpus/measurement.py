"""What an instrument does to a signal: channels, sensors, noise, filters, rounding and gaps."""

import numpy as np
from scipy.signal import butter, lfilter, lfilter_zi

from studies.corpus.noises import generate_ar1, standardize
from studies.corpus.system import draw_choice, draw_log_uniform


def _apply_sensor(rng, values, sensor):
    z = standardize(values)
    if sensor == "saturating":
        return np.tanh(rng.uniform(0.3, 1) * (z + rng.uniform(-0.5, 0.5)))
    if sensor == "exponential":
        return np.exp(rng.uniform(0.2, 0.7) * draw_choice(rng, (-1, 1)) * np.clip(z, -8, 8))
    if sensor == "power":
        return (z - z.min() + 0.2) ** draw_choice(rng, (0.5, 1.5, 2))
    return values


def _add_noise(rng, values, level, kind, correlation):
    noise = level * values.std() * generate_ar1(rng, values.size, correlation)
    if kind == "lognormal":
        return values * np.exp(noise / values.mean())
    return values + noise


def _replace_channels(rng, values):
    """Turn some of the further channels into second sensors or unrelated noise."""
    values, kinds = values.copy(), ["signal"]
    for channel in range(1, values.shape[1]):
        kinds.append(draw_choice(rng, ["signal"] * 5 + ["second_sensor"] * 2 + ["unrelated"]))
        if kinds[-1] == "second_sensor":
            values[:, channel] = values[:, 0] * rng.uniform(0.5, 2)
        elif kinds[-1] == "unrelated":
            correlation = draw_choice(rng, (0, rng.uniform(0, 0.95)))
            values[:, channel] = generate_ar1(rng, len(values), correlation)
    return values, kinds


def _draw_gap_mask(rng, n, fraction):
    mask, count = np.zeros(n, bool), max(round(fraction * n), 1)
    scattered_count = round(count * draw_choice(rng, (0, 0.5, 1)))
    mask[rng.choice(n, scattered_count, replace=False)] = True
    block_count = rng.integers(1, 5)
    block_length = -(-(count - scattered_count) // block_count)
    for start in rng.integers(n - block_length, size=block_count):
        mask[start : start + block_length] = True
    return mask


def measure_signal(rng, signal, plan, is_cyclic):
    """Return the recording of `signal`, of shape (n, channels), and the settings used."""
    values, channel_kinds = _replace_channels(rng, signal)
    n, channel_count = values.shape
    kind, levels = plan.noise_kind, np.full(channel_count, plan.noise_level)
    if kind == "lognormal" and values.min() < 0:
        kind = "white"
    if rng.random() < 0.6:
        levels[1:] = np.minimum(levels[1:] * np.exp(rng.normal(size=channel_count - 1)), 0.5)
    correlation = rng.uniform(0.2, 0.8) if kind == "colored" else 0.0
    for channel, level in enumerate(levels):
        sensed = _apply_sensor(rng, values[:, channel], plan.sensor)
        values[:, channel] = _add_noise(rng, sensed, level, kind, correlation)
    settings = {"noise_level": plan.noise_level, "noise_kind": kind, "sensor": plan.sensor}
    if kind == "colored":
        settings["noise_correlation"] = correlation
    if kind == "filtered":
        # The cutoff, relative to the Nyquist frequency, stays above the second harmonic.
        low = np.clip(5 / plan.samples_per_cycle, 0.1, 0.75) if is_cyclic else 0.5
        settings["filter_cutoff"] = cutoff = draw_log_uniform(rng, low, 0.85)
        b, a = butter(rng.integers(1, 5), cutoff)
        values = lfilter(b, a, values, axis=0, zi=np.outer(lfilter_zi(b, a), values[0]))[0]
    if plan.is_rounded_to_counts:
        values = values - min(values.min(), 0)
        values = np.rint(values * draw_log_uniform(rng, 5, 300) / values.std())
    if plan.bits:
        extent = np.ptp(values, axis=0) + 1e-300
        values = np.rint((values - values.min(axis=0)) / extent * (2**plan.bits - 1))
    if plan.gap_fraction:
        mask, is_shared = _draw_gap_mask(rng, n, plan.gap_fraction), rng.random() < 0.7
        for channel in range(channel_count):
            values[mask, channel] = np.nan
            mask = mask if is_shared else _draw_gap_mask(rng, n, plan.gap_fraction)
    if channel_count > 1:
        settings |= {"channel_kinds": channel_kinds, "channel_noise_levels": levels.tolist()}
    return values, settings | {
        "bits": plan.bits,
        "is_rounded_to_counts": plan.is_rounded_to_counts,
        "gap_fraction": float(np.isnan(values).mean()),
        "channel_count": channel_count,
    }
