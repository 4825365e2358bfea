import re
from pathlib import Path

import pytest

import dollygrip as dg

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(page):
    return re.findall(r"^```python\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=lambda page: page.name)
def test_the_examples_of_a_page_run_in_order(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "example"}
    for example in examples(page):
        exec(compile(example, page.name, "exec"), names)
    assert "dg" in names


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere_and_public_names_exist(page):
    text = page.read_text(encoding="utf-8")
    assert [link for link in re.findall(r"\]\(([^):#]+)[)#]", text) if not (page.parent / link).exists()] == []
    assert set(re.findall(r"\bdg\.(\w+)", text)) - set(dg.__all__) == set()
