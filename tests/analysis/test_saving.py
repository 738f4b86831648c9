import dataclasses
import json
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pytest

import chaostat as cs
from chaostat.analysis.schema import SAVED_FIELDS

STORED = Path(__file__).with_name("saved_version_1.json")
RELEASED = Path(__file__).parents[3] / "shared" / "released"


def assert_same(loaded, original):
    if dataclasses.is_dataclass(original):
        for field in dataclasses.fields(original):
            assert_same(getattr(loaded, field.name), getattr(original, field.name))
    elif isinstance(original, Mapping):
        np.testing.assert_equal(dict(loaded), dict(original))
    elif isinstance(original, tuple):
        assert isinstance(loaded, tuple)
        for pair in zip(loaded, original, strict=True):
            assert_same(*pair)
    else:
        np.testing.assert_equal(loaded, original)


@pytest.mark.parametrize("system", ["henon", "lorenz", "white_noise", "sine_wave"])
def test_an_analysis_comes_back_whole_from_strict_json(system, tmp_path):
    x = cs.systems.generate(system, 1200, rng=0)
    x[1100] = np.nan
    analysis = cs.analyze(x, nan_policy="omit", n_resamples=19)
    text = analysis.to_json(tmp_path / "saved.json")
    saved = json.loads(text, parse_constant=pytest.fail)
    assert (saved["format_version"], saved["verdict"]) == (3, analysis.verdict)
    assert saved["entropy"]["value"] == analysis.entropy.value
    assert_same(cs.load_analysis(text), analysis)
    assert str(cs.load_analysis(tmp_path / "saved.json")) == str(analysis)


def test_a_file_of_version_1_still_loads_and_draws():
    analysis = cs.load_analysis(STORED)
    assert analysis.verdict == "chaotic"
    assert analysis.lyapunov.low < 0.419 < analysis.lyapunov.high
    assert analysis.to_html().count("<svg") == 13


def assert_holds(whole, part):
    if isinstance(part, dict):
        for key, value in part.items():
            assert_holds(whole[key], value)
    elif isinstance(part, list):
        for pair in zip(whole, part, strict=True):
            assert_holds(*pair)
    else:
        assert whole == part


@pytest.mark.parametrize("name", ["inconclusive", "laser", "regular_with_gaps", "sunspots"])
def test_what_a_release_saved_opens_whole_and_makes_its_report(name):
    if not RELEASED.is_dir():
        pytest.skip("the released samples are not beside this checkout")
    saved = json.loads((RELEASED / f"{name}.json").read_text())
    analysis = cs.load_analysis(RELEASED / f"{name}.json")
    added = ("format_version", "file", "column")
    assert_holds(json.loads(analysis.to_json()), {k: v for k, v in saved.items() if k not in added})
    assert f"Verdict: {saved['verdict']}" in str(analysis)
    assert f'data-verdict="{saved["verdict"]}"' in analysis.to_html()


@pytest.mark.parametrize(
    "path",
    [STORED.with_name("saved_version_2.json"), *sorted(RELEASED.glob("format_2/*.json"))],
    ids=lambda path: path.stem,
)
def test_a_file_of_version_2_opens_whole_with_its_findings(path):
    content = json.loads(path.read_text())
    analyses = cs.load_analyses(path)
    for saved, analysis in zip(
        content if isinstance(content, list) else [content], analyses, strict=True
    ):
        added = ("format_version", "file", "column")
        expected = {key: value for key, value in saved.items() if key not in added}
        assert_holds(json.loads(analysis.to_json()), expected)
        assert analysis.findings.rhythm_error == saved["findings"]["rhythm_error"]
        assert (analysis.probabilities, analysis.contributions) == (None, None)
        assert f"Verdict: {saved['verdict']}" in str(analysis)
        assert f'data-verdict="{saved["verdict"]}"' in analysis.to_html()


def test_version_1_becomes_one_regime_that_was_not_cleaned():
    analysis = cs.load_analysis(STORED)
    (regime,) = analysis.regimes
    assert (regime.start, regime.stop, regime.verdict) == (0, analysis.length, "chaotic")
    assert regime.lyapunov.high == analysis.lyapunov.high
    assert (analysis.clean, analysis.set_aside, analysis.findings) == (False, (), None)


def test_the_schema_saves_every_field():
    for record, keys in SAVED_FIELDS.items():
        assert set(keys) == {field.name for field in dataclasses.fields(record)}


def test_several_analyses_load_as_a_list():
    text = f"[{STORED.read_text()}, {STORED.read_text()}]"
    assert [each.verdict for each in cs.load_analyses(text)] == ["chaotic", "chaotic"]
    with pytest.raises(cs.InputError, match="load_analyses"):
        cs.load_analysis(text)


@pytest.mark.parametrize(
    ("method", "name", "cause"),
    [
        ("to_html", "data.csv", "must end in .html"),
        ("to_html", "saved.json", "must end in .html"),
        ("to_json", "data.csv", "not .csv"),
        ("to_json", "page.HTML", "not .html"),
    ],
)
def test_no_file_is_written_under_another_formats_name(method, name, cause, tmp_path):
    (tmp_path / name).write_text("kept")
    with pytest.raises(cs.InputError, match=cause):
        getattr(cs.load_analysis(STORED), method)(tmp_path / name)
    assert (tmp_path / name).read_text() == "kept"


@pytest.mark.parametrize("name", ["saved.json", "saved.txt", "gain_0.5"])
def test_json_goes_to_any_name_that_claims_no_other_format(name, tmp_path):
    assert cs.load_analysis(STORED).to_json(tmp_path / name) == (tmp_path / name).read_text()


def test_an_infinity_is_kept():
    analysis = dataclasses.replace(cs.load_analysis(STORED), excerpt=np.array([-np.inf, 1, np.nan]))
    assert_same(cs.load_analysis(analysis.to_json()), analysis)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"format_version": 4}, "Upgrade"),
        ({"format": "other"}, "not one saved"),
        ({"entropy": {}}, "damaged.*entropy"),
        ({"excerpt": ["text"]}, "damaged.*excerpt"),
    ],
)
def test_what_cannot_be_loaded_is_refused(change, cause):
    with pytest.raises(ValueError, match=cause):
        cs.load_analysis(json.dumps(json.loads(STORED.read_text()) | change))
