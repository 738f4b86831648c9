from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pytest

import chaostat as cs
from chaostat._core.streams import seed_words
from chaostat.linear.decimation import INTERPOLATION_RADIUS, decimate
from chaostat.measures.dimension.estimate import DimensionRecord, dimension_of
from chaostat.measures.lyapunov.estimate import LyapunovRecord
from chaostat.models.state_space.segment_model import fit_model
from chaostat.profile.profile import Profile
from chaostat.recording.recording import as_recording
from chaostat.resampling.dynamics import candidates
from chaostat.resampling.dynamics.replication import Estimates, replicate_estimates
from chaostat.resampling.dynamics.selection import choose_model
from chaostat.resampling.dynamics.training_set import Settings, training_set
from chaostat.resampling.dynamics.upsampling import Upsampler
from studies.recorded import record

QUICK = Settings(is_quick=True)


def run_selection(x, settings, workers=1):
    profile = Profile(as_recording(x, nan_policy="omit"), workers=workers)
    segment_model = fit_model(profile) if settings.uses_segment_model else None
    return choose_model(training_set(profile, settings), settings, segment_model), segment_model


def build_estimates(x, dimension=None):
    entropy = cs.permutation_entropy(x, 4, nan_policy="omit")
    return Estimates(4, 1, "auto", entropy, LyapunovRecord(), dimension or DimensionRecord())


@pytest.mark.parametrize(
    ("name", "settings"), [("henon", QUICK), ("lorenz", QUICK), ("lorenz", Settings())]
)
def test_a_sufficient_segment_model_is_not_refitted(name, settings, monkeypatch):
    for function in ("fit_state_space", "refine_state_space", "fit_local_model"):
        monkeypatch.delattr(candidates, function)
    trial, segment_model = run_selection(record(name, 5000, "2% noise", 1), settings)
    assert trial.candidate.model in segment_model.members


def test_the_global_model_recovers_the_trajectory_the_noise_and_the_exponent():
    clean = cs.systems.henon(2000, rng=1)
    trial, _ = run_selection(
        cs.systems.add_noise(clean, 0.05, rng=0), Settings(dim=3, model="global")
    )
    candidate, scaled = trial.candidate, trial.data.profile.recording.scaled
    assert (candidate.kind, candidate.model.dim) == ("global", 3)
    assert np.std(scaled.restore(candidate.trajectory[:-1]) - clean) < 0.02 * clean.std()
    assert candidate.noise * scaled.extent == pytest.approx(0.05 * clean.std(), rel=0.08)
    assert candidate.exponent == pytest.approx(0.419, rel=0.06)


def test_the_global_model_takes_an_explicit_delay():
    x = cs.systems.lorenz(12_000, dt=0.02, rng=0)
    model = cs.fit_dynamics(x, dim=6, delay=4, model="global", workers=1)
    assert (model.diagnostics.model, model.diagnostics.dim, model.diagnostics.delay) == (
        "global",
        6,
        4,
    )
    for length in (1, 99, 100):
        assert model.resample(2, length=length, rng=0).shape == (2, length)
    assert np.diff(model.resample(3, rng=0)).std() == pytest.approx(np.diff(x).std(), rel=0.1)


def test_upsampling_restores_aliased_harmonics_of_another_orbit():
    fitted, other = (record("rossler", 4000, "clean", seed) for seed in (0, 1))
    upsampler, means = Upsampler.fit(fitted, 2), decimate(other, 2)
    expected = other[2 * INTERPOLATION_RADIUS : -2 * INTERPOLATION_RADIUS]
    linear = upsampler.interpolator.interpolate(means[None, :, None]).ravel()
    assert np.std(upsampler.upsample(means) - expected) < np.std(linear - expected) / 5


def test_upsampling_needs_windows_without_gaps():
    x = np.sin(np.arange(1000.0))
    x[::10] = np.nan
    assert Upsampler.fit(x, 2) is None


@pytest.mark.parametrize("gap", [slice(0), slice(2000, 5000)])
def test_short_replicates_scatter_like_series_of_the_full_length(gap):
    def record_with_gap(seed):
        x = record("henon", 8000, "2% noise", seed)
        x[gap] = np.nan
        return x

    x = record_with_gap(0)
    trial, _ = run_selection(x, QUICK)
    assert trial.length < len(x) / 5
    replication = replicate_estimates(trial, build_estimates(x), 200, 0)
    entropies = [build_estimates(record_with_gap(seed)).entropy for seed in range(1, 101)]
    assert replication.entropy.values.std() == pytest.approx(np.std(entropies), rel=0.25)
    assert replication.diagnostics.comparisons[3].agrees


def test_replicates_do_not_depend_on_workers_or_an_executor():
    x = record("lorenz", 5000, "8-bit", 0)
    serial, threaded = (run_selection(x, QUICK, workers)[0] for workers in (1, 3))
    estimates = build_estimates(x, dimension_of(serial.data.profile, regular=False))
    replicate = partial(replicate_estimates, estimates=estimates, count=39, rng=0)
    expected = replicate(serial)
    assert expected.entropy.values.size == 39
    assert expected.dimension.values.size >= 4
    with ThreadPoolExecutor(2) as executor:
        for actual in (replicate(threaded), replicate(serial, executor=executor)):
            np.testing.assert_array_equal(actual.entropy.values, expected.entropy.values)
            np.testing.assert_array_equal(actual.dimension.values, expected.dimension.values)
    seeds = seed_words(0, 5)
    np.testing.assert_array_equal(
        serial.resampler.series(seeds, 500)[:1], serial.resampler.series(seeds[:1], 500)
    )
