import errno
import json
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from typer.testing import CliRunner

import msclassify as ms
from msclassify.cli.commands import app
from msclassify.store.spectra import SpectraStore

DEMO = Path(__file__).parents[2] / "data" / "demo"
QUICK = ["--method", "roc+logistic", "--repeats", "1", "--permutations", "0", "--jobs", "1"]
OUTPUTS = {
    "spectra.h5",
    "features.h5ad",
    "model.h5",
    "report.html",
    "results.json",
    "panel.csv",
    "predictions.csv",
    "held_out.csv",
    "config.toml",
}


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def python(code, *arguments):
    return subprocess.run(
        [sys.executable, "-c", code, *map(str, arguments)],
        capture_output=True,
        text=True,
        timeout=300,
    )


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    out = tmp_path_factory.mktemp("cli")
    result = run("discover", DEMO, "-o", out, *QUICK)
    assert result.exit_code == 0
    assert result.stdout.startswith("Verdict: untested")
    return out


def test_discover_writes_every_output_and_keeps_them_without_force(out):
    before = contents(out)
    assert set(before) >= OUTPUTS
    result = run("discover", DEMO, "-o", out, *QUICK)
    assert (result.exit_code, contents(out)) == (2, before)
    assert "--force" in result.stderr


def test_predict_in_a_new_process_equals_the_model_in_memory(out, tmp_path):
    done = python(
        "from msclassify.cli import main; main()",
        "predict",
        out / "model.h5",
        DEMO,
        "-o",
        tmp_path / "p.csv",
    )
    assert done.returncode == 0
    expected = ms.discover(DEMO, config=out / "config.toml", jobs=1).model.predict(DEMO)
    pd.testing.assert_frame_equal(
        pd.read_csv(tmp_path / "p.csv"), expected, check_dtype=False, rtol=1e-9
    )
    assert list(expected) == [
        "sample",
        "prediction",
        "probability_control",
        "probability_case",
        "status",
        "model_verdict",
    ]


def test_the_other_commands(out, tmp_path):
    assert run("simulate", "-o", tmp_path / "later", "--subjects", 8, "--cohort", 1).exit_code == 0
    assert "8 samples" in run("process", tmp_path / "later", "-o", tmp_path / "store").stdout
    assert run("export", tmp_path / "store", "-o", tmp_path / "t.csv").exit_code == 0
    assert len(pd.read_csv(tmp_path / "t.csv")) == 8
    assert "trained on" in run("evaluate", out / "model.h5", DEMO, "-o", tmp_path / "again").stdout
    foreign = run("evaluate", out / "model.h5", tmp_path / "later", "-o", tmp_path / "foreign")
    assert "100% of control, 100% of case" in foreign.stdout
    assert "roc+logistic" in run("inspect", out / "model.h5").stdout
    assert {"name": "cart", "kind": "classifier"}.items() <= next(
        m for m in json.loads(run("methods", "--json").stdout) if m["name"] == "cart"
    ).items()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["discover", "nowhere"], "nowhere: no such file"),
        (["discover", DEMO, "--label", "stage"], "no column 'stage'"),
        (["discover", DEMO, "--validation", "10-fold"], "'k-fold'"),
        (["discover", DEMO, "--config", "none.toml"], "none.toml"),
        (["process", DEMO, "--jobs", "0"], "--jobs"),
        (["predict", DEMO / "samples.csv", DEMO], "samples.csv"),
    ],
)
def test_bad_input_ends_with_status_2_and_leaves_nothing(arguments, message, tmp_path):
    result = run(*arguments, "-o", tmp_path / "out")
    assert result.exit_code == 2
    assert message in result.stderr
    assert not list(tmp_path.iterdir())


def test_help_imports_nothing_heavy_and_process_no_scikit_learn(tmp_path):
    code = "import atexit, sys; atexit.register(lambda: print(*sys.modules)); "
    code += "from msclassify.cli import main; main()"
    heavy = {"numpy", "scipy", "pandas", "numba", "h5py", "matplotlib", "sklearn", "pyopenms"}
    assert heavy.isdisjoint(python(code, "--help").stdout.split())
    assert {"sklearn", "numba"} & set(
        python(code, "process", DEMO, "-o", tmp_path).stdout.split()
    ) == {"numba"}


@pytest.mark.parametrize(
    ("failure", "status"),
    [(OSError(errno.ENOSPC, "No space left on device"), 2), (KeyboardInterrupt(), 130)],
)
def test_a_full_disk_or_ctrl_c_leaves_earlier_results(out, monkeypatch, failure, status):
    def fail(*_):
        raise failure

    before = contents(out)
    monkeypatch.setattr("msclassify.dataset.spectra.write_h5ad", fail)
    assert run("discover", DEMO, "-o", out, "--force", "--seed", 1, *QUICK).exit_code == status
    assert contents(out) == before


def test_after_a_kill_between_renames_the_same_command_works(tmp_path):
    code = """if True:
        import os, pathlib
        from msclassify.cli import main
        rename = pathlib.Path.replace
        def replace(self, target):
            if self.name == "features.h5ad":
                os._exit(9)
            return rename(self, target)
        pathlib.Path.replace = replace
        main()"""
    assert python(code, "process", DEMO, "-o", tmp_path).returncode == 9
    assert OUTPUTS & set(contents(tmp_path)) == {"spectra.h5", "config.toml"}
    assert run("process", DEMO, "-o", tmp_path).exit_code == 0
    assert ms.read_table(tmp_path / "features.h5ad").X.shape[0] == 60
    assert not list(tmp_path.glob(".*"))


def test_a_disk_that_fills_at_the_last_step_costs_no_spectrum(tmp_path, monkeypatch):
    resource = pytest.importorskip("resource")
    ms.simulate(tmp_path / "raw", subjects=4, replicates=1)
    usual, command = resource.getrlimit(resource.RLIMIT_FSIZE), ["process", tmp_path / "raw"]
    command += ["-o", tmp_path / "out", "--jobs", 1]

    def fill_up(path, table):
        size = path.with_name("spectra.h5").stat().st_size
        resource.setrlimit(resource.RLIMIT_FSIZE, (size + 2000, usual[1]))

    with monkeypatch.context() as patch:
        patch.setattr("msclassify.dataset.spectra.write_h5ad", fill_up)
        try:
            result = run(*command)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, usual)
    assert result.exit_code == 2
    assert "the disk has no room" in result.stderr
    assert run(*command).exit_code == 0
    assert SpectraStore(tmp_path / "out" / "spectra.h5").provenance["reused_spectra"] == 4
