import os
from pathlib import Path

import pytest
from hypothesis import settings
from threadpoolctl import threadpool_limits

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("quick")
for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
    os.environ.setdefault(variable, "1")
threadpool_limits(1)


@pytest.fixture(scope="session")
def public_data():
    """The folder of public studies and format samples."""
    if not os.environ.get("MSCLASSIFY_DATA"):
        pytest.skip("MSCLASSIFY_DATA is not set")
    return Path(os.environ["MSCLASSIFY_DATA"]).resolve()
