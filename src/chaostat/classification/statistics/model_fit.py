"""What the fitted model says: its nonlinearity, its noise, its exponent and its free runs."""

import math

import numpy as np

from chaostat._core.arrays import Floats
from chaostat.linear.autoregression import best_autoregression
from chaostat.linear.transform import normal_scores
from chaostat.models.state_space.model import StateSpaceModel
from chaostat.models.state_space.segment_model import SegmentModel

MODEL_STATISTICS = (
    "nonlinear_evidence", "order", "observation_noise", "process_noise", "noise_ratio",
    "error_ratio", "gaussian_error_ratio", "fitted_cycle_count", "min_exponent", "posterior_score",
    "max_free_exponent", "asymptotic_exponent", "exponent_disagreement", "chaotic_fraction",
    "escape_fraction", "data_to_orbit_distance",
)  # fmt: skip
_DISTANCE_FLOOR = 0.003


def compute_fit_statistics(model: SegmentModel) -> dict[str, float]:
    ratio, gaussian_ratio, noise_ratio = np.min([_compare_errors(m) for m in model.members], axis=0)
    return {
        "nonlinear_evidence": model.selection.log_bayes_factor if model.selection else math.nan,
        "order": model.members[0].dim,
        "observation_noise": model.noise_levels.observation,
        "process_noise": model.noise_levels.process,
        "noise_ratio": noise_ratio,
        "error_ratio": ratio,
        "gaussian_error_ratio": gaussian_ratio,
    }


def compute_stability_statistics(model: SegmentModel, cycle: float) -> dict[str, float]:
    """Exponents are per `cycle` samples."""

    def collect_field(name: str) -> Floats:
        return np.array([getattr(each, name) for each in model.stabilities])

    exponents, free = collect_field("exponent"), collect_field("free_exponent")
    estimates = np.append(exponents, free[np.isfinite(free)])
    distances, neighbor_distances = (
        collect_field(name) + _DISTANCE_FLOOR
        for name in ("data_to_orbit_distance", "neighbor_distance")
    )
    sample_count = min(len(each.data.series) * each.data.stride for each in model.members)
    return {
        "fitted_cycle_count": sample_count / cycle,
        "min_exponent": exponents.min() * cycle,
        "posterior_score": np.mean(exponents / (collect_field("exponent_draws").std(1) + 1e-9)),
        "max_free_exponent": np.fmax.reduce(free) * cycle,
        "asymptotic_exponent": np.fmax.reduce(collect_field("asymptotic_exponent")) * cycle,
        "exponent_disagreement": estimates.std() / (np.abs(estimates).mean() + 1e-9),
        "chaotic_fraction": collect_field("chaotic_fraction").mean(),
        "escape_fraction": collect_field("escape_fraction").mean(),
        "data_to_orbit_distance": np.fmin.reduce(distances / neighbor_distances),
    }


def _compare_errors(model: StateSpaceModel) -> tuple[float, float, float]:
    """Return the first channel's two error ratios and its noise ratio."""
    series, residuals = model.data.series[:, 0], model.innovations[:: model.data.channel_count]
    error = residuals.std() / (1 - model.leverage) + 1e-9
    linear_error, gaussian_error = (
        math.sqrt(best_autoregression(each).variance) + 1e-9
        for each in (series, normal_scores(series) * np.nanstd(series))
    )
    return (
        error / linear_error,
        error / gaussian_error,
        math.sqrt((model.process_variances[0] + 1e-7) / (model.observation_variances[0] + 1e-7)),
    )
