"""The manual's `sh` and `python` blocks run, its links work, and its tables are current."""

import re
import shlex
from pathlib import Path

import pytest

from mildm_core.cli import main
from scripts.method_tables import tables
from tests.samples import needs

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"^```(sh|python)\n(.*?)^```", re.M | re.S)


def text(page):
    return page.read_text("utf-8")


@pytest.mark.parametrize("page", [p for p in PAGES if BLOCK.search(text(p))], ids=lambda p: p.name)
def test_the_commands_and_code_run(page, tmp_path, monkeypatch):
    needs(*{"molecules.md": ["rdkit"], "pictures.md": ["torch"]}.get(page.name, []))
    monkeypatch.chdir(tmp_path)
    assert main(["examples"]) == 0
    names = {}
    for language, code in BLOCK.findall(text(page)):
        if language == "python":
            exec(compile(code, page.name, "exec"), names)
            continue
        for line in code.replace("\\\n", " ").splitlines():
            program, *arguments = shlex.split(line, comments=True)
            assert (program, main(arguments)) == ("mildm", 0), line


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for target, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", text(page)):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", text(path), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


def test_the_method_tables_follow_the_catalog():
    for table in tables():
        assert table in text(ROOT / "docs/methods.md")
