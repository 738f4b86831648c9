"""A distribution of patterns that was worked out elsewhere."""

import numpy as np

from chaostat._core.arrays import Array, Ints
from chaostat._core.errors import InputError
from chaostat.ordinal.measures.distribution import Distribution
from chaostat.ordinal.patterns import alphabet
from chaostat.ordinal.patterns.codes import LARGEST_DIM
from chaostat.ordinal.patterns.windows import row_codes

_PRINTING_ERROR = 0.02
"""How far from 1 the sum of a printed table of probabilities may be."""


def given_distribution(p: Array, patterns: Array | None, ties: str, labels: str) -> Distribution:
    """`p` holds probabilities or counts: of `patterns`, or else of the whole alphabet."""
    if not (np.isfinite(p).all() and (p >= 0).all() and p.any()):
        raise InputError("The probabilities must be finite, none negative, and not all zero.")
    weights = p.astype(np.float64)
    are_counts = weights.sum() > 1 and (weights % 1 == 0).all()
    if not are_counts and abs(weights.sum() - 1) > _PRINTING_ERROR:
        raise InputError(f"The probabilities sum to {weights.sum():g}, not 1, and are not counts.")
    rows = _whole_alphabet(p.size, ties) if patterns is None else patterns
    if rows.ndim != 2 or len(rows) != p.size or not 2 <= rows.shape[1] <= LARGEST_DIM:
        raise InputError(
            f"patterns needs a row of 2 to {LARGEST_DIM} numbers for each of the {p.size:,} "
            f"probabilities, not shape {rows.shape}."
        )
    labels = alphabet.labels_for(ties, labels)
    symbols, first = np.unique(_symbols(rows, ties, labels), return_index=True)
    if first.size < p.size:
        raise InputError("A pattern is listed twice.")
    kept, windows = weights[first] > 0, round(weights.sum()) if are_counts else 0
    return Distribution(
        rows.shape[1], 1, ties, labels, symbols[kept], weights[first][kept], windows, 0
    )


def _whole_alphabet(size: int, ties: str) -> Array:
    for dim in range(2, LARGEST_DIM + 1):
        if alphabet.alphabet_size(dim, ties) == size:
            return alphabet.all_patterns(dim, ties)
    sizes = ", ".join(str(alphabet.alphabet_size(dim, ties)) for dim in (3, 4, 5))
    raise InputError(
        f"{size:,} probabilities are no whole alphabet: under ties={ties!r} that has {sizes}, ... "
        "patterns. List those that do not occur as zeros, or pass patterns as well."
    )


def _symbols(rows: Array, ties: str, labels: str) -> Ints:
    """Undo `alphabet.written`, by coding a window that has each pattern."""
    dim = rows.shape[1]
    if ties == "bian":
        symbols = alphabet.sort_keys(rows).view(np.int64)
    else:
        windows = rows if ties == "distinct" else rows.argsort(axis=1)
        is_inverse = ties != "distinct" and labels == "rank"
        symbols = row_codes(windows.argsort(axis=1) if is_inverse else windows)
    wrong = (alphabet.written(symbols, dim, ties, labels) != rows).any(axis=1)
    if wrong.any():
        raise InputError(
            f"{rows[wrong.argmax()].tolist()} is no pattern under ties={ties!r}, counted from 0."
        )
    return symbols
