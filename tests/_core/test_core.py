import os
import subprocess
import sys
import threading
import time

import numpy as np
import pandas as pd
import pytest

from chaostat._core.threads import run_all
from chaostat.recording.series import as_numbers, as_series


@pytest.mark.parametrize(
    "x",
    [
        [1, None, 3],
        [1.0, np.inf, 3.0],
        np.ma.array([1, 2, 3], mask=[0, 1, 0]),
        pd.Series([1, None, 3], dtype="Int64"),
        pd.Series([1, pd.NA, 3], dtype=object),
        np.array([[1], [np.nan], [3]], ">f8"),
    ],
)
def test_every_kind_of_gap(x):
    with pytest.raises(ValueError, match="position 1"):
        as_series(x)
    np.testing.assert_array_equal(as_series(x, nan_policy="omit"), [1, np.nan, 3])


@pytest.mark.parametrize(
    ("x", "error", "message"),
    [
        (["1", "2"], TypeError, "text"),
        (pd.Series(["1", "2"]), TypeError, "text"),
        ([1j, 2], TypeError, "real"),
        (3.0, TypeError, "single number"),
        (np.ones((5, 2)), ValueError, r"shape \(5, 2\)"),
        ([[1, 2], [3]], ValueError, "differ in length"),
        ([], ValueError, "too short"),
        ([4, 4, 4], ValueError, "constant"),
        ([np.nan] * 3, ValueError, "no values"),
        ([2**62, None, 2**62 + 1], ValueError, "exact"),
        (pd.Series([1, 2, 3], pd.to_datetime(["2020", "2021", "2020"])), ValueError, "stacked"),
    ],
)
def test_refusals_name_the_cause(x, error, message):
    with pytest.raises(error, match=message):
        as_series(x)


def test_rows_count_in_the_order_given_whatever_their_labels():
    assert as_numbers(pd.Series([5, 6, 7], index=[2, 0, 1])).tolist() == [5, 6, 7]


def test_work_comes_back_in_order_and_nested_work_stays_on_its_thread():
    def task(item):
        inner = run_all(lambda _: threading.get_ident(), range(4), workers=4)
        return item, set(inner) == {threading.get_ident()}

    assert run_all(task, range(50), workers=3) == [(item, True) for item in range(50)]


def test_an_error_stops_the_remaining_work():
    started = []

    def task(item):
        started.append(item)
        time.sleep(0.001)
        return 1 / (item - 3)

    with pytest.raises(ZeroDivisionError):
        run_all(task, range(5000), workers=2)
    assert len(started) < 2500


def test_editing_a_callee_in_another_file_never_runs_stale_code(tmp_path):
    import chaostat._core.jit as jit

    package = tmp_path / "chaostat"
    (package / "_core").mkdir(parents=True)
    (package / "__init__.py").touch()
    for name in ("jit.py", "compiler.py"):
        (package / "_core" / name).write_bytes(jit.Path(jit.__file__).with_name(name).read_bytes())
    header = "from chaostat._core.jit import kernel\n"
    (package / "caller.py").write_text(
        header + "from chaostat.callee import inner\n@kernel\ndef outer():\n    return inner()\n"
    )
    for value in ("1", "22"):
        (package / "callee.py").write_text(header + f"@kernel\ndef inner():\n    return {value}\n")
        command = [sys.executable, "-c", "from chaostat.caller import outer; print(outer())"]
        environment = {**os.environ, "PYTHONPATH": str(tmp_path)}
        assert subprocess.check_output(command, env=environment, text=True).strip() == value
