import os
import re
import shlex
from pathlib import Path
from typing import get_args

import pytest
import typer.main
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

import msclassify as ms
from msclassify.app.command import Command, CommandName
from msclassify.app.options import fixed_values, function_of, options_of
from msclassify.app.runs import Ending, Job
from msclassify.app.wording import LABELS
from msclassify.cli.commands import app

WITH_FORMS = sorted(set(get_args(CommandName)) - {"process", "sheet"})


def test_the_command_line_reads_the_shown_command_as_the_same_call():
    options = {"where": ["a=b c", "d=--e"], "classes": "x,y", "max_panel": 3, "seed": 0}
    command = Command(name="discover", input="-odd", out="o", samples="s.csv", options=options)
    name, *words = command.arguments()
    parsed = typer.main.get_command(app).commands[name].make_context(name, words).params
    given = {key: value for key, value in parsed.items() if value not in (None, ())}
    given = {k: list(v) if k == "where" else v for k, v in given.items() if v is not False}
    (given["samples"],) = given["samples"]
    paths = {key: str(command.keywords()[key]) for key in ("input", "out", "samples")}
    assert {
        k: os.path.normpath(v) if k in paths else v for k, v in given.items()
    } == options | paths


@pytest.mark.parametrize("name", WITH_FORMS)
def test_with_every_option_the_app_and_the_command_line_make_the_same_call(name, monkeypatch):
    declared = {each.name for each in typer.main.get_command(app).commands[name].params}
    own = {"input", "out", "model", "library", "samples", "config", "force", "scheduler"}
    assert set(options_of(name)) == declared - own
    assert set(options_of(name)) - set(LABELS) <= {"report", "add", "remove"}
    values = {bool: True, int: 3, float: 0.5, str: "0.9", Path: "a.fasta"}
    options = {
        key: [values[each.kind]] if each.repeatable else values[each.kind]
        for key, each in options_of(name).items()
    }
    model = "m.h5" if declared & {"model", "library"} else None
    command, seen = Command(name=name, model=model, input="i", out="o", options=options), {}
    function = function_of(name).__name__

    def record(*first, **keywords):
        seen.update(zip(("model", "input", "out"), first, strict=False), **keywords)
        raise ms.InputError("enough")

    monkeypatch.setattr(ms, function, record)
    monkeypatch.setattr("msclassify.analyses.explore.command.explore", record)
    monkeypatch.setattr("msclassify.cli.discover.start_workers", lambda *_: None)
    assert "enough" in CliRunner().invoke(app, command.arguments()).output
    theirs = {k: str(v) for k, v in seen.items() if v and k not in ("model", "library")}
    assert {key: str(value) for key, value in command.keywords().items()} == theirs


def test_a_menu_of_words_comes_from_the_functions_types():
    assert fixed_values("explore")["method"] == ["hierarchical", "k-means", "k-medoids"]
    assert {"k-fold", "632+"} < set(fixed_values("discover")["estimators"])
    assert "identical" not in fixed_values("explore")  # It may be a number too.
    folds = options_of("discover")["repeats"]
    assert (folds.help, folds.default) == ("Fewer are quicker, and less steady.", "up to 10")


def test_a_run_of_an_earlier_release_is_still_read():
    job = Job.model_validate_json(
        '{"title": "t", "commands": [{"name": "discover", "input": "a", "out": "b", "model": null,'
        '"samples": null, "config": null, "force": false, "options": {"label": "x", "classes":'
        '"p,q", "method": ["blend"], "folds": 3}}], "study": "a", "demo": null}'
    )
    line = "msclassify discover a -o b --label x --classes p,q --method blend --folds 3"
    assert job.commands[0].line(windows=False) == line
    assert Ending.model_validate_json('{"state": "done", "error": "", "notes": []}').made == {}


def through_command_prompt(line):
    """What cmd.exe hands on: it expands %NAME%, and outside quotes acts on ^ & | < > ( and )."""
    assert not re.search(r"%\w+%", line)
    handed, quoted, letters = "", False, iter(line)
    for letter in letters:
        quoted ^= letter == '"'
        assert quoted or letter not in "&|<>()"
        handed += next(letters) if letter == "^" and not quoted else letter
    return handed


def as_a_windows_program_reads(line):
    """By Microsoft's rules for parsing the arguments of a C program."""
    words, quoted, place = [""], False, 0
    while place < len(line):
        if slashes := re.match(r'(\\+)"', line[place:]):
            pairs, odd = divmod(len(slashes[1]), 2)
            words[-1] += "\\" * pairs + '"' * odd
            place += len(slashes[1]) + odd
            continue
        if quoted and line.startswith('""', place):
            words[-1], place = words[-1] + '"', place + 1
        elif line[place] == '"':
            quoted = not quoted
        elif line[place] == " " and not quoted:
            words.append("")
        else:
            words[-1] += line[place]
        place += 1
    return words


@given(st.lists(st.text(" \"\\%^&|<>(),;='$`aü", min_size=1), min_size=8, max_size=8))
def test_any_text_reaches_the_program_as_it_was_typed(values):
    command = Command(name="discover", input="a b", out="o", options={"where": values})
    words = ["msclassify", *command.arguments()]
    assert shlex.split(command.line(windows=False)) == words
    assert as_a_windows_program_reads(through_command_prompt(command.line(windows=True))) == words


def test_a_command_for_windows():
    options = {"classes": '"I, early",R&D', "where": ["dose=5%a%"], "folds": 3}
    command = Command(name="discover", input="my study", out="results/a", options=options)
    assert command.line(windows=True) == (
        'msclassify discover "my study" -o results/a --classes """I, early"",R&D" '
        '--where "dose=5"^%"a"^%"" --folds 3'
    )
