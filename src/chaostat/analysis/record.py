"""Everything that one analysis found: enough to print it, save it and draw its report."""

import re
from dataclasses import dataclass

from chaostat._core.arrays import Floats, Ints
from chaostat.analysis.cleaning import SetAside
from chaostat.classification.findings import Findings
from chaostat.measures.dimension.estimate import DimensionRecord
from chaostat.measures.lyapunov.estimate import LyapunovRecord
from chaostat.resampling.records import Diagnostics, Interval


@dataclass(frozen=True, eq=False)
class RuleSummary:
    ties: str
    entropy: float
    """Normalised; NaN where the rule has no answer."""
    probabilities: Floats
    """Over `OrdinalSummary.patterns`, or over its own alphabet for a rule that keeps ties."""


@dataclass(frozen=True)
class PlanePoint:
    name: str
    entropy: float
    complexity: float


@dataclass(frozen=True, eq=False)
class OrdinalSummary:
    dim: int
    delay: int
    ties: str
    """The rule behind the headline entropy."""
    tied_share: float
    patterns: Ints
    rules: tuple[RuleSummary, ...]
    position: PlanePoint
    references: tuple[PlanePoint, ...]
    """Coloured noises on the complexity–entropy plane, unless the headline rule keeps ties."""
    lower_bound: Floats
    upper_bound: Floats
    """The plane's limits, as rows of (entropy, complexity)."""


@dataclass(frozen=True, eq=False)
class Regime:
    """Samples `start` to `stop - 1`, over which the recording keeps its nature."""

    start: int
    stop: int
    verdict: str
    lyapunov: Interval | None
    reason: str
    probabilities: dict[str, float] | None = None
    """Of each class. None in an analysis that was saved before format 3."""


@dataclass(frozen=True)
class Source:
    """Where the recording came from, as far as that is known."""

    file: str | None = None
    columns: tuple[str, ...] = ()
    unit: str | None = None
    """Of the values."""
    start: int | None = None
    stop: int | None = None
    """The range of the file's samples that was analysed."""
    origin: float | str | None = None
    """The first sample's time, as a number or an ISO date."""
    end: str | None = None
    """The last sample's date."""
    command: str | None = None
    """What was typed, or the call in Python."""


def unit_in(columns: tuple[str, ...]) -> str | None:
    """What the first name ends on in brackets, as in "pressure (kPa)"."""
    found = re.search(r"[(\[]([^()\[\]]+)[)\]]\s*$", columns[0]) if columns else None
    return found[1] if found else None


@dataclass(frozen=True, eq=False)
class Recurrences:
    """Of `states` states, one every `step` samples from the start of the excerpt."""

    states: int
    step: int
    pairs: Ints
    """Rows of two states that lie close, the earlier one first."""


@dataclass(frozen=True, eq=False, repr=False)
class AnalysisRecord:
    verdict: str
    evidence: tuple[str, ...]
    entropy: Interval
    lyapunov: Interval | None
    """Per unit of `dt`."""
    correlation_dimension: Interval | None
    ordinal: OrdinalSummary
    lyapunov_fit: LyapunovRecord | None
    dimension_fit: DimensionRecord | None
    diagnostics: Diagnostics | None
    refusal: str | None
    """Why the dynamics were not resampled, where `diagnostics` is None."""
    name: str
    """The user's own text: a file and column, or a series' name."""
    length: int
    gaps: int
    dt: float
    time_unit: str | None
    notes: tuple[str, ...]
    """What was decided in reading the recording."""
    seed: int | None
    version: str
    excerpt: Floats
    """A few thousand samples of the longest regime, as they were analysed, for drawing."""
    resampled_excerpt: Floats | None
    plot_delay: int
    """A delay that unfolds the attractor in two dimensions."""
    reason: str = ""
    """Why the verdict is what it is, with the finding that decided it."""
    next_steps: tuple[str, ...] = ()
    findings: Findings | None = None
    """Of the longest regime."""
    regimes: tuple[Regime, ...] = ()
    set_aside: tuple[SetAside, ...] = ()
    clean: bool = True
    channels: int = 1
    envelope: Floats | None = None
    """The least and greatest reading of the first channel in even bins over the whole recording."""
    missing: Ints | None = None
    """How many samples each of those bins lacks."""
    stride: float = 1.0
    """The recording's samples for each of the findings' and the excerpt's."""
    excerpt_start: int = 0
    peak_pairs: Floats | None = None
    """The return map of the excerpt, as rows of a peak and the next."""
    recurrences: Recurrences | None = None
    source: Source = Source()
    probabilities: dict[str, float] | None = None
    """Of each class, as the mean over the regimes by length. None before format 3."""
    contributions: dict[str, float] | None = None
    """Each statistic's term in the longest regime's log odds of chaos. None before format 3."""
