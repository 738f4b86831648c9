"""The marginal likelihood of a Gaussian-process regression whose inputs are taken as exact.

It compares hyperparameters quickly, before any model is smoothed. Inputs and targets have an sd of
about 1.
"""

from typing import NamedTuple

import numpy as np
from scipy.linalg.lapack import dormqr, dpotrf, dptsv, dsytrd, dtrtri

from chaostat._core.arrays import Floats
from chaostat.models.state_space.basis import LINEAR_PRIOR_SD, Basis

LOG_VARIANCE_MEAN = 1.5
_LOG_VARIANCE_SD = 2.0
"""The normal prior on the log of the kernel's variance."""
_NOISE_RATIOS = 10.0 ** np.arange(-7, 3.1, 0.5)[:, None]


class Evidence(NamedTuple):
    """One entry for each target, at its most probable ratio of noise to kernel variance."""

    log_likelihood: Floats
    """Up to a constant for each row."""
    noise_variance: Floats
    kernel_variance: Floats


def compute_whitened_features(basis: Basis, states: Floats) -> Floats:
    """Return features whose weights are independent, with unit variance, under the prior."""
    factor = dpotrf(basis.compute_prior_precision(), lower=1, clean=1)[0]
    return basis.compute_features(states) @ dtrtri(factor, lower=1)[0].T


def compute_linear_features(states: Floats) -> Floats:
    """Return `compute_whitened_features` of a basis without centers."""
    return LINEAR_PRIOR_SD * np.column_stack([states, np.ones(len(states))])


def compute_evidence(features: Floats, targets: Floats) -> Evidence:
    """Regress each column of `targets` on whitened `features`.

    In tridiagonal form, the systems for all noise ratios are solved in one call.
    """
    (row_count, target_count), ratio_count = targets.shape, len(_NOISE_RATIOS)
    reflectors, diagonal, subdiagonal, scalars, _ = dsytrd(features.T @ features, lower=1)
    overlaps = features.T @ targets
    overlaps[1:] = dormqr("L", "T", reflectors[1:, :-1], scalars, overlaps[1:], target_count)[0]
    pivots, _, solutions, _ = dptsv(
        (diagonal + _NOISE_RATIOS).ravel(),
        np.tile(np.append(subdiagonal, 0), ratio_count)[:-1],
        np.tile(overlaps, (ratio_count, 1)),
    )
    explained = np.einsum("rft,ft->rt", solutions.reshape(ratio_count, *overlaps.shape), overlaps)
    variances = np.maximum(((targets**2).sum(axis=0) - explained) / row_count, 1e-12)
    log_determinants = np.log(pivots.reshape(ratio_count, -1) / _NOISE_RATIOS).sum(axis=1)
    prior_scores = (np.log(variances / _NOISE_RATIOS) - LOG_VARIANCE_MEAN) / _LOG_VARIANCE_SD
    deviances = row_count * np.log(variances) + log_determinants[:, None] + prior_scores**2
    best = deviances.argmin(axis=0), np.arange(target_count)
    variance = variances[best]
    return Evidence(-deviances[best] / 2, variance, variance / _NOISE_RATIOS[best[0], 0])
