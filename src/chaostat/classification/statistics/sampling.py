"""How the segment was sampled, and how its values are distributed."""

import math

import numpy as np

from chaostat.profile.profile import Profile

_MAX_SAMPLE_COUNT, _PART_COUNT = 100_000, 4


def compute_sampling_statistics(profile: Profile) -> dict[str, float]:
    timescale, sample_count = profile.timescale, profile.whole.present
    values = profile.whole.excerpt(_MAX_SAMPLE_COUNT).values[:, 0]
    values = values[np.isfinite(values)]
    scores = (values - values.mean()) / (values.std() + 1e-300)
    parts = np.array_split(scores, min(_PART_COUNT, len(scores)))
    part_sds = [part.std() for part in parts]
    return {
        "samples": sample_count,
        "cycle": timescale.cycle,
        "flow": timescale.is_flow,
        "peak_interval": profile.events.spacing / timescale.cycle or math.nan,
        "tied_fraction": (np.unique(values, return_counts=True)[1].max() - 1) / len(values),
        "kurtosis": np.mean(scores**4),
        "sd_ratio": min(part_sds) / (max(part_sds) + 1e-300),
        "mean_shift": np.std([part.mean() for part in parts]),
        "return_spread": profile.returns.spread if profile.returns else math.nan,
    }
