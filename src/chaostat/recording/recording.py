"""A checked recording: one or more channels, free of units, with their gaps and rounding."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from chaostat._core.arrays import Array, Floats, Ints
from chaostat._core.errors import InputError, LimitError
from chaostat._core.options import whole_number
from chaostat._core.vectors import unbroken_starts
from chaostat.recording.grid import Scaled, unit_scale
from chaostat.recording.series import as_numbers, as_series, find_gaps

MOST_CHANNELS = 16
MOST_COORDINATES = 128
MOST_ENTRIES = 100_000_000
_STRETCHES = 4


@dataclass(frozen=True)
class Recording:
    values: Floats
    """Shape (samples, channels), within [0, 1], with NaN in every channel at a gap."""
    half_extent: float
    """Half of what a distance of 1 is in the recording's units: the whole can overflow."""
    step: float
    """The coarsest rounding step among the channels, or 0 where none shows."""
    readings: Array = field(default_factory=lambda: np.empty(0), repr=False)
    """The checked input, in its own units and type. Edits and excerpts leave it as it was."""
    limits: tuple[float, float] = (0.0, 1.0)
    """What 0 and 1 are in the units of a single channel."""

    @classmethod
    def of_channels(cls, parts: Sequence[Recording], shared_units: bool = False) -> Recording:
        """Channels keep their own scales, unless they have `shared_units`."""
        halves = np.array([part.half_extent for part in parts])
        shares = halves / halves.max() if shared_units else np.ones(len(parts))
        values = np.hstack([part.values for part in parts]) * shares
        values[np.isnan(values).any(axis=1)] = np.nan
        step = max(part.step * share for part, share in zip(parts, shares, strict=True))
        readings = np.column_stack([part.readings for part in parts])
        return cls(values, float(halves.max()) if shared_units else 0.5, float(step), readings)

    @property
    def scaled(self) -> Scaled:
        """The first channel, with what puts its units back."""
        return Scaled(self.values[:, 0], *self.limits, self.step)

    def edited(self, values: Floats) -> Recording:
        """One channel of new `values`, given on this one's scale, with its own range and grid."""
        inner = unit_scale(values)
        low, high = self.scaled.restore(np.array([inner.low, inner.high])).tolist()
        half = self.half_extent * inner.extent
        return Recording(inner.values[:, None], half, inner.step, self.readings, (low, high))

    def between(self, start: int, stop: int) -> Recording:
        return replace(self, values=self.values[start:stop])

    @property
    def channels(self) -> int:
        return self.values.shape[1]

    @property
    def log_extent(self) -> float:
        return float(np.log(self.half_extent) + np.log(2))

    def to_unit[Lengths: (float, Floats)](self, distances: Lengths) -> Lengths:
        with np.errstate(over="ignore"):
            return distances / self.half_extent / 2

    def from_unit[Lengths: (float, Floats)](self, distances: Lengths) -> Lengths:
        with np.errstate(over="ignore"):
            return distances * self.half_extent * 2

    @property
    def present(self) -> int:
        return int(np.count_nonzero(~np.isnan(self.values[:, 0])))

    def count(self, span: int) -> int:
        """How many stretches of `span` samples are free of gaps."""
        return len(unbroken_starts(self.values, span))

    def excerpt(self, most: int) -> Recording:
        """Keep about `most` samples, as a few stretches from all over with gaps between them."""
        if len(self.values) <= most:
            return self
        length = most // _STRETCHES
        starts = np.linspace(0, len(self.values) - length, _STRETCHES).astype(np.int64)
        values = np.vstack([self.values[start : start + length] for start in starts])
        values[length::length] = np.nan
        return replace(self, values=values)

    def rows(self, dim: int, delay: int, ahead: int = 0, theiler: int = 0) -> Ints:
        """The delay vectors that can be followed for `ahead` steps. Two must lie apart in time."""
        whole_number("dim times the number of channels", dim * self.channels, most=MOST_COORDINATES)
        span = (dim - 1) * delay + 1 + ahead
        rows = unbroken_starts(self.values, span)
        if not len(rows) or rows[-1] - rows[0] <= theiler:
            raise InputError(
                f"The series is too short for dim={dim}, delay={delay:,} and theiler={theiler:,}: "
                f"they need two stretches of {span:,} values without gaps, starting more than "
                f"{theiler:,} apart, and it has {len(self.values):,} values in all."
            )
        return rows


def check_entries(vectors: int, coordinates: int) -> None:
    if vectors * coordinates > MOST_ENTRIES:
        raise LimitError(
            f"{vectors:,} vectors of {coordinates} coordinates are past the limit of "
            f"{MOST_ENTRIES:,} entries. Pass a shorter stretch or a lower dimension."
        )


def as_recording(
    x: Any,
    *,
    nan_policy: str = "raise",
    multichannel: bool = False,
    shared_units: bool = False,
    shortest: int = 2,
) -> Recording:
    """Check and scale `x`. Channels are each scaled by their own range, unless `shared_units`."""
    if not multichannel:
        series = as_series(x, nan_policy=nan_policy, shortest=shortest)
        scaled = unit_scale(series)
        half = scaled.high / 2 - scaled.low / 2
        if series.dtype.kind != "f":  # Floats cannot tell large integers apart.
            half = (int(series.max()) - int(series.min())) / 2
        limits = scaled.low, scaled.high
        return Recording(scaled.values[:, None], half, scaled.step, series, limits)
    table = as_numbers(x)
    if table.ndim != 2 or not 0 < table.shape[1] < len(table):
        raise InputError(
            "multichannel=True needs an array of shape (samples, channels), with more samples "
            f"than channels, not one of shape {table.shape}."
        )
    whole_number("The number of channels", table.shape[1], most=MOST_CHANNELS)
    find_gaps(table, nan_policy)
    parts = []
    for number, column in enumerate(table.T):
        try:
            parts.append(as_recording(column, nan_policy=nan_policy, shortest=shortest))
        except InputError as error:
            raise InputError(f"Channel {number}: {error}") from None
    return parts[0] if len(parts) == 1 else Recording.of_channels(parts, shared_units)
