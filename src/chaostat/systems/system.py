"""The description of one test system."""

from collections.abc import Mapping
from dataclasses import dataclass, field

KINDS = ("map", "flow", "noise", "regular")


@dataclass(frozen=True)
class System:
    name: str
    kind: str = field(kw_only=True)
    equations: tuple[str, ...]
    """The next value (maps) or the rate of change (flows) of x, y, z and w in turn."""
    parameters: Mapping[str, float | tuple[float, ...]] = field(default_factory=dict)
    start: tuple[float, ...] = ()
    published_lyapunov: float | None = None
    published_correlation_dimension: float | None = None
    cycle: float | None = None
    """The typical time of one oscillation, in continuous time."""
    moduli: tuple[float, ...] = ()
    """What each coordinate is reduced by after a step; 0 leaves it alone."""
    conservative: bool = False
