"""The manual says what the product does."""

import inspect
import re

import pytest
from typer.main import get_command

import rejectcore as rc
from rejectcore.cli.commands import cli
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


def outside_code_blocks(page):
    return re.sub(r"(?ms)^```.*?^```", "", page.read_text(encoding="utf-8"))


def anchors(page):
    """The addresses that GitHub gives the headings. A repeated one gets a number."""
    headings = re.findall(r"(?m)^#+ (.*)", outside_code_blocks(page))
    names = [re.sub(r"[^\w -]", "", each).strip().lower().replace(" ", "-") for each in headings]
    repeats = (names[:place].count(name) for place, name in enumerate(names))
    return {f"{name}-{n}" if n else name for name, n in zip(names, repeats, strict=True)}


def broken_links(page):
    prose = re.sub(r"`[^`]*`", "", outside_code_blocks(page))
    for link in re.findall(r"\]\((?!http)([^)]+)", prose):
        path, _, heading = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (heading and heading not in anchors(target)):
            yield link


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_a_file_and_to_its_heading(page):
    assert list(broken_links(page)) == []


def test_a_link_to_a_missing_file_or_heading_is_found(tmp_path):
    (tmp_path / "other.md").write_text("## The `sql` rule's cap?\n```sh\n# comment\n```\n")
    sound = ["#top", "#top-1", "other.md", "other.md#the-sql-rules-cap"]
    broken = ["#top-2", "gone.md", "other.md#top", "other.md#comment"]
    links = " ".join(f"[text]({link})" for link in sound + broken)
    (tmp_path / "page.md").write_text(f"# Top\n## Top\n{links}")
    assert list(broken_links(tmp_path / "page.md")) == broken


def flags(command):
    for parameter in command.params:
        yield from (name for name in parameter.opts if name.startswith("--"))
    for each in getattr(command, "commands", {}).values():
        yield from flags(each)


def test_every_flag_is_in_the_manual():
    pages = (page for page in PAGES if page.name != "CHANGELOG.md")
    manual = " ".join(page.read_text(encoding="utf-8") for page in pages)
    offered = set(flags(get_command(cli)))
    assert {"--fp", "--workers"} <= offered
    assert offered - set(re.findall(r"--[\w-]+", manual)) == set()
