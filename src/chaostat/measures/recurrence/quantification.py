"""Recurrence quantification (Webber and Zbilut 1994; Marwan et al. 2007), of one series or two."""

import math
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from chaostat._core.arrays import Floats, Ints
from chaostat._core.errors import InputError, LimitError
from chaostat._core.options import number_between, whole_number
from chaostat.measures.epochs import Series, check_rounding
from chaostat.measures.estimator import Estimator, Fields, NoEstimateError
from chaostat.measures.records import shown
from chaostat.measures.recurrence.matrix import (
    Lines,
    diagonal_lines,
    picture,
    recurrence_matrix,
    vertical_lines,
)
from chaostat.measures.recurrence.radius import pair_total, radius_for
from chaostat.measures.unrounding import extrapolated, paired_replicas, replicas
from chaostat.profile.embedding import choose_embedding
from chaostat.recording.recording import MOST_COORDINATES, as_recording

MOST_VALUES = 1_000_000
MOST_PIXELS = 8192
_FEWEST_STATES = 10
# A replica's rate is within this share of the one that was asked.
_NEAR_ENOUGH = 5e-4
_SHARES = ("determinism", "laminarity")
_MEAN_LENGTHS = ("mean_line", "trapping_time")


class States(NamedTuple):
    """All that a recurrence plot is drawn from. For one series, `y` is `x` itself."""

    x: Floats
    y: Floats
    dim: int
    delay: int
    radius: float
    band: int

    @property
    def shape(self) -> tuple[int, int]:
        reach = (self.dim - 1) * self.delay
        return self.x.size - reach, self.y.size - reach


@dataclass(frozen=True, repr=False, eq=False)
class RecurrenceRecord:
    rate: Any
    determinism: Any
    """The share of recurrences that lie on diagonal lines."""
    laminarity: Any
    """The share that lie on vertical lines."""
    mean_line: Any
    longest_line: Any
    line_entropy: Any
    """The Shannon entropy of the diagonal lines' lengths, in nats."""
    trapping_time: Any
    """The mean length of the vertical lines."""
    longest_vertical: Any
    radius: Any
    """In the units of x."""
    dim: Any
    delay: Any
    theiler: int
    min_length: int
    rounding: str
    line_counts: Ints | None = None
    """How many diagonal lines there are of each length, from 0 on."""
    vertical_counts: Ints | None = None
    states: States | None = field(default=None, repr=False)
    reason: str = ""

    @property
    def value(self) -> Any:
        """The determinism."""
        return self.determinism

    def image(self, pixels: int = 512) -> Floats:
        """The share of recurrent pairs in each pixel. Rows are times of x, and columns of y."""
        if self.states is None:
            raise InputError(self.reason or "A batch keeps no recurrence plot. Pass one series.")
        pixels = whole_number("pixels", pixels, most=MOST_PIXELS)
        return picture(recurrence_matrix(*self.states), self.states.shape[1], pixels)

    def __repr__(self) -> str:
        names = ("rate", *_SHARES, *_MEAN_LENGTHS, "line_entropy", "dim", "delay", "radius")
        return shown(
            "Recurrence", self.reason, **{n.replace("_", " "): getattr(self, n) for n in names}
        )


class Recurrence(Estimator):
    outputs = (
        *("rate", "determinism", "laminarity", "mean_line", "longest_line", "line_entropy"),
        *("trapping_time", "longest_vertical", "radius", "dim", "delay"),
    )

    def __init__(
        self,
        dim: int | None = None,
        delay: int | None = None,
        rate: float = 0.05,
        radius: float | None = None,
        theiler: int = 0,
        min_length: int = 2,
        rounding: str = "auto",
    ) -> None:
        self.dim = None if dim is None else whole_number("dim", dim, most=MOST_COORDINATES)
        self.delay = None if delay is None else whole_number("delay", delay, most=10**9)
        self.rate = number_between("rate", rate, 0, 1)
        self.radius = None if radius is None else number_between("radius", radius)
        self.theiler = whole_number("theiler", theiler, 0, 10**9)
        self.min_length, self.rounding = (
            whole_number("min_length", min_length),
            check_rounding(rounding),
        )
        self.shortest = ((self.dim or 1) - 1) * (self.delay or 1) + self.theiler + _FEWEST_STATES

    def one(self, series: Series) -> Fields:
        series.epochs.check_length(MOST_VALUES)
        dim, delay = self._embedding(series)
        unit = series.unit
        if series.epochs.partner is None:
            pairs = [(values, values) for values in replicas(series, self.rounding)]
        else:
            pairs = paired_replicas(series, self.rounding, self.radius is not None)
            unit *= series.sd(self.rounding) if self.radius is None else 1
        is_exact = not any(each.step(self.rounding) for each in series.and_partner)
        found = [self._quantify(x, y, dim, delay, unit, is_exact, series.workers) for x, y in pairs]
        fields = dict(found[0])
        if len(found) > 1 and all(each["rate"] for each in found):
            fields |= self._without_blur(*found)
        return fields | {"dim": dim, "delay": delay}

    def _embedding(self, series: Series) -> tuple[int, int]:
        dim, delay = self.dim, self.delay or (1 if self.dim == 1 else None)
        if dim is None or delay is None:
            try:
                recording = as_recording(series.raw, nan_policy="omit")
                chosen = choose_embedding(recording, delay=delay, workers=series.workers)
            except LimitError:
                raise
            except InputError as error:
                raise NoEstimateError(f"{error} Pass dim and delay.") from None
            dim, delay = dim or chosen.dim, chosen.delay
        longest = min(each.epochs.scaled.longest[each.row] for each in series.and_partner)
        if longest < (dim - 1) * delay + self.theiler + _FEWEST_STATES:
            raise NoEstimateError(f"The series is too short for dim={dim} and delay={delay:,}.")
        return dim, delay

    def _quantify(
        self,
        x: Floats,
        y: Floats,
        dim: int,
        delay: int,
        unit: float,
        is_exact: bool,
        workers: int | None,
    ) -> dict[str, Any]:
        band = self.theiler and self.theiler + 1
        pairs = pair_total(x, y, dim, delay, band)
        if self.radius is None:
            wanted = int(self.rate * (pairs - 1))
            slack = max(int(x is y), 0 if is_exact else int(_NEAR_ENOUGH * wanted))
            radius = radius_for(x, y, dim, delay, band, wanted, slack, workers)
        else:
            radius = self.radius / unit
        states = States(x, y, dim, delay, radius, band)
        matrix = recurrence_matrix(*states)
        vertical, upper = (
            vertical_lines(matrix, workers),
            diagonal_lines(matrix, int(x is y), workers),
        )
        lower = (
            upper if x is y else diagonal_lines(recurrence_matrix(y, x, *states[2:]), 1, workers)
        )
        counts = np.zeros(max(x.size, y.size) + 2, np.int64)
        for half in (upper, lower):
            counts[: half.counts.size] += half.counts
        diagonal = Lines(upper.points + lower.points, counts)
        fields: dict[str, Any] = {
            "rate": vertical.points / pairs,
            "radius": radius * unit,
            "states": states,
        }
        for lines, names in (
            (diagonal, ("determinism", "mean_line", "longest_line", "line_counts")),
            (vertical, ("laminarity", "trapping_time", "longest_vertical", "vertical_counts")),
        ):
            fields |= dict(zip(names, _summary(lines, self.min_length), strict=True))
        long = counts[self.min_length :][counts[self.min_length :] > 0]
        fields["line_entropy"] = (
            float(long @ np.log(long.sum() / long) / long.sum()) if long.size else math.nan
        )
        if any(math.isnan(fields[name]) for name in _MEAN_LENGTHS):
            fields["reason"] = (
                f"Too few states recur to form both kinds of line, {self.min_length} points long. "
                "Take more values, or a higher rate or radius."
            )
        return fields

    def _without_blur(self, first: Fields, second: Fields) -> Fields:
        def corrected(name: str, low: float, high: float = math.inf, in_logs: bool = True) -> float:
            both = np.array([first[name], second[name]])
            value = (
                math.exp(extrapolated(np.log(both).tolist()))
                if in_logs
                else extrapolated(both.tolist())
            )
            return first[name] if math.isnan(value) else min(max(value, low), high)

        fields = {name: corrected(name, 0.0, 1.0, in_logs=False) for name in _SHARES}
        fields |= {name: corrected(name, float(self.min_length)) for name in _MEAN_LENGTHS}
        fields["line_entropy"] = corrected("line_entropy", 0.0, in_logs=False)
        free = "radius" if self.radius is None else "rate"
        return fields | {free: corrected(free, 0.0, 1.0 if free == "rate" else math.inf)}


def recurrence_of(
    values: Floats, dim: int | None = None, delay: int | None = None
) -> RecurrenceRecord:
    """Of a plain array, whose gaps are NaN, at the default settings."""
    estimator = Recurrence(dim, delay)
    return RecurrenceRecord(
        **estimator.describe(values, workers=1), theiler=0, min_length=2, rounding="auto"
    )


def _summary(lines: Lines, shortest: int) -> tuple[float, float, float, Ints]:
    """The share of points on lines, their mean length, the longest, and the counts up to it."""
    counts = lines.counts[: lines.counts.nonzero()[0].max(initial=0) + 1]
    number, points = (
        int(counts[shortest:].sum()),
        int(counts[shortest:] @ np.arange(shortest, counts.size)),
    )
    share = points / lines.points if lines.points else math.nan
    return share, points / number if number else math.nan, float(counts.size - 1), counts
