"""The one way from a recording to its verdict: clean it, split it, and classify each regime."""

import math
from dataclasses import dataclass

import numpy as np

from chaostat._core.blas import serial_blas
from chaostat.analysis.cleaning import Cleaned, SetAside, cleaned
from chaostat.analysis.messages import MIXED_REGIMES, explain_verdict
from chaostat.analysis.regimes import find_regimes, find_transient_length
from chaostat.analysis.segment import DEFAULT_LEVEL, SegmentAnalysis
from chaostat.classification.classifier import CLASSES
from chaostat.profile.profile import Profile
from chaostat.recording.recording import Recording

MIN_SAMPLE_COUNT = 25


@dataclass(frozen=True, eq=False)
class Segment:
    """Samples `start` to `stop - 1` of the original recording."""

    start: int
    stop: int
    analysis: SegmentAnalysis


@dataclass(frozen=True, eq=False)
class Segmentation:
    set_aside: tuple[SetAside, ...]
    stride: float
    """The original's samples for each of a profile's. It is above 1 where they were held."""
    segments: list[Segment]

    @property
    def longest(self) -> SegmentAnalysis:
        return max(self.segments, key=lambda each: each.stop - each.start).analysis

    @property
    def is_mixed(self) -> bool:
        return len({each.analysis.verdict for each in self.segments}) > 1

    @property
    def verdict(self) -> str:
        return "inconclusive" if self.is_mixed else self.longest.verdict

    @property
    def reason(self) -> str:
        longest = self.longest
        if self.is_mixed:
            return MIXED_REGIMES
        return explain_verdict(longest.classification, longest.findings)

    @property
    def probabilities(self) -> dict[str, float]:
        """The mean over the segments, weighted by their lengths."""
        return {
            name: self.average(
                [s.analysis.classification.probabilities[name] for s in self.segments]
            )
            for name in CLASSES
        }

    def average(self, values: list[float]) -> float:
        """Return the mean of one value for each segment, weighted by its length."""
        lengths = np.array([each.stop - each.start for each in self.segments])
        return float(lengths / lengths.sum() @ values)


@serial_blas()
def segment_recording(
    recording: Recording,
    *,
    clean: bool = True,
    level: float = DEFAULT_LEVEL,
    theiler: int | None = None,
    workers: int | None = None,
) -> Segmentation:
    kept = cleaned(recording, workers) if clean else Cleaned(recording)
    profile, length = Profile(kept.recording, theiler, workers), len(kept.recording.values)
    regimes = find_regimes(profile, level)
    if clean and (first := find_transient_length(regimes)):
        rest = find_regimes(profile.between(first, length), level)
        # Only dynamics converge. A random walk also starts far from where it goes.
        if rest[0][1].verdict in ("chaotic", "regular"):
            regimes = [(first + start, each) for start, each in rest]
    edges = [math.floor(start * kept.stride) for start, _ in regimes] + [len(recording.values)]
    transient = (SetAside("transient", 0, edges[0]),) if edges[0] else ()
    segments = [
        Segment(start, stop, each)
        for start, stop, (_, each) in zip(edges, edges[1:], regimes, strict=False)
    ]
    return Segmentation(transient + kept.set_aside, kept.stride, segments)
