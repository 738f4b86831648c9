"""Surrogate series, and tests against them."""

from typing import Any

import numpy as np

from chaostat._core.arrays import Array
from chaostat._core.limits import MOST_REPLICATES, ensemble_shape
from chaostat._core.options import one_of, whole_number
from chaostat._core.streams import Seed, generator, spawn_seeds
from chaostat.api.result import Result
from chaostat.recording.series import as_series
from chaostat.resampling.scheme import with_gaps
from chaostat.resampling.statistics import (
    Statistic,
    map_seeds,
    observed_value,
    omitting_gaps,
    replicate_statistic,
)
from chaostat.resampling.surrogates.methods import SHORTEST, check_options, prepare_surrogates
from chaostat.resampling.surrogates.rank_test import (
    ALTERNATIVES,
    SPECTRAL,
    RankTest,
    rank_pvalue,
    spectral_null,
)


class SurrogateTest(RankTest, Result):
    """The result of `surrogate_test`."""


def surrogates(
    x: Any,
    n_surrogates: int = 99,
    *,
    method: str = "latent",
    dim: int | None = None,
    delay: int | None = None,
    rng: Seed = None,
    workers: int | None = None,
) -> Array:
    """Return series that share chosen traits with `x` and are otherwise random, one in each row.

    `method` names the null hypothesis that they stand for:

    - "shuffle": independent values. Keeps the values.
    - "fourier": linear Gaussian noise. Keeps the amplitude spectrum, and returns floats.
    - "aaft": such noise seen through an increasing function. Keeps the values, and the spectrum
      roughly.
    - "iaaft": the same hypothesis. Keeps the values, and the spectrum closely.
    - "latent", the default: the same again. Fits the function and undoes any rounding, draws new
      phases, then puts both back. Returns floats. Of the three, only this holds a test's level on
      smooth series.
    - "pseudo_periodic": a cycle driven by noise. Keeps the shape of the cycles, in an embedding of
      `dim` and `delay` that is chosen unless given. Their phase wanders, so a statistic that looks
      cycles ahead also tells them from a strictly periodic signal.

    >>> import chaostat as cs
    >>> x = cs.systems.henon(500)
    >>> rows = cs.surrogates(x, 3, method="iaaft", rng=0)
    >>> rows.shape, sorted(rows[0]) == sorted(x)
    ((3, 500), True)
    """
    series = as_series(x, shortest=SHORTEST)
    check_options(method, dim, delay)
    seeds = spawn_seeds(rng, ensemble_shape(n_surrogates, series.size)[0])
    draw = prepare_surrogates(series, method, dim=dim, delay=delay, workers=workers)
    dtype = np.float64 if method in ("fourier", "latent") else series.dtype
    rows = np.empty((len(seeds), series.size), dtype)

    def fill(row: int) -> None:
        rows[row] = draw(generator(seeds[row]))

    map_seeds(fill, range(len(rows)), workers, "Surrogates")
    return rows


def surrogate_test(
    x: Any,
    statistic: Statistic,
    n_surrogates: int = 199,
    *,
    method: str = "latent",
    alternative: str = "two-sided",
    nan_policy: str = "raise",
    dim: int | None = None,
    delay: int | None = None,
    rng: Seed = None,
    workers: int | None = None,
    executor: Any = None,
) -> SurrogateTest:
    """Test the null hypothesis of `method` (see `surrogates`) by the rank of a statistic.

    `statistic` takes a series and returns a number, or a result with a `.value`. With
    `alternative="less"` only a value below the surrogates' counts against the hypothesis, and
    with "greater" only one above. An `executor`, such as Dask's, gives the same numbers as threads.

    With `nan_policy="omit"`, each surrogate has NaN where the series has gaps. A statistic with a
    `nan_policy` of its own is told to omit them; any other must skip them itself.

    >>> import chaostat as cs
    >>> x = cs.systems.henon(500)
    >>> cs.surrogate_test(x, cs.permutation_entropy, 99, alternative="less", rng=0).pvalue
    0.01
    """
    series = as_series(x, nan_policy=nan_policy, shortest=SHORTEST)
    check_options(method, dim, delay)
    one_of("alternative", alternative, ALTERNATIVES)
    count, random = whole_number("n_surrogates", n_surrogates, most=MOST_REPLICATES), generator(rng)
    if method in SPECTRAL:
        series, draw = series.astype(np.float64), spectral_null(series, method)
    else:
        draw = prepare_surrogates(series, method, dim=dim, delay=delay, workers=workers)
    draw, statistic = with_gaps(draw, series), omitting_gaps(statistic, series)
    value = observed_value(statistic, series)
    found = replicate_statistic(
        draw, statistic, count, rng=random, workers=workers, executor=executor, label="Surrogates"
    )
    pvalue = rank_pvalue(value, found.values, alternative)
    return SurrogateTest(
        value, pvalue, found.values, found.failed, method, alternative, 0, series.size
    )
