"""One integer for the order of a window's values, ties included.

Element j of a window gets the digit `below + up_to`, the numbers of earlier elements that are
smaller than it and no larger than it. Digits of radix 3, 5, 7, ... make the window's code. An
untied window has even digits only, and a tie is broken by giving each element any digit
`2 * below ... 2 * up_to`, independently of the others.
"""

import math
from typing import Any

import numpy as np

from chaostat._core.arrays import Array, Ints
from chaostat._core.jit import kernel, leading_zeros

LARGEST_DIM = 16
BLOCK = 1024
"""Windows encoded at a time, so that values and codes stay in the fastest cache."""

PLACES = np.array([math.prod(range(1, 2 * j, 2)) for j in range(LARGEST_DIM + 1)])
"""The place value of each digit. `PLACES[dim]` is past every code, and marks a gap."""

FLAT = np.array([sum(j * int(PLACES[j]) for j in range(dim)) for dim in range(LARGEST_DIM + 1)])
"""The code of a window whose values are all equal, by dimension."""


def code_type(dim: int) -> type[np.integer[Any]]:
    """The narrowest type that holds the codes, since narrow ones are the quickest to add up."""
    return np.uint16 if dim <= 6 else np.uint32 if dim <= 10 else np.int64


def code_block(dim: int) -> Array:
    """Room for the codes of one block of windows."""
    return np.empty(BLOCK, code_type(dim))


@kernel(inline="always")
def _digit(earlier: float, later: float) -> Any:
    return np.uint16(np.uint16(earlier < later) + np.uint16(earlier <= later))


@kernel
def encode(x: Array, count: int, offsets: Ints, codes: Array) -> None:
    """Write the codes of `count` windows.

    Window t holds `x[t + offsets]`. At a short, even spacing, its digit j is digit j - 1 of a later
    window plus one comparison. Narrow digits fit many to a vector.
    """
    dim, delay = offsets.size, offsets[1]
    shared = offsets[-1] <= BLOCK
    for j in range(dim):
        shared &= offsets[j] == j * delay
    digits = np.empty(count + shared * offsets[-1], np.uint16)
    own, later = digits[shared * delay :], x[delay:]
    for t in range(own.size):
        own[t] = _digit(x[t], later[t])
    for t in range(count):
        codes[t] = own[t]
    for j in range(2, dim):
        own, later, place = digits[shared * offsets[j] :], x[offsets[j] :], PLACES[j]
        for t in range(0 if shared else count):
            own[t] = 0
        for i in range(1 if shared else j):
            earlier = x[offsets[i] :]
            for t in range(own.size):
                own[t] += _digit(earlier[t], later[t])
        for t in range(count):
            codes[t] += place * own[t]


@kernel
def encode_block(
    x: Array, start: int, count: int, offsets: Ints, codes: Array, clean_from: int
) -> int:
    """Encode the next block of a series, and mark the windows that touch a gap.

    `clean_from` is -1 for the first block, then the last result: no gap is known from there on.
    """
    stop = start + offsets[-1] + count
    unseen = x[start if clean_from < 0 else stop - count : stop]
    encode(x[start:], count, offsets, codes)
    gaps = False
    for t in range(unseen.size):
        gaps |= unseen[t] - unseen[t] != 0
    clean_from = stop if gaps else max(clean_from, 0)
    if start < clean_from:
        gap = PLACES[offsets.size]
        for offset in offsets:
            values = x[start + offset :]
            for t in range(count):
                codes[t] = gap if values[t] - values[t] != 0 else codes[t]
    return clean_from


@kernel
def encode_all(x: Array, count: int, offsets: Ints, codes: Array) -> None:
    clean_from: Any = np.int64(-1)  # A literal would compile the callee twice.
    for start in range(0, count, BLOCK):
        size = min(BLOCK, count - start)
        clean_from = encode_block(x, start, size, offsets, codes[start:], clean_from)


@kernel(_nrt=False, forceinline=True)
def decode(code: int, below: Ints, up_to: Ints) -> tuple[int, int]:
    """Split each digit into its two counts. Return how many ways break the ties, and time's way.

    A number that is no window's code has no ways.
    """
    rest, ways, untied = np.uint64(code), 1, 0
    edges = 3  # Bit p is set where the sorted earlier elements change value after p of them.
    below[0] = up_to[0] = 0
    for j in range(1, LARGEST_DIM):  # A fixed bound unrolls, and turns divisions into products.
        if j == below.size:
            break
        radix = np.uint64(2 * j + 1)
        digit = np.int64(rest % radix)
        rest //= radix
        low = 63 - leading_zeros(edges & ((2 << (digit >> 1)) - 1))
        high = digit - low
        between = (edges >> low) & ((2 << (high - low)) - 1)
        ways *= (high - low + 1) * (between == 1 | 1 << (high - low))
        edges = edges & ((2 << low) - 1) | (edges >> high) << (high + 1)
        below[j], up_to[j] = low, high
        untied += 2 * high * PLACES[j]
    return ways, untied


@kernel
def is_tied(codes: Ints, dim: int) -> Array:
    """Mark the tied codes: the first repeat of a value always has an odd digit."""
    tied = np.empty(codes.size, np.bool_)
    for row in range(codes.size):
        rest, digits = np.uint64(codes[row]), np.uint64(0)
        for j in range(1, LARGEST_DIM):
            if j == dim:
                break
            radix = np.uint64(2 * j + 1)
            digits |= rest % radix
            rest //= radix
        tied[row] = digits & np.uint64(1)
    return tied


@kernel
def in_time_order(codes: Ints, dim: int) -> tuple[Ints, Ints]:
    """Break each code's ties by time order, and count the ways to break them (0 for no code)."""
    untied, ways = np.empty(codes.size, np.int64), np.empty(codes.size, np.int64)
    below, up_to = np.empty(dim, np.int64), np.empty(dim, np.int64)
    for row in range(codes.size):
        ways[row], untied[row] = decode(codes[row], below, up_to)
    return untied, ways


@kernel
def lowest_ranks(codes: Ints, dim: int) -> Array:
    """For each element of each window, count the smaller elements. A row of -1 is no window."""
    ranks = np.empty((codes.size, dim), np.int8)
    below, up_to = np.empty(dim, np.int64), np.empty(dim, np.int64)
    for row in range(codes.size):
        valid = codes[row] < PLACES[dim] and decode(codes[row], below, up_to)[0] > 0
        for j in range(dim):
            for i in range(j):
                ranks[row, i] += valid and ranks[row, i] >= up_to[j]
            ranks[row, j] = below[j] if valid else -1
    return ranks
