"""The manual says what the product does."""

import inspect
import re

import pytest

import rejectcore as rc
from tests.support import ROOT

PAGES = [*sorted(ROOT.glob("*.md")), ROOT / "data" / "README.md", *sorted(ROOT.glob("docs/*.md"))]


@pytest.mark.parametrize("name", rc.__all__)
def test_the_reference_lists_every_public_name_with_its_options(name):
    reference = (ROOT / "docs" / "api.md").read_text(encoding="utf-8")
    assert re.search(rf"`{name}[`(]", reference)
    if row := re.search(rf"^\| `{name}\(.*?\)` \|(.*?)\|", reference, re.MULTILINE):
        parameters = inspect.signature(getattr(rc, name)).parameters.values()
        options = [each.name for each in parameters if each.kind is each.KEYWORD_ONLY]
        assert re.findall(r"`(\w+)`", row[1]) == options


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", ROOT / "docs" / "api.md"], ids=lambda page: page.name
)
def test_the_first_example_runs(page, monkeypatch):
    monkeypatch.chdir(ROOT)
    names = {}
    exec(re.search(r"```python\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)[1], names)
    assert set(names["decisions"]) == {-1, 0, 1}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"`[^`]*`", "", page.read_text(encoding="utf-8"))
    targets = re.findall(r"\]\((?!http)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []
