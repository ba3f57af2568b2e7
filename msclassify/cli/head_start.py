"""Worker processes that do their imports while the command does its own."""

import sys
from functools import partial
from importlib import import_module

# A small study has use for one or two. So many cost little if they then stay idle.
_MOST_CORES = 4


def start_workers(command: str, jobs: int | None, scheduler: str | None) -> None:
    """On a larger computer, they wait until the size of the work is known."""
    from msclassify.parallel import Workers

    if (workers := Workers(jobs, scheduler)).cores <= _MOST_CORES:
        workers.start(partial(_prepare, command))


def stop_workers() -> None:
    """A command that has failed at once need not wait until they are ready."""
    if "multiprocessing" in sys.modules:
        for worker in sys.modules["multiprocessing"].active_children():
            worker.terminate()


def _prepare(command: str) -> None:
    from msclassify.cli import spare_the_collector

    spare_the_collector()
    import_module(f"msclassify.analyses.{command}.command")
    from msclassify.dataset.reading import load_kernels

    load_kernels()
