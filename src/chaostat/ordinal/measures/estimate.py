"""From a series to its distribution under any tie rule."""

import contextlib
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from chaostat._core.arrays import Array, Ints
from chaostat._core.errors import LimitError
from chaostat._core.threads import spans
from chaostat.ordinal.measures.distribution import Distribution
from chaostat.ordinal.patterns.alphabet import labels_for
from chaostat.ordinal.patterns.codes import FLAT
from chaostat.ordinal.patterns.counts import Counts, NoPatternsError, count_windows
from chaostat.ordinal.patterns.windows import PIECE, window_offsets
from chaostat.ordinal.ties.auto import Placement, place_ties
from chaostat.ordinal.ties.rules import LARGEST_TABULATED_DIM, NAMED_RULES, apply_rule
from chaostat.recording.series import refuse_gap
from chaostat.recording.ties import Ties, find_atom


def distribution(
    x: Array,
    dim: int = 3,
    delay: int = 1,
    ties: str = "auto",
    *,
    labels: str = "index",
    nan_policy: str = "omit",
    compare: bool = False,
    keep_atoms: bool = True,
    workers: int | None = None,
) -> Distribution:
    """The distribution of a one-dimensional array. `compare` fills in all its findings.

    "auto" becomes "distinct" on a series with an atom, unless `keep_atoms` is off.
    """
    offsets = window_offsets(dim, delay)
    counts, delay = checked_counts(x, offsets, nan_policy, workers), offsets.item(1)
    if ties != "auto" or not counts.census[1]:
        result = under_rule(counts, delay, ties, labels)
    elif keep_atoms and (found := find_atom(x)):
        result = with_atom(under_rule(counts, delay, "distinct"), found)
    else:
        result = under_auto(place_ties(x, counts, delay), delay, labels)
    return with_comparison(result, counts) if compare else result


def distributions(
    x: Array, dim: int = 3, delay: int = 1, *, workers: int | None = None
) -> dict[str, Distribution]:
    """The distribution under every rule that has an answer, from one count.

    Here "auto" breaks even real ties. Its findings then name the `dominant_value`.
    """
    counts = checked_counts(x, window_offsets(dim, delay), "omit", workers)
    results = {}
    with contextlib.suppress(NoPatternsError):
        placed = under_auto(place_ties(x, counts, delay), delay, "index")
        results["auto"] = with_comparison(with_atom(placed, find_atom(x) or Ties()), counts)
    return results | _under_rules(counts, delay, NAMED_RULES)


def checked_counts(x: Array, offsets: Ints, nan_policy: str, workers: int | None) -> Counts:
    counts = count_windows(x, offsets, workers)
    if counts.skipped and nan_policy == "raise" and (counts.codes.size or np.isfinite(x).any()):
        refuse_gap(first_gap(x) or 0)
    check_varies(counts)
    return counts


def first_gap(x: Array) -> int | None:
    """Search in pieces, since the series may be larger than memory."""
    for first, stop in spans(x.size, PIECE) if x.dtype.kind == "f" else ():
        finite = np.isfinite(x[first:stop])
        if not finite.all():
            return first + int(finite.argmin())
    return None


def check_varies(counts: Counts) -> None:
    if not counts.codes.size:
        raise NoPatternsError("The series holds no window without a missing or infinite value.")
    if counts.codes.size == 1 and counts.codes[0] == FLAT[counts.dim]:
        raise NoPatternsError("The series is constant within every window: it has no patterns.")


def under_rule(
    counts: Counts, delay: int | tuple[int, int], ties: str, labels: str = "index"
) -> Distribution:
    symbols, weights, tied = apply_rule(counts, ties)
    if not symbols.size:
        raise NoPatternsError('Every window has a tie, so ties="complete" leaves none.')
    labels = labels_for(ties, labels)
    return Distribution(
        counts.dim, delay, ties, labels, symbols, weights, counts.windows, tied, counts.skipped
    )


def under_auto(placement: Placement, delay: int, labels: str) -> Distribution:
    kept, symbols, weights, findings = placement
    windows, tied, _ = kept.census
    return Distribution(
        kept.dim, delay, "auto", labels, symbols, weights, windows, tied, kept.skipped, findings
    )


def with_atom(result: Distribution, found: Ties) -> Distribution:
    findings = replace(result.findings, dominant_value=found.atom, dominant_share=found.atom_share)
    return replace(result, findings=findings)


def with_comparison(result: Distribution, counts: Counts) -> Distribution:
    """Add the entropy under each rule that breaks ties, where that is cheap."""
    rules = ("data_driven", "complete", "time_ordered", "random")
    if not counts.census[1]:
        entropies = dict.fromkeys(rules, under_rule(counts, 1, "complete").entropy())
    else:
        tried = rules if counts.dim <= LARGEST_TABULATED_DIM else rules[1:3]
        entropies = {ties: d.entropy() for ties, d in _under_rules(counts, 1, tried).items()}
    return replace(result, findings=replace(result.findings, entropies=tuple(entropies.items())))


def _under_rules(counts: Counts, delay: int, rules: Sequence[str]) -> dict[str, Distribution]:
    results = {}
    for ties in rules:
        with contextlib.suppress(NoPatternsError, LimitError):
            results[ties] = under_rule(counts, delay, ties)
    return results
