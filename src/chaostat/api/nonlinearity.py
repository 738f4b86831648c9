"""Ready statistics for `surrogate_test`."""

from typing import Any

from chaostat.adapters.apply import Axis, number
from chaostat.api.registry import registered
from chaostat.measures.nonlinearity.irreversibility import Irreversibility
from chaostat.measures.nonlinearity.prediction import PredictionError


@registered(Irreversibility, default=True)
def irreversibility(
    x: Any,
    delay: int = 1,
    *,
    rounding: str = "auto",
    axis: Axis = None,
    window: int | None = None,
    step: int | None = None,
    nan_policy: str = "raise",
    workers: int | None = None,
) -> Any:
    """The mean cube of the increments over `delay` samples, over their mean square to the 3/2.

    It is near 0 if the series looks the same backwards, as any linear Gaussian process does.

    >>> import chaostat as cs
    >>> cs.surrogate_test(cs.systems.henon(1000), cs.irreversibility, 99, rng=0).pvalue
    0.02
    """
    estimator = Irreversibility(delay, rounding)
    return number(estimator, x, axis, window, step, nan_policy, workers)


@registered(PredictionError)
def prediction_error(
    x: Any,
    dim: int = 3,
    delay: int = 1,
    *,
    horizon: int = 1,
    neighbors: int = 5,
    theiler: int | None = None,
    rounding: str = "auto",
    axis: Axis = None,
    window: int | None = None,
    step: int | None = None,
    nan_policy: str = "raise",
    workers: int | None = None,
) -> Any:
    """The root mean square error, in standard deviations, of forecasts `horizon` samples ahead.

    A forecast is the mean future of the nearest `neighbors` states more than `theiler` samples
    away: by default, those that share no sample with the state or its future. Test it with
    `alternative="less"`.

    >>> import chaostat as cs
    >>> cs.prediction_error(cs.systems.henon(2000)) < 0.05
    True
    """
    estimator = PredictionError(dim, delay, horizon, neighbors, theiler, rounding)
    return number(estimator, x, axis, window, step, nan_policy, workers)
