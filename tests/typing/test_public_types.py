import re
import subprocess
import sys
from pathlib import Path

import pytest

import msclassify as ms

SCRIPT = Path(__file__).with_name("every_name.py")


def test_a_script_that_uses_each_public_name_passes_strict_mypy(tmp_path):
    used = set(re.findall(r"\bms\.(\w+)", SCRIPT.read_text(encoding="utf-8")))
    assert used >= set(ms.__all__) == {"__version__", *ms._HOMES}
    # As for an installed package, mypy keeps quiet about msclassify's own source.
    (tmp_path / "mypy.ini").write_text("[mypy]\n[mypy-msclassify.*]\nfollow_imports = silent\n")
    options = ["--strict", "--disallow-any-unimported", "--disallow-any-explicit"]
    options += ["--config-file", tmp_path / "mypy.ini", "--cache-dir", tmp_path / "cache"]
    command = [sys.executable, "-m", "mypy", *options, SCRIPT]
    done = subprocess.run(command, cwd=SCRIPT.parents[2], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


def test_a_misspelt_keyword_is_bad_input():
    with pytest.raises(ms.InputError, match="did you mean 'max_panel'"):
        ms.discover("study", max_pannel=5)
