"""Processes that share a large study's spectra with the caller.

A spectrum takes many steps of a few microseconds, between which threads queue for the GIL.
Processes do not, but need a second to start; so they start early, and the caller works too.
"""

import signal
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import as_completed
from contextlib import contextmanager
from functools import partial
from typing import Any, TypeAlias, TypeVar

import numpy as np
from threadpoolctl import threadpool_limits

from msclassify.parallel import Workers
from msclassify.preprocessing.resampling import is_centroided

T = TypeVar("T")
R = TypeVar("R")
Spread: TypeAlias = Callable[[Callable[[Any], Any], Iterable[Any]], Generator[Any, None, None]]

SPECTRA_PER_PROCESS = 250
"""Fewer would not repay its start."""


@contextmanager
def crew(workers: Workers, spectra: int) -> Iterator[Spread]:
    """Yield a map for this many spectra. Its results may come in any order."""
    _keep_freed_memory()
    count = min(workers.cores, spectra // SPECTRA_PER_PROCESS) - 1
    if count < 1 or workers.scheduler is not None:
        yield partial(workers.map, threads=True)
        return
    from joblib.externals.loky import ProcessPoolExecutor

    one_thread = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL")}
    # The timeout ends processes whose parent was killed.
    pool = ProcessPoolExecutor(count, timeout=60, initializer=_prepare, env=one_thread)
    try:
        pool.submit(int)  # The first task starts them.
        yield partial(_shared, pool, 3 * count)
    finally:
        pool.shutdown(kill_workers=True)


def _prepare() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the caller to handle.
    import msclassify.workflow.reading  # noqa: F401

    _keep_freed_memory()
    is_centroided(np.arange(16.0), np.ones(16))  # The first kernel to run also starts numba.


def _keep_freed_memory() -> None:
    """Freeing one large block makes glibc keep smaller ones for reuse.

    Otherwise each file's buffers are mapped and unmapped anew, which takes a third of the time.
    """
    np.empty(30 * 2**20, np.uint8)


def _shared(
    pool: Any, most: int, function: Callable[[T], R], items: Iterable[T]
) -> Generator[R, None, None]:
    """Keep ``most`` items with the pool, and do the others here."""
    pending: set[Any] = set()
    with threadpool_limits(1):
        for item in items:
            done = {future for future in pending if future.done()}
            pending -= done
            if len(pending) < most:
                pending.add(pool.submit(function, item))
            else:
                yield function(item)
            yield from (future.result() for future in done)
        yield from (future.result() for future in as_completed(pending))
