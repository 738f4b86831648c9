"""The docs' examples run as they stand, and their links lead somewhere."""

import os
import re
import subprocess
import sys
from pathlib import Path

import matplotlib
import pytest

import chaostat as cs

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(python|bash)\n(.*?)^```", re.MULTILINE | re.DOTALL)

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


@each_page
def test_examples_run(page, tmp_path, monkeypatch, request):
    """Blocks fenced as python or bash run in order. Those fenced as sh are only shown."""
    blocks = BLOCK.findall(page.read_text(encoding="utf-8"))
    (tmp_path / "work").mkdir()
    if any("../shared/data" in code for _, code in blocks):
        (tmp_path / "shared").symlink_to(request.getfixturevalue("recordings").parent)
    monkeypatch.chdir(tmp_path / "work")
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    matplotlib.use("agg")
    names = {"__name__": "__main__"}
    for language, code in blocks:
        if language == "python":
            exec(compile(code, page.name, "exec"), names)
        else:
            subprocess.run(["bash", "-eo", "pipefail", "-c", code], check=True)


def leads_somewhere(page, link):
    file, _, anchor = link.partition("#")
    target = page.parent / file if file else page
    if not anchor or not target.exists():
        return target.exists()
    headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
    return anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]


@each_page
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!\w+:)([^)\s]+)", page.read_text(encoding="utf-8"))
    assert [link for link in links if not leads_somewhere(page, link)] == []


def test_the_readme_leads_to_every_page():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    assert [page.name for page in (ROOT / "docs").glob("*.md") if page.name not in readme] == []


def test_the_reference_lists_every_public_name():
    reference = (ROOT / "docs" / "api.md").read_text(encoding="utf-8")
    assert [name for name in cs.__all__ if not re.search(rf"`{name}\b", reference)] == []
