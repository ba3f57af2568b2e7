"""What a command imports is most of the time that a small job takes."""

import subprocess
import sys
from pathlib import Path

STORED = Path(__file__).parents[1] / "store" / "version1"
RUN = """
import sys
from msclassify.cli.commands import app
app(sys.argv[1:], standalone_mode=False)
print("imported:", *sys.modules)
"""
HEAVY = {
    "sklearn",
    "matplotlib",
    "jinja2",
    "joblib",
    "pyopenms",
    "sqlite3",
    "scipy.io",
    "scipy.stats",
    "scipy.special",
    "scipy.linalg",
}


def imported(*arguments):
    command = [sys.executable, "-c", RUN, *map(str, arguments)]
    return set(subprocess.check_output(command, text=True).rpartition("imported:")[2].split())


def test_the_version_needs_no_numerical_library():
    assert not imported("--version") & {"numpy", "pandas", "rich"}


def test_predict_on_a_spectrum_needs_nothing_heavy_but_numba(tmp_path):
    given = (STORED / "model.h5", STORED / "raw/S1_1.csv", "-o", tmp_path / "calls.csv")
    modules = imported("predict", *given)
    assert "numba" in modules
    # numba itself imports scipy.linalg, before it loads a kernel.
    assert not modules & {*HEAVY, "msclassify.io.tables.registry"} - {"scipy.linalg"}


def test_predict_on_a_table_needs_no_numba(tmp_path):
    given = (STORED / "table_model.h5", STORED / "table.csv", "-o", tmp_path / "calls.csv")
    assert not imported("predict", *given) & {*HEAVY, "numba"}


def test_a_worker_draws_the_report_of_process_as_the_command_itself_would(tmp_path):
    for jobs in (1, 2):
        modules = imported("process", STORED / "raw", "-o", tmp_path / str(jobs), "--jobs", jobs)
        assert ("matplotlib" in modules) == (jobs == 1)
        assert "sklearn" not in modules
    alone, helped = (
        {path.name: path.read_bytes() for path in (tmp_path / jobs / "report_figures").iterdir()}
        for jobs in "12"
    )
    assert "gel.svg" in alone
    assert alone == helped
