"""All statistics of one segment."""

import math

import numpy as np

from chaostat._core.blas import serial_blas
from chaostat.classification.findings import Findings
from chaostat.classification.statistics.cycle_prediction import compute_cycle_statistics
from chaostat.classification.statistics.dependence import compute_dependence_statistics
from chaostat.classification.statistics.model_fit import (
    MODEL_STATISTICS,
    compute_fit_statistics,
    compute_stability_statistics,
)
from chaostat.classification.statistics.periodicity import compute_periodicity_statistics
from chaostat.classification.statistics.sampling import compute_sampling_statistics
from chaostat.models.state_space.segment_model import SegmentModel
from chaostat.profile.profile import Profile


@serial_blas()
def compute_findings(profile: Profile, model: SegmentModel | None) -> Findings:
    """Without a model, its statistics are NaN."""
    prediction_error = model.noise_levels.prediction if model else math.nan
    values = (
        compute_sampling_statistics(profile)
        | compute_periodicity_statistics(profile, prediction_error)
        | compute_dependence_statistics(profile)
        | compute_cycle_statistics(profile)
        | dict.fromkeys(MODEL_STATISTICS, math.nan)
    )
    if model:
        values |= compute_fit_statistics(model)
        values |= compute_stability_statistics(model, profile.dynamical_cycle)
    return Findings({name: np.asarray(value).item() for name, value in values.items()})
