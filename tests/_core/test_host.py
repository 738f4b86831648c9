"""The program that calls chaostat keeps its own settings."""

import json
import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import scipy.linalg  # noqa: F401  Its BLAS is to be counted too.
from threadpoolctl import threadpool_info, threadpool_limits

from chaostat._core.blas import serial_blas


def blas_threads():
    return {each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"}


def test_blas_is_restored_when_the_first_caller_in_is_not_the_last_out():
    entered, left = threading.Event(), threading.Event()

    def second_caller():
        with serial_blas():
            entered.set()
            left.wait(10)
            return blas_threads()

    with threadpool_limits(2, "blas"), ThreadPoolExecutor(1) as pool:
        users = blas_threads()
        with serial_blas():
            inside = pool.submit(second_caller)
            entered.wait(10)
        left.set()
        assert (inside.result(), blas_threads()) == ({1}, users)


ENTROPIES = """
import json, sys, chaostat as cs
x = json.load(sys.stdin)
found = [cs.permutation_entropy(x, dim, ties=t) for dim in (3, 6) for t in ("auto", "distinct")]
print(json.dumps([*found, *cs.permutation_entropy(x, window=100, step=50)]))
"""


def test_kernels_give_the_same_numbers_without_the_compiler():
    x = np.random.default_rng(0).normal(size=200).cumsum().round().tolist()
    command = [sys.executable, "-W", "ignore", "-W", "error::RuntimeWarning", "-c", ENTROPIES]
    interpreted, compiled = (
        json.loads(subprocess.check_output(command, input=json.dumps(x).encode(), env=environment))
        for environment in (os.environ | {"NUMBA_DISABLE_JIT": "1"}, None)
    )
    np.testing.assert_allclose(interpreted, compiled, rtol=1e-9)
