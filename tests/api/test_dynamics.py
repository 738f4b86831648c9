"""Hostile input, through every function of the dynamics."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

import chaostat as cs
from tests.api.disguises import disguises

pytestmark = pytest.mark.filterwarnings("error")

LEVELS = np.rint((cs.systems.henon(1500) + 1.29) * 99).astype(np.uint8)
FLOW = cs.systems.lorenz(2000, dt=0.05)


def slopes(curve):
    return np.diff(curve.values)


# Each gives numbers that are free of the series' units.
CALLS = {
    "choose_embedding": lambda x, **o: cs.choose_embedding(x, **o).false_neighbors,
    "mutual_information": lambda x, **o: cs.mutual_information(x, 5, **o),
    "false_neighbors": lambda x, **o: cs.false_neighbors(x, 3, **o).fractions,
    "rosenstein": lambda x, **o: slopes(cs.divergence_curve(x, steps=5, **o)),
    "kantz": lambda x, **o: slopes(cs.divergence_curve(x, steps=5, method="kantz", **o)),
    "correlation_sum": lambda x, **o: cs.correlation_sum(x, [0], **o),
    "lyapunov": lambda x, **o: cs.lyapunov(x, **o).value,
    "correlation_dimension": lambda x, **o: cs.correlation_dimension(x, **o).value,
    "lyapunov_spectrum": lambda x, **o: cs.lyapunov_spectrum(x, **o).exponents,
    "correlation_entropy": lambda x, **o: cs.correlation_entropy(x, **o).value,
}
every_call = pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)


@every_call
def test_units_type_and_layout_do_not_matter(call):
    expected = call(LEVELS)
    assert np.isfinite(expected).all()
    for x in (*disguises(LEVELS), LEVELS.astype(np.int64) + 2**62):
        np.testing.assert_allclose(call(x), expected, rtol=1e-9)


@every_call
def test_an_offset_barely_moves_unrounded_data(call):
    np.testing.assert_allclose(call(3.7 * FLOW + 1e8), call(FLOW), rtol=1e-4)


@every_call
def test_workers_and_threads_do_not_matter(call):
    with ThreadPoolExecutor(3) as pool:
        first, *rest = pool.map(lambda workers: call(FLOW, workers=workers), (1, 3, None))
    np.testing.assert_array_equal(rest, [first, first])


@every_call
def test_every_kind_of_gap_is_refused_or_omitted(call):
    x, at = LEVELS.astype(float), np.arange(len(LEVELS)) == 700
    expected = call(np.where(at, np.nan, x), nan_policy="omit")
    for gapped in (
        np.where(at, np.inf, x),
        np.ma.array(x, mask=at),
        pd.Series(LEVELS, dtype="Int64").mask(at),
    ):
        with pytest.raises(ValueError, match="position 700"):
            call(gapped)
        np.testing.assert_array_equal(call(gapped, nan_policy="omit"), expected)
    assert np.isfinite(expected).all()


@every_call
@pytest.mark.parametrize(
    ("x", "message"),
    [
        (np.full(500, np.nan), "no values"),
        (np.ones(500), "constant"),
        ([], "too short"),
        (np.c_[FLOW, FLOW], "one series"),
        (["1", "2"] * 250, "text"),
    ],
)
def test_unusable_input_is_named(call, x, message):
    with pytest.raises((ValueError, TypeError), match=message):
        call(x)


def awkward_series():
    rng = np.random.default_rng(0)
    yield from (rng.standard_normal(length) for length in (2, 3, 12, 30, 54, 90, 120))
    yield from (FLOW[:30], FLOW[:54], FLOW[:220], LEVELS[:30], LEVELS[:54], np.arange(500))
    yield rng.random(2000) < 0.5
    yield 1000 + (rng.random(2000) < 0.003)
    yield np.arange(2000) == 1000
    yield np.arange(2000) > 1000
    yield np.where(np.arange(2000) % 2, np.nan, FLOW)
    yield np.where(np.arange(2000) % 17, FLOW, np.nan)
    yield np.where(np.arange(2000) == 900, 1e12, FLOW)
    yield 0.5 ** np.arange(1000.0)


@every_call
def test_awkward_series_give_a_result_or_a_clear_refusal(call):
    for x in awkward_series():
        try:
            assert not np.isinf(call(x, nan_policy="omit")).any()
        except cs.InputError as error:
            assert "too short" in str(error) or "distinct" in str(error)


def test_awkward_series_get_no_false_invariant():
    for x in awkward_series():
        for estimate in (cs.lyapunov, cs.correlation_dimension):
            result = estimate(x, nan_policy="omit")
            assert bool(result.reason) == np.isnan(result.value)
        # Only the stretches of the Lorenz flow and of the Hénon map are chaotic.
        value, true = cs.lyapunov(x, nan_policy="omit").value, 0.419 if x.dtype == "u1" else 0.045
        if value > 0 and value != pytest.approx(true, rel=0.3):
            # Three cycles of a flow give its exponent only roughly, and the interval must say so.
            interval = cs.analyze(x, n_resamples=9).lyapunov
            assert (len(x), interval.low < true < interval.high) == (54, True)


def test_a_long_flat_stretch_is_left_out():
    x = cs.systems.henon(5000)
    x[2000:3500] = x[2000]
    result = cs.lyapunov(x)
    assert (result.value, result.samples) == (pytest.approx(0.419, rel=0.05), 3500)
    assert cs.correlation_dimension(x).value == pytest.approx(1.22, rel=0.05)


@pytest.mark.parametrize("dim", [16, 49])
def test_a_large_dimension_gives_no_wrong_number(dim):
    x = cs.systems.henon(2000)
    assert np.isfinite(cs.divergence_curve(x, dim=dim, delay=1)).all()
    for estimate, true in ((cs.lyapunov, 0.419), (cs.correlation_dimension, 1.22)):
        result = estimate(x, dim=dim, delay=1)
        assert result.reason or result.value == pytest.approx(true, rel=0.25)


def test_too_small_a_dimension_is_refused():
    assert "does not unfold" in cs.lyapunov(cs.systems.henon(2000), dim=1).reason


def test_a_long_delay():
    x = cs.systems.logistic(230_000)
    sums = cs.correlation_sum(x, [1e-3], dim=3, delay=100_000, theiler=0)
    assert 0 < sums[0] < 1e-5
    assert "spans 100,001" in cs.lyapunov(x, dim=2, delay=100_000, method="rosenstein").reason
    assert "spans 100,001" in cs.correlation_dimension(x, dim=2, delay=100_000).reason
    assert cs.divergence_curve(x, dim=3, delay=100_000, steps=2).counts[0] == 29_998


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: cs.lyapunov(FLOW, dim=3, delay=1000), "too short"),
        (lambda: cs.correlation_dimension(FLOW, dim=3, delay=1, theiler=5000), "too short"),
        (lambda: cs.lyapunov_spectrum(FLOW, theiler=5000), "too short"),
        (lambda: cs.lyapunov(FLOW, dim=1000), "limit"),
        (lambda: cs.lyapunov(FLOW, dt=0), "dt"),
        (lambda: cs.lyapunov(FLOW, fit=(3, 3)), "last step"),
        (lambda: cs.lyapunov(FLOW, fit=3), "pair"),
        (lambda: cs.lyapunov(FLOW, fit=(0, 3), method="jacobian"), "fits none"),
        (lambda: cs.lyapunov(FLOW, radius=1), "kantz"),
        (lambda: cs.lyapunov(FLOW, multichannel=True), "shape"),
        (lambda: cs.lyapunov(np.c_[FLOW, 0 * FLOW], multichannel=True), "Channel 1.*constant"),
        (lambda: cs.correlation_dimension(FLOW, fit=(2, 1)), "largest radius"),
        (lambda: cs.correlation_sum(FLOW, [1, np.nan]), "radii"),
        (lambda: cs.divergence_curve(FLOW, method="kantz", radius=1e-9), "within the radius"),
        (lambda: cs.divergence_curve(np.arange(10**6), dim=120, delay=1, theiler=0), "limit"),
    ],
)
def test_bad_options_are_named(call, message):
    with pytest.raises((ValueError, TypeError), match=message):
        call()


def test_a_fit_is_given_in_samples_or_in_time_and_never_mistaken():
    x, settings = cs.systems.lorenz(2000, dt=0.05), {"dt": 0.05, "dim": 4, "delay": 3}
    in_time = cs.lyapunov(x, fit_time=(0.75, 2.5), **settings)
    assert in_time.value == cs.lyapunov(x, fit=(15, 50), **settings).value
    with pytest.raises(TypeError, match="fit_time"):
        cs.lyapunov(x, fit=(0.75, 2.5), **settings)
