"""The thresholds of cleaning and of the search for regimes, and the biases of local estimates.

Each group names the study whose development half set it. Shares of a size are of the series' sd.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Calibration:
    # Error bars of local estimates: studies.invariants and studies.dimensions.
    exponent_bias: float = 0.015
    flow_coarseness: float = 2.0
    map_coarseness: float = 2.2
    """The relative bias is the first, plus these times the distance between neighbours."""
    window_scatter: float = 1.5
    """How far the scatter over three neighbouring windows understates their common error."""
    dimension_bias: tuple[float, float, float] = (0.025, 0.1, 0.7)
    """The dimension's relative bias, as a polynomial in the radius at which it is read."""

    # Blemishes: studies.blemishes.
    sentinel_ranges: float = 3.0
    sentinel_tails: float = 20.0
    """A sentinel lies so many times the rest's range away, and so many times their top tenth."""
    predictable_error: float = 0.35
    spike_sds: float = 5.0
    least_spike: float = 0.25
    foreseen_share: float = 0.25
    """What follows this share of similar states is signal."""
    least_fill: float = 0.1
    fill_excess: float = 3.0
    clipping_excess: float = 5.0
    """Times the count that chance gives."""
    most_clipped: float = 0.3
    hum_prominence: float = 12.0
    hum_locking: float = 0.12
    hum_closeness: float = 0.93
    least_baseline: float = 0.05
    baseline_scatters: float = 1.5

    # Regimes: studies.regimes.
    regime_crossing: float = 0.6
    regime_doubt: float = 0.8
    """Neighbours across a change, over what chance gives, plus this over the root of the cycles."""
    regime_sharpness: float = 0.5
    regime_contrast: float = 1.5
    return_spread: float = 0.72
    return_doubt: float = 2.5
    """A regime drifts if its return spread is under the first less the second over sqrt(cycles)."""
    longest_transient: float = 0.1
    transient_distance: float = 1.5


CALIBRATION = Calibration()
