"""What a command may replace, and one run to a folder."""

import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Barrier
from unittest.mock import ANY

import numpy as np
import pandas as pd
import pytest

import msclassify as ms
from msclassify.store.folder import staging

QUICK = {"method": "roc+lda", "repeats": 1, "permutations": 0, "jobs": 1, "report": False}
VERSION1 = Path(__file__).parent / "version1"


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def publish(out, files, force=False, inputs=()):
    with staging(out, force, inputs) as stage:
        for name, text in files.items():
            (stage / name).parent.mkdir(parents=True, exist_ok=True)
            (stage / name).write_text(text)


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(20, 4)), columns=list("abcd"))
    table.insert(0, "class", ["control", "case"] * 10)
    table.set_axis([f"s{i}" for i in range(20)]).to_csv(folder / "in.csv", index_label="sample")
    ms.discover(folder / "in.csv", folder / "out", **QUICK)
    return folder


@pytest.fixture
def here(study, tmp_path, monkeypatch):
    shutil.copytree(study, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_force_replaces_the_earlier_run_and_nothing_else(tmp_path):
    publish(tmp_path, {"a.csv": "1", "plots/b.svg": "1", "label/deep/c": "1", "d": "1"})
    (tmp_path / "plots" / "mine.svg").write_text("mine")
    (tmp_path / "d").write_text("edited")
    with pytest.raises(ms.InputError, match="add --force"):
        publish(tmp_path, {"a.csv": "2"})
    for name in ("d", "plots/mine.svg", "d/below"):
        before = contents(tmp_path)
        with pytest.raises(ms.InputError, match="not even --force"):
            publish(tmp_path, {"a.csv": "2", name: "2"}, force=True)
        assert contents(tmp_path) == before
    publish(tmp_path, {"a.csv": "2"}, force=True)
    found = contents(tmp_path)
    del found["msclassify_files.json"]
    assert found == {"a.csv": b"2", "d": b"edited", "plots/mine.svg": b"mine"}
    assert not (tmp_path / "label").exists()


@pytest.mark.parametrize(
    "command",
    [
        lambda: ms.predict("out", "in.csv", "in.csv", force=True),
        lambda: ms.predict("out/model.h5", "in.csv", "out/model.h5", force=True),
        lambda: ms.predict("out", "in.csv", "out/predictions.csv", force=True),
        lambda: ms.export("out", "in.csv", force=True),
        lambda: ms.load_model("out").save("out/results.h5"),
        lambda: ms.discover("in.csv", "out", features="out/panel.csv", force=True, **QUICK),
        lambda: ms.discover("in.csv", "out", samples="out/predictions.csv", force=True, **QUICK),
    ],
)
def test_inputs_and_other_files_are_refused(here, command):
    before = contents(here)
    with pytest.raises(ms.InputError, match=r"input itself|not even --force"):
        command()
    assert contents(here) == before


def test_single_files_are_replaced_until_somebody_edits_them(here):
    for write, name in [
        (lambda: ms.predict("out", "in.csv", "p.csv", force=True), "p.csv"),
        (lambda: ms.export("out", "t.csv", force=True), "t.csv"),
        (lambda: ms.load_model("out").save("m.h5"), "m.h5"),
    ]:
        write()
        write()
        Path(name).write_text("mine")
        with pytest.raises(ms.InputError, match="not even --force"):
            write()


def test_evaluate_leaves_files_that_only_have_the_names_of_results(here):
    mine = {"config.toml": "x = 1", "panel.csv": "a", "report_figures/mine.svg": "<svg/>"}
    (here / "later" / "report_figures").mkdir(parents=True)
    for name, text in mine.items():
        (here / "later" / name).write_text(text)
    for _ in range(2):
        ms.evaluate("out", "in.csv", "later", force=True, jobs=1, report=False)
    assert {name: (here / "later" / name).read_text() for name in mine} == mine


def test_a_folders_own_table_and_config_stay_as_they_are(here):
    before = contents(here / "out")
    ms.discover("out", "out", config="out/config.toml", seed=5, force=True, **QUICK)
    after = contents(here / "out")
    assert all(after[name] == before[name] for name in ("features.h5ad", "config.toml"))
    assert b"seed = 5" in after["config_used.toml"]
    ms.discover("in.csv", "out", force=True, **QUICK)
    assert contents(here / "out").keys() == before.keys()


def test_a_folder_is_its_own_input_and_remembers_a_new_sheet(tmp_path):
    unlisted, out = shutil.copytree(VERSION1 / "dated", tmp_path / "old"), tmp_path / "out"
    with pytest.raises(ms.InputError, match="choose another output"):
        ms.discover(unlisted, unlisted, force=True, **QUICK)
    ms.discover(unlisted, out, **QUICK)
    X = ms.read_table(out / "features.h5ad")
    classes = pd.Series(["x", "y"] * 5, X.samples.index)
    ms.discover(out, out, samples=classes, force=True, **QUICK)
    again = ms.discover(out, out, config=out / "config.toml", force=True, **QUICK)
    assert again.predictions.set_index("sample")["class"].to_dict() == classes.to_dict()
    assert not (out / "config_used.toml").exists()
    ms.discover(data := ms.open_dataset(out), out, force=True, **QUICK)
    publish(out, {"other": "1"}, force=True, inputs=[data])
    assert contents(out).keys() == {"spectra.h5", "other", "msclassify_files.json"}


def test_a_second_run_is_refused_and_a_killed_one_leaves_no_lock(tmp_path):
    code = """if True:
        import pathlib, sys
        from msclassify.store.lock import sole_use
        with sole_use(pathlib.Path(sys.argv[1])):
            print(flush=True)
            input()"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", code, tmp_path], **pipes) as first:
        first.stdout.readline()
        for _ in range(2):
            with pytest.raises(ms.InputError, match="another run"):
                publish(tmp_path, {"a": "1"}, force=True)
        first.kill()
    publish(tmp_path, {"a": "1"})
    assert contents(tmp_path).keys() == {"a", "msclassify_files.json"}


def test_of_two_runs_at_once_one_finishes_whole(tmp_path):
    def attempt(out, name, together):
        together.wait()
        try:
            with staging(out, force=True) as stage:
                for file in ("a", "b"):
                    (stage / file).write_text(name)
                together.wait()
        except ms.InputError:
            together.wait()
            return []
        return [name.encode()]

    for out in (tmp_path / str(number) for number in range(20)):
        with ThreadPoolExecutor(2) as pool:
            runs = pool.map(attempt, [out] * 2, "xy", [Barrier(2, timeout=20)] * 2)
            (winner,) = [name for run in runs for name in run]
        assert contents(out) == {"a": winner, "b": winner, "msclassify_files.json": ANY}
