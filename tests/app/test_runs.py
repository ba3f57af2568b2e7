import os
import shutil
import zipfile
from typing import get_args

import pandas as pd
import psutil
import pytest
import typer.main

import msclassify as ms
from msclassify.app import runs, work
from msclassify.app.command import Command, OptionName
from msclassify.app.opened_spectra import spectra_of
from msclassify.app.runs import Ending, Job, Run
from msclassify.app.studies import open_study
from msclassify.app.wording import LABELS, as_sentence
from msclassify.app.workspace import Workspace
from msclassify.cli.commands import app
from msclassify.errors import InputError


def test_cancel_ends_the_workers_too_and_no_file_of_the_folder_is_imported(workspace, until):
    for name in ("numpy", "joblib"):
        (workspace.root / f"{name}.py").write_text("open('imported', 'w')")
    options = {"method": ["roc+logistic"], "repeats": 1000, "jobs": 2}
    command = Command(name="discover", input="study", out="out", options=options)
    run = runs.start(workspace, job := Job(title="Long", commands=[command]))
    with pytest.raises(InputError, match="“Long” is still writing"):
        runs.start(workspace, job)
    process = psutil.Process(int(run.file("pid").read_text()))
    until(lambda: run.ending or (run.progress.step == "Validating" and run.progress.done))
    assert run.ending is None
    family = [process, *until(lambda: process.children(recursive=True))]
    run.cancel()
    assert run.ending.state == "cancelled"

    def alive(member):
        try:
            return member.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    until(lambda: not any(map(alive, family)))
    assert workspace.members("out") == []
    assert not (workspace.root / "imported").exists()


def test_a_run_that_died_is_failed_and_its_number_is_not_killed(workspace):
    run = Run(workspace, "1")
    run.write("job", Job(title="Old", commands=[Command(name="sheet", input="study", out="a")]))
    run.file("pid").write_text(str(os.getpid()))
    run.cancel()
    assert run.ending.state == "failed"
    assert "stopped before its end" in run.ending.error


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
    assert set(get_args(OptionName)) - set(LABELS) == {"report"}


@pytest.fixture
def read(monkeypatch):
    """Opens a study with its run in this process, which spares the imports."""

    def start(workspace, job):
        for command in job.commands:
            command.check(workspace)
        run = Run(workspace, str(len(runs.all_runs(workspace))))
        run.write("job", job)
        monkeypatch.chdir(workspace.root)
        work.main(run)
        return run

    monkeypatch.setattr(runs, "start", start)
    monkeypatch.setattr("msclassify.report.write", lambda *_: None)
    return open_study


def test_an_archive_shows_its_raw_spectra(workspace, read):
    with zipfile.ZipFile(workspace.root / "packed.zip", "w") as packed:
        for path in (workspace.root / "study").rglob("*.csv"):
            packed.write(path, path.relative_to(workspace.root))
    opened = spectra_of(workspace, read(workspace, "packed.zip").processed)
    in_file = pd.read_csv(workspace.root / "study/spectra/S02_2.csv")
    assert list(opened.stages(3)["raw"].intensity) == list(in_file["intensity"])


def test_a_raw_file_that_has_changed_or_become_a_link_is_not_shown(workspace, read):
    opened, spectra = spectra_of(workspace, read(workspace, "study").processed), "study/spectra"
    shutil.copy(workspace.path(spectra, "S05_1.csv"), workspace.path(spectra, "S01_1.csv"))
    with pytest.raises(InputError, match="has changed since it was read"):
        opened.stages(0)
    (path := workspace.path(spectra, "S01_2.csv")).unlink()
    path.symlink_to(workspace.root.parent / "outside" / spectra / path.name)
    with pytest.raises(InputError, match="leads outside"):
        opened.stages(1)


def test_a_table_is_a_study_without_spectra(workspace, read):
    ms.process(workspace.root / "study", workspace.root / "store", jobs=1)
    ms.export(workspace.root / "store", workspace.root / "peaks.csv")
    study = read(workspace, "peaks.csv")
    assert study.is_read and study.record.is_table
    assert len(pd.read_csv(workspace.path(study.draft))) == 16
    assert len(spectra_of(workspace, read(workspace, "store").processed).table) == 32


def test_results_within_the_study_are_not_taken_for_spectra(workspace, read):
    own = Workspace.at(workspace.root / "study")
    (own.root / "samples.csv").unlink()
    study = read(own, ".")
    quick = {"method": "roc+logistic", "repeats": 1, "permutations": 0, "jobs": 1}
    sheet = workspace.root.parent / "outside/study/samples.csv"
    ms.discover(sheet, own.path(study.results, "panel"), **quick)
    ms.predict(own.path(study.results, "panel"), sheet, own.path("results/calls/a.csv"), jobs=1)
    ms.explore(sheet, own.path(study.results, "clusters"), jobs=1)
    ms.build_library(sheet, own.path(study.results, "library.h5"), jobs=1)
    assert study.read().reading.ending.state == "done"
    browser = spectra_of(own, study.processed).browser
    assert list(browser.measurements["file"][browser.usable]) == list(pd.read_csv(sheet)["file"])


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"label": "stage"}, "“Column of classes”: the sample sheet has no column 'stage'"),
        ({"positive": "ill"}, "“Positive class”: there is no 'ill'"),
        ({"folds": 12}, "set “Folds” to 8"),
        ({"folds": 1}, "“Folds”"),
        ({"max_panel": 0}, "“Largest panel”"),
        ({"prevalence": 3}, "“Prevalence”"),
        ({"jobs": 0}, "“Processor cores” must be 1 or more"),
        ({"validation": "leave-one-batch-out"}, "with “Column of batches”"),
    ],
)
def test_errors_name_fields_and_not_flags(workspace, monkeypatch, options, words):
    monkeypatch.chdir(workspace.root)
    command = Command(name="discover", input="study", out="out", options={"jobs": 1} | options)
    with pytest.raises(InputError) as caught:
        work.carry_out(command, Ending(state="done"))
    said = as_sentence(caught.value, workspace)
    assert words in said
    assert "--" not in said and str(workspace.root) not in said
