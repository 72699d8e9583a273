import os
import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"^```(sh|python)\n(.*?)^```", re.MULTILINE | re.DOTALL)  # `console` blocks need a network


@pytest.mark.parametrize("page", [page for page in PAGES if BLOCK.search(page.read_text())], ids=lambda page: page.name)
def test_the_examples_run(page, tmp_path, monkeypatch):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    names = {}
    for language, code in BLOCK.findall(page.read_text()):
        if language == "sh":
            subprocess.run(["sh", "-ec", code], check=True)
        else:
            exec(code, names)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists()
        if anchor:
            assert anchor in [title.lower().replace(" ", "-") for title in re.findall("#+ (.*)", target.read_text())]


def test_the_parameter_table_is_the_declared_one():
    table = runpy.run_path(str(ROOT / "scripts/parameter_table.py"))["table"]()
    assert table in (ROOT / "docs/parameters.md").read_text()
