"""A run leaves the user's process, and the temporary folder, as it found them."""

import os
import shutil
import subprocess
import sys
import time

import numba
import numpy as np
import pytest
from joblib import Parallel, delayed
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression

import msclassify as ms
from msclassify.parallel import Workers
from msclassify.scratch import Scratch

QUICK = {"repeats": 1, "permutations": 0, "jobs": 1}
X, Y = np.random.default_rng(0).normal(size=(30, 10)), np.arange(30) % 2


def test_joblib_and_our_workers_take_turns():
    for _ in range(2):
        assert list(Workers(3).map(abs, [-1, -2])) == [1, 2]
        assert Parallel(n_jobs=2)(delayed(abs)(i) for i in (-1, -2)) == [1, 2]


def test_numba_compiles_a_function_that_has_no_module():
    ms.discover(X, samples=Y, method="roc+cart", **QUICK)
    space = {}
    exec("def successor(x): return x + 1", space)
    assert numba.njit(space["successor"])(1) == 2


def test_the_warnings_of_an_own_estimator_are_heard():
    with pytest.warns(ConvergenceWarning):
        ms.discover(X, samples=Y, method=LogisticRegression(max_iter=1), **QUICK)


@pytest.fixture
def predicting(tmp_path):
    """A run that has spectra in the temporary folder, and that folder."""
    ms.simulate(tmp_path / "study", subjects=40, points=3000, resolution=200, peaks=30)
    ms.discover(tmp_path / "study", method="roc+lda", **QUICK).model.save(tmp_path / "model.h5")
    (scratch := tmp_path / "scratch").mkdir()
    command = [sys.executable, "-m", "msclassify", "predict", "model.h5", "study", "-o", "out.csv"]
    with subprocess.Popen(command, cwd=tmp_path, env=os.environ | {"TMPDIR": str(scratch)}) as run:
        while run.poll() is None and not holds_spectra(scratch):
            time.sleep(0.002)
        yield run, scratch


def holds_spectra(folder):
    return any("intensity" in files for *_, files in os.walk(folder))


@pytest.mark.skipif(os.name == "nt", reason="Windows has no SIGTERM to catch")
def test_sigterm_leaves_no_spectra_in_the_temporary_folder(predicting):
    run, scratch = predicting
    run.terminate()
    assert run.wait() == 143
    assert not list(scratch.iterdir())


def test_the_next_run_clears_what_a_killed_one_left(predicting):
    run, scratch = predicting
    run.kill()
    run.wait()
    assert list(scratch.iterdir())
    variables = os.environ | {"TMPDIR": str(scratch)}
    subprocess.run([*run.args, "--force"], cwd=scratch.parent, env=variables, check=True)
    assert not list(scratch.iterdir())


@pytest.mark.skipif(os.name == "nt", reason="links need a privilege on Windows")
def test_only_the_folders_of_dead_runs_on_this_computer_are_cleared(tmp_path):
    (scratch := tmp_path / "scratch").mkdir()
    with Scratch(scratch) as alive:
        for name in ("msclassify-dead", "msclassify-remote", "a-copy", "../linked"):
            shutil.copytree(alive, scratch / name)
        next(scratch.glob("*remote/.locked-on-*")).rename(scratch / "msclassify-remote/.locked-on-")
        (scratch / "msclassify-link").symlink_to(tmp_path / "linked")
        (scratch / "msclassify-results").mkdir()
        before = set(scratch.iterdir())
        code = "from msclassify.scratch import Scratch; Scratch().cleanup()"
        variables = os.environ | {"TMPDIR": str(scratch)}
        subprocess.run([sys.executable, "-c", code], env=variables, check=True)
        assert before - set(scratch.iterdir()) == {scratch / "msclassify-dead"}
        assert list((tmp_path / "linked").iterdir())
