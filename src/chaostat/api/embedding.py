"""Choosing a dimension, a delay and a Theiler window, and the curves that show them."""

from typing import Any

import numpy as np

from chaostat._core.arrays import Floats
from chaostat._core.errors import InputError
from chaostat._core.options import whole_number
from chaostat._core.threads import worker_count
from chaostat.api.result import Result
from chaostat.profile import embedding as choice, false_neighbors as unfolding, information
from chaostat.recording.recording import MOST_COORDINATES, as_recording

MOST_STEPS = 100_000


class Embedding(choice.EmbeddingRecord, Result):
    """A dimension, delay and Theiler window, with the curves behind them."""


class FalseNeighbors(unfolding.FalseNeighborsRecord, Result):
    """The share of false neighbours, and Cao's two means, at each dimension."""


def choose_embedding(
    x: Any,
    *,
    delay: int | None = None,
    theiler: int | None = None,
    multichannel: bool = False,
    nan_policy: str = "raise",
    workers: int | None = None,
) -> Embedding:
    """Choose the dimension, delay and Theiler window of delay vectors.

    A map gets delay 1. A flow gets the first minimum of its mutual information, at most a quarter
    of a cycle. The dimension is the first that has under 1% of false neighbours, or that predicts
    as well as any.

    >>> import chaostat as cs
    >>> cs.choose_embedding(cs.systems.henon(2000))
    Embedding: dim=2, delay=1, theiler=4, as for a map
    """
    _, delay, theiler = checked_settings(None, delay, theiler, workers)
    signal = as_recording(x, nan_policy=nan_policy, multichannel=multichannel)
    return Embedding.of(
        choice.choose_embedding(signal, delay=delay, theiler=theiler, workers=workers)
    )


def mutual_information(
    x: Any, lags: int = 50, *, bins: int = 16, nan_policy: str = "raise", workers: int | None = None
) -> Floats:
    """The mutual information, in nats, between `x[t]` and `x[t + lag]` for lags 0 to `lags`.

    >>> import chaostat as cs
    >>> cs.mutual_information([0, 1] * 500, 1).round(3)
    array([0.693, 0.693])
    """
    lags = whole_number("lags", lags, 0, MOST_STEPS)
    bins = whole_number("bins", bins, 2, information.MOST_BINS)
    values = as_recording(x, nan_policy=nan_policy).values[:, 0]
    if lags >= len(values) - 1:
        raise InputError(
            f"The series is too short: it has {len(values):,} values, and {lags + 2:,} are "
            f"needed for {lags:,} lags."
        )
    return information.mutual_information(values, np.arange(lags + 1), bins, workers)


def false_neighbors(
    x: Any,
    max_dim: int = 8,
    *,
    delay: int | None = None,
    theiler: int | None = None,
    multichannel: bool = False,
    nan_policy: str = "raise",
    workers: int | None = None,
) -> FalseNeighbors:
    """Test every state's nearest neighbour at dimensions 1 to `max_dim`.

    >>> import chaostat as cs
    >>> cs.false_neighbors(cs.systems.henon(2000), 3).fractions[1:]
    array([0., 0.])
    """
    max_dim = whole_number("max_dim", max_dim, most=MOST_COORDINATES)
    _, delay, theiler = checked_settings(None, delay, theiler, workers)
    signal = as_recording(x, nan_policy=nan_policy, multichannel=multichannel)
    _, delay, theiler = choice.plain_settings(signal, max_dim + 1, delay, theiler, workers)
    return FalseNeighbors.of(
        unfolding.false_neighbors(signal, max_dim, delay, theiler, workers=workers)
    )


def checked_settings(
    dim: int | None, delay: int | None, theiler: int | None, workers: int | None
) -> tuple[int | None, int | None, int | None]:
    worker_count(workers)
    return (
        None if dim is None else whole_number("dim", dim, most=MOST_COORDINATES),
        None if delay is None else whole_number("delay", delay, most=10**9),
        None if theiler is None else whole_number("theiler", theiler, 0, 10**9),
    )
