"""What the resampler and the bootstrap report."""

import math
from dataclasses import dataclass

from chaostat._core.arrays import Floats
from chaostat.resampling.dynamics.shadowing import ShadowingRecord


@dataclass(frozen=True, eq=False, repr=False)
class Interval:
    """An estimate with its confidence interval. `low` and `high` are NaN where none can be had."""

    value: float
    low: float
    high: float
    standard_error: float
    confidence_level: float
    method: str
    distribution: Floats
    """The statistic on each replicate for which it could be computed."""
    failures: int = 0
    note: str = ""
    """Why this method was chosen, or why there is no interval."""

    def __repr__(self) -> str:
        if self.low == -math.inf:
            return (
                f"at most {self.high:.2g} ({100 * self.confidence_level:g}% bound; {self.method})"
            )
        if not self.low <= self.high:
            return f"{self.value:.4g} (no interval: {self.note})"
        return (
            f"{self.value:.4g} ({100 * self.confidence_level:g}% interval {self.low:.4g} to "
            f"{self.high:.4g}; {self.method})"
        )


@dataclass(frozen=True)
class Comparison:
    """One statistic of the recording, beside its mean and sd over resampled series."""

    name: str
    recording: float
    mean: float
    sd: float
    agrees: bool


@dataclass(frozen=True, repr=False)
class Diagnostics:
    """How a model of the dynamics was chosen, and how well its orbits match the recording."""

    model: str
    dim: int
    delay: int
    neighbors: int | None
    """None for a global model, which has radial basis functions as its `units` instead."""
    units: int | None
    prediction_error: float
    """Held-out error of the model's forecasts, as a share of the recording's sd."""
    linear_ratio: float
    """Held-out nonlinear error over a linear autoregression's. Near 1 means no determinism."""
    noise: float
    """The sd of the observation noise, in the recording's units."""
    rounding_step: float
    """In the recording's units; 0 where none shows."""
    orbits: int
    """Trial orbits behind the comparisons."""
    escaped: int
    collapsed: int
    copied: int
    """Redraws of orbits that left the attractor, fell onto a cycle or replayed the data."""
    comparisons: tuple[Comparison, ...]
    shadowing: ShadowingRecord
    driving_noise: float = 0.0
    """The sd of the noise that drives each step of the model, in the recording's units."""

    def __repr__(self) -> str:
        size = f"{self.neighbors} neighbours" if self.neighbors else f"{self.units} units"
        lines = [
            f"Model: {self.model}, dimension {self.dim}, delay {self.delay}, {size}",
            f"Held-out error: {self.prediction_error:.2%} of the sd; nonlinear forecasts have "
            f"{self.linear_ratio:.2g} of the error of linear ones",
            f"Noise before rounding: {self.noise:.3g}; rounding step: {self.rounding_step:.3g}"
            + f"; driving noise: {self.driving_noise:.3g}" * bool(self.driving_noise),
            f"Redrawn in {self.orbits} trial orbits: {self.escaped} escapes, {self.collapsed} "
            f"collapses, {self.copied} copies of the data",
            f"{'':30}{'recording':>10}{'resampled':>11}{'sd':>10}",
            *(
                f"{c.name:30}{c.recording:10.4g}{c.mean:11.4g}{c.sd:10.2g}"
                + ("" if c.agrees else "  differs")
                for c in self.comparisons
            ),
            str(self.shadowing),
        ]
        return "\n".join(lines)
