"""The command line: argument parsing and terminal output, over the Python API."""

import atexit
import gc
import os


def main() -> None:
    """Run the command that the arguments name."""
    # Work is parallel by task. Idle BLAS threads would only spin, and slow the imports.
    for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
        os.environ.setdefault(variable, "1")
    # The libraries' objects live until the end. Searching them for cycles, during the imports and
    # again at exit, would cost half a second.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    from msclassify.cli.commands import app

    app(prog_name="msclassify")
