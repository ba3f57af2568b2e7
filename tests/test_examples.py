import re
import runpy
from pathlib import Path

import pytest
import typer.main

import msclassify as ms
from msclassify.cli.commands import app

ROOT = Path(__file__).parents[1]


@pytest.mark.parametrize("script", sorted((ROOT / "examples").glob("*.py")), ids=lambda p: p.stem)
def test_example_runs_and_finds_the_signal(script, monkeypatch, capsys):
    monkeypatch.chdir(ROOT)
    runpy.run_path(str(script), run_name="__main__")
    assert float(re.search(r"AUC (\d\.\d+)", capsys.readouterr().out)[1]) > 0.8


def test_the_manual_names_every_option_and_method():
    page = (ROOT / "docs" / "commands.md").read_text(encoding="utf-8")
    commands = typer.main.get_command(app).commands.values()
    options = {name for c in commands for p in c.params for name in p.opts if name.startswith("--")}
    assert {name for name in options if not re.search(rf"{name}\b", page)} == set()
    pages = " ".join(
        p.read_text(encoding="utf-8") for p in (ROOT / "docs" / "methods").glob("*.md")
    )
    assert [method["name"] for method in ms.methods() if f"`{method['name']}`" not in pages] == []


def test_links_in_the_manual_lead_somewhere():
    for page in [*ROOT.glob("*.md"), *(ROOT / "docs").rglob("*.md")]:
        for target in re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text(encoding="utf-8")):
            assert (page.parent / target).exists(), f"{page.name}: {target}"
