"""Worker processes that do their imports, and load kernels, while the command does its own."""

import sys
from collections.abc import Callable
from functools import partial
from importlib import import_module

# A small study has use for one or two. So many cost little if they then stay idle.
_MOST_CORES = 4


def start_workers(
    command: str, jobs: int | None, scheduler: str | None, load: Callable[[], None] | None
) -> None:
    """On a larger computer, they wait until the size of the work is known."""
    from msclassify.parallel import Workers

    if (workers := Workers(jobs, scheduler)).cores <= _MOST_CORES:
        workers.start(partial(_prepare, command, load))


def stop_workers() -> None:
    """A command that has failed at once need not wait until they are ready."""
    if "multiprocessing" in sys.modules:
        for worker in sys.modules["multiprocessing"].active_children():
            worker.terminate()


def load_steps() -> None:
    """The kernels that process a spectrum."""
    from msclassify.dataset.reading import load_kernels

    load_kernels()


def load_methods() -> None:
    """The kernels of the default methods, by fitting them to made-up values.

    The slowest to compile come first. In a first run, the command then does about as much itself.
    """
    import numpy as np

    from msclassify.core.catalogue import make

    X, y = np.random.default_rng(0).normal(size=(20, 4)), np.arange(20) % 2
    for name in ("umsa", "blend", "cart", "bdsfs", "umsa-rank", "roc"):
        make(name).fit(X, y)


def _prepare(command: str, load: Callable[[], None] | None) -> None:
    from msclassify.cli import spare_the_collector

    spare_the_collector()
    import_module(f"msclassify.analyses.{command}.command")
    if load:
        load()
