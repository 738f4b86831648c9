"""What a saved analysis holds, in each version of the format.

A record may change freely behind this. Where a field's name is not the saved key, the entry reads
"key=field". A new key, or a new meaning, needs a new version and a migration. The findings are
saved under their own names, so a file keeps the statistics of the release that wrote it.
"""

from typing import Any

from chaostat.analysis.cleaning import SetAside
from chaostat.analysis.record import (
    AnalysisRecord,
    OrdinalSummary,
    PlanePoint,
    Recurrences,
    Regime,
    RuleSummary,
    Source,
)
from chaostat.measures.dimension.estimate import DimensionRecord
from chaostat.measures.lyapunov.divergence import DivergenceRecord
from chaostat.measures.lyapunov.estimate import LyapunovRecord
from chaostat.profile.states import Pace, Reconstruction
from chaostat.resampling.dynamics.shadowing import ShadowingRecord
from chaostat.resampling.records import Comparison, Diagnostics, Interval

FORMAT = "chaostat analysis"
FORMAT_VERSION = 3

_VERSION_1 = {
    AnalysisRecord: """verdict evidence entropy lyapunov correlation_dimension ordinal lyapunov_fit
        dimension_fit diagnostics refusal name length gaps dt time_unit notes seed version excerpt
        resampled_excerpt plot_delay""",
    Interval: "value low high standard_error confidence_level method distribution failures note",
    OrdinalSummary: """dim delay ties tied_share patterns rules position references lower_bound
        upper_bound""",
    RuleSummary: "ties entropy probabilities",
    PlanePoint: "name entropy complexity",
    LyapunovRecord: """value reason method dt dim delay theiler curve fit curve_slope regular
        standard_error systematic_error reconstruction noise samples subsampled""",
    DivergenceRecord: "steps values counts method dim delay theiler radius",
    DimensionRecord: """value reason method dim delay theiler metric radii sums fit slope takens
        saturation systematic_error reconstruction samples subsampled""",
    Reconstruction: "pace dim delay components",
    Pace: "flow cycle up down",
    Diagnostics: """model dim delay neighbors units prediction_error linear_ratio noise
        rounding_step orbits escaped collapsed copied comparisons shadowing""",
    Comparison: "name recording mean sd agrees",
    ShadowingRecord: """brittleness one_step_error distance typical_distance extent noise
        smallest_radius within_extent within_noise within_radius time_rescaled orbits length""",
}
_VERSION_2 = {
    AnalysisRecord: """reason next_steps findings regimes set_aside clean channels envelope missing
        stride excerpt_start peak_pairs recurrences source""",
    Diagnostics: "driving_noise",
    LyapunovRecord: "correction",
    Recurrences: "states step pairs",
    Regime: "start stop verdict lyapunov reason",
    SetAside: "kind start stop",
    Source: "file columns unit start stop origin end command",
}
_VERSION_3 = {
    AnalysisRecord: "probabilities contributions",
    LyapunovRecord: "upper_bound",
    Regime: "probabilities",
}
SAVED_FIELDS: dict[type, dict[str, str]] = {
    record: {
        entry.rpartition("=")[2]: entry.partition("=")[0]
        for version in (_VERSION_1, _VERSION_2, _VERSION_3)
        for entry in version.get(record, "").split()
    }
    for record in _VERSION_1 | _VERSION_2
}
"""For each record, the saved key of each field."""


def _from_version_1(saved: dict[str, Any]) -> dict[str, Any]:
    """It took every series as one regime, cleaned none, and kept no findings."""
    whole = {key: saved.get(key) for key in ("verdict", "lyapunov")}
    columns = [saved["column"]] if "column" in saved else []
    return saved | {
        "regimes": [whole | {"start": 0, "stop": saved.get("length"), "reason": ""}],
        "source": {"file": saved.get("file"), "columns": columns},
        "clean": False,
    }


def _from_version_2(saved: dict[str, Any]) -> dict[str, Any]:
    """It had no probabilities. Its findings are kept, and the report reads one under a new name."""
    if not isinstance(findings := saved.get("findings"), dict):
        return saved
    return saved | {"findings": findings | {"harmonic_period": findings.get("rhythm_period")}}


MIGRATIONS = {1: _from_version_1, 2: _from_version_2}
"""From each older version to the next."""
