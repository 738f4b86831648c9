"""The protocol that every measure follows: series in, numbers out.

An estimator holds checked settings and knows nothing of axes, windows, labels or files.
"""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from chaostat._core.arrays import Array, Floats
from chaostat._core.errors import warn
from chaostat.measures.epochs import Epochs, Series
from chaostat.recording.series import refuse_gap

type Fields = Mapping[str, Any]

# A block of rows, and what is worked out about it, should stay in a core's cache.
_VALUES_A_BLOCK = 2**16


class NoEstimateError(Exception):
    """This series has no honest value. The message is the reason that the user reads."""


class Estimates(NamedTuple):
    numbers: Floats
    """A row for each series: the outputs, and then whatever else `Estimator.caveats` reads."""
    reasons: dict[int, str]
    """Why a row holds NaN."""


class Piecewise(NamedTuple):
    """How to measure series that are too long to hold at once. The functions must pickle."""

    passes: int
    tally: Callable[[Array, int, Any], Any]
    """Summarise a chunk of time, given where it starts and the last pass's summary or None."""
    merge: Callable[[Sequence[Any]], Any]
    """Combine the summaries of consecutive chunks into one."""
    finish: Callable[[Any], Any]
    """Turn the last pass's summary into the result."""


class Estimator:
    """Define `one`. Define `many` as well, or instead, where a batch can be done faster."""

    label: str = "value"
    """What labelled results are named."""
    outputs: tuple[str, ...] = ("value",)
    shortest: int = 2
    """The fewest values in a row that can give a number. Flat or shorter series never arrive."""
    gap_column: int | None = None
    """Where the numbers count gaps, if they do: that spares a separate search for them."""
    sliding: Callable[[Array, int, int, int | None], Estimates] | None = None
    """Given one series, a window, a step and the workers: for windows that can share work."""

    def one(self, series: Series) -> Fields:
        """The outputs by name, with any curves and a "reason" for those that are NaN."""
        found = self.many(series.epochs)
        numbers = dict(zip(self.outputs, found.numbers[series.row].tolist(), strict=False))
        return numbers | {"reason": found.reasons.get(series.row, "")}

    def many(self, epochs: Epochs) -> Estimates:
        numbers = np.full((len(epochs.raw), len(self.outputs)), np.nan)
        reasons = epochs.unusable(self.shortest)
        for row in range(len(numbers)):
            if row not in reasons:
                fields = self._attempt(Series(epochs, row))
                numbers[row] = [fields[name] for name in self.outputs]
                if fields.get("reason"):
                    reasons[row] = fields["reason"]
        return Estimates(numbers, reasons)

    def describe(
        self,
        values: Array,
        partner: Array | None = None,
        *,
        nan_policy: str = "omit",
        workers: int | None = None,
    ) -> Fields:
        """Everything about one series, a plain array."""
        epochs = Epochs(
            values[None], workers, None if partner is None else Epochs(partner[None], workers)
        )
        if nan_policy == "raise" and (
            partner is not None or epochs.scaled.present[0] < values.size
        ):
            refuse_gaps(values, *(() if partner is None else (partner,)))
        if reasons := epochs.unusable(self.shortest):
            return self._unanswered(reasons[0])
        return self._attempt(Series(epochs))

    def piecewise(self, nan_policy: str, workers: int | None) -> Piecewise | None:
        """How to measure a series chunk by chunk. None has it gathered first."""
        return None

    def check_axis(self, length: int) -> None:
        """Refuse a batch of this length outright, where NaN for every series would be no use."""

    def rows_at_once(self, length: int) -> int:
        return max(_VALUES_A_BLOCK // max(length, 1), 1)

    def caveats(self, numbers: Floats) -> None:
        """Warn, once for a whole call, of what the numbers show."""

    def _attempt(self, series: Series) -> Fields:
        try:
            return self.one(series)
        except NoEstimateError as error:
            return self._unanswered(str(error))

    def _unanswered(self, reason: str) -> Fields:
        return dict.fromkeys(self.outputs, np.nan) | {"reason": reason}


def refuse_gaps(*arrays: Array) -> None:
    """Name the first gap. In a batch, a series with no values at all is empty, not gappy."""
    for values in arrays:
        if values.dtype.kind != "f" or (finite := np.isfinite(values)).all():
            continue
        if values.ndim == 1:
            refuse_gap(int(finite.argmin()))
        for index in np.argwhere(finite.any(axis=-1) & ~finite.all(axis=-1))[:1].tolist():
            refuse_gap((*index, int(finite[*index].argmin())))


def warn_of_unanswered(found: Estimates, noun: str, shape: tuple[int, ...]) -> None:
    if found.reasons:
        reason = Counter(found.reasons.values()).most_common(1)[0][0]
        some = f"{len(found.reasons):,} of {len(found.numbers):,} {noun} give NaN."
        warn(f"{some if shape else 'The result is NaN.'} {reason}")
