"""An estimator applied to whatever the user holds: one series, a batch, labelled or lazy."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from chaostat._core.arrays import Array
from chaostat._core.errors import InputError, warn
from chaostat._core.options import one_of
from chaostat._core.threads import worker_count
from chaostat.adapters.batch import Batch
from chaostat.adapters.dispatch import along_time, stacked
from chaostat.adapters.measure import Measure
from chaostat.measures.estimator import Estimator, Fields
from chaostat.recording.series import NAN_POLICIES, as_numbers

type Axis = int | str | None


def number(
    estimator: Estimator,
    x: Any,
    axis: Axis,
    window: int | None,
    step: int | None,
    nan_policy: str,
    workers: int | None,
    y: Any = None,
) -> Any:
    """The estimator's value: a float for one series, and otherwise an array labelled as `x` is."""
    found = fields(estimator, x, axis, window, step, nan_policy, workers, y)
    if found.get("reason"):
        warn(f"The result is NaN. {found['reason']}")
    return found["value"]


def fields(
    estimator: Estimator,
    x: Any,
    axis: Axis,
    window: int | None,
    step: int | None,
    nan_policy: str,
    workers: int | None,
    y: Any = None,
) -> Fields:
    """The estimator's outputs by name. One series in memory also gets its curves and reason."""
    one_of("nan_policy", nan_policy, NAN_POLICIES)
    if workers is not None:
        worker_count(workers)
    if type(x) is np.ndarray and x.ndim == 1 and axis is window is step is y is None:
        return estimator.describe(as_numbers(x), nan_policy=nan_policy, workers=workers)
    return _of_container(Batch.checked([estimator], window, step, nan_policy, workers), x, axis, y)


def curve(found: Fields, estimator: Estimator, name: str, keys: Sequence[Any]) -> Fields:
    """Gather the outputs after the first as "values", along a last axis that `keys` label."""
    rest, points = dict(found), estimator.outputs[1:]
    return {"values": stacked([rest.pop(point) for point in points], name, keys, last=True)} | rest


def _of_container(batch: Batch, x: Any, axis: Axis, y: Any) -> Fields:
    (estimator,), described = batch.estimators, []
    partners = None if y is None else _arrays_of(y, axis)
    tables: list[Any] = []

    def measure_all(values: Any) -> Any:
        arrays = [values] if partners is None else _paired(values, next(partners, None), batch)
        if not all(isinstance(array, np.ndarray) for array in arrays):
            return _lazy(batch, arrays)
        if batch.window is not None or arrays[0].ndim > 1:
            return batch.outputs(*arrays)
        described.append(
            estimator.describe(*arrays, nan_policy=batch.nan_policy, workers=batch.workers)
        )
        return np.array([described[-1][name] for name in estimator.outputs])

    def picker(output: int) -> Callable[[Any], Any]:
        """The container is walked once for each output, and its arrays measured the first time."""
        turns = itertools.count()

        def pick(values: Any) -> Any:
            if (turn := next(turns)) == len(tables):
                tables.append(measure_all(values))
            table = tables[turn]
            return (
                table.item(output)
                if type(table) is np.ndarray and table.ndim == 1
                else table[..., output]
            )

        return pick

    found = {}
    for output, name in enumerate(estimator.outputs):
        label = estimator.label if name == "value" else name
        found[name] = along_time(x, Measure(label, picker(output), batch.window, batch.step), axis)
    if len(described) == len(tables) == 1:
        return {**described[0], **found}
    if reasons := [each["reason"] for each in described if each.get("reason")]:
        warn(f"{len(reasons):,} of {len(tables):,} variables give NaN. {reasons[0]}")
    return found


def _lazy(batch: Batch, arrays: Sequence[Any]) -> Any:
    from chaostat.adapters.lazy import on_dask, piece_by_piece

    (estimator,) = batch.estimators
    piecewise = estimator.piecewise(batch.nan_policy, batch.workers)
    if piecewise is not None and batch.window is None and arrays[0].numblocks[-1] > 1:
        return piece_by_piece(arrays[0], piecewise)[..., None]
    return on_dask(batch.outputs, batch, len(estimator.outputs), *arrays)


def _arrays_of(y: Any, axis: Axis) -> Iterator[Any]:
    """The arrays that a container holds, with time last. A lone series needs no axis."""
    arrays = []

    def keep(values: Any) -> Array:
        arrays.append(values)
        return np.zeros(values.shape[:-1])

    along_time(y, Measure("y", keep), None if np.ndim(y) == 1 else axis)
    return itertools.cycle(arrays) if len(arrays) == 1 else iter(arrays)


def _paired(x: Any, y: Any, batch: Batch) -> list[Any]:
    if y is None:
        raise InputError("y has fewer variables than x. Pass one series, or one for each.")
    is_lone = x.ndim == y.ndim == 1 and batch.window is None
    if y.shape == x.shape or (is_lone and type(x) is type(y) is np.ndarray):
        return [x, y]
    if y.shape == x.shape[-1:]:
        return [x, np.broadcast_to(y, x.shape)]
    raise InputError(
        f"With time last, x has shape {x.shape} and y has shape {y.shape}. Pass the same shape, "
        "or one series y as long as those of x."
    )
