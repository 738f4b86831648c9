"""One member of each kind of awkward recording. The studies hold the rest."""

from functools import cache

import numpy as np
import pandas as pd
import pytest

import chaostat as cs
from studies import populations, unchaotic
from studies.blemishes import BLEMISHES, LENGTH
from studies.running import share_set_aside
from tests.shortfalls import UNDECIDED, mark_undecided

HENON, LORENZ = 0.419, 0.9056


def analyzed(x, **options):
    return cs.analyze(x, n_resamples=9, **options)


def noisy(name, length, noise=0.01, **options):
    return cs.systems.add_noise(cs.systems.generate(name, length, rng=0, **options), noise, rng=1)


@cache
def standard(name):
    x = noisy(name, LENGTH, **({"dt": 0.04} if name == "lorenz" else {}))
    return (x - x.mean()) / x.std()


RHYTHM_KINDS = list(unchaotic.RHYTHMS)[::4]
UNDECIDED_KINDS = {
    "FitzHugh–Nagumo, excitable", "Hindmarsh–Rose, triplets", "Rössler, period 1", "Glycolysis",
    "Narrow pulses", "ECG with a tall T wave, filtered", "Jittered sawtooth",
}  # fmt: skip


@cache
def analyze_rhythm(kind):
    x = cs.systems.add_noise(unchaotic.RHYTHMS[kind](3000, np.random.default_rng(0)), 0.01, rng=1)
    return analyzed(x).verdict, cs.lyapunov(x).value


@pytest.mark.parametrize("kind", RHYTHM_KINDS)
def test_a_rhythm_that_noise_drives_is_not_chaos(kind):
    verdict, exponent = analyze_rhythm(kind)
    assert verdict != "chaotic"
    assert np.isnan(exponent)


@pytest.mark.parametrize(
    "kind", [mark_undecided(kind) if kind in UNDECIDED_KINDS else kind for kind in RHYTHM_KINDS]
)
def test_a_rhythm_that_noise_drives_is_stochastic_unless_it_keeps_its_phase(kind):
    assert analyze_rhythm(kind)[0] == ("regular" if kind == "Ricker, period 2" else "stochastic")


@pytest.mark.parametrize("length", [25, 50, 100])
def test_short_series(length):
    rng = np.random.default_rng(0)
    ricker = populations.ricker(3.4)
    found, truth = [analyzed(ricker(length, rng)) for _ in range(20)], ricker.exponent()
    assert {a.verdict for a in found} == {"chaotic"}
    assert sum(0 < a.lyapunov.low < truth < a.lyapunov.high for a in found) >= 17
    assert analyzed(noisy("logistic", length, r=3.5)).verdict == "regular"
    noise = analyzed(rng.standard_normal(length))
    assert noise.verdict == ("inconclusive" if length == 100 else "stochastic")
    assert noise.next_steps


def test_outbreak_counts_with_zeros_are_chaotic_and_whole():
    rng = np.random.default_rng(0)
    counts = rng.poisson(300 * populations.ricker(3.4)(150, rng))
    a = analyzed(counts)
    assert (counts == 0).any()
    assert (a.verdict, a.set_aside) == ("chaotic", ())


@cache
def draw_kicked_series():
    rng = np.random.default_rng(0)
    return [populations.ricker(r)(1000, rng, kick=kick) for r, kick in ((3.2, 0.03), (2.2, 0.1))]


@pytest.mark.parametrize(("index", "verdict"), [mark_undecided(0, "chaotic"), (1, "stochastic")])
def test_chaos_that_is_kicked_is_still_chaos_and_a_kicked_cycle_is_not(index, verdict):
    assert analyzed(draw_kicked_series()[index]).verdict == verdict


@pytest.mark.parametrize(
    ("system", "blemish", "kind"),
    [
        ("lorenz", "one sentinel", "sentinel"),
        ("lorenz", "spikes in 1%", "spike"),
        ("lorenz", "long fills", "straight fill"),
        ("lorenz", "trend", "drift"),
        ("lorenz", "hum", "hum"),
        ("henon", "dropouts to zero", "dropout"),
        ("henon", "single fills", "straight fill"),
        ("henon", "clipping", "clipping"),
        ("henon", "level shifts", "level shift"),
        ("henon", "held samples", "held samples"),
    ],
)
def test_a_blemish_is_named_and_spares_the_exponent(system, blemish, kind):
    x = BLEMISHES[blemish](standard(system), np.random.default_rng(0))
    dt, truth = (0.04, LORENZ) if system == "lorenz" else (1, HENON)
    dt /= 3 if blemish == "held samples" else 1
    a = analyzed(x, dt=dt)
    assert a.verdict == "chaotic"
    assert kind in {each.kind for each in a.set_aside}
    assert a.lyapunov.value == pytest.approx(truth, rel=0.15)
    assert a.lyapunov.value == cs.lyapunov(x, dt=dt).value


def test_what_is_set_aside_is_placed_and_can_be_kept():
    x = standard("henon").copy()
    x[1234] = 9999
    assert [(s.kind, s.start, s.stop) for s in analyzed(x).set_aside] == [("sentinel", 1234, 1235)]
    assert analyzed(x, clean=False).set_aside == ()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("share", [0.005, 0.05])
def test_scattered_gaps_leave_a_flow_its_exponent(share):
    x = np.where(np.random.default_rng(0).random(LENGTH) < share, np.nan, standard("lorenz"))
    assert cs.lyapunov(x, dt=0.04, nan_policy="omit").value == pytest.approx(LORENZ, rel=0.1)


def test_a_wrapped_angle_is_recognised():
    x, y, _ = cs.systems.rossler(5000, dt=0.3, state=True, rng=0).T
    assert "wrapped angle" in {each.kind for each in analyzed(np.arctan2(y, x)).set_aside}


@UNDECIDED
def test_a_wrapped_angle_has_the_exponent_of_its_flow():
    x, y, _ = cs.systems.rossler(5000, dt=0.3, state=True, rng=0).T
    a = analyzed(np.arctan2(y, x), dt=0.3)
    assert a.lyapunov.low < cs.systems.info("rossler").lyapunov < a.lyapunov.high


@pytest.mark.parametrize("name", ["lorenz", "henon", "ricker", "van_der_pol", "random_walk"])
def test_a_clean_series_stays_whole(name):
    a = analyzed(cs.systems.quantize(cs.systems.generate(name, 3000, rng=2), bits=7))
    assert share_set_aside(a) < 0.01
    assert len(a.regimes) == 1


def test_each_regime_has_its_own_verdict():
    parts = np.sin(0.3 * np.arange(3000)), cs.systems.henon(12_000), noisy("white_noise", 5000)
    a = analyzed(cs.systems.add_noise(np.concatenate(parts), 0.01, rng=0))
    assert (a.verdict, a.lyapunov) == ("inconclusive", None)
    assert [each.verdict for each in a.regimes] == ["regular", "chaotic", "stochastic"]
    assert [each.stop for each in a.regimes] == pytest.approx([3000, 15_000, 20_000], abs=400)
    assert a.regimes[1].lyapunov.value == pytest.approx(HENON, rel=0.1)


@pytest.mark.parametrize("length", [1500, 2700, 4500])
def test_a_rhythm_that_swells_all_along_is_one_drift(length):
    a = analyzed(np.linspace(0.3, 1, length) * cs.systems.van_der_pol(length, dt=0.5, rng=0))
    assert (a.verdict, len(a.regimes)) == ("inconclusive", 1)


@pytest.mark.parametrize("x", [0.5 ** np.arange(1000), 1.0 * (np.arange(1000) > 400)])
def test_one_step_or_one_decay_is_no_noise(x):
    a = analyzed(x)
    assert (a.verdict, a.lyapunov) == ("inconclusive", None)
    assert "not stationary" in a.reason


def test_channels_may_be_rotated_rescaled_or_spiked():
    states = cs.systems.lorenz(3000, dt=0.05, state=True, rng=0)
    rotation = np.linalg.qr(np.random.default_rng(0).standard_normal((3, 3)))[0]
    spiked = states.copy()
    spiked[1500, 1] = 9999
    plain, *others = (
        analyzed(x, dt=0.05, multichannel=True)
        for x in (states, states @ rotation, states * [1e3, 1, 1e-3] + 5, spiked)
    )
    assert plain.lyapunov.value == pytest.approx(LORENZ, rel=0.1)
    for other in others:
        assert other.lyapunov.value == pytest.approx(plain.lyapunov.value, rel=1e-3)
        assert other.correlation_dimension.value == pytest.approx(
            plain.correlation_dimension.value, rel=1e-3
        )


def test_a_dimension_is_never_negative_and_ignores_the_sign():
    assert analyzed(noisy("logistic", 2000, r=3.5)).correlation_dimension.low == 0
    x = standard("henon")
    assert cs.correlation_dimension(-x).value == pytest.approx(cs.correlation_dimension(x).value)


def test_the_clock_of_a_series_gives_the_unit_of_time():
    x = cs.systems.henon(1000)
    a = analyzed(pd.Series(x, pd.date_range("2020-01-01", periods=1000, freq="2D")))
    assert (a.dt, a.time_unit) == (2, "day")
    assert a.lyapunov.value == pytest.approx(cs.lyapunov(x).value / 2)
