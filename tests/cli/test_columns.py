"""``--columns`` on every command that reads a study."""

import inspect

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import msclassify as ms
from msclassify.cli.commands import app

MZ = 2000 + 400.0 * np.arange(12) ** 1.2
STATED = ["--columns", "mz=1,intensity=3"]


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Only the third column tells the classes apart."""
    root = tmp_path_factory.mktemp("columns")
    for name, seed in (("study", 0), ("later", 1)):
        rng = np.random.default_rng(seed)
        for i in range(24):
            other, height = rng.uniform(200, 260, (2, 12))
            height[4] *= 1 + 3 * (i % 2)
            (path := root / name / "AB"[i % 2]).mkdir(parents=True, exist_ok=True)
            peaks = np.column_stack([MZ + rng.normal(0, 0.2, 12), other, height])
            np.savetxt(path / f"{name}{i}.txt", peaks, "%.2f")
    quick = ["--method", "roc+lda", "--repeats", 1, "--permutations", 0, "--jobs", 1]
    assert run("discover", root / "study", "-o", root / "out", *STATED, *quick).exit_code == 0
    assert run("library", root / "study", "-o", root / "library.h5", *STATED).exit_code == 0
    return root


def test_every_command_with_an_input_has_the_option():
    parameters = [inspect.signature(each.callback).parameters for each in app.registered_commands]
    reading = [each for each in parameters if "input" in each]
    assert len(reading) > 8 and all("columns" in each for each in reading)


@pytest.mark.parametrize(
    "command",
    [
        "inspect later",
        "process later -o processed --jobs 1",
        "sheet later -o draft.csv",
        "explore later -o explored --jobs 1",
        "predict out later -o calls.csv",
        "evaluate out later -o scores --jobs 1",
        "adapt out later -o adapted.h5 --jobs 1",
        "identify library.h5 later -o matches.csv --no-report",
    ],
)
def test_it_is_offered_and_then_works(folder, monkeypatch, command):
    monkeypatch.chdir(folder)
    refused = run(*command.split())
    assert refused.exit_code == 2 and "--columns mz=1,intensity=2" in refused.output
    assert run(*command.split(), *STATED).exit_code == 0
    if command.startswith("predict"):
        assert list(pd.read_csv("calls.csv")["prediction"]) == ["A"] * 12 + ["B"] * 12


def test_other_columns_reuse_no_earlier_work(folder):
    def values(columns, out):
        return ms.process(
            folder / "study", out, columns=columns, force=True, jobs=1, report=False
        ).X

    first = values("mz=1,intensity=3", folder / "twice")
    second = values("mz=1,intensity=2", folder / "twice")
    assert np.array_equal(second, values("mz=1,intensity=2", None))
    assert not np.allclose(first, second)
