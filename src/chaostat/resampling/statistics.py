"""Evaluating a user's statistic over replicates of a series."""

import inspect
import itertools
import math
import time
from collections.abc import Callable, Generator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import partial
from numbers import Real
from typing import Any

import numpy as np

from chaostat._core.arrays import Array, Floats
from chaostat._core.errors import InputTypeError, ResamplingError
from chaostat._core.limits import MOST_REPLICATES
from chaostat._core.options import whole_number
from chaostat._core.streams import Seed, spawn_seeds
from chaostat._core.threads import progress, run_all, spans, worker_count
from chaostat.resampling.scheme import Scheme

type Statistic = Callable[[Array], Any]
type Outcome = float | str
"""A replicate's value, or why it has none."""

# Failures are seldom at random, so the survivors of many would be a biased sample.
MOST_FAILED_SHARE = 0.1
# An executor receives the draw and the statistic afresh with each batch.
_EXECUTOR_BATCHES = 64
# Shorter work is mostly Python, and threads would only queue for the interpreter.
_SECONDS_WORTH_A_THREAD = 3e-4


@dataclass(frozen=True)
class Replicates:
    """The statistic of every replicate that has one, in the order of their seeds."""

    values: Floats
    failed: int


def omitting_gaps(statistic: Statistic, series: Array) -> Statistic:
    """Tell a statistic that has a `nan_policy`, as chaostat's and SciPy's do, to skip the gaps."""
    with suppress(TypeError, ValueError):  # Some functions have no signature to read.
        if np.isnan(series).any() and "nan_policy" in inspect.signature(statistic).parameters:
            return partial(statistic, nan_policy="omit")  # type: ignore[call-arg]
    return statistic


def observed_value(statistic: Statistic, series: Array) -> float:
    """Evaluate `statistic` on the recording, where a failure is the user's to see."""
    if not callable(statistic):
        raise InputTypeError(f"statistic must be a function of a series, not {statistic!r}.")
    outcome = _outcome(statistic(series.copy()))
    if isinstance(outcome, str):
        advice = (
            " It must skip the NaN at the gaps, as numpy.nanmean does."
            * np.isnan(series).any().item()
        )
        raise ResamplingError(f"The statistic has no value on the series itself: {outcome}{advice}")
    return outcome


def replicate_statistic(
    draw: Scheme,
    statistic: Statistic,
    count: int,
    *,
    rng: Seed = None,
    workers: int | None = None,
    executor: Any = None,
    label: str = "Replicates",
) -> Replicates:
    """Evaluate `statistic` on `count` replicates, each from its own seed.

    A replicate fails if its draw raises `ResamplingError`, or if the statistic raises or is not
    finite. The numbers are the same for any `workers`, and on an `executor`: any object whose
    `submit` returns futures.
    """
    count = whole_number("The number of replicates", count, most=MOST_REPLICATES)
    seeds = spawn_seeds(rng, count)
    failures = itertools.count(1)

    def noted(outcome: Outcome) -> Outcome:
        """Refuse as soon as too many replicates have failed, sparing the rest of the work."""
        if isinstance(outcome, str) and next(failures) > MOST_FAILED_SHARE * count:
            raise ResamplingError(
                f"More than {MOST_FAILED_SHARE:.0%} of the {count:,} replicates gave no value, so "
                f"the rest would be a biased sample. One of them: {outcome}"
            )
        return outcome

    evaluate = partial(_evaluate, draw, statistic)
    if executor is None:
        outcomes = map_seeds(lambda seed: noted(evaluate(seed)), seeds, workers, label)
    else:
        with closing(map_on_executor(executor, evaluate, seeds, label)) as arriving:
            outcomes = list(map(noted, arriving))
    values = np.array([outcome for outcome in outcomes if not isinstance(outcome, str)])
    return Replicates(values, count - values.size)


def map_seeds(
    task: Callable[[Any], Any], seeds: Sequence[Any], workers: int | None, label: str
) -> list[Any]:
    """Run `task` on each seed, on threads only if the first shows that they would help."""
    worker_count(workers)
    began = time.perf_counter()
    first = task(seeds[0])
    if workers is None and time.perf_counter() - began < _SECONDS_WORTH_A_THREAD:
        workers = 1
    return [first, *run_all(task, seeds[1:], workers, label)]


def map_on_executor[T](
    executor: Any, task: Callable[[Any], T], seeds: Sequence[Any], label: str
) -> Generator[T]:
    if not callable(getattr(executor, "submit", None)):
        raise InputTypeError(
            "executor must have a submit method, as those of concurrent.futures and Dask do, "
            f"not be {executor!r}."
        )
    # Going through run_all keeps the statistic from starting threads of its own.
    futures = [
        executor.submit(run_all, task, seeds[start:stop], 1)
        for start, stop in spans(len(seeds), math.ceil(len(seeds) / _EXECUTOR_BATCHES))
    ]
    try:
        with progress(label, len(futures)) as advance:
            for future in futures:
                yield from future.result()
                advance()
    except BaseException:
        for future in futures:
            future.cancel()
        raise


def _evaluate(draw: Scheme, statistic: Statistic, seed: np.random.SeedSequence) -> Outcome:
    try:
        series = draw(np.random.default_rng(seed))
    except ResamplingError as error:
        return str(error)
    try:
        result = statistic(series)
    except MemoryError:
        raise
    except Exception as error:
        return f"{type(error).__name__}: {error}"
    return _outcome(result)


def _outcome(result: Any) -> Outcome:
    value = getattr(result, "value", result)
    if isinstance(value, np.ndarray | np.generic) and value.size == 1:
        value = value.item()
    if not isinstance(value, Real):
        shape = getattr(value, "shape", None)
        kind = f"an array of shape {shape}" if shape else type(value).__name__
        raise InputTypeError(
            f"The statistic must return one real number, or a result with a .value, not {kind}."
        )
    if math.isfinite(value):
        return float(value)
    return str(getattr(result, "reason", None) or f"it is {value}.")
