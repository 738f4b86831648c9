"""Each command from start to exit, beside the script that it replaces; and the file readers."""

import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl

import chaostat as cs
from benchmarks.timing import seconds
from chaostat.io.reading import read_signal

CHAOSTAT = [sys.executable, "-m", "chaostat"]
SCRIPTS = {
    "import antropy": "import antropy",
    "pandas + antropy": "import sys, pandas, antropy\n"
    "for f in sys.argv[1:]: antropy.perm_entropy(pandas.read_csv(f)['x'].to_numpy(), 3)",
    "pandas + ptyche, exponent": "import sys, pandas, ptyche\n"
    "ptyche.lyapunov_rosenstein(pandas.read_csv(sys.argv[1])['x'].to_numpy())",
    "pandas + ptyche, dimension": "import sys, pandas, ptyche\n"
    "ptyche.correlation_dimension(pandas.read_csv(sys.argv[1])['x'].to_numpy())",
}
READERS = (
    "import sys, chaostat; chaostat.read_signal(sys.argv[1])",
    "import sys, pandas; pandas.read_csv(sys.argv[1])",
)


def run(command, **environment):
    """Return the seconds that a process takes, and its peak memory in MB."""
    # A child's peak starts from its parent's, so a small parent stands between.
    watcher = (
        "import resource, subprocess, sys, time; began = time.perf_counter()\n"
        "subprocess.run(sys.argv[1:], check=True, capture_output=True)\n"
        "print(time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    printed = subprocess.check_output(
        [sys.executable, "-c", watcher, *map(str, command)], env=os.environ | environment
    )
    elapsed, peak = map(float, printed.split())
    return elapsed, peak / (1e6 if sys.platform == "darwin" else 1e3)


def row(job, arguments, peer=None, peer_files=(), limit=None):
    elapsed, peak = min(run([*CHAOSTAT, *arguments]) for _ in range(2))
    versus = "| |"
    if peer is not None:
        theirs, _ = run([sys.executable, "-c", SCRIPTS[peer], *peer_files])
        versus = f"{peer} | {theirs:.2f} | {theirs / elapsed:.1f}×"
    _print(job, elapsed, peak, versus, limit)


def _print(job, elapsed, peak, versus, limit):
    goal = "" if limit is None else f"{limit:g} s" + ("" if elapsed <= limit else " **missed**")
    print(f"| {job} | {elapsed:.2f} | {peak:.0f} | {versus} | {goal} |", flush=True)


def recording(folder, length, name=None, seed=0):
    """A Rössler signal with 1% noise, printed to four decimals beside its time."""
    x = cs.systems.add_noise(cs.systems.rossler(length, dt=0.25, rng=seed), 0.01, rng=seed)
    path = folder / f"{name or length}.csv"
    pl.DataFrame({"time": np.arange(length) * 0.25, "x": x.round(4)}).write_csv(path)
    return path


def commands(folder, files):
    print("\n### Commands, from start to exit\n")
    print("| Job | Ours, s | Peak MB | Peer | Peer, s | Ratio | Target |")
    print("|---|--:|--:|---|--:|--:|--:|")
    usual = recording(folder, 10_000)
    many = [recording(folder, 4000, f"trial{seed}", seed) for seed in range(200)]
    row("`--help`", ["--help"], limit=0.3)
    row("`entropy`, 1,000 rows", ["entropy", files[1000]], "import antropy")
    row("`entropy`, 1e7 rows", ["entropy", files[10**7]], "pandas + antropy", [files[10**7]])
    row("`entropy`, 200 files", ["entropy", *many], "pandas + antropy", many)
    row("`entropy --window`, 1e7 rows", ["entropy", files[10**7], "--window", 1000])
    row("`lyapunov`, 1e4 rows", ["lyapunov", usual], "pandas + ptyche, exponent", [usual])
    row("`dimension`, 1e4 rows", ["dimension", usual], "pandas + ptyche, dimension", [usual])
    row("`resample`, 100 × 1e4", ["resample", usual])
    row("`generate`, 1e6 rows", ["generate", "lorenz", "-n", 10**6])
    row("`analyze`, 1e4 rows", ["analyze", usual])
    row("`analyze`, 1e5 rows", ["analyze", files[10**5]])
    report = ["analyze", usual, "--report", folder / "report.html"]
    row("`analyze --report`, 1e4 rows", report)
    first = run([*CHAOSTAT, *report], NUMBA_CACHE_DIR=str(folder / "cache"))
    _print("The same, first run (compiling)", *first, "| |", limit=60)


def readers(files):
    print("\n### Reading a CSV file, with its checks of layout and time\n")
    print("| Rows | Ours, ms | pandas.read_csv, ms | Ratio | Our peak, MB | pandas' peak, MB |")
    print("|--:|--:|--:|--:|--:|--:|")
    for length, path in files.items():
        ours, theirs = (1e3 * seconds(partial(read, path)) for read in (read_signal, pd.read_csv))
        peaks = [run([sys.executable, "-c", script, path])[1] for script in READERS]
        print(
            f"| {length:,} | {ours:,.1f} | {theirs:,.1f} | {theirs / ours:.1f}× | {peaks[0]:.0f} | "
            f"{peaks[1]:.0f} |",
            flush=True,
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        files = {length: recording(Path(name), length) for length in (1000, 10**5, 10**7)}
        commands(Path(name), files)
        readers(files)
