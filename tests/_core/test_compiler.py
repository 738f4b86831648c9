"""Kernels compiled the short way behave as Numba's own do, and leave Numba as they found it."""

import numba
import numpy as np
import pytest

from chaostat._core import compiler
from chaostat._core.jit import read_only

pytestmark = pytest.mark.skipif(numba.config.DISABLE_JIT, reason="Nothing is compiled.")


def make_kernels():
    def shifted(values, by):
        if by < 0:
            raise ValueError("negative")
        out = np.empty(values.size)
        for t in range(values.size):
            out[t] = max(values[t] + by, 0.0)
        return out

    inner = compiler.dispatcher(shifted)

    def twice(values, by):
        return inner(read_only(inner(values, 1)), by)

    return inner, compiler.dispatcher(twice)


@pytest.mark.parametrize("checked", [True, False])
def test_a_kernel_serves_both_python_and_other_kernels(checked, monkeypatch):
    if not checked:
        monkeypatch.setattr(compiler, "CHECKED_RELEASES", set())
    (inner, outer), values = make_kernels(), np.array([-5.0, 0.0, 2.0])
    assert outer(values, 2).tolist() == [2, 3, 5]
    assert inner(values, 2).tolist() == [0, 2, 4]
    with pytest.raises(ValueError, match="negative"):
        outer(values, -1)


def test_a_failed_compilation_leaves_numba_whole_for_its_other_users():
    with pytest.raises(numba.TypingError):
        compiler.dispatcher(lambda value: value.missing)(1.0)
    assert numba.cfunc("float64(float64)")(lambda value: max(value, 1.0)).ctypes(3.0) == 3
