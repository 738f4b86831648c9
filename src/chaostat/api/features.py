"""Many measures of many series, as one table."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from chaostat._core.arrays import Array
from chaostat._core.errors import InputError, InputTypeError, warn
from chaostat._core.options import one_of
from chaostat.adapters.apply import Axis
from chaostat.adapters.batch import Batch
from chaostat.adapters.tidy import tidy_table
from chaostat.api.registry import registrations
from chaostat.measures.epochs import check_rounding
from chaostat.measures.estimator import Estimator

type Measures = str | Sequence[str] | Mapping[str, Mapping[str, Any]] | None


def features(
    x: Any,
    measures: Measures = None,
    *,
    rounding: str = "auto",
    axis: Axis = None,
    window: int | None = None,
    step: int | None = None,
    nan_policy: str = "raise",
    workers: int | None = None,
) -> Any:
    """A table with a row for each series or window, and a column for each number.

    `measures` lists functions by name, or maps their names to their options; `"all"` takes every
    one, and the default the quick ones. The first columns say which series and window a row is
    about, and the last gives the reasons for any NaN. The table is pandas' if `x` comes from
    pandas, xarray or MNE, and otherwise Polars'. A Dask array is computed.

    >>> import chaostat as cs
    >>> x = [cs.systems.logistic(2000), cs.systems.white_noise(2000, rng=0)]
    >>> table = cs.features(x, {"sample_entropy": {"tolerance": 0.15}, "dfa": {}})
    >>> table.columns
    ['series', 'sample_entropy', 'dfa', 'dfa_alpha1', 'dfa_alpha2', 'reason']
    >>> table["sample_entropy"].round(1).to_list()
    [0.6, 2.5]
    """
    chosen = estimators_for(measures, rounding=check_rounding(rounding))
    batch = Batch.checked(list(chosen.values()), window, step, nan_policy, workers)
    table = tidy_table(x, axis, batch, partial(feature_columns, chosen, batch))
    warn_of_reasons(table["reason"].to_list())
    return table


def estimators_for(measures: Measures, **shared: Any) -> dict[str, Estimator]:
    """`shared` options go to the measures that take them."""
    known = registrations()
    if measures is None or (isinstance(measures, str) and measures == "all"):
        measures = [name for name, each in known.items() if each.default or measures]
    names = [measures] if isinstance(measures, str) else list(measures)
    if not names:
        raise InputError("Give at least one measure.")
    chosen = {}
    for name in names:
        options = measures[name] if isinstance(measures, Mapping) else {}
        if not isinstance(options, Mapping):
            raise InputTypeError(f"The options of {name} must be a dict, not {options!r}.")
        chosen[name] = known[one_of("A measure", name, known)].estimator(options, **shared)
    return chosen


def column_names(chosen: Mapping[str, Estimator]) -> list[str]:
    return [
        name if output == "value" else f"{name}_{output}"
        for name, estimator in chosen.items()
        for output in estimator.outputs
    ]


def feature_columns(chosen: Mapping[str, Estimator], batch: Batch, values: Any) -> dict[str, Array]:
    """The numbers and then the reasons, for a NumPy or Dask array with time last."""
    names = column_names(chosen)
    if isinstance(values, np.ndarray):
        numbers, reasons = _measured(chosen, batch, values)
    else:
        from chaostat.adapters.lazy import on_dask

        lazy = on_dask(partial(_cells, chosen, batch), batch, len(names) + 1, values, dtype=object)
        cells = lazy.compute().reshape(-1, len(names) + 1)
        numbers, reasons = cells[:, :-1].astype(np.float64), cells[:, -1]
    return dict(zip(names, numbers.T, strict=True)) | {"reason": reasons}


def warn_of_reasons(reasons: Sequence[Any]) -> None:
    if given := [reason for reason in reasons if isinstance(reason, str)]:
        warn(f"{len(given):,} of {len(reasons):,} rows hold a NaN. In the first, {given[0]}")


def _measured(chosen: Mapping[str, Estimator], batch: Batch, values: Array) -> tuple[Array, Array]:
    found, numbers = batch.run(values), []
    causes: dict[int, dict[str, list[str]]] = {}
    for (name, estimator), each in zip(chosen.items(), found, strict=True):
        numbers.append(each.numbers[:, : len(estimator.outputs)])
        for row, reason in each.reasons.items():
            causes.setdefault(row, {}).setdefault(reason, []).append(name)
    reasons = np.full(len(numbers[0]), None)
    for row, named in causes.items():
        reasons[row] = " ".join(f"{', '.join(names)}: {why}" for why, names in named.items())
    return np.hstack(numbers), reasons


def _cells(chosen: Mapping[str, Estimator], batch: Batch, values: Array) -> Array:
    cells = np.column_stack(_measured(chosen, batch, values))
    return cells.reshape(*batch.shape(values), cells.shape[1])
