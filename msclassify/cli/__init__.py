"""The command line: argument parsing and terminal output, over the Python API."""

import atexit
import gc
import os
import sys
import warnings

_OBJECTS_BETWEEN_SEARCHES = 1_000_000


def main() -> None:
    """Run the command that the arguments name."""
    # Work is parallel by task. Idle BLAS threads would only spin, and slow the imports.
    for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
        os.environ.setdefault(variable, "1")
    # NumPy's warnings name our lines, and nothing that a user can mend. -W still shows them.
    if not sys.warnoptions:
        warnings.simplefilter("ignore", RuntimeWarning)
        os.environ["PYTHONWARNINGS"] = "ignore::RuntimeWarning"  # For the workers.
    spare_the_collector()
    from msclassify.cli.commands import app
    from msclassify.cli.head_start import stop_workers
    from msclassify.cli.terminal import end_cleanly_on_sigterm

    end_cleanly_on_sigterm()
    try:
        app(prog_name="msclassify")
    finally:
        stop_workers()


def spare_the_collector() -> None:
    """The libraries' objects live until the end.

    Searching them for cycles, during the imports and again at exit, would cost half a second.
    """
    gc.set_threshold(_OBJECTS_BETWEEN_SEARCHES)
    atexit.register(_freeze)


def _freeze() -> None:
    # pyopenms reports each of its objects that was not collected as a leak, on the terminal.
    if "pyopenms" not in sys.modules:
        gc.freeze()
