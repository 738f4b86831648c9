"""The report in headless Chromium."""

import functools
import os
import re
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from playwright.sync_api import sync_playwright

import chaostat as cs
from chaostat.analysis.record import Source
from chaostat.plots.overview import overview
from chaostat.report.page import to_html
from tests.shortfalls import UNDECIDED

NAME = "<script>document.title='run'</script> =1+1 $a^$ 温度 " + "long_" * 20
RELEASED = Path(__file__).parents[3] / "shared" / "released"
NOISE = cs.systems.white_noise(3000, rng=0)


def blemished():
    x = cs.systems.add_noise(cs.systems.lorenz(6000, dt=0.05), 0.01, rng=0)
    x[20:3100], x[4000] = np.nan, 9999
    return pd.Series(x, pd.date_range("2024-03-01", periods=6000, freq="2s"), name="head (kPa)")


def changing():
    x = np.r_[cs.systems.logistic(1500, r=3.5), cs.systems.logistic(1500, r=3.9)]
    return cs.systems.add_noise(x, 0.01, rng=0)


def hostile(x):
    return pd.Series(x, name=NAME), {"dt": 0.5, "time_unit": "$<i>^", "notes": [NAME]}


CASES = {
    "chaotic": lambda: hostile(cs.systems.quantize(cs.systems.henon(1500), bits=8)),
    "stochastic": lambda: hostile(np.where(np.arange(900) % 50, NOISE[:900] * 1e-9, np.nan)),
    "regular": lambda: hostile(cs.systems.sine_wave(1000) * 1e7),
    "blemished": lambda: (blemished(), {}),
    "changing": lambda: (changing(), {}),
    "rain": lambda: (np.maximum(NOISE[:1500] - 0.2, 0).round(1), {}),
}


@functools.cache
def analysed(case):
    x, options = CASES[case]()
    return cs.analyze(x, nan_policy="omit", n_resamples=9, **options)


@functools.cache
def html_of(*cases):
    return to_html([analysed(case) for case in cases])


@pytest.fixture(scope="module")
def browser():
    found = filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome")))
    path = next(found, None)
    if path is None and not os.environ.get("CI"):
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture(scope="module")
def show(browser, tmp_path_factory):
    page, events = browser.new_page(), []
    page.on("request", lambda sent: sent.url.startswith("data:") or events.append(sent.url))
    page.on("console", lambda message: events.append(message.text))

    def opened(html, width=1100):
        path = tmp_path_factory.mktemp("report") / "page.html"
        path.write_text(html, encoding="utf-8")
        events.clear()
        page.set_viewport_size({"width": width, "height": 800})
        page.goto(path.as_uri())
        assert events == [path.as_uri()], "the page must load nothing else, and without errors"
        return page

    return opened


def drawn(page):
    return page.locator("figure[data-key]").evaluate_all("all => all.map(f => f.dataset.key)")


@pytest.mark.parametrize("case", ["chaotic", "stochastic", "regular"])
def test_the_page_says_what_the_analysis_found(show, case):
    analysis, page = analysed(case), show(html_of(case))
    assert page.text_content(".verdict h2") == analysis.verdict == case
    said = page.locator(".reason, .evidence li").all_text_contents()
    assert said == list(analysis.evidence)
    assert f"corpus: {case} " in page.text_content(".probabilities")
    assert page.locator(".next li").all_text_contents() == list(analysis.next_steps)
    entropy = page.text_content(".quantity[data-key=entropy] .value")
    assert float(entropy) == pytest.approx(analysis.entropy.value, abs=0.005)
    assert page.locator(".quantity[data-key=lyapunov]").count() == (case != "stochastic")
    assert ("recurrences" in drawn(page)) == ("divergence" in drawn(page)) == (case != "stochastic")
    assert f"chaostat {cs.__version__}" in page.inner_text(".methods")
    assert page.text_content(".command") == (
        "chaostat.analyze(x, dt=0.5, nan_policy='omit', n_resamples=9)"
    )
    assert not {"nan", "None", "inf", "attractor"} & set(
        re.findall(r"\w+", page.inner_text("main"))
    )


@pytest.mark.parametrize("case", ["chaotic", "stochastic", "regular"])
def test_the_users_text_stays_text(show, case):
    page = show(html_of(case))
    assert page.text_content("h1") == NAME
    assert page.locator("script, i").count() == 0


@pytest.mark.parametrize("case", ["blemished", "changing", "rain"])
def test_the_answer_fits_a_phones_first_screen(show, case):
    box = show(html_of(case), 390).locator(".next").bounding_box()
    assert box["y"] + box["height"] < 844


def test_the_whole_recording_has_its_own_axes_and_marks(show):
    page = show(html_of("blemished"))
    labels = page.locator(".wide text").all_text_contents()
    assert {"head (kPa)", "01:00", "03:00"} <= set(labels)
    assert max(float(each) for each in labels if each.isdecimal()) < 30, "9999 sets no scale"
    missing, sentinel = page.locator(".key li").all_text_contents()
    assert ("3,080" in missing, "stand-in" in sentinel) == (True, True)
    assert "only a part of the recording: 2024-03-01 01:43:20" in page.inner_text("main")
    assert {"recording", "recording_delays", "return_map"} <= set(drawn(page))


def test_each_strip_lies_where_its_samples_do():
    analysis, ax = analysed("blemished"), Figure().subplots()
    overview(replace(analysis, source=Source(), dt=1.0), analysis.envelope, "x", ax)
    strips = {each.get_gid(): each.get_paths() for each in ax.collections}
    for kind, ends in {"missing": (20, 3100), "sentinel": (4000, 4001)}.items():
        (path,) = strips[kind]
        assert path.get_extents().intervalx == pytest.approx(ends, abs=10)


def test_each_regime_has_a_row_and_a_number_in_the_figure(show):
    page = show(html_of("changing"))
    assert page.locator(".regimes .word").all_text_contents() == ["regular", "chaotic"]
    assert {"1", "2"} <= set(page.locator(".wide text").all_text_contents())
    assert not {"divergence", "scaling"} & set(drawn(page))


def test_real_ties_have_one_entropy_and_every_rule_is_drawn(show):
    analysis, page = analysed("rain"), show(html_of("rain"))
    summary, here = analysis.ordinal, analysis.ordinal.position
    assert (summary.ties, here.entropy) == ("distinct", pytest.approx(analysis.entropy.value))
    limits = [
        np.interp(here.entropy, *each.T) for each in (summary.lower_bound, summary.upper_bound)
    ]
    assert limits[0] < here.complexity < limits[1]
    alone = cs.permutation_entropy(CASES["rain"]()[0], summary.dim)
    assert {rule.ties: rule.entropy for rule in summary.rules}["auto"] == pytest.approx(alone)
    labels = page.locator("[data-key=patterns] text").all_text_contents()
    assert len({rule.ties for rule in summary.rules} & set(labels)) == 7


def test_the_exponent_stands_once(show):
    page = show(html_of("blemished"))
    assert "slope of the exponent" in page.locator("svg text").all_text_contents()
    close = re.findall(
        r"0\.02\d+", " ".join(page.locator("main p, li, td, figcaption").all_inner_texts())
    )
    assert len(close) == 3, "the value and its two bounds"


def test_a_models_refusal_sets_no_second_exponent_beside_the_first():
    refusal = "Errors grow at 0.0288 a step along the model's orbits."
    html = to_html([replace(analysed("chaotic"), diagnostics=None, refusal=refusal)])
    assert ("No model could be run" in html, "Errors grow" in html) == (True, False)


@UNDECIDED
def test_censored_white_noise_is_stochastic():
    assert analysed("rain").verdict == "stochastic"


def test_several_series_get_a_table_on_top(show):
    page = show(html_of("chaotic", "rain"))
    assert page.locator("#all .word").all_text_contents() == ["chaotic", analysed("rain").verdict]
    for place, link in enumerate(page.locator("#all tbody a").all()):
        value = page.text_content(f"{link.get_attribute('href')} .quantity .value")
        assert value in page.locator("#all tbody tr").nth(place).inner_text()
    ids = page.locator("[id]").evaluate_all("all => all.map(each => each.id)")
    assert len(ids) == len(set(ids))


def test_many_series_keep_only_the_whole_recording(monkeypatch):
    monkeypatch.setattr("chaostat.report.page.MOST_IN_FULL", 1)
    html = to_html([analysed("rain")] * 2)
    assert (html.count("<svg"), html.count("<h2>Methods")) == (4, 2)
    assert "detailed figures are left out" in html


@pytest.mark.parametrize(("name", "is_whole"), [("inconclusive", True), ("laser", False)])
def test_version_1_leaves_out_what_it_does_not_hold(show, name, is_whole):
    if not RELEASED.is_dir():
        pytest.skip("the released samples are not beside this checkout")
    page = show(cs.load_analysis(RELEASED / f"{name}.json").to_html())
    text = page.inner_text("main")
    assert page.locator(".next, .reason, .command").count() == 0
    assert page.locator(".wide").count() == is_whole == ("only a part" not in text)
    assert not re.search("set aside|Cleaning|regime|--start", text)
    # The inconclusive file holds the fits of an exponent and a dimension that it withholds.
    assert ("divergence" in drawn(page)) == ("scaling" in drawn(page)) == (name == "laser")


FAULTS = """least => [...document.querySelectorAll('svg')].flatMap(svg => {
    const frame = svg.getBoundingClientRect();
    const texts = frame.width ? [...svg.querySelectorAll('text')] : [];
    return texts.flatMap((text, i) => {
        const a = text.getBoundingClientRect();
        const past = [frame.left - a.left, a.right - frame.right, frame.top - a.top,
                      a.bottom - frame.bottom];
        const collides = texts.slice(i + 1).map(other => other.getBoundingClientRect()).some(b =>
            Math.min(a.right, b.right) > Math.max(a.left, b.left)
            && Math.min(a.bottom, b.bottom) > Math.max(a.top, b.top) + 3);
        const size = parseFloat(getComputedStyle(text).fontSize) * text.getScreenCTM().a;
        const isUpright = text.getScreenCTM().a > 0.1;
        return [Math.max(...past) > 3 && 'cut off', collides && 'collides',
                isUpright && size < least && 'too small']
            .filter(Boolean).map(fault => `${text.textContent}: ${fault}`);
    });
})"""


@pytest.mark.parametrize("cases", [*zip(CASES, strict=True), ("chaotic", "rain")])
def test_no_label_overflows_collides_or_is_too_small(show, cases):
    page = show(html_of(*cases))
    page.locator("details").evaluate_all("all => all.forEach(each => each.open = true)")
    for width, least in ((320, 8.5), (390, 10), (740, 9), (1400, 10)):
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert page.evaluate(FAULTS, least) == []
