"""Compiled integrators, shared by flows, delay equations and maps."""

import numpy as np
from numba import njit

from studies.corpus.equations import (
    TERM_FLOW,
    TERM_MAP,
    compile_inner,
    evaluate_feedback,
    evaluate_map,
    evaluate_terms,
)

PERTURBATION = 1e-7
MAX_MAGNITUDE = 1e4
compile_kernel = njit(cache=True, error_model="numpy")


@compile_inner
def advance_state(model, p, terms, step, state, rate, trial, total):
    """Take one map iteration or Runge–Kutta step in place; the last three arrays are scratch."""
    dimension = state.size - 2
    if model == TERM_FLOW:
        for i in range(state.size):
            trial[i], total[i] = state[i], 0.0
        for stage in range(4):
            evaluate_terms(p, terms, trial, rate)
            rate[dimension] = 1.0
            weight = step / 3 if stage == 1 or stage == 2 else step / 6
            offset = step if stage == 2 else step / 2
            for i in range(dimension + 1):
                total[i] += weight * rate[i]
                trial[i] = state[i] + offset * rate[i]
        for i in range(dimension):
            state[i] += total[i]
    elif model < TERM_MAP:
        # The state is the history, newest first, and extends one step beyond the delay.
        old, new = state[dimension - 2], state[dimension - 3]
        middle = (9 * (old + new) - state[dimension - 1] - state[dimension - 4]) / 16
        decay = np.exp(-p[0] * step / 2)
        forcing = decay * decay * evaluate_feedback(model, p, old)
        forcing += 4 * decay * evaluate_feedback(model, p, middle)
        forcing += evaluate_feedback(model, p, new)
        for i in range(dimension - 1, 0, -1):
            state[i] = state[i - 1]
        state[0] = decay * decay * state[0] + p[0] * step * forcing / 6
    else:
        evaluate_map(model, p, terms, state, rate)
        for i in range(dimension):
            state[i] = rate[i]
    state[dimension] += step


@compile_inner
def renormalize_perturbation(state, perturbed, is_positive):
    """Rescale `perturbed - state` to `PERTURBATION` and return its log growth."""
    total = 0.0
    for i in range(state.size - 2):
        # A relative norm keeps the perturbation linear when a population is near zero.
        total += ((perturbed[i] - state[i]) / (state[i] if is_positive else 1.0)) ** 2
    ratio = np.sqrt(total) / PERTURBATION
    if not ratio > 1e-8:
        perturbed[0] = state[0] + PERTURBATION * (state[0] if is_positive else 1.0)
        return np.log(1e-8)
    for i in range(state.size - 2):
        perturbed[i] = state[i] + (perturbed[i] - state[i]) / ratio
    return np.log(ratio)


@compile_kernel
def integrate_orbit(
    model, first_parameters, last_parameters, terms, start, step, is_positive, noise, observed,
    steps_per_sample, sample_count, with_growth, rng,
):  # fmt: skip
    """Return samples, cumulative log growth and the last state; no samples if the orbit diverges.

    Samples are interpolated, so that the discretized system is the same at any sampling rate.
    """
    state, perturbed, p = start.copy(), start.copy(), first_parameters.copy()
    rate, trial, total = np.empty(state.size), np.empty(state.size), np.empty(state.size)
    samples, growth = np.empty((sample_count, observed.size)), np.zeros(sample_count)
    history = np.zeros((4, observed.size))
    for i in range(state.size - 2):
        perturbed[i] += PERTURBATION * np.cos(i) * (state[i] if is_positive else 1.0)
    is_drifting = (first_parameters != last_parameters).any()
    renormalization_mask = 0 if model >= TERM_MAP else 7
    step_count, log_growth = 0, 0.0
    for sample in range(sample_count):
        position = sample * steps_per_sample
        base = int(position)
        if is_drifting:
            for i in range(p.size):
                change = last_parameters[i] - first_parameters[i]
                p[i] = first_parameters[i] + change * sample / sample_count
        while step_count < base + 4:
            advance_state(model, p, terms, step, state, rate, trial, total)
            if with_growth:
                advance_state(model, p, terms, step, perturbed, rate, trial, total)
            for i in range(noise.size):
                if noise[i] > 0:
                    innovation = noise[i] * rng.standard_normal()
                    if is_positive:
                        factor = np.exp(innovation)
                        state[i] *= factor
                        perturbed[i] *= factor
                    else:
                        state[i] += innovation
                        perturbed[i] += innovation
            if with_growth and step_count & renormalization_mask == 0:
                log_growth += renormalize_perturbation(state, perturbed, is_positive)
            for i in range(observed.size):
                value = state[observed[i]]
                if not abs(value) < MAX_MAGNITUDE or (is_positive and value < 1e-12):
                    return samples[:0], growth[:0], state
                history[step_count & 3, i] = value
            step_count += 1
        u = position - base
        for i in range(observed.size):
            samples[sample, i] = (
                -u * (u - 1) * (u - 2) / 6 * history[base & 3, i]
                + (u + 1) * (u - 1) * (u - 2) / 2 * history[(base + 1) & 3, i]
                - (u + 1) * u * (u - 2) / 2 * history[(base + 2) & 3, i]
                + (u + 1) * u * (u - 1) / 6 * history[(base + 3) & 3, i]
            )
        growth[sample] = log_growth
    return samples, growth, state


@compile_kernel
def estimate_step_error(p, terms, start, step, step_count):
    """Return each variable's RMS local error of a flow, by step doubling."""
    state, halved, error = start.copy(), start.copy(), np.zeros(start.size)
    rate, trial, total = np.empty(state.size), np.empty(state.size), np.empty(state.size)
    model = np.int64(TERM_FLOW)
    for _ in range(step_count):
        advance_state(model, p, terms, step, state, rate, trial, total)
        for _ in range(2):
            advance_state(model, p, terms, step / 2, halved, rate, trial, total)
        for i in range(state.size):
            error[i] += (state[i] - halved[i]) ** 2
            state[i] = halved[i]
    return np.sqrt(error[:-2] / step_count)


@compile_kernel
def compute_spectrum(model, p, terms, start, step, exponent_count, step_count):
    """Return the leading Lyapunov exponents per step, by Gram–Schmidt on finite differences."""
    dimension, state = start.size - 2, start.copy()
    rate, trial, total = np.empty(state.size), np.empty(state.size), np.empty(state.size)
    frame, growth = np.empty((exponent_count, state.size)), np.zeros(exponent_count)
    for k in range(exponent_count):
        frame[k] = state
        for i in range(dimension):
            frame[k, i] += PERTURBATION * np.cos(np.pi * k * (i + 0.5) / dimension)
    interval = 1 if model >= TERM_MAP else 8
    block_count = step_count // interval
    transient_count = block_count // 10
    for block in range(block_count):
        for _ in range(interval):
            advance_state(model, p, terms, step, state, rate, trial, total)
            for k in range(exponent_count):
                advance_state(model, p, terms, step, frame[k], rate, trial, total)
        for k in range(exponent_count):
            for j in range(k):
                overlap = 0.0
                for i in range(dimension):
                    overlap += (frame[k, i] - state[i]) * (frame[j, i] - state[i])
                for i in range(dimension):
                    frame[k, i] -= overlap / PERTURBATION**2 * (frame[j, i] - state[i])
            log_growth = renormalize_perturbation(state, frame[k], False)
            if block >= transient_count:
                growth[k] += log_growth
    return growth / ((block_count - transient_count) * interval)
