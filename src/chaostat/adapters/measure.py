"""What the adapters need to know about a measure in order to apply it to any container."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from chaostat._core.arrays import Ints


@dataclass(frozen=True)
class Measure:
    """One number for each series, or for each of its sliding windows."""

    name: str
    compute: Callable[[Any], Any]
    """Map a NumPy or Dask array of shape (..., time) to (...), or to (..., windows)."""
    window: int | None = None
    step: int = 1

    def window_ends(self, length: int) -> Ints:
        """The position of each window's last sample, whose time labels the window."""
        assert self.window is not None
        return np.arange(self.window - 1, length, self.step)
