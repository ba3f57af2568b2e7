import compileall
import gc
import os
import shutil
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import settings
from threadpoolctl import threadpool_limits

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("quick")
for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
    os.environ.setdefault(variable, "1")
threadpool_limits(1)
gc.set_threshold(50_000)  # The libraries have many objects to search for cycles.


def pytest_configure(config):
    if hasattr(config, "workerinput"):
        # Other tests have the other cores. Those that are about several ask for them.
        os.environ["LOKY_MAX_CPU_COUNT"] = "1"
    else:  # As an install does, or each command that a test starts might do it again.
        compileall.compile_dir(Path(__file__).parents[1] / "msclassify", quiet=2)


@pytest.fixture(scope="session")
def public_data():
    """The folder of public studies and format samples."""
    if not os.environ.get("MSCLASSIFY_DATA"):
        pytest.skip("MSCLASSIFY_DATA is not set")
    return Path(os.environ["MSCLASSIFY_DATA"]).resolve()


@pytest.fixture(scope="session")
def assert_calls_as_stored():
    """Compares calls with those that an earlier release wrote, which lack ``model_verdict``."""

    def compare(calls, path, atol=1e-4):
        calls = calls.drop(columns="model_verdict")
        pd.testing.assert_frame_equal(calls, pd.read_csv(path), check_dtype=False, atol=atol)

    return compare


@pytest.fixture(scope="session")
def chromium():
    """Playwright's arguments for starting it, without its own traffic."""
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if path is None:
        pytest.skip("there is no chromium on the PATH")
    quiet = [
        "--disable-gpu",
        "--disable-quic",
        "--no-first-run",
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
    ]
    return {"executable_path": path, "args": quiet}
