"""Running estimators over the series of a plain array, or over their sliding windows."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from chaostat._core.arrays import Array, Floats
from chaostat._core.errors import InputError
from chaostat._core.options import one_of, whole_number
from chaostat._core.threads import run_all, spans, worker_count
from chaostat.measures.epochs import Epochs
from chaostat.measures.estimator import Estimates, Estimator, refuse_gaps, warn_of_unanswered
from chaostat.recording.series import NAN_POLICIES


@dataclass(frozen=True)
class Batch:
    """Estimators, and how to run them. Arrays have time last; a second one holds the partners."""

    estimators: Sequence[Estimator]
    window: int | None
    step: int
    nan_policy: str
    workers: int | None

    @classmethod
    def checked(
        cls,
        estimators: Sequence[Estimator],
        window: int | None,
        step: int | None,
        nan_policy: str,
        workers: int | None,
    ) -> Batch:
        one_of("nan_policy", nan_policy, NAN_POLICIES)
        if workers is not None:
            worker_count(workers)
        if window is not None:
            window = whole_number("window", window, min(each.shortest for each in estimators))
        elif step is not None:
            raise InputError("step moves a sliding window, so it needs window as well.")
        step = 1 if step is None else whole_number("step", step)
        return cls(estimators, window, step, nan_policy, workers)

    def shape(self, values: Array) -> tuple[int, ...]:
        """The shape of the results: the series, and then any windows."""
        *series, length = values.shape
        if self.window is None:
            return tuple(series)
        if self.window > length:
            raise InputError(f"window is {self.window:,}, longer than the series ({length:,}).")
        return *series, (length - self.window) // self.step + 1

    def outputs(self, *arrays: Array) -> Floats:
        """The one estimator's outputs along a last axis, with a single warning for any NaN."""
        (estimator,) = self.estimators
        estimator.check_axis(self.window or arrays[0].shape[-1])
        (found,) = self.run(*arrays)
        shape, width = self.shape(arrays[0]), len(estimator.outputs)
        warn_of_unanswered(found, "series" if self.window is None else "sliding windows", shape)
        return found.numbers[:, :width].reshape(*shape, width)

    def run(self, *arrays: Array) -> list[Estimates]:
        """What each estimator finds, a row for each result in the order of `shape`."""
        if not math.prod(self.shape(arrays[0])):
            return [Estimates(np.empty((0, len(e.outputs))), {}) for e in self.estimators]
        first, is_strict = self.estimators[0], self.nan_policy == "raise"
        if is_strict and first.gap_column is None:
            refuse_gaps(*arrays)
        if self.window is not None and len(self.estimators) == 1 and first.sliding is not None:
            slide, window, (values,) = first.sliding, self.window, arrays
            parts = run_all(
                lambda index: [slide(values[index], window, self.step, self.workers)],
                list(np.ndindex(values.shape[:-1])),
                self.workers,
            )
        else:
            parts = run_all(self._run_block, list(self._blocks(arrays)), self.workers)
        found = [_joined(column) for column in zip(*parts, strict=True)]
        column = first.gap_column
        if is_strict and column is not None and found[0].numbers[:, column].any():
            refuse_gaps(*arrays)
        for estimator, (numbers, _) in zip(self.estimators, found, strict=True):
            estimator.caveats(numbers)
        return found

    def _run_block(self, rows: Sequence[Array]) -> list[Estimates]:
        epochs = Epochs(rows[0], self.workers, *(Epochs(more, self.workers) for more in rows[1:]))
        return [estimator.many(epochs) for estimator in self.estimators]

    def _blocks(self, arrays: Sequence[Array]) -> Iterator[list[Array]]:
        if self.window is not None:
            arrays = [sliding_window_view(a, self.window, -1)[..., :: self.step, :] for a in arrays]
        size = min(each.rows_at_once(arrays[0].shape[-1]) for each in self.estimators)
        for tables in _tables(arrays):
            for span in spans(len(tables[0]), size):
                yield [table[slice(*span)] for table in tables]


def _tables(arrays: Sequence[Array]) -> Iterator[list[Array]]:
    """The series as the rows of as few two-dimensional views as will hold them."""
    try:
        rows = math.prod(arrays[0].shape[:-1])
        tables = [np.reshape(a, (rows, a.shape[-1]), copy=False) for a in arrays]
    except ValueError:  # Flattening would copy the whole array.
        for parts in zip(*arrays, strict=True):
            yield from _tables(parts)
    else:
        yield tables


def _joined(parts: Sequence[Estimates]) -> Estimates:
    if len(parts) == 1:
        return parts[0]
    reasons: dict[int, str] = {}
    before = 0
    for numbers, own in parts:
        reasons |= {before + row: reason for row, reason in own.items()}
        before += len(numbers)
    return Estimates(np.concatenate([part.numbers for part in parts]), reasons)
