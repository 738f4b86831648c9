"""A mixture of experts (Jacobs et al.): five ways to place the tied windows, and a softmax gate."""

import functools
import json
from pathlib import Path

import numpy as np

from chaostat._core.arrays import Array, Floats, Ints
from chaostat._core.jit import kernel, read_only
from chaostat.ordinal.patterns.codes import LARGEST_DIM, code_type, encode_all
from chaostat.ordinal.patterns.counts import Counts, index_codes
from chaostat.ordinal.patterns.shannon import shannon
from chaostat.ordinal.ties.linear import TRAITS, place_by_linear_model
from chaostat.ordinal.ties.rules import (
    AMONG_UNTIED,
    BY_UNTIED,
    EVENLY,
    LARGEST_TABULATED_DIM,
    MANY_WAYS,
    table_for,
    weigh,
    whole_table,
)
from chaostat.ordinal.ties.successor import place_by_successor
from chaostat.recording.grid import value_range

EXPERTS = ("seen_patterns", "data_driven", "successor", "smoothest", "linear_draw")
"""The first two spread the counts. The others move the excerpt's values within their cells."""
PLACEMENTS = (*EXPERTS, "random")
FEATURES = (
    *TRAITS,
    "rounding error that the successor explains",
    "tied share",
    "log alphabet size",
    "log windows a pattern",
    "share of patterns seen untied",
    "share of those seen once",
    "root share of tied windows that break in many ways",
    "log of their share of all windows, over the squared tied share",
    "root share of the commonest untied pattern",
    *(f"root of the tied weight that {expert} puts on unseen patterns" for expert in EXPERTS),
    "entropy under seen_patterns",
    *(f"entropy gained under {expert}, over the tied share" for expert in EXPERTS[1:]),
)
GATE_FILE = Path(__file__).with_name("gate.json")

_SEEN, _DATA_DRIVEN, _SUCCESSOR, _SMOOTHEST, _DRAW, _EXPERTS = range(len(EXPERTS) + 1)
_RANDOM = PLACEMENTS.index("random")
_PLATEAUS = FEATURES.index("share of samples on plateaus")
_PERIODIC = FEATURES.index("whether it repeats exactly")
_TIED = FEATURES.index("tied share")
_WINDOWS_A_PATTERN = FEATURES.index("log windows a pattern")
_EXPLAINED = FEATURES.index("rounding error that the successor explains")
_SEEN_ONCE = FEATURES.index("share of those seen once")
_UNSEEN, _ENTROPIES = len(FEATURES) - 2 * _EXPERTS, len(FEATURES) - _EXPERTS

CONSECUTIVE = np.arange(LARGEST_DIM)
_LEAST_WEIGHT = 0.05
"""Taken off each expert's weight, so that an expert that fits badly has none."""
_SETTLED = 0.25
"""With fewer of the seen patterns seen only once, those not seen look forbidden."""
_LEAST_TO_FILL = 0.25
"""The weight that the linear experts need before they may fill such patterns."""
_STRAY_SHARE = 0.02
"""The share of the tied windows that the successor must give such a pattern to fill it."""
_LEAST_EXPLAINED = 0.1
_WINDOWS_TO_TEST, _WINDOWS_TO_SPREAD_EVENLY = 5, 100


def experts(counts: Counts, levels: Floats) -> tuple[Ints, Floats, Floats]:
    """Return the symbols, each placement's weights of them, and the gate's features."""
    dim, features = counts.dim, np.zeros(len(FEATURES))
    room = np.empty((4, max(levels.size - dim + 1, 0)), code_type(dim))
    placed = recode_ties(levels, CONSECUTIVE[:dim], room, features)
    if dim <= LARGEST_TABULATED_DIM:
        table, rows = whole_table(dim, "auto"), counts.codes
    else:
        codes, places = index_codes(np.append(counts.codes, placed), dim)
        table = table_for(codes, dim, "auto")[0]
        rows, placed = places[: counts.codes.size], places[counts.codes.size :].reshape(-1, 3)
    weights = np.zeros((len(PLACEMENTS), table.symbols.size))
    consult_experts(rows, counts.counts, *table[:3], placed, dim, weights, features)
    return table.symbols, weights, features


@functools.cache
def fitted_gate() -> Floats:
    return np.array(json.loads(GATE_FILE.read_text(encoding="utf-8"))["rows"])


@kernel
def recode_ties(levels: Floats, offsets: Ints, codes: Array, features: Floats) -> Ints:
    """For each tied window of the excerpt, its code under the three experts that move values."""
    count, highest = codes.shape[1], max(value_range(levels)[1], 0.0)
    moved = np.empty((3, levels.size))
    features[_EXPLAINED] = place_by_successor(levels, highest, moved[0])
    place_by_linear_model(levels, highest, moved[1], moved[2], features)
    for row in range(4):
        encode_all(read_only(moved[row] if row < 3 else levels), count, offsets, codes[row])
    placed, tied = np.empty((count, 3), np.int64), np.uint64(0)
    for t in range(count):
        placed[tied, 0], placed[tied, 1], placed[tied, 2] = codes[0, t], codes[1, t], codes[2, t]
        tied += np.uint64(codes[2, t] != codes[3, t])
    return placed[:tied]


@kernel
def consult_experts(
    rows: Ints,
    counts: Ints,
    starts: Array,
    targets: Array,
    tied: Array,
    placed: Ints,
    dim: int,
    weights: Floats,
    features: Floats,
) -> None:
    """Fill in `weights`, which start at zero, and the features that the counts give."""
    size, untied = weights.shape[1], np.empty(weights.shape[1])
    for expert, action in ((_SEEN, AMONG_UNTIED), (_DATA_DRIVEN, BY_UNTIED), (_RANDOM, EVENLY)):
        if expert != _RANDOM or dim <= LARGEST_TABULATED_DIM:
            ties = weigh(rows, counts, starts, targets, tied, action, weights[expert], untied)
    windows, seen, once, commonest, lingering, alphabet = ties, 0, 0, 0.0, 0, 1.0
    for symbol in range(size):
        count = untied[symbol]
        windows, commonest = windows + count, max(commonest, count)
        seen, once = seen + (count > 0), once + (count == 1)
    for i in range(rows.size):
        lingering += counts[i] * (starts[rows[i] + 1] - starts[rows[i]] >= MANY_WAYS)
    for k in range(2, dim + 1):
        alphabet *= k
    own = features[_TIED:]
    own[0], own[1], own[2] = ties / windows, np.log(alphabet), np.log(windows / alphabet)
    own[3], own[4], own[5] = seen / alphabet, (once + 1) / (seen + 1), np.sqrt(lingering / ties)
    own[6] = np.log((lingering + 1) * windows / (ties**2 + windows))
    own[7] = np.sqrt(commonest / (windows - ties + 1))

    for t in range(len(placed)):
        for i in range(3):
            weights[_SUCCESSOR + i, targets[starts[np.uint64(placed[t, i])]]] += 1
    stray = _STRAY_SHARE * len(placed) + 2 if features[_SEEN_ONCE] < _SETTLED else 0.0
    for expert in range(_EXPERTS):
        row, total, unseen = weights[expert], 0.0, 0.0
        if expert >= _SUCCESSOR:  # Scale the excerpt's tied windows up to those of the series.
            for symbol in range(size):
                if expert == _SUCCESSOR and untied[symbol] == 0 and row[symbol] < stray:
                    row[symbol] = 0
                total += row[symbol]
            for symbol in range(size):
                scaled = untied[symbol] + row[symbol] * ties / total
                row[symbol] = scaled if total else weights[_SEEN, symbol]
        for symbol in range(size):
            unseen += row[symbol] * (untied[symbol] == 0)
        features[_UNSEEN + expert] = np.sqrt(unseen / ties)
        entropy = shannon(row) / own[1]
        features[_ENTROPIES + expert] = (
            (entropy - features[_ENTROPIES]) / own[0] if expert else entropy
        )


@kernel
def _gate_shares(features: Floats, gate: Floats, shares: Floats) -> None:
    """A softmax of the features, each held to the range on which the gate was fitted.

    A row of `gate` is (lowest, highest, a coefficient for each expert); the last is the intercept.
    """
    total = kept = 0.0
    # Long plateaus without flicker, or exact repetition, show that any noise is far below a step.
    if features[_PLATEAUS] > 0.9 or features[_PERIODIC]:
        shares[_SMOOTHEST] = 1.0
        return
    for expert in range(_EXPERTS):
        score = gate[-1, 2 + expert]
        for i in range(features.size):
            score += gate[i, 2 + expert] * min(max(features[i], gate[i, 0]), gate[i, 1])
        shares[expert] = np.exp(score)
        total += shares[expert]
    for expert in range(_EXPERTS):
        shares[expert] = max(shares[expert] / total - _LEAST_WEIGHT, 0.0)
    # With hardly an untied window to check it against, the successor must explain something.
    if features[_TIED] > 0.8 and features[_EXPLAINED] < _LEAST_EXPLAINED:
        shares[_DRAW] += shares[_SUCCESSOR]
        shares[_SUCCESSOR] = 0.0
    would_fill = features[_SEEN_ONCE] < _SETTLED and features[_UNSEEN + _DRAW] > 0.14
    if would_fill and shares[_SMOOTHEST] + shares[_DRAW] < _LEAST_TO_FILL:
        shares[_SMOOTHEST] = shares[_DRAW] = 0.0
    # Where nearly every window has a pattern of its own, a mixture would list more than there are.
    if features[_WINDOWS_A_PATTERN] < 0 and features[_SEEN_ONCE] > 0.8:
        best = _DRAW
        for expert in range(_SUCCESSOR, _DRAW):
            best = expert if shares[expert] > shares[best] else best
        for expert in range(_EXPERTS):
            shares[expert] = expert == best
    for expert in range(_EXPERTS):
        kept += shares[expert]
    for expert in range(_EXPERTS):
        shares[expert] /= kept


@kernel
def mix_experts(weights: Floats, features: Floats, dim: int, gate: Floats) -> tuple[Floats, Floats]:
    """Return the mixture's weights, and the share of each placement."""
    size, shares = weights.shape[1], np.zeros(len(weights))
    a_pattern = np.rint(size * np.exp(features[_WINDOWS_A_PATTERN])) / size
    # The random rule is exact for independent values: is its result uniform, within chance?
    if (
        dim <= LARGEST_TABULATED_DIM
        and a_pattern >= _WINDOWS_TO_TEST
        and shannon(weights[_DRAW]) >= 0.95 * np.log(size)
        and 2 * a_pattern * (np.log(size) - shannon(weights[_RANDOM])) < 1 + 8 * np.sqrt(2 / size)
    ):  # An even spread would be smoother than any short sample.
        shares[_RANDOM if a_pattern >= _WINDOWS_TO_SPREAD_EVENLY else _DRAW] = 1.0
    else:
        _gate_shares(features, gate, shares)
    mixed = np.zeros(size)
    for placement in range(len(weights)):
        for symbol in range(size):
            mixed[symbol] += shares[placement] * weights[placement, symbol]
    return mixed, shares
