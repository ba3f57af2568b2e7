"""The command line: argument parsing and terminal output, over the Python API."""

import os


def main() -> None:
    """Run the command that the arguments name."""
    # Work is parallel by task. Idle BLAS threads would only spin, and slow the imports.
    for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
        os.environ.setdefault(variable, "1")
    from msclassify.cli.commands import app

    app(prog_name="msclassify")
