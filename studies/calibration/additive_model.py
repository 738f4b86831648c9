"""Penalized logistic regression on piecewise-linear, optionally monotonic, terms."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import block_diag, cholesky, solve_triangular
from scipy.optimize import lsq_linear
from scipy.special import expit

SEGMENT_COUNT = 7
RIDGE, SMOOTHING = 0.6, 2.0
"""The precisions of the priors on each segment's rise, and on the difference of adjacent rises."""


@dataclass(frozen=True)
class Term:
    """One statistic's basis: a ramp from 0 to 1 over each segment, and an indicator of NaN."""

    scale: float
    knots: np.ndarray

    @classmethod
    def place_knots(cls, values):
        sizes = np.abs(values[np.isfinite(values) & (values != 0)])
        scale = float(f"{np.quantile(sizes, 0.1):.3g}")
        positions = np.arcsinh(values / scale)
        low, high = np.nanquantile(positions, [0.003, 0.997])
        # Halfway between quantiles and even spacing, so that sparse tails get knots too.
        quantiles = np.nanquantile(positions, np.linspace(0.003, 0.997, SEGMENT_COUNT + 1))
        knots = (quantiles + np.linspace(low, high, SEGMENT_COUNT + 1)) / 2
        return cls(scale, np.unique(knots.round(3)))

    def compute_basis(self, values):
        positions = np.arcsinh(values / self.scale)[:, None]
        ramps = np.clip((positions - self.knots[:-1]) / np.diff(self.knots), 0, 1) - 0.5
        return np.column_stack([np.nan_to_num(ramps), np.isnan(values)])

    def compute_penalty(self):
        differences = np.diff(np.eye(len(self.knots))[:-1], axis=0)
        return RIDGE * np.eye(len(self.knots)) + SMOOTHING * differences.T @ differences


class AdditiveModel:
    """`directions` maps each statistic to 1 or -1 if its term must rise or fall, and else to 0."""

    def __init__(self, table, directions):
        self.terms = {name: Term.place_knots(table[name]) for name in directions}
        bases = [term.compute_basis(table[name]) for name, term in self.terms.items()]
        self.design = np.column_stack([*bases, np.ones(len(bases[0]))])
        self.penalty = block_diag(*(term.compute_penalty() for term in self.terms.values()), 1e-6)
        signs = [
            [directions[name]] * (len(term.knots) - 1) + [0] for name, term in self.terms.items()
        ]
        signs = np.concatenate([*signs, [0]])
        self.bounds = np.where(signs > 0, 0, -np.inf), np.where(signs < 0, 0, np.inf)

    def fit_weights(self, rows, targets, initial=None):
        """Take Newton steps, each of which solves a least-squares problem within the bounds."""
        design, targets = self.design[rows], targets[rows]
        weights = np.zeros(design.shape[1]) if initial is None else initial
        for _ in range(30):
            probabilities = expit(design @ weights)
            scaled = design * np.sqrt(probabilities * (1 - probabilities))[:, None]
            root = cholesky(scaled.T @ scaled + self.penalty)
            gradient = design.T @ (targets - probabilities) - self.penalty @ weights
            right_side = root @ weights + solve_triangular(root, gradient, trans="T")
            previous, weights = weights, lsq_linear(root, right_side, self.bounds, "bvls").x
            if np.abs(weights - previous).max() < 1e-3:
                break
        return weights

    def cross_validate(self, rows, targets, folds, weights):
        """Return the log odds of every recording, from a fit on `rows` outside its fold."""
        log_odds = np.empty(len(targets))
        for fold in np.unique(folds):
            fitted = self.fit_weights(rows & (folds != fold), targets, weights)
            log_odds[folds == fold] = self.design[folds == fold] @ fitted
        return log_odds

    def export_terms(self, rows, weights):
        """Return the terms for JSON. They sum to the log odds, without an intercept.

        Each is measured from its mean over the borderline recordings, so its sign says which way
        the statistic moved the verdict.
        """
        design = self.design[rows]
        probabilities = expit(design @ weights)
        means = np.average(design, axis=0, weights=probabilities * (1 - probabilities))
        exported, start = {}, 0
        for name, term in self.terms.items():
            columns = slice(start, start := start + len(term.knots))
            rises, missing = weights[columns][:-1], weights[columns][-1]
            offset = means @ weights / len(self.terms) - means[columns] @ weights[columns]
            values = np.append(0, np.cumsum(rises)) - rises.sum() / 2 + offset
            exported[name] = {
                "scale": term.scale,
                "knots": term.knots.tolist(),
                "values": values.round(3).tolist(),
                "missing": round(missing + offset, 3),
            }
        return exported
