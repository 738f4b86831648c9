"""Nonlinear dependence that a low-order model misses: remote feedback and time irreversibility."""

import math

import numpy as np

from chaostat._core.arrays import Floats
from chaostat.linear.autoregression import best_autoregression
from chaostat.linear.decimation import decimate
from chaostat.linear.transform import normal_scores
from chaostat.profile.profile import Profile

_STEPS_PER_CYCLE, _MIN_STEP_COUNT, _MAX_STEP_COUNT = 10, 25, 20_000
_MAX_FEEDBACK_LAG, _MIN_RECENT_LAG_COUNT, _RECENT_CYCLES = 250, 5, 1.3
_BLOCK_COUNT, _MAX_SCORE = 20, 2.5


def compute_dependence_statistics(profile: Profile) -> dict[str, float]:
    cycle, values = profile.timescale.cycle, profile.whole.values[:, 0]
    stride = max(int(min(cycle / _STEPS_PER_CYCLE, len(values) / _MIN_STEP_COUNT)), 1)
    values = decimate(values[np.argmax(np.isfinite(values)) :][: _MAX_STEP_COUNT * stride], stride)
    if np.isfinite(np.diff(values)).sum() < _BLOCK_COUNT:
        return {"remote_feedback_ratio": math.nan, "irreversibility": math.nan}
    values = (values - np.nanmean(values)) / (np.nanstd(values) + 1e-300)
    feedback = compute_feedback(values)
    recent_count = round(
        _RECENT_CYCLES * profile.events.spacing * profile.timescale.is_flow / stride
    )
    recent_count = min(max(recent_count, _MIN_RECENT_LAG_COUNT), len(feedback) - 1)
    recent, remote = feedback[:recent_count].max(), feedback[recent_count:].max()
    lag = max(round(min(cycle / stride, 50) / 16), 1)
    return {
        "remote_feedback_ratio": (remote + 1) / (recent + 1),
        # A symmetric attractor is reversible until it is folded.
        "irreversibility": max(measure_skew(each, lag) for each in (values, np.abs(values))),
    }


def compute_feedback(values: Floats) -> Floats:
    """Test an autoregression's residuals against the square and the cube of each past value.

    Entry k is a chi-square with two degrees of freedom for lag k + 1.
    """
    scores = normal_scores(values)
    residuals = np.nan_to_num(best_autoregression(scores).residuals(scores))
    scores = np.nan_to_num(scores)
    clipped = np.clip(scores, -_MAX_SCORE, _MAX_SCORE)
    design = np.column_stack([np.ones(len(scores)), scores, clipped**2, clipped**3])
    axes, triangle = np.linalg.qr(design)
    # Two or three distinct values leave a power nothing of its own.
    terms = axes[:, 2:] * (np.abs(np.diag(triangle)[2:]) > 1e-6)
    lag_count = max(min(_MAX_FEEDBACK_LAG, len(scores) // 5), _MIN_RECENT_LAG_COUNT + 1)
    padded = np.append(residuals[1:], np.zeros(lag_count))
    # Dividing by each product's own variance allows for volatility clustering.
    return np.sum(
        [
            np.correlate(padded, term) ** 2 / (np.correlate(padded**2, term**2) + 1e-300)
            for term in terms.T
        ],
        axis=0,
    )


def measure_skew(values: Floats, lag: int) -> float:
    """Return the skew of the changes in normal scores over `lag`, in standard errors.

    It is zero for linear Gaussian noise under any monotonic static nonlinearity.
    """
    scores = normal_scores(values)
    changes = scores[lag:] - scores[:-lag]
    changes = changes[np.isfinite(changes)]
    if len(changes) < _BLOCK_COUNT:
        return 0.0
    skews = [np.mean(block * np.abs(block)) for block in np.array_split(changes, _BLOCK_COUNT)]
    return float(abs(np.mean(skews)) * math.sqrt(_BLOCK_COUNT) / (np.std(skews, ddof=1) + 1e-9))
