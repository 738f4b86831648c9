"""The one formula for a chaotic segment's exponent: a calibrated mean of five estimates.

They are each model order's exponent along the data and in free runs, and that of local Jacobians.
With u the logs of the estimates, d their own diagnostics and g those of the segment:

    weights ∝ exp(A @ g + B * d)
    log(sigma) = c @ (g, weighted sd of u, weighted relative error)
    log(exponent) = weights @ u + min(sigma, 1 / e) * (b @ g)

The coefficients are fitted on the corpus by `studies.calibration`.
"""

import functools
import json
import math
from importlib.resources import files
from typing import NamedTuple

import numpy as np
from scipy.special import log_ndtr, softmax

from chaostat._core.arrays import Floats
from chaostat.measures.lyapunov.windows import Settled
from chaostat.models.state_space.segment_model import SegmentModel
from chaostat.profile.profile import Profile

ESTIMATE_KINDS = np.array([0, 1, 0, 1, 2])
"""Along the data, in free runs, or local. Estimates of one kind share their coefficients."""
DEGREES_OF_FREEDOM = 4
"""Of the Student's t distribution that the error of the log follows, with scale sigma."""
_PARTNERS = [1, 0, 3, 2, 4]
_MAX_BIAS_LOG_SCALE = -1.0


class Formula(NamedTuple):
    segment_weights: Floats
    """A, with one row for each kind. Here and below, the first entry is an intercept."""
    estimate_weights: Floats
    """B, with one row for each kind and no intercept."""
    scale_weights: Floats
    """c."""
    bias_weights: Floats
    """b."""
    limits: Floats
    """The corpus's range of g, to which it is clipped: shape (2, diagnostics)."""
    scale_factor: Floats = np.array(1.0)
    """Widens sigma, so that 95% intervals have that coverage on families left out of the fit."""


class ExponentInputs(NamedTuple):
    """Each array may have leading axes for several segments."""

    logs: Floats
    """u, with NaN for a missing estimate."""
    estimate_diagnostics: Floats
    """d, with shape (estimates, 4). The first column is the log relative error."""
    segment_diagnostics: Floats
    """g."""


def collect_inputs(profile: Profile, model: SegmentModel, local: Settled | None) -> ExponentInputs:
    rows = []
    process_rates = [each.noise_levels.process / each.data.stride + 1e-6 for each in model.members]
    for stability, process_rate in zip(model.stabilities, process_rates, strict=True):
        sd = math.hypot(stability.exponent_draws.std(), stability.sampling_error)
        excess = math.log(process_rate / min(process_rates))
        rows += [(each, sd, sd, excess) for each in (stability.exponent, stability.free_exponent)]
    rows.append((math.nan, 1.0, 1.0, 0.0))
    if local:
        error = math.hypot(local.standard_error, local.systematic_error)
        rows[-1] = local.value, local.standard_error, error, 0.0
    values, sds, errors, excesses = np.transpose(rows)
    logs = _compute_log_positive_means(values, sds + 1e-9)
    median = float(np.nanmedian(logs))
    filled = np.where(np.isnan(logs), median, logs)
    estimate_diagnostics = np.column_stack(
        [
            (np.log(errors + 1e-9) - filled).clip(-6, 1),
            excesses.clip(max=3),
            np.log(np.abs(filled - median).clip(max=3) + 0.03),
            np.log(np.abs(filled - filled[_PARTNERS]).clip(max=3) + 0.03),
        ]
    )
    observation, process, prediction = model.noise_levels
    is_flow, cycle = profile.timescale.is_flow, profile.dynamical_cycle
    positive = [
        profile.whole.present / cycle,
        observation + 0.003,
        process + 0.001,
        prediction + 0.003,
        (prediction + 0.003) / (profile.noise / profile.sd + 0.003),
        np.mean([each.leverage for each in model.members]),
        math.exp(median) * cycle + 0.05,
        cycle / profile.timescale.cycle if is_flow else 1.0,
        np.nanstd(logs) + 0.02,
        profile.whole.channels,
    ]
    return ExponentInputs(logs, estimate_diagnostics, np.append(is_flow, np.log(positive)))


def _compute_log_positive_means(means: Floats, sds: Floats) -> Floats:
    """Return the log of each normal distribution's mean, given that it is positive."""
    scores = np.maximum(means / sds, -30)
    hazards = np.exp(-(scores**2) / 2 - log_ndtr(scores)) / math.sqrt(2 * math.pi)
    return np.log(sds * (scores + hazards))


def combine_estimates(inputs: ExponentInputs, formula: Formula) -> tuple[Floats, Floats, Floats]:
    """Return the log of the exponent, the log of sigma, and the weights."""
    diagnostics = inputs.segment_diagnostics.clip(*formula.limits)
    ones = np.ones((*diagnostics.shape[:-1], 1))
    diagnostics = np.concatenate([ones, diagnostics], axis=-1)
    scores = diagnostics @ formula.segment_weights[ESTIMATE_KINDS].T
    scores += (inputs.estimate_diagnostics * formula.estimate_weights[ESTIMATE_KINDS]).sum(axis=-1)
    weights = softmax(np.where(np.isnan(inputs.logs), -np.inf, scores), axis=-1)
    logs = np.nan_to_num(inputs.logs)
    mean = (weights * logs).sum(axis=-1)
    spread = np.sqrt((weights * (logs - mean[..., None]) ** 2).sum(axis=-1))
    relative_error = (weights * inputs.estimate_diagnostics[..., 0]).sum(axis=-1)
    log_scale = diagnostics @ formula.scale_weights[:-2]
    log_scale += np.stack([np.log(spread + 0.02), relative_error], -1) @ formula.scale_weights[-2:]
    bias = np.exp(np.minimum(log_scale, _MAX_BIAS_LOG_SCALE)) * (diagnostics @ formula.bias_weights)
    return mean + bias, log_scale + np.log(formula.scale_factor), weights


@functools.cache
def load_formula() -> Formula:
    saved = json.loads(files(__package__).joinpath("formula.json").read_bytes())
    return Formula(**{name: np.array(values) for name, values in saved.items()})
