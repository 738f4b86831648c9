import numpy as np
import pytest

import chaostat as cs
from chaostat.ordinal.ties.flats import Runs
from chaostat.ordinal.ties.linear import _autoregression, _centre
from chaostat.ordinal.ties.successor import place_by_successor
from chaostat.recording.grid import value_range
from tests.naive import ordinal as naive


@pytest.fixture(scope="module")
def truncated():
    return np.floor(100 * cs.systems.logistic(100_000))


@pytest.mark.parametrize("sides", [2, 6])
@pytest.mark.parametrize("dim", [3, 4, 5])
def test_dice_and_coins_are_random(sides, dim, rng):
    assert cs.permutation_entropy(rng.integers(0, sides, 100_000), dim) > 0.998


@pytest.mark.parametrize("sides", [2, 3, 6])
@pytest.mark.parametrize(("dim", "length"), [(3, 200), (4, 2000), (5, 2000), (6, 2000), (8, 2000)])
def test_short_runs_of_dice_score_like_unrounded_noise(sides, dim, length, rng):
    dice = cs.permutation_entropy(rng.integers(0, sides, length), dim)
    assert dice == pytest.approx(cs.permutation_entropy(rng.random(length), dim), abs=0.03)


def test_forbidden_patterns_survive(truncated):
    missing = [cs.ordinal_distribution(truncated, dim).missing_patterns for dim in (3, 4, 5, 6)]
    assert missing[:3] == [1, 12, 89]
    assert abs(missing[3] - 645) <= 1


def test_runs_beside_a_fixed_point_are_not_flat(truncated):
    assert cs.ordinal_distribution(truncated).findings.flat_runs == 0


@pytest.mark.parametrize("sign", [1, -1])
def test_the_order_of_a_one_dimensional_map_is_recovered(sign):
    x = sign * cs.systems.logistic(3000)
    placed, levels = np.empty(x.size), np.floor(10 * x) + 10 * (sign < 0)
    assert place_by_successor(levels, levels.max(), placed) > 0.5
    assert np.mean(cs.ordinal_sequence(placed, 4) == cs.ordinal_sequence(x, 4)) > 0.99


def test_closer_to_the_unrounded_series_than_any_fixed_rule():
    rules, errors = ("auto", "complete", "time_ordered", "random", "data_driven"), []
    for name in ("logistic", "ikeda", "lorenz", "rossler", "autoregressive", "white_noise"):
        x = cs.systems.generate(name, 20_000, rng=3)
        rounded = np.round(8 * x / x.std())
        for dim in (3, 5):
            truth = cs.permutation_entropy(x, dim)
            errors.append([cs.permutation_entropy(rounded, dim, ties=r) - truth for r in rules])
    auto, *fixed = np.abs(errors).mean(axis=0)
    assert auto < min(fixed) / 2
    assert auto < fixed[-1] / 3


@pytest.mark.parametrize("value", [0, 37, 500])
@pytest.mark.parametrize(("dim", "delay"), [(3, 1), (5, 1), (4, 3)])
def test_a_flat_stretch_is_left_out_and_counted(truncated, value, dim, delay):
    damaged = truncated.copy()
    damaged[20_000:50_000] = value
    d = cs.ordinal_distribution(damaged, dim, delay)
    assert d.entropy() == pytest.approx(cs.permutation_entropy(truncated, dim, delay), abs=0.005)
    assert 30_000 <= d.findings.flat_samples < 30_050
    assert d.windows + d.findings.flat_windows == damaged.size - (dim - 1) * delay
    assert d.findings.dominant_value is None


SLOW = np.sin(np.arange(20_000) / 300)
FAST = np.sin(np.arange(20_000) / 9.3)
LORENZ = cs.systems.lorenz(20_000)
CYCLE = cs.systems.logistic(20_000, r=3.5)


@pytest.mark.parametrize(
    ("true", "recorded"),
    [
        (SLOW, np.round(20 * SLOW)),
        (FAST, FAST > 0),
        (FAST, np.clip(FAST, -0.7, 0.7)),
        (LORENZ, np.clip(LORENZ, -10, 10).round(1)),
        (CYCLE, CYCLE.round(2)),
        (np.arange(20_000), np.arange(20_000) // 50),
    ],
    ids=["plateaus", "square wave", "clipped sine", "clipped Lorenz", "period 4", "staircase"],
)
def test_no_invented_randomness(true, recorded):
    for dim in (3, 5):
        truth = cs.permutation_entropy(true, dim, ties="time_ordered")
        assert cs.permutation_entropy(recorded, dim) < truth + 0.04


@pytest.mark.parametrize("blips", [1, 200])
def test_a_nearly_constant_series_has_little_entropy(blips, rng):
    x = np.full(20_000, 7)
    x[rng.integers(0, x.size, blips)] = 8
    assert cs.permutation_entropy(x) == cs.permutation_entropy(x, ties="distinct") < 0.1


def test_nothing_but_flat_stretches_is_refused():
    with pytest.raises(ValueError, match="constant in long stretches"):
        cs.permutation_entropy(np.repeat([0, 1, 2], [3000, 1, 3000]))


@pytest.fixture
def rain(rng):
    return np.round(rng.exponential(5, 12_000), 1) * (rng.random(12_000) < 0.2)


def test_real_ties_stay_ties(rain, rng, tied):
    d = cs.ordinal_distribution(rain[:3000])
    assert (d.ties, d.findings.dominant_value) == ("distinct", 0)
    assert d.findings.dominant_share == np.mean(rain[:3000] == 0)
    assert "real" in repr(d)
    for x in (rain, rain[:500], rng.poisson(0.5, 2000)):
        assert cs.permutation_entropy(x) == pytest.approx(
            cs.permutation_entropy(x, ties="distinct")
        )
    assert cs.permutation_entropy(rain) < 0.65
    for x in (tied, rng.integers(0, 2, 3000)):
        assert cs.ordinal_distribution(x).ties == "auto"


@pytest.mark.parametrize(
    "measure",
    [
        cs.weighted_permutation_entropy,
        cs.amplitude_aware_entropy,
        cs.conditional_entropy,
        lambda x, **rule: cs.permutation_entropy(x, normalize=False, **rule),
        lambda x, **rule: cs.permutation_entropy(x.reshape(-1, 500), **rule),
        lambda x, **rule: cs.permutation_entropy(x, window=1000, step=200, **rule),
        lambda x, **rule: cs.multiscale_entropy(x, scales=3, **rule),
        lambda x, **rule: cs.ordinal_interval(x, **rule).low,
        lambda x, **rule: cs.ordinal_network(x, **rule).weights,
        lambda x, **rule: cs.ordinal_distance(x, np.sin(np.arange(999)), **rule),
        lambda x, **rule: cs.missing_patterns(x, 4, rng=0, **rule).missing,
    ],
)
def test_every_measure_keeps_real_ties(rain, measure):
    np.testing.assert_allclose(measure(rain), measure(rain, ties="distinct"))


def test_real_ties_in_chunks_and_beside_rounded_series(rain, tied):
    counts = following = cs.OrdinalCounts()
    while following is not None:
        counts = following
        for chunk in np.array_split(rain, 5):
            counts.update(chunk)
        following = counts.next_pass()
    assert counts.distribution().entropy() == pytest.approx(cs.permutation_entropy(rain))
    rows = np.array([rain[:1000], tied[:1000]])
    expected = [cs.permutation_entropy(row) for row in rows]
    np.testing.assert_allclose(cs.permutation_entropy(rows), expected)
    features = cs.OrdinalFeatures(measures=["entropy", "probabilities"]).fit_transform(rows)
    np.testing.assert_allclose(features[:, 0], expected)
    np.testing.assert_allclose(features[:, 1:].sum(axis=1), 1)


def test_seattle_rain_is_dominated_by_dry_days(recordings):
    rain = np.loadtxt(recordings / "seattle-weather.csv", delimiter=",", skiprows=1, usecols=1)
    assert cs.ordinal_distribution(rain).findings.dominant_share == pytest.approx(0.57, abs=0.01)
    assert cs.permutation_entropy(rain, 4) == pytest.approx(0.74, abs=0.01)


@pytest.mark.parametrize(("dim", "delay"), [(3, 1), (5, 2), (9, 1)])
def test_units_and_offset_change_nothing(tied, dim, delay):
    expected = cs.ordinal_distribution(tied, dim, delay)
    assert expected.findings.step == 1
    assert expected.weights.sum() == pytest.approx(expected.windows)
    for x in (0.01 * tied + 3.7, (tied * 0.1).astype(np.float32), 1e300 * tied, 1e-300 * tied):
        assert cs.permutation_entropy(x, dim, delay) == pytest.approx(expected.entropy(), abs=1e-12)


def test_an_uneven_grid_is_ranked(tied):
    d = cs.ordinal_distribution(np.exp(tied / 10), 4)
    assert d.findings.step == 0
    assert d.entropy() == pytest.approx(cs.permutation_entropy(tied, 4), abs=0.01)


def test_long_runs_against_brute_force(rng):
    for _ in range(200):
        x = np.repeat(rng.choice([0, 1, 2, np.nan], 12), rng.integers(1, 14, 12))
        longest, cut = rng.integers(5, 12), rng.integers(1, x.size)
        joined = Runs.find(x[:cut], 0, longest) + Runs.find(x[cut:], cut, longest)
        for runs in (Runs.find(x, 0, longest), joined):
            assert runs.flat().tolist() == naive.long_runs(x, longest)


def test_autoregression_is_least_squares(tied):
    levels = tied - tied.min()
    levels[[100, 105, 3000]] = np.nan
    centred, stretches = _centre(levels)
    rows = np.array(naive.windows(np.where(np.isnan(levels), np.nan, centred / 8), 11))[:, ::-1]
    coefficients, squares, *_ = np.linalg.lstsq(rows[:, 1:], rows[:, 0])
    taps, variance = _autoregression(centred, stretches)
    np.testing.assert_allclose(taps[1:], -coefficients, atol=1e-3)
    assert variance == pytest.approx(squares[0] / len(rows), rel=1e-3)


@pytest.mark.parametrize("shift", [-9, 0, 9])
def test_the_range_passes_over_gaps(shift, rng):
    x = rng.standard_normal(200) + shift
    assert value_range(np.insert(x, [0, 50, 99], [np.nan, np.inf, -np.inf])) == (x.min(), x.max())
    assert value_range(np.full(3, np.nan)) == (np.inf, -np.inf)


@pytest.mark.parametrize("dim", [3, 4, 5])
@pytest.mark.parametrize("length", [100, 1000])
def test_compiled_batches_agree_with_the_distribution_of_each_row(dim, length, rng):
    names = ("autoregressive", "white_noise", "logistic", "lorenz")
    series = [cs.systems.generate(name, length, rng=rng) for name in names]
    rows = np.array([np.round(gain * x / x.std()) for x in series for gain in (2, 10, 40, 900)])
    rows[1, 20:60], rows[2, 50], rows[5] = 1, np.nan, np.exp(rows[5] / 10)
    rows[6, rng.random(length) < 0.5] = 0
    expected = [cs.ordinal_distribution(row, dim, nan_policy="omit").entropy() for row in rows]
    np.testing.assert_allclose(cs.permutation_entropy(rows, dim, nan_policy="omit"), expected)


def test_counts_alone_place_the_ties_of_smooth_epochs_well():
    x = cs.systems.autoregressive(100_000, rng=0).reshape(100, -1)
    rounded, truth = np.round(3 * x), cs.permutation_entropy(x)
    assert len(cs.ordinal_distribution(rounded[0]).findings.mixture) == 2
    auto, ordered = (
        np.abs(cs.permutation_entropy(rounded, ties=ties) - truth).mean()
        for ties in ("auto", "time_ordered")
    )
    assert auto < min(0.006, ordered)
