"""One stationary segment: its profile, its model, its findings, its verdict and its exponent."""

from functools import cached_property

from chaostat.classification.classifier import Classification, classify_findings
from chaostat.classification.findings import Findings
from chaostat.classification.statistics.collection import compute_findings
from chaostat.measures.lyapunov.exponent import Exponent, bound_regular_exponent, estimate_exponent
from chaostat.models.state_space.segment_model import SegmentModel, fit_model
from chaostat.profile.profile import Profile

DEFAULT_LEVEL = 0.95
_MIN_LOG_BAYES_FACTOR, _MAX_PREDICTION_ERROR = 10.0, 0.9


class SegmentAnalysis:
    """Each stage is computed on first use, and once. `level` is the confidence level."""

    def __init__(self, profile: Profile, level: float = DEFAULT_LEVEL) -> None:
        self.profile, self.level = profile, level

    @property
    def length(self) -> int:
        return len(self.profile.recording.values)

    @cached_property
    def model(self) -> SegmentModel | None:
        return fit_model(self.profile)

    @cached_property
    def findings(self) -> Findings:
        return compute_findings(self.profile, self.model)

    @cached_property
    def classification(self) -> Classification:
        return classify_findings(self.findings, self.level)

    @property
    def verdict(self) -> str:
        return self.classification.verdict

    @cached_property
    def exponent(self) -> Exponent | None:
        """None unless the segment is chaotic or regular."""
        if self.verdict == "regular":
            return bound_regular_exponent(self.profile, self.level)
        if self.verdict == "chaotic" and self.model:
            return estimate_exponent(self.profile, self.model)
        return None

    @property
    def is_nonlinear(self) -> bool:
        """True if a nonlinear model predicts the series clearly better, whatever the verdict."""
        evidence = self.findings.nonlinear_evidence
        if self.verdict == "chaotic" or self.model is None or evidence <= 0:
            return self.verdict == "chaotic"
        # A few outliers give a model of the logarithms high odds, though it predicts nothing.
        predicts = self.model.noise_levels.prediction < _MAX_PREDICTION_ERROR
        return (predicts and evidence > _MIN_LOG_BAYES_FACTOR) or self.profile.skill.is_nonlinear
