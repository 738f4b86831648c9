"""Delay vectors, and which of them are free of gaps."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from chaostat._core.arrays import Floats, Ints
from chaostat._core.errors import InputError

_RUNS = 4


def delay_vectors(values: Floats, dim: int, delay: int) -> Floats:
    """Return row `t` = `(x[t], x[t + delay], ..., x[t + (dim - 1) * delay])`, oldest first.

    One series gives a read-only view. Channels, shape (n, c), give rows of `dim * c` values.
    """
    span = (dim - 1) * delay + 1
    if span > len(values):
        raise InputError(
            f"The series is too short: one vector of dimension {dim} and delay {delay:,} spans "
            f"{span:,} values, and it has {len(values):,}."
        )
    windows = sliding_window_view(values, span, axis=0)[..., ::delay]
    if values.ndim == 1:
        return windows
    return windows.swapaxes(1, 2).reshape(len(windows), -1)


def unbroken_starts(values: Floats, span: int) -> Ints:
    """Return each `t` for which `values[t : t + span]` exists and touches no gap."""
    count = max(len(values) - span + 1, 0)
    gaps = np.isnan(values) if values.ndim == 1 else np.isnan(values).any(axis=1)
    if not gaps.any():
        return np.arange(count)
    before = np.concatenate(([0], np.cumsum(gaps)))
    return np.flatnonzero(before[span:] == before[:count])


def spread(rows: Ints, most: int) -> Ints:
    """Keep at most `most` of `rows`, spread over them all and in step with no period."""
    if len(rows) <= most:
        return rows
    edges = np.arange(most + 1) * len(rows) // most
    golden = np.arange(most) * 0.6180339887498949 % 1
    return rows[edges[:-1] + (golden * np.diff(edges)).astype(np.int64)]


def runs_of(rows: Ints, most: int) -> Ints:
    """Keep at most `most` of `rows`, as a few unbroken runs from all over them."""
    if len(rows) <= most:
        return rows
    starts = np.linspace(0, len(rows) - most // _RUNS, _RUNS).astype(np.int64)
    return rows[(starts[:, None] + np.arange(most // _RUNS)).ravel()]
