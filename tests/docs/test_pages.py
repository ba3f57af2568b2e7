"""The manual is whole, and its links lead somewhere."""

import re
from pathlib import Path

import pytest
import typer.main

import msclassify as ms
from msclassify.cli.commands import app
from msclassify.core.catalogue import CATALOGUE

ROOT = Path(__file__).parents[2]
DOCS = ROOT / "docs"
PAGES = [*ROOT.glob("*.md"), *sorted(DOCS.rglob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(encoding="utf-8"), flags=re.M | re.S)


def links(page):
    """Each one's file and anchor."""
    found = re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose(page))
    return [((page.parent / file).resolve() if file else page, anchor) for file, anchor in found]


def anchors(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), flags=re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@each_page
def test_links_and_anchors_resolve(page):
    assert [file for file, _ in links(page) if not file.exists()] == []
    assert [
        (f.name, anchor) for f, anchor in links(page) if anchor and anchor not in anchors(f)
    ] == []


@each_page
def test_no_example_escapes_the_tests_by_being_indented(page):
    assert re.findall(r"\n\n {4}((?:msclassify|python) .*)", prose(page)) == []


def test_every_page_and_picture_is_linked():
    linked = {file for page in PAGES for file, _ in links(page) if file != page}
    assert {*DOCS.rglob("*.md"), *DOCS.rglob("*.png")} - linked == set()


def test_pages_that_the_source_names_exist():
    source = " ".join(p.read_text(encoding="utf-8") for p in (ROOT / "msclassify").rglob("*.py"))
    named = set(re.findall(r"docs/[\w/-]+\.md", source))
    assert named
    assert [name for name in named if not (ROOT / name).is_file()] == []


def test_every_option_is_on_its_commands_page_or_among_the_shared_ones():
    index = (DOCS / "commands.md").read_text(encoding="utf-8")
    pages = dict(re.findall(r"^\| \[`(\w+).*?`\]\(([^)#]*)", index, flags=re.M))
    commands = typer.main.get_command(app).commands
    assert set(pages) == set(commands)
    missing = [
        (name, option)
        for name, command in commands.items()
        for text in [index + (DOCS / (pages[name] or "commands.md")).read_text(encoding="utf-8")]
        for parameter in command.params
        for option in parameter.opts
        if option.startswith("--") and not re.search(rf"{option}\b", text)
    ]
    assert missing == []


def test_every_method_is_named():
    pages = " ".join(map(prose, (DOCS / "methods").glob("*.md")))
    assert [method["name"] for method in ms.methods() if f"`{method['name']}`" not in pages] == []


def test_every_citation_of_the_catalogue_is_among_the_references():
    page = prose(DOCS / "references.md")
    cited = {entry.reference.removeprefix("after ") for entry in CATALOGUE.values()} - {""}
    assert [each for each in cited if f"\n- {each}. " not in page] == []
