"""Input that has tripped other tools, through the resamplers, the surrogates and the verdict."""

import numpy as np
import pandas as pd
import pytest

import chaostat as cs
from tests.api.disguises import disguises

pytestmark = [
    pytest.mark.filterwarnings("error"),
    pytest.mark.filterwarnings("ignore::chaostat.ChaostatWarning"),
]

LEVELS = np.rint((cs.systems.henon(600) + 1.29) * 99).astype(np.uint8)
SURROGATES = ("shuffle", "fourier", "aaft", "iaaft", "latent", "pseudo_periodic")
SCHEMES = ("auto", "sieve", "block", "stationary", "nearest_neighbor")


def entropy(x):
    return cs.permutation_entropy(x, ties="time_ordered")


def entropies(rows):
    assert np.isfinite(rows).all()
    return entropy(rows)


def summary(a):
    estimates = (a.entropy, a.lyapunov, a.correlation_dimension)
    assert cs.load_analysis(a.to_json()).verdict == a.verdict
    return [a.verdict == "chaotic", *(each.value if each else 0 for each in estimates)]


# Each gives numbers that are free of the series' units.
CALLS = {
    "resample": lambda x: entropies(cs.resample(x, 2, rng=0)),
    "shadowing": lambda x: cs.fit_dynamics(x).shadowing(rng=0).brittleness,
    "analyze": lambda x: summary(cs.analyze(x, n_resamples=9)),
    "surrogate_test": lambda x: cs.surrogate_test(x, entropy, 19, rng=0).distribution,
    **{m: lambda x, m=m: entropies(cs.surrogates(x, 2, method=m, rng=0)) for m in SURROGATES},
    **{m: lambda x, m=m: cs.bootstrap(x, entropy, 9, method=m, rng=0).high for m in SCHEMES},
}
MODELS = ("resample", "shadowing")
MAKE_NEW_VALUES = (*MODELS, "surrogate_test", "fourier", "latent", "auto", "sieve")
every_call = pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)


@every_call
def test_units_type_and_layout_do_not_matter(call):
    expected = call(LEVELS)
    for x in disguises(LEVELS):
        np.testing.assert_allclose(call(x), expected, rtol=1e-9)


@pytest.mark.parametrize("name", CALLS)
def test_huge_integers_stay_exact_unless_new_values_are_made(name):
    huge = LEVELS.astype(np.int64) + 2**62
    if name in MAKE_NEW_VALUES:
        with pytest.raises(cs.InputError, match="Subtract an offset"):
            CALLS[name](huge)
    else:
        np.testing.assert_allclose(CALLS[name](huge), CALLS[name](LEVELS), rtol=1e-9)


@every_call
def test_unusable_input_is_named(call):
    at = np.arange(len(LEVELS)) == 300
    for x, message in (
        (np.where(at, np.nan, LEVELS), "position 300"),
        (np.where(at, np.inf, LEVELS), "position 300"),
        (np.ma.array(LEVELS, mask=at), "position 300"),
        (pd.Series(LEVELS, dtype="Int64").mask(at), "position 300"),
        (np.full(500, np.nan), "no values"),
        (np.ones(500), "constant"),
        (LEVELS[:3], "too short"),
        (np.c_[LEVELS, LEVELS], "one series"),
        (LEVELS.astype(str), "text"),
    ):
        with pytest.raises((ValueError, TypeError), match=message):
            call(x)


def awkward_series():
    """Yield each with its verdict, and the calls that refuse it under the words that they use."""
    rng, t = np.random.default_rng(0), np.arange(600)
    noise, biased = {"no determinism": MODELS}, "replicates gave no value"
    for length in (30, 31, 41, 54):
        verdict = "inconclusive" if length == 41 else "stochastic"
        yield rng.standard_normal(length), verdict, noise
    yield rng.random(600) < 0.5, "stochastic", noise
    yield 1000 + (rng.random(600) < 0.01), "stochastic", noise
    still = {"not stationary": MODELS}
    yield t, "inconclusive", still
    yield t == 300, "inconclusive", still | {biased: ("surrogate_test", *SCHEMES)}
    yield t > 300, "inconclusive", still | {biased: ("auto", "sieve", "nearest_neighbor")}
    for period in (2, 7):
        yield t % period, "regular", {"is regular": MODELS}
    yield 0.5 ** t.astype(float), "inconclusive", still | {"too deterministic": ("auto",)}
    wild = np.where(t == 300, 1e12, rng.random(600))
    yield wild, "stochastic", noise | {biased: ("surrogate_test", "auto", "sieve")}
    half_flat = np.where(abs(t - 300) < 200, 0.5, rng.random(600))
    yield half_flat, "stochastic", noise | {biased: ("nearest_neighbor",)}
    yield np.rint(np.cumsum(rng.standard_normal(600)) / 5), "stochastic", noise
    for length in (30, 54):
        yield LEVELS[:length], "chaotic", {"too short to model": (*MODELS, "auto")}
    yield LEVELS // 64, "inconclusive", {"No class is probable": (*MODELS, "auto")}
    yield LEVELS * 7e305, None, {"could overflow": (*MAKE_NEW_VALUES, "analyze")}


@pytest.mark.parametrize("name", CALLS)
def test_awkward_series_have_their_own_outcomes(name):
    for x, verdict, refusals in awkward_series():
        if message := next((words for words, names in refusals.items() if name in names), None):
            with pytest.raises((cs.InputError, cs.ResamplingError), match=message):
                CALLS[name](x)
        elif name == "analyze":
            assert cs.load_analysis(cs.analyze(x, n_resamples=9).to_json()).verdict == verdict
        else:
            assert not np.isinf(CALLS[name](x)).any()


@pytest.mark.parametrize("options", [{"dim": 49}, {"delay": 10**5}, {"n_series": 10**6}])
def test_requests_past_a_limit_are_refused(options):
    with pytest.raises(cs.LimitError, match="limit"):
        cs.resample(LEVELS, **options)


def test_a_dimension_too_large_for_the_series_still_gives_its_dynamics():
    rows = cs.resample(cs.systems.henon(2000), 3, dim=16, rng=0)
    assert np.abs(rows[:, 2:] - (1 - 1.4 * rows[:, 1:-1] ** 2 + 0.3 * rows[:, :-2])).mean() < 0.02
