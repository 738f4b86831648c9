"""The exponent and the dimension that a verdict allows, alone or inside an analysis."""

import math
from dataclasses import replace

from chaostat._core.blas import serial_blas
from chaostat.analysis.segmentation import Segmentation
from chaostat.measures.dimension.estimate import DimensionRecord, dimension_of
from chaostat.measures.lyapunov.estimate import LyapunovRecord, lyapunov_record, per_time
from chaostat.measures.lyapunov.exponent import Exponent, estimate_local_exponent
from chaostat.profile.profile import FEWEST_STATES
from chaostat.profile.states import Pace, Reconstruction


def find_rejection_reason(
    segmentation: Segmentation, embedding: tuple[int, int] | None = None
) -> str | None:
    """Return why the recording has no invariants, in the user's own `embedding` if one is given."""
    if segmentation.verdict not in ("chaotic", "regular"):
        return segmentation.reason
    if embedding:
        span = (embedding[0] - 1) * embedding[1] + 1
        if segmentation.longest.profile.signal.count(span + 1) < FEWEST_STATES:
            return (
                f"With dim={embedding[0]} and delay={embedding[1]:,} a state spans {span:,} "
                "samples, more than the unbroken stretches in use hold. Leave them open, or force "
                "a slope by fit."
            )
    return None


@serial_blas()
def exponent_of(
    segmentation: Segmentation,
    dt: float = 1.0,
    embedding: tuple[int, int] | None = None,
    method: str = "auto",
    radius: float | None = None,
) -> LyapunovRecord:
    """Of several regimes, it is their mean by length, beside the longest one's curve."""
    profile, exponent = segmentation.longest.profile, segmentation.longest.exponent
    if (reason := find_rejection_reason(segmentation, embedding)) or exponent is None:
        exponent = Exponent(reason=reason)
    elif segmentation.verdict == "chaotic" and (embedding or method != "auto"):
        given = None
        if embedding and method in ("auto", "jacobian"):
            pace = replace(profile.pace, down=1)
            given = Reconstruction(pace, embedding[0], embedding[1] * pace.up)
        exponent = estimate_local_exponent(profile, given)
    else:
        parts = [part for each in segmentation.segments if (part := each.analysis.exponent)]
        exponent = replace(
            exponent,
            value=segmentation.average([part.value for part in parts]),
            upper_bound=max(part.upper_bound for part in parts),
        )
    record = lyapunov_record(profile, exponent, embedding, method, radius)
    return per_time(record, dt * segmentation.stride)


def dimension_for(
    segmentation: Segmentation,
    embedding: tuple[int, int] | None = None,
    fit: tuple[float, float] | None = None,
    method: str = "slope",
) -> DimensionRecord:
    profile, reason = segmentation.longest.profile, find_rejection_reason(segmentation, embedding)
    if not reason and len(segmentation.segments) > 1:
        reason = "The recording has several regimes, each with an attractor of its own."
    if reason:
        return DimensionRecord(
            math.nan, reason, method, theiler=profile.theiler, samples=profile.whole.present
        )
    given = Reconstruction(Pace(False, profile.pace.cycle), *embedding) if embedding else None
    return dimension_of(profile, segmentation.verdict == "regular", given, fit, method)
