import itertools
import os
import re
import runpy
import shlex
from pathlib import Path

import pytest
from doc_files import MAKERS, in_blender

import dollygrip as dg
from dollygrip.cli.main import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


QUICKLY = dict.fromkeys(("demo", "film", "plan", "tour"), ("--size", "96x54"))
"""Added to commands that would draw long clips."""


def blocks(page):
    """The language and the text of each."""
    return re.findall(r"^```(\w*)\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)


def provide(names, page):
    """A settings file is the page's own example of one."""
    for name in names:
        if name.endswith(".toml"):
            Path(name).write_text(next(text for language, text in blocks(page) if language == "toml"))
            provide(MAKERS.keys() & re.findall(r'"(.*?)"', Path(name).read_text()), page)
        elif name in MAKERS and not Path(name).exists():
            MAKERS[name](Path(name))


def run_commands(text, page):
    for line in re.findall(r"(?:^|&& )dollygrip (.*)", text, re.MULTILINE):
        words = shlex.split(line, comments=True)
        provide((word for before, word in itertools.pairwise(words) if before != "-o"), page)
        with pytest.raises(SystemExit) as stop:
            main([*words, *QUICKLY.get(words[0], ())])
        assert stop.value.code == 0, line


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page)], ids=lambda page: page.name)
def test_the_examples_of_a_page_run_in_order(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("DOLLYGRIP_BLENDER", os.environ.get("DOLLYGRIP_BPY", ""))
    names = {"__name__": "example"}
    for language, text in blocks(page):
        if text.startswith("import bpy"):
            in_blender(text)
        elif language == "python":
            provide(re.findall(r'\("([\w.]+)"', text), page)
            exec(compile(text, page.name, "exec"), names)
        elif language != "toml":
            run_commands(text, page)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere_and_public_names_exist(page):
    text = page.read_text(encoding="utf-8")
    assert [link for link in re.findall(r"\]\(([^):#]+)[)#]", text) if not (page.parent / link).exists()] == []
    assert set(re.findall(r"\bdg\.(\w+)", text)) - set(dg.__all__) == set()


def test_the_api_page_is_that_of_the_source():
    fresh = runpy.run_path(ROOT / "docs" / "api.py")["page"]()
    assert (ROOT / "docs" / "api.md").read_text(encoding="utf-8") == fresh, "run: python docs/api.py"
