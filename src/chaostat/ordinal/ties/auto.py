"""`ties="auto"`: leave out the flat runs, then place the remaining tied windows."""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from chaostat._core.arrays import Array, Floats, Ints
from chaostat.ordinal.patterns.counts import Counts, NoPatternsError
from chaostat.ordinal.patterns.windows import window_offsets
from chaostat.ordinal.ties.crossings import ERROR_A_TIED_SHARE, MIXTURE, place_crossings
from chaostat.ordinal.ties.excerpt import excerpt_of, excerpt_positions, excerpt_size
from chaostat.ordinal.ties.findings import TieFindings
from chaostat.ordinal.ties.flats import Runs, count_outside, inside, longest_explained_run
from chaostat.ordinal.ties.mixture import (
    PLACEMENTS,
    experts,
    fitted_gate,
    mix_experts,
)
from chaostat.ordinal.ties.rules import AMONG_UNTIED, apply_rule, weigh, whole_table
from chaostat.ordinal.ties.uncertainty import likely_error
from chaostat.recording.grid import levels_of

NEGLIGIBLE_SHARE = 0.002
_SLOW_SHARE = 0.3


class Placement(NamedTuple):
    """The windows that were kept, as weights of the symbols that occur."""

    kept: Counts
    symbols: Ints
    weights: Floats
    findings: TieFindings


def place_ties(x: Array, counts: Counts, delay: int) -> Placement:
    """Take the rule's passes over an array. `ChunkedCounts` takes the same ones over chunks."""
    size = size_of_excerpt(x.size, counts)
    plain = excerpt_of(x, size, 1)
    flat = Runs.find(x, 0, longest_explained_run(plain)).flat()
    outside = count_outside(x, 0, window_offsets(counts.dim, delay), flat) if flat.size else None
    delayed = plain if delay == 1 else excerpt_of(x, size, delay)
    return resolve(counts, delay, x.size, delayed, flat, outside)


def size_of_excerpt(length: int, counts: Counts) -> int:
    windows, _, flat = counts.census
    return excerpt_size(length, counts.dim, flat > _SLOW_SHARE * windows)


def resolve(
    counts: Counts,
    delay: int,
    length: int,
    excerpt: Floats,
    flat: Ints,
    outside: Counts | None,
) -> Placement:
    """Finish the rule, from what its passes have gathered."""
    dim, left_out = counts.dim, 0
    if dim == 3 and (placement := _as_crossings(counts, excerpt)):
        return placement
    if outside is not None:
        positions = excerpt_positions(length, size_of_excerpt(length, counts), delay)[0]
        excerpt = np.where(inside(flat, positions), np.nan, excerpt)
        counts, left_out = (
            replace(outside, skipped=counts.skipped),
            outside.skipped - counts.skipped,
        )
        if _nearly_constant(counts, left_out, excerpt):
            raise NoPatternsError(
                "The series is constant in long stretches, with too little between them. "
                'ties="distinct" counts such windows as they are.'
            )
    windows, tied, _ = counts.census
    found = partial(TieFindings, (), flat_bounds=flat, flat_windows=left_out)
    if tied <= NEGLIGIBLE_SHARE * windows:
        symbols, weights, _ = apply_rule(counts, "auto")
        return Placement(counts, symbols, weights, found((("seen_patterns", 1.0),)))
    levels, step = levels_of(excerpt)
    symbols, placed, features = experts(counts, levels)
    weights, shares = mix_experts(placed, features, dim, fitted_gate())
    mixture = tuple(zip(PLACEMENTS, shares.tolist(), strict=True))
    findings, occurs = found(mixture, step, partial(likely_error, features, shares)), weights > 0
    return Placement(counts, symbols[occurs], weights[occurs], findings)


def _as_crossings(counts: Counts, excerpt: Floats) -> Placement | None:
    table, room = whole_table(3, "auto"), np.empty((3, 6))
    listed = (counts.codes, counts.counts, table.starts, table.targets, table.tied)
    if not place_crossings(*listed, weigh(*listed, AMONG_UNTIED, room[0], room[1]), room):
        return None
    (windows, tied, _), step = counts.census, levels_of(excerpt)[1]
    findings = TieFindings((), MIXTURE, step, partial(float, ERROR_A_TIED_SHARE * tied / windows))
    return Placement(counts, table.symbols, room[0], findings)


def _nearly_constant(kept: Counts, left_out: int, excerpt: Floats) -> bool:
    """Whether what the flat runs leave is nothing, or only more of one value."""
    windows, _, flat = kept.census
    if windows == flat or left_out < 3 * windows:
        return windows == flat
    counts = np.unique(excerpt[np.isfinite(excerpt)], return_counts=True)[1]
    return bool(counts.max(initial=0) >= 0.6 * counts.sum())
