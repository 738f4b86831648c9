"""What `ties="auto"` reports about a series' ties."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from chaostat._core.arrays import Ints


@dataclass(frozen=True, eq=False)
class TieFindings:
    """What the ties of a series are like, and what `ties="auto"` did about them."""

    entropies: tuple[tuple[str, float], ...] = ()
    """The normalised entropy under each named rule that breaks ties and has an answer."""
    mixture: tuple[tuple[str, float], ...] = ()
    """The share of the tied windows that each expert of "auto" placed."""
    step: float = 0.0
    """The rounding step that was found, or 0."""
    find_uncertainty: Callable[[], float] = field(default=float, repr=False)
    flat_bounds: Ints = field(default_factory=lambda: np.empty((0, 2), np.int64))
    """The start and stop of each run of one value that rounding cannot explain."""
    flat_windows: int = 0
    """Windows left out because they touch such a run."""
    dominant_value: float | None = None
    """A value so common that its ties are real, so that "auto" keeps them as symbols."""
    dominant_share: float = 0.0

    @property
    def uncertainty(self) -> float:
        """The sd of the normalised entropy's likely error against the unrounded signal's."""
        return self.find_uncertainty()

    @property
    def flat_runs(self) -> int:
        return len(self.flat_bounds)

    @property
    def flat_samples(self) -> int:
        return int(np.diff(self.flat_bounds).sum())


NO_FINDINGS = TieFindings()
