"""Fits the coefficients of `chaostat.measures.lyapunov.combination` by maximum likelihood."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import stdtrit

from chaostat.measures.lyapunov.combination import (
    DEGREES_OF_FREEDOM,
    ESTIMATE_KINDS,
    ExponentInputs,
    Formula,
    combine_estimates,
)

RIDGE = 1.0
CALIBRATED_LEVEL = 0.95


def select_rows(inputs, rows):
    return ExponentInputs(*(array[rows] for array in inputs))


def fit_formula(inputs, log_exponents, label_errors, initial=None):
    """Return the formula and its parameter vector. `label_errors` are the sd of `log_exponents`."""
    diagnostics = inputs.segment_diagnostics
    means, sds = diagnostics.mean(axis=0), diagnostics.std(axis=0)
    limits = np.quantile(diagnostics, [0.002, 0.998], axis=0)
    # The parameters apply to standardized diagnostics, so that one ridge suits them all.
    unscale = np.block([[1, -means / sds], [np.zeros((len(sds), 1)), np.diag(1 / sds)]])
    kind_count, width = ESTIMATE_KINDS.max() + 1, len(unscale)
    sizes = [
        kind_count * width,
        kind_count * inputs.estimate_diagnostics.shape[-1],
        width,
        2,
        width,
    ]

    def build_formula(parameters):
        segment, estimate, scale, extra, bias = np.split(parameters, np.cumsum(sizes)[:-1])
        return Formula(
            segment.reshape(kind_count, width) @ unscale.T,
            estimate.reshape(kind_count, -1),
            np.append(unscale @ scale, extra),
            unscale @ bias,
            limits,
        )

    def compute_loss(parameters):
        predictions, log_scales, _ = combine_estimates(inputs, build_formula(parameters))
        variances = np.exp(2 * log_scales.clip(-20, 20)) + label_errors**2
        scores = (log_exponents - predictions) ** 2 / variances / DEGREES_OF_FREEDOM
        losses = np.log(variances) + (DEGREES_OF_FREEDOM + 1) * np.log1p(scores)
        return (losses.sum() / 2 + RIDGE * parameters @ parameters) / len(losses)

    initial = np.zeros(sum(sizes)) if initial is None else initial
    parameters = minimize(compute_loss, initial, method="L-BFGS-B", options={"ftol": 1e-5}).x
    return build_formula(parameters), parameters


def calibrate_formula(inputs, log_exponents, label_errors, folds):
    """Fit on all rows, then scale sigma so that left-out folds have the nominal coverage.

    Also return each row's error and sigma, from the fit that left its fold out.
    """
    formula, parameters = fit_formula(inputs, log_exponents, label_errors)
    errors, scales = np.empty((2, len(folds)))
    for fold in np.unique(folds):
        rows = folds != fold
        training = select_rows(inputs, rows), log_exponents[rows], label_errors[rows]
        left_out = select_rows(inputs, ~rows)
        predictions, log_scales, _ = combine_estimates(
            left_out, fit_formula(*training, parameters)[0]
        )
        errors[~rows], scales[~rows] = predictions - log_exponents[~rows], np.exp(log_scales)
    factor = np.quantile(np.abs(errors) / scales, CALIBRATED_LEVEL)
    factor /= stdtrit(DEGREES_OF_FREEDOM, (1 + CALIBRATED_LEVEL) / 2)
    return formula._replace(scale_factor=np.array(factor)), errors, factor * scales
