import os
import shutil
import sys
import zipfile
from threading import Timer

import pandas as pd
import psutil
import pytest

import msclassify as ms
from msclassify.app import runs, work
from msclassify.app.command import Command
from msclassify.app.opened_spectra import spectra_of
from msclassify.app.runs import Ending, Job, Run
from msclassify.app.studies import open_study
from msclassify.app.wording import as_sentence
from msclassify.app.workspace import Workspace
from msclassify.errors import InputError


def alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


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
    assert not any(map(alive, family))
    assert workspace.members("out") == []
    assert not (workspace.root / "imported").exists()


def test_cancel_as_on_windows(workspace, until, monkeypatch):
    """There, an environment's python.exe only launches the real one; no signal reaches a group of
    processes; a process that is ending denies access; and its files stay locked until it is gone.
    """
    launcher = workspace.root.parent / "python"
    launcher.write_text(f'#!/bin/sh\n"{sys.executable}" -c "import time; time.sleep(600)"\nexit\n')
    launcher.chmod(0o700)
    monkeypatch.setattr(sys, "executable", str(launcher))
    monkeypatch.delattr(os, "killpg")
    kill, clear = psutil.Process.kill, shutil.rmtree

    def kill_slowly(process):
        Timer(0.3 if process == worker else 0, kill, [process]).start()
        raise psutil.AccessDenied(process.pid)

    def clear_unless_locked(folder, **keywords):
        if not alive(worker):
            clear(folder, **keywords)

    command = Command(name="explore", input="study", out="out")
    run = runs.start(workspace, Job(title="Long", commands=[command]))
    (worker,) = until(psutil.Process(int(run.file("pid").read_text())).children)
    monkeypatch.setattr(psutil.Process, "kill", kill_slowly)
    monkeypatch.setattr(shutil, "rmtree", clear_unless_locked)
    run.cancel()
    assert run.ending.state == "cancelled"
    assert not alive(worker)
    assert not run.file("scratch").exists()


def test_a_run_that_died_is_failed_and_its_number_is_not_killed(workspace):
    run = Run(workspace, "1")
    run.write("job", Job(title="Old", commands=[Command(name="sheet", input="study", out="a")]))
    run.file("pid").write_text(str(os.getpid()))
    run.cancel()
    assert run.ending.state == "failed"
    assert "stopped before its end" in run.ending.error


@pytest.fixture
def read(monkeypatch, run_here):
    """Opens a study with its run in this process."""
    monkeypatch.setattr(runs, "start", run_here)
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
