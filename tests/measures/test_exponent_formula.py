import itertools
import math

import numpy as np
import pytest
from scipy import stats

import chaostat as cs
from chaostat.measures.lyapunov.combination import ExponentInputs, Formula, combine_estimates
from chaostat.measures.lyapunov.exponent import Exponent
from tests.shortfalls import mark_undecided


def record_flow(name, length, seed, samples_per_cycle=25):
    info = cs.systems.info(name)
    dt = info.cycle / samples_per_cycle
    x = cs.systems.add_noise(cs.systems.generate(name, length, dt=dt, rng=seed), 0.02, rng=seed)
    return cs.systems.quantize(x, bits=8), info.lyapunov * dt


def test_the_formula_weighs_the_estimates_that_exist():
    formula = Formula(
        np.array([[0, 0], [0, math.log(3)], [9, 9]]), np.zeros((3, 4)), np.array([-2, 0, 0, 0]),
        np.array([0.5, 0]), np.array([[0], [1]]), np.array(2.0),
    )  # fmt: skip
    inputs = ExponentInputs(np.array([1, 2, 1, 2, np.nan]), np.zeros((5, 4)), np.array([7.0]))
    log_exponent, log_scale, weights = combine_estimates(inputs, formula)
    np.testing.assert_allclose(weights, np.array([1, 3, 1, 3, 0]) / 8)
    assert log_exponent == pytest.approx(1.75 + 0.5 * math.exp(-2))
    assert log_scale == pytest.approx(-2 + math.log(2))


def test_the_interval_is_students_on_the_log_scale():
    bounds = Exponent(2.0, standard_error=0.12, systematic_error=0.16).compute_bounds(0.9)
    distribution = stats.t(4, scale=0.1 / stats.t(4).std())
    np.testing.assert_allclose(np.log(np.array(bounds) / 2), distribution.interval(0.9))


def test_the_formula_errs_less_than_local_jacobians_in_noise():
    names = ("lorenz", "rossler", "linz_sprott")
    cases = [record_flow(name, 5000, seed) for name in names for seed in (0, 1, 2)]
    auto, local = (
        np.linalg.norm([cs.lyapunov(x, method=method).value / truth - 1 for x, truth in cases])
        for method in ("auto", "jacobian")
    )
    assert auto < 0.75 * local


def test_a_forced_flow_of_few_cycles_gets_its_exponent():
    cases = [record_flow("ueda", 2000, seed, samples_per_cycle=30) for seed in range(6)]
    ratios = np.array([cs.lyapunov(x).value / truth for x, truth in cases])
    assert np.max(np.abs(ratios - 1)) < 0.15


def test_free_runs_do_not_depend_on_units():
    x, _ = record_flow("rossler", 3000, 0)
    assert cs.lyapunov(1e3 - 0.37 * x).value == pytest.approx(cs.lyapunov(x).value, rel=1e-6)


def test_the_method_names_the_estimates_that_were_used():
    assert cs.lyapunov(cs.systems.henon(1000)).method == "state_space+jacobian"
    assert cs.lyapunov(cs.systems.logistic(50)).method == "state_space"


def test_the_diagnostics_show_the_one_exponent():
    a = cs.analyze(record_flow("lorenz", 3000, 0)[0], n_resamples=9)
    (shown,) = (each for each in a.diagnostics.comparisons if "Lyapunov" in each.name)
    assert shown.recording == pytest.approx(a.lyapunov.value)


def test_a_regular_series_has_only_an_upper_bound():
    x = cs.systems.add_noise(cs.systems.logistic(400, r=3.2), 0.02, rng=0)
    a, alone = cs.analyze(x, dt=0.5, n_resamples=9), cs.lyapunov(x, dt=0.5)
    assert (a.verdict, a.lyapunov.low, alone.regular) == ("regular", -math.inf, True)
    assert math.isnan(a.lyapunov.value)
    assert math.isnan(alone.value)
    assert a.lyapunov.high == alone.upper_bound == pytest.approx(1.96 / 200, rel=1e-3)
    assert "≤ 0.0098" in str(a)
    assert "at most 0.0098" in str(alone)


UNDECIDED_ORBITS = {(4.15, 2), (4.23, 0), (4.23, 5)}


@pytest.mark.parametrize(
    ("c", "seed"),
    [
        mark_undecided(*case) if case in UNDECIDED_ORBITS else case
        for case in itertools.product((4.15, 4.23), range(6))
    ],
)
def test_weak_chaos_is_told_from_the_cycle_that_it_keeps_close_to(c, seed):
    result = cs.lyapunov(cs.systems.rossler(2000, c=c, dt=0.5, rng=seed))
    assert (result.regular, result.value > 0) == (c == 4.15, c == 4.23)
