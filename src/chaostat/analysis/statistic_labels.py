"""Each input of the classifier as a phrase that holds its value."""

_TEMPLATES = {
    "samples": "a length of {:,} samples",
    "fitted_cycle_count": "a fit to {:,.0f} cycles",
    "peak_interval": "peaks that lie {:.2g} autocorrelation cycles apart",
    "kurtosis": "a kurtosis of {:.3g}",
    "tied_fraction": "{:.0%} of the samples tied at one value",
    "sd_ratio": "a quietest quarter with {:.0%} of the loudest one's standard deviation",
    "mean_shift": "quarters whose means differ by {:.1%} of the standard deviation",
    "return_spread": "similar states that lie {:.0%} as far apart in time as chance would put them",
    "line_share": "a spectral peak with {:.0%} of the variance",
    "line_pedestal": "skirts of the strongest spectral line at {:.2g} times the background",
    "harmonic_period_count": "{:,.0f} recorded periods of the strongest sinusoid",
    "harmonic_error": (
        "sinusoids that predict the last quarter with an error of {:.0%} of the standard deviation"
    ),
    "harmonic_error_growth": "sinusoids whose error is {:.2g} times as large beyond their fit",
    "near_repeat_error": "a closest repeat that differs by {:.0%} of the standard deviation",
    "repeat_error_growth": "far repeats that differ {:.2g} times as much as near ones",
    "near_rank_error": "a closest repeat of the ranks that differs by {:.0%} of their spread",
    "aperiodic_fraction": "{:.0%} of the predictable variance left by a periodic prediction",
    "periodic_error_ratio": (
        "a periodic prediction whose error is {:.3g} times that of the model's next step"
    ),
    "remote_feedback_ratio": (
        "nonlinear dependence on a remote value that is {:.2g} times that on recent ones"
    ),
    "irreversibility": "a difference from the time-reversed series of {:.2g} standard errors",
    "min_return_map_gain": (
        "a nonlinear return map that gains at least {:z.2f} nats per cycle on a linear one"
    ),
    "cycle_variation": "cycles whose heights vary by {:.1%} of the range",
    "nonlinear_evidence": "a log Bayes factor of {:z,.1f} for a nonlinear model over a linear one",
    "order": "a model with an order of {}",
    "observation_noise": "observation noise of {:.1%} of the standard deviation",
    "process_noise": "process noise of {:.1%} of the standard deviation",
    "noise_ratio": "process noise that is {:.2g} times the observation noise",
    "error_ratio": "a prediction error that is {:.0%} of a linear autoregression's",
    "gaussian_error_ratio": (
        "a prediction error that is {:.0%} of a linear autoregression's on the normal scores"
    ),
    "min_exponent": "log growth of {:z.2f} or more per cycle along the series, at both orders",
    "posterior_score": "growth along the series that lies {:z.1f} posterior sd from zero",
    "max_free_exponent": "log growth of up to {:z.2f} per cycle in short free runs",
    "asymptotic_exponent": "log growth of up to {:z.2f} per cycle in long free runs",
    "exponent_disagreement": "estimates of the model's exponent that scatter by {:.0%}",
    "chaotic_fraction": "chaos without noise in {:.0%} of the models drawn from the posterior",
    "escape_fraction": "{:.0%} of the free runs leaving the range of the data",
    "data_to_orbit_distance": (
        "recorded states that lie {:.2g} times as far from the free runs as from each other"
    ),
}


def describe_statistic(name: str, value: float) -> str:
    return _TEMPLATES[name].format(value)
