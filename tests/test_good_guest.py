"""A run leaves the user's process, and the temporary folder, as it found them."""

import os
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


@pytest.mark.skipif(os.name == "nt", reason="Windows has no SIGTERM to catch")
def test_sigterm_leaves_no_spectra_in_the_temporary_folder(tmp_path):
    ms.simulate(tmp_path / "study", subjects=40, points=3000, resolution=200, peaks=30)
    ms.discover(tmp_path / "study", method="roc+lda", **QUICK).model.save(tmp_path / "model.h5")
    (scratch := tmp_path / "scratch").mkdir()
    command = [
        sys.executable,
        "-m",
        "msclassify",
        "predict",
        "model.h5",
        "study",
        "-o",
        "calls.csv",
    ]
    with subprocess.Popen(command, cwd=tmp_path, env=os.environ | {"TMPDIR": str(scratch)}) as run:
        while run.poll() is None and not any(
            "intensity" in files for *_, files in os.walk(scratch)
        ):
            time.sleep(0.002)
        run.terminate()
    assert run.returncode == 143
    assert not list(scratch.iterdir())
