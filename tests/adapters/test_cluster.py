"""Two worker processes on loopback give the numbers of a local run, even if one is lost."""

import json
import os

import dask.array as da
import numpy as np
import pytest
from click.testing import CliRunner
from distributed import Client, LocalCluster

import chaostat as cs
from chaostat.cli.app import main

X = cs.systems.quantize(cs.systems.henon(1000), bits=8)


@pytest.fixture(scope="module")
def client():
    options = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    quiet = {"scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}, "silence_logs": 50}
    with LocalCluster(n_workers=2, **options, **quiet) as cluster, Client(cluster) as client:
        yield client


def run(*arguments):
    result = CliRunner().invoke(main, [*map(str, arguments), "--json"], catch_exceptions=False)
    return json.loads(result.stdout), result.stderr


def test_an_array_chunked_in_time(client):
    lazy = cs.permutation_entropy(da.from_array(X, 170), dim=4)
    assert client.compute(lazy).result() == pytest.approx(cs.permutation_entropy(X, dim=4), 1e-12)


def test_many_files(client, tmp_path):
    paths = [tmp_path / f"{i}.txt" for i in range(6)]
    for i, path in enumerate(paths[:5]):
        np.savetxt(path, X[100 * i :])
    local = run("entropy", *paths)
    assert len(local[0]) == 5
    assert run("entropy", *paths, "--scheduler", client.scheduler.address) == local


def test_the_replicates_of_an_analysis(client, tmp_path):
    np.save(tmp_path / "x.npy", X)
    command = ("analyze", tmp_path / "x.npy", "--resamples", 19)
    local, _ = run(*command)
    remote, _ = run(*command, "--scheduler", client.scheduler.address)
    assert len(local["correlation_dimension"]["distribution"]) > 15
    del remote["source"]["command"], local["source"]["command"]
    assert remote == local


def test_losing_a_worker_in_the_middle_changes_nothing(client, tmp_path):
    parent, marker, calls = os.getpid(), tmp_path / "lost", tmp_path / "calls"

    def spread(series):
        if os.getpid() != parent:
            with calls.open("ab") as log:
                log.write(b".")
            if calls.stat().st_size > 30 and not marker.exists():
                marker.touch()
                os._exit(1)
        return series.std()

    options = {"n_resamples": 99, "method": "block", "rng": 0}
    remote = cs.bootstrap(X, spread, executor=client, **options)
    assert marker.exists()
    np.testing.assert_array_equal(
        remote.distribution, cs.bootstrap(X, spread, **options).distribution
    )
