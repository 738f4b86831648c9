"""Words of bits, and sets of eight words, for kernels: each operation is an instruction or few."""

from functools import reduce
from typing import Any

import numpy as np
from numba import extending, types

intrinsic: Any = extending.intrinsic  # Callers pass no typing context, which mypy cannot know.
ONE = np.uint64(1)
WORD = 64
WORDS = 8
_SET = types.UniTuple(types.uint64, WORDS)


@intrinsic
def bit_count(_: Any, word: Any) -> Any:
    return types.int64(types.uint64), lambda _, builder, __, given: builder.ctpop(given[0])


@intrinsic
def lowest_bit(_: Any, word: Any) -> Any:
    """The place of the lowest set bit."""

    def generate(context: Any, builder: Any, _: Any, given: Any) -> Any:
        return builder.cttz(given[0], context.get_constant(types.boolean, False))

    return types.int64(types.uint64), generate


# A set is a tuple, not an array, so that it stays in registers.


@intrinsic
def full_set(_: Any) -> Any:
    return _SET(), lambda context, *_: context.get_value_type(_SET)([-1] * WORDS)


@intrinsic
def narrowed(_: Any, kept: Any, inner: Any, outer: Any) -> Any:
    """The members of `kept` that are in the array `outer` but not in its subset `inner`."""

    def generate(context: Any, builder: Any, _: Any, given: Any) -> Any:
        rows = [context.make_array(inner)(context, builder, row).data for row in given[1:]]
        result = given[0]
        for w in range(WORDS):
            place = [context.get_constant(types.intp, w)]
            between = builder.xor(*(builder.load(builder.gep(row, place)) for row in rows))
            word = builder.and_(builder.extract_value(result, w), between)
            result = builder.insert_value(result, word, w)
        return result

    return (_SET(kept, inner, outer), generate) if inner.layout == outer.layout == "C" else None


@intrinsic
def set_size(_: Any, members: Any) -> Any:
    def generate(_: Any, builder: Any, __: Any, given: Any) -> Any:
        counts = (builder.ctpop(builder.extract_value(given[0], w)) for w in range(WORDS))
        return reduce(builder.add, counts)

    return types.int64(members), generate
