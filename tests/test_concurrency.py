"""One answer from many threads, from forked and spawned processes, and on a plainer CPU."""

import json
import multiprocessing
import os
import signal
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial

import numpy as np
import pytest

import chaostat as cs

LEVELS = cs.systems.quantize(cs.systems.henon(1500), bits=7)
JOBS = (
    partial(cs.permutation_entropy, np.tile(LEVELS, 400), 5, workers=2),
    partial(cs.lyapunov, LEVELS, workers=2),
    partial(cs.correlation_dimension, LEVELS, workers=2),
    partial(cs.resample, LEVELS, 50, rng=0, workers=2),
    partial(cs.surrogates, LEVELS, 4, rng=0, workers=2),
    partial(cs.analyze, LEVELS, n_resamples=9, workers=2),
)


def fingerprint(result):
    return result.tobytes() if isinstance(result, np.ndarray) else repr(result)


def pool_of(kind):
    if kind == "threads":
        return ThreadPoolExecutor(12)
    return ProcessPoolExecutor(2, multiprocessing.get_context(kind))


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.parametrize("kind", ["threads", *multiprocessing.get_all_start_methods()[:2]])
def test_callers_at_once_get_the_answer_of_one(kind):
    expected = [fingerprint(job()) for job in JOBS]  # This also starts threads before any fork.
    with pool_of(kind) as pool:
        futures = [pool.submit(job) for job in JOBS * 2]
        assert [fingerprint(future.result(300)) for future in futures] == expected * 2


ESTIMATES = """
import json, sys, numpy as np, chaostat as cs
x = np.array(json.load(sys.stdin))
found = [cs.permutation_entropy(x, 5, ties=ties) for ties in ("auto", "time_ordered")]
found += [cs.lyapunov(x, method="jacobian").value, cs.correlation_dimension(x).value]
print(json.dumps([*found, cs.lyapunov(x).value]))
"""


def test_vector_instructions_change_nothing():
    x = cs.systems.quantize(cs.systems.lorenz(3000, dt=0.05), bits=7)
    features = np.show_config("dicts")["SIMD Extensions"].get("found", [])
    plain = {
        "NUMBA_CPU_NAME": "generic",
        "NUMBA_LOOP_VECTORIZE": "0",
        "NPY_DISABLE_CPU_FEATURES": " ".join(features),
        "OPENBLAS_CORETYPE": "Nehalem",
    }
    without, usual = (
        subprocess.check_output(
            [sys.executable, "-c", ESTIMATES], input=json.dumps(x.tolist()).encode(), env=env
        )
        for env in (os.environ | plain, None)
    )
    (*exact, automatic), (*expected, expected_automatic) = json.loads(without), json.loads(usual)
    np.testing.assert_allclose(exact, expected, rtol=1e-9)
    # Free runs amplify the fit's rounding errors, so this one agrees within Monte Carlo error.
    assert automatic == pytest.approx(expected_automatic, rel=0.01)


ENDLESS = """
import chaostat as cs
x = cs.systems.henon(2000)
def statistic(series):
    print(flush=True)
    return cs.lyapunov(series)
cs.bootstrap(x, statistic, 100_000)
"""


@pytest.mark.skipif(os.name != "posix", reason="sends a signal")
def test_an_interrupt_ends_work_that_would_take_an_hour():
    with subprocess.Popen(
        [sys.executable, "-c", ENDLESS],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        for _ in range(5):
            process.stdout.readline()
        process.send_signal(signal.SIGINT)
        assert b"KeyboardInterrupt" in process.communicate(timeout=120)[1]
