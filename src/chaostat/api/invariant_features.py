"""The exponent and the dimension as measures of `features`, through their public functions."""

from collections.abc import Callable
from typing import Any

from chaostat._core.errors import InputError, LimitError
from chaostat._core.options import number_between
from chaostat.api.embedding import checked_settings
from chaostat.api.invariants import correlation_dimension, lyapunov
from chaostat.api.registry import registered
from chaostat.measures.epochs import Series
from chaostat.measures.estimator import Estimator, Fields, NoEstimateError


class Invariant(Estimator):
    def __init__(self, function: Callable[..., Any], **settings: Any) -> None:
        checked_settings(settings["dim"], settings["delay"], settings["theiler"], None)
        self.function, self.settings = function, settings

    def one(self, series: Series) -> Fields:
        try:
            found = self.function(
                series.raw, nan_policy="omit", workers=series.workers, **self.settings
            )
        except LimitError:
            raise
        except InputError as error:  # The settings are checked, so the series is at fault.
            raise NoEstimateError(str(error)) from None
        return {"value": found.value, "reason": "" if found.value == found.value else found.reason}

    def rows_at_once(self, length: int) -> int:
        return 1


def _exponent(dt: float, dim: int | None, delay: int | None, theiler: int | None) -> Invariant:
    return Invariant(lyapunov, dt=number_between("dt", dt), dim=dim, delay=delay, theiler=theiler)


def _dimension(dim: int | None, delay: int | None, theiler: int | None) -> Invariant:
    return Invariant(correlation_dimension, dim=dim, delay=delay, theiler=theiler)


registered(_exponent, module=__name__)(lyapunov)
registered(_dimension, module=__name__)(correlation_dimension)
