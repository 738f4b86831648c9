"""Detrended fluctuation analysis, its multifractal form, and Higuchi's dimension."""

from collections.abc import Sequence
from typing import Any

from chaostat.adapters.apply import Axis, curve, fields, number
from chaostat.api.registry import registered
from chaostat.api.result import Result
from chaostat.measures.scaling import dfa as detrended, multifractal
from chaostat.measures.scaling.higuchi import HiguchiDimension


class DFA(detrended.DFARecord, Result):
    """The exponent of detrended fluctuation analysis, α1 and α2, and the curve behind them."""


class MultifractalDFA(multifractal.MultifractalRecord, Result):
    """The Hurst exponent of each moment. NumPy reads it as the array of its `values`."""


@registered(detrended.DFA, default=True)
def dfa(
    x: Any,
    *,
    scales: Sequence[int] | None = None,
    order: int = 1,
    rounding: str = "auto",
    axis: Axis = None,
    window: int | None = None,
    step: int | None = None,
    nan_policy: str = "raise",
    workers: int | None = None,
) -> DFA:
    """How the running sum's fluctuation about a polynomial of `order` grows with the window.

    `scales` lists the windows' lengths; by default they grow by a fifth, from 4 samples to a tenth
    of the series. `.alpha1` is the slope from 4 to 16 samples, and `.alpha2` from 16 to 64. For a
    batch or sliding windows, each number is an array.

    >>> import chaostat as cs
    >>> round(cs.dfa(cs.systems.random_walk(20_000, rng=0)).value, 1)
    1.5
    """
    estimator = detrended.DFA(scales, order, rounding)
    found = fields(estimator, x, axis, window, step, nan_policy, workers)
    return DFA(**found, order=order, rounding=rounding)


@registered(multifractal.MultifractalDFA)
def multifractal_dfa(
    x: Any,
    *,
    q: Sequence[float] | None = None,
    scales: Sequence[int] | None = None,
    order: int = 1,
    rounding: str = "auto",
    axis: Axis = None,
    window: int | None = None,
    step: int | None = None,
    nan_policy: str = "raise",
    workers: int | None = None,
) -> MultifractalDFA:
    """The exponent h of `dfa` for each moment `q` of the fluctuations, in ascending order of q.

    By default `q` is -5 to 5, and there are 20 scales from 16 samples to a tenth of the series.
    Windows are laid from both ends.

    >>> import chaostat as cs
    >>> cs.multifractal_dfa(cs.systems.white_noise(50_000, rng=0), q=[-2, 2]).values.round(1)
    array([0.5, 0.5])
    """
    estimator = multifractal.MultifractalDFA(q, scales, order, rounding)
    found = curve(
        fields(estimator, x, axis, window, step, nan_policy, workers),
        estimator,
        "q",
        estimator.q.tolist(),
    )
    return MultifractalDFA(**found, q=estimator.q, order=order, rounding=rounding)


@registered(HiguchiDimension, default=True)
def higuchi_dimension(
    x: Any,
    *,
    max_lag: int = 10,
    rounding: str = "auto",
    axis: Axis = None,
    window: int | None = None,
    step: int | None = None,
    nan_policy: str = "raise",
    workers: int | None = None,
) -> Any:
    """The fractal dimension of the series' graph, from its length at strides 1 to `max_lag`.

    It is 1 for a smooth curve and 2 for white noise. Rounding does not bias it, so both settings
    of `rounding` give the textbook's value.

    >>> import chaostat as cs
    >>> round(cs.higuchi_dimension(cs.systems.random_walk(5000, rng=0)), 1)
    1.5
    """
    estimator = HiguchiDimension(max_lag, rounding)
    return number(estimator, x, axis, window, step, nan_policy, workers)
