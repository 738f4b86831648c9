"""Series of one length, one a row, and the facts about them that several measures share."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from chaostat._core.arrays import Array, Floats, Ints
from chaostat._core.errors import LimitError
from chaostat._core.jit import kernel
from chaostat._core.options import one_of
from chaostat.measures.steps import rounding_steps
from chaostat.measures.stretches import stretches_of
from chaostat.recording.grid import value_range

ROUNDINGS = ("auto", "ignore")
_LARGEST_EXACT_FLOAT = 2**53
_LARGEST_EXPONENT = 1000


class Scaled(NamedTuple):
    """The rows in units that keep squares from overflowing.

    A unit is a power of two, so a difference is at or within a radius exactly when it was before.
    """

    values: Floats
    """With NaN at the gaps."""
    units: Floats
    means: Floats
    sds: Floats
    present: Ints
    longest: Ints
    """The length of the longest stretch without a gap."""


class Epochs:
    """Each fact is worked out on first use, for all rows at once, and kept."""

    def __init__(
        self, raw: Array, workers: int | None = None, partner: Epochs | None = None
    ) -> None:
        self.raw = raw
        self.workers = workers
        self.partner = partner
        """The second series of each row, for a measure of two."""

    @cached_property
    def scaled(self) -> Scaled:
        rows = self.raw
        is_wide = rows.dtype.kind != "f" and rows.dtype.itemsize == 8 and rows.size
        if is_wide and max(-int(rows.min()), int(rows.max())) > _LARGEST_EXACT_FLOAT:
            # Unsigned subtraction wraps to the exact distance, whatever the sign.
            rows = rows.astype(np.uint64) - rows.min(axis=1, keepdims=True).astype(np.uint64)
        values = np.array(rows, np.float64, order="C")
        facts, counts = np.empty((3, len(rows))), np.empty((2, len(rows)), np.int64)
        _scale(values, facts, counts)
        return Scaled(values, facts[0], facts[1], facts[2], counts[0], counts[1])

    @cached_property
    def order(self) -> Ints:
        """What sorts each row, with its gaps last."""
        return self.scaled.values.argsort(axis=1)

    @cached_property
    def _steps(self) -> Floats:
        return rounding_steps(self.scaled.values)

    def steps(self, rounding: str) -> Floats:
        """The rounding step to correct for in each row, in scaled units, or 0."""
        return self._steps if rounding == "auto" else np.zeros(len(self.raw))

    def unrounded_sds(self, rounding: str) -> Floats:
        """The standard deviations without the variance that rounding adds, by Sheppard's rule."""
        return self._unrounded_sds if rounding == "auto" else self.scaled.sds

    @cached_property
    def _unrounded_sds(self) -> Floats:
        variances = self.scaled.sds**2
        return np.sqrt(np.maximum(variances - self._steps**2 / 12, variances / 2))

    def check_length(self, most: int) -> None:
        length = max(each.raw.shape[1] for each in (self, self.partner or self))
        if length > most:
            raise LimitError(
                f"The series has {length:,} values, past this measure's limit of {most:,}: its "
                "time grows with the square of the length. Pass a stretch, or window=."
            )

    def unusable(self, shortest: int) -> dict[int, str]:
        """The rows that are flat, or lack `shortest` values in a row, each with the reason."""
        scaled = self.scaled
        reasons = {} if self.partner is None else self.partner.unusable(shortest)
        for row, (longest, sd) in enumerate(
            zip(scaled.longest.tolist(), scaled.sds.tolist(), strict=True)
        ):
            if longest >= shortest and sd:
                continue
            if longest >= shortest:
                reasons[row] = "The series is constant: nothing varies."
            elif self.raw.shape[1] < shortest:
                reasons[row] = (
                    f"The series is too short: it has {self.raw.shape[1]:,} values along the axis "
                    f"taken for time, and {shortest:,} are needed."
                )
            else:
                reasons[row] = (
                    f"The series is too short between gaps: it needs {shortest:,} values in a row."
                )
        return reasons


@dataclass(frozen=True)
class Series:
    """One row of `epochs`."""

    epochs: Epochs
    row: int = 0

    @property
    def raw(self) -> Array:
        return self.epochs.raw[self.row]

    @property
    def values(self) -> Floats:
        return self.epochs.scaled.values[self.row]

    @property
    def unit(self) -> float:
        return self.epochs.scaled.units.item(self.row)

    @property
    def mean(self) -> float:
        return self.epochs.scaled.means.item(self.row)

    @property
    def order(self) -> Ints:
        return self.epochs.order[self.row]

    @property
    def workers(self) -> int | None:
        return self.epochs.workers

    @property
    def partner(self) -> Series:
        assert self.epochs.partner is not None
        return Series(self.epochs.partner, self.row)

    @property
    def and_partner(self) -> list[Series]:
        return [self] if self.epochs.partner is None else [self, self.partner]

    def common_scale(self, each: Series, rounding: str, standardise: bool) -> tuple[float, float]:
        """The centre and the factor that standardise `each`, or give it this series' units."""
        return (each.mean, 1 / each.sd(rounding)) if standardise else (0.0, each.unit / self.unit)

    def step(self, rounding: str) -> float:
        return self.epochs.steps(rounding).item(self.row)

    def sd(self, rounding: str) -> float:
        return self.epochs.unrounded_sds(rounding).item(self.row)


def check_rounding(rounding: object) -> str:
    return one_of("rounding", rounding, ROUNDINGS)


@kernel
def _scale(values: Floats, facts: Floats, counts: Ints) -> None:
    for row in range(len(values)):
        x = values[row]
        low, high = value_range(x)
        exponent = math.frexp(high / 2 - low / 2)[1] if low < high else 0
        shrink = math.ldexp(1.0, -min(max(exponent, -_LARGEST_EXPONENT), _LARGEST_EXPONENT))
        for t in range(x.size):
            x[t] = x[t] * shrink + (x[t] - x[t])  # NaN at an infinity.
        stretches, present, longest, total, squares = stretches_of(x), 0, 0, 0.0, 0.0
        for start, stop in stretches:
            present, longest = present + stop - start, max(longest, stop - start)
            total += _sums(x[start:stop], low * shrink)[0]
        mean = low * shrink + total / present
        for start, stop in stretches:
            squares += _sums(x[start:stop], mean)[1]
        facts[0, row], facts[1, row] = 1 / shrink, mean
        facts[2, row] = math.sqrt(squares / present) if low < high else 0.0
        counts[0, row], counts[1, row] = present, longest


@kernel(_nrt=False, fastmath=True)
def _sums(x: Floats, centre: float) -> tuple[float, float]:
    total = squares = 0.0
    for t in range(x.size):
        total += x[t] - centre
        squares += (x[t] - centre) ** 2
    return total, squares
