"""The command line: argument parsing and terminal output, over the Python API."""

import atexit
import gc
import os
import sys


def main() -> None:
    """Run the command that the arguments name."""
    # Work is parallel by task. Idle BLAS threads would only spin, and slow the imports.
    for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
        os.environ.setdefault(variable, "1")
    # The libraries' objects live until the end. Searching them for cycles, during the imports and
    # again at exit, would cost half a second.
    gc.set_threshold(50_000)
    atexit.register(_skip_last_collection)
    from msclassify.cli.commands import app

    app(prog_name="msclassify")


def _skip_last_collection() -> None:
    if "pyopenms" not in sys.modules:  # It would report its own types as leaks.
        gc.freeze()
