"""Tests for serial dependence and for a difference between two series."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from chaostat._core.arrays import Array, Floats
from chaostat._core.errors import InputError
from chaostat._core.streams import Seed, generator, spawn_seeds
from chaostat._core.threads import run_all, spans, workers_for
from chaostat.ordinal.inference.blocks import block_number, count_blocks, selector
from chaostat.ordinal.measures.estimate import checked_counts, distribution
from chaostat.ordinal.measures.functionals import jensen_shannon
from chaostat.ordinal.patterns.counts import Counts, count_windows, merged
from chaostat.ordinal.patterns.windows import PIECE, readable, window_count, window_offsets
from chaostat.ordinal.ties.rules import weigher
from chaostat.recording.shuffling import shuffled
from chaostat.recording.ties import find_ties

_BLOCKS_OF_THE_SHORTER, _MOST_BLOCKS = 16, 1024


@dataclass(frozen=True, repr=False)
class OrdinalTest:
    statistic: float
    pvalue: float
    method: str
    n_resamples: int
    dim: int
    delay: int

    def __repr__(self) -> str:
        return (
            f"{self.method}: p = {self.pvalue:.3g} (statistic {self.statistic:.4g}, "
            f"{self.n_resamples:,} resamples, dim={self.dim}, delay={self.delay})"
        )


def dependence_test(
    x: Array,
    dim: int = 3,
    delay: int = 1,
    *,
    n_resamples: int = 199,
    nan_policy: str = "omit",
    rng: Seed = None,
    workers: int | None = None,
) -> OrdinalTest:
    """Null hypothesis: every order of the values is as likely as the one observed.

    Each series is compared with the pool of all of them, itself included, so the test is exact.
    """
    offsets = window_offsets(dim, delay)
    observed, values = checked_counts(x, offsets, nan_policy, workers), readable(x)
    batches = spans(n_resamples, PIECE // x.size + 1)  # A seed costs more than a short shuffle.

    def count(job: tuple[tuple[int, int], Seed]) -> list[Counts]:
        draws = generator(job[1])
        return [count_windows(shuffled(values, draws), offsets, 1) for _ in range(*job[0])]

    jobs = list(zip(batches, spawn_seeds(rng, len(batches)), strict=True))
    found = run_all(count, jobs, workers_for(x.size, workers), "Shuffles")
    samples = [observed, *itertools.chain.from_iterable(found)]
    pool = merged(samples)
    expected = pool.counts / len(samples)
    statistics = [
        2 * (s.counts * np.log(s.counts / expected[np.searchsorted(pool.codes, s.codes)])).sum()
        for s in samples
    ]
    return _ranked(statistics, "Test for serial dependence", dim, delay)


def difference_test(
    x: Array,
    y: Array,
    dim: int,
    delay: int,
    ties: str,
    *,
    n_resamples: int,
    nan_policy: str,
    rng: Seed,
    workers: int | None,
) -> OrdinalTest:
    """Null hypothesis: both series come from one process. Blocks of patterns change sides."""
    if ties == "auto":
        # Blocks can change sides only under a rule that is the same for both. Of those, the even
        # spread is moved least by how coarsely each was rounded.
        ties = "distinct" if find_ties(x).real or find_ties(y).real else "random"
    offsets = window_offsets(dim, delay)
    windows = [window_count(series.size, offsets) for series in (x, y)]
    fewest = block_number(min(x.size, y.size), dim, delay, _BLOCKS_OF_THE_SHORTER)
    blocks: list[Counts] = []
    sides: list[float] = []
    for side, series in enumerate((x, y)):
        whole = distribution(series, dim, delay, ties, nan_policy=nan_policy, workers=workers)
        number = min(round(fewest * windows[side] / min(windows)), _MOST_BLOCKS)
        if number == _MOST_BLOCKS:  # Blocks must be alike in length, so leave the rest unread.
            series = series[: number * min(windows) // fewest + offsets[-1]]
        kept = [block for block in count_blocks(series, whole, number, workers) if block.codes.size]
        blocks, sides = blocks + kept, sides + [float(side)] * len(kept)
    total, select = selector(blocks)
    weigh = weigher(total, ties)

    def divergence(marks: Floats) -> float:
        part = select(marks)
        return jensen_shannon(np.array([weigh(part), weigh(total.counts - part)]))

    draws, marks = generator(rng), np.array(sides)
    statistics = [divergence(marks)] + [
        divergence(draws.permutation(marks)) for _ in range(n_resamples)
    ]
    if np.isnan(statistics).any():
        raise InputError(f'ties="{ties}" leaves too few windows to compare the series.')
    return _ranked(statistics, "Test for a difference", dim, delay)


def _ranked(statistics: Sequence[float], method: str, dim: int, delay: int) -> OrdinalTest:
    """The first statistic is the observed one. Any equal to it within rounding count too."""
    observed = float(statistics[0])
    pvalue = np.mean(np.array(statistics) >= observed - 1e-10 * abs(observed) - 1e-14)
    return OrdinalTest(observed, float(pvalue), method, len(statistics) - 1, int(dim), int(delay))
