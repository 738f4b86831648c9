"""The statistics that each additive model takes.

1 or -1 constrains a term to rise or to fall with its statistic, where theory says which. That
keeps the fit from extrapolating a quirk of the corpus, and keeps the contributions interpretable.
"""

_FREE = 0
DIRECTIONS = {
    "chaotic": {
        "fitted_cycle_count": _FREE, "peak_interval": _FREE, "kurtosis": _FREE, "tied_fraction": -1,
        "mean_shift": _FREE, "line_share": _FREE, "line_pedestal": _FREE,
        "harmonic_period_count": _FREE, "harmonic_error": _FREE, "harmonic_error_growth": _FREE,
        "near_repeat_error": _FREE, "repeat_error_growth": _FREE, "near_rank_error": _FREE,
        "periodic_error_ratio": 1, "irreversibility": _FREE, "min_return_map_gain": 1,
        "cycle_variation": _FREE, "nonlinear_evidence": 1, "order": _FREE,
        "observation_noise": _FREE, "process_noise": -1, "noise_ratio": -1, "error_ratio": -1,
        "gaussian_error_ratio": -1, "min_exponent": 1, "posterior_score": 1,
        "max_free_exponent": 1, "asymptotic_exponent": 1, "exponent_disagreement": -1,
        "chaotic_fraction": 1, "escape_fraction": _FREE, "data_to_orbit_distance": -1,
    },
    "regular": {
        "samples": _FREE, "kurtosis": _FREE, "return_spread": 1, "line_share": _FREE,
        "line_pedestal": -1, "harmonic_period_count": 1, "harmonic_error": -1,
        "harmonic_error_growth": -1, "near_repeat_error": _FREE, "repeat_error_growth": -1,
        "near_rank_error": _FREE, "periodic_error_ratio": -1, "aperiodic_fraction": -1,
        "irreversibility": _FREE,
        "cycle_variation": _FREE, "nonlinear_evidence": _FREE, "order": _FREE,
        "process_noise": -1, "noise_ratio": -1, "error_ratio": _FREE,
        "gaussian_error_ratio": _FREE, "min_exponent": _FREE, "asymptotic_exponent": _FREE,
    },
    "nonstationary": {
        "samples": _FREE, "peak_interval": _FREE, "kurtosis": _FREE, "sd_ratio": -1,
        "mean_shift": _FREE, "return_spread": -1, "line_pedestal": _FREE,
        "harmonic_error_growth": _FREE, "near_repeat_error": _FREE, "repeat_error_growth": _FREE,
        "cycle_variation": _FREE, "nonlinear_evidence": _FREE, "process_noise": -1,
        "noise_ratio": -1,
    },
    "high_dimensional": {
        "samples": _FREE, "peak_interval": _FREE, "mean_shift": _FREE,
        "return_spread": _FREE, "line_pedestal": _FREE, "near_rank_error": _FREE,
        "remote_feedback_ratio": 1, "irreversibility": _FREE, "cycle_variation": _FREE,
        "nonlinear_evidence": 1, "process_noise": _FREE, "gaussian_error_ratio": _FREE,
        "min_exponent": _FREE, "asymptotic_exponent": _FREE, "chaotic_fraction": _FREE,
    },
}  # fmt: skip
RANGE_CHECKED = ("kurtosis", "order")
"""A series is outside the corpus if one of these is undefined, or far beyond the corpus's range."""
