import os
import shutil
import subprocess
import sys
from pathlib import Path

import msclassify

KERNEL = """
from types import SimpleNamespace
from msclassify import compiled, progress

@compiled.kernel
def double(x):
    return 2 * x

with progress.listening(SimpleNamespace(note=print)):
    print(double(21))
"""


def test_only_the_first_run_compiles_and_says_so_where_the_package_is_read_only(tmp_path):
    package = tmp_path / "msclassify"
    package.mkdir()
    for source in Path(msclassify.__file__).parent.glob("*.py"):
        shutil.copy(source, package)
    (package / "trial.py").write_text(KERNEL)
    (package / "__pycache__").touch()  # Unlike permissions, a file in the way also stops root.
    home = dict.fromkeys(("HOME", "XDG_CACHE_HOME"), str(tmp_path / "home"))
    variables = {k: v for k, v in os.environ.items() if not k.startswith("NUMBA_")} | home
    command = [sys.executable, "-c", "import msclassify.trial"]
    first, second = (
        subprocess.check_output(command, cwd=tmp_path, env=variables, text=True) for _ in range(2)
    )
    assert first.startswith("Compiling")
    assert second.split() == ["42"]


def test_of_several_processes_only_one_compiles(tmp_path):
    (tmp_path / "trial.py").write_text(KERNEL)
    variables = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path), "NUMBA_DEBUG_CACHE": "1"}
    command = [sys.executable, tmp_path / "trial.py"]
    runs = [subprocess.Popen(command, env=variables, stdout=subprocess.PIPE) for _ in range(3)]
    outputs = [run.communicate()[0] for run in runs]
    assert all(output.split()[-1] == b"42" for output in outputs)
    assert sum(b"data saved" in output for output in outputs) == 1


def test_kernels_run_as_python_where_numba_is_switched_off():
    code = KERNEL.replace("2 * x", "x / 0").replace("double(21)", "double(np.float64(1))")
    command = [sys.executable, "-W", "error::RuntimeWarning", "-c", f"import numpy as np{code}"]
    variables = os.environ | {"NUMBA_DISABLE_JIT": "1"}
    assert subprocess.check_output(command, env=variables, text=True).split() == ["inf"]
