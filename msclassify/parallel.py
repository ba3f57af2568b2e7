"""One ordered, memory-bounded map over threads, processes or a Dask cluster."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import islice
from typing import Any, TypeVar

from threadpoolctl import threadpool_limits

from msclassify import progress
from msclassify.errors import InputError

T = TypeVar("T")
R = TypeVar("R")


@dataclass(frozen=True)
class Workers:
    """Where work runs: on ``jobs`` local cores (None: all), or on the cluster at ``scheduler``."""

    jobs: int | None = None
    scheduler: str | None = None

    def __post_init__(self) -> None:
        if self.jobs is not None and self.jobs < 1:
            raise InputError(f"--jobs must be 1 or more, not {self.jobs}")

    @property
    def cores(self) -> int:
        """How many local tasks run at once."""
        import joblib

        return self.jobs or int(joblib.cpu_count())

    def map(
        self, function: Callable[[T], R], items: Iterable[T], *, threads: bool = False
    ) -> Generator[R, None, None]:
        """Yield ``function(item)`` in order, with only a few results held at a time.

        ``function`` must be picklable and take any seed from its item. Ask for ``threads`` where
        it releases the GIL. BLAS gets one thread a task, so results do not depend on ``jobs``.
        """
        if self.scheduler is not None:
            yield from _on_cluster(self.scheduler, function, items)
            return
        cores = self.cores
        with threadpool_limits(1):
            if cores == 1:
                for item in items:
                    with progress.listening(None):
                        result = function(item)
                    yield result
            elif threads:
                with ThreadPoolExecutor(cores) as pool:
                    yield from _in_order(lambda item: pool.submit(function, item), items, 2 * cores)
            else:
                yield from _in_processes(cores, function, iter(items))


def _in_order(submit: Callable[[T], Any], items: Iterable[T], window: int) -> Iterator[Any]:
    pending: deque[Any] = deque()
    try:
        for item in items:
            pending.append(submit(item))
            if len(pending) > window:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        for future in pending:
            future.cancel()


def _in_processes(cores: int, function: Callable[[T], R], items: Iterator[T]) -> Iterator[R]:
    import joblib

    # joblib shares large arrays through memory maps, but only batches bound what it holds.
    backend = joblib.parallel.LokyBackend(inner_max_num_threads=1)
    with joblib.Parallel(cores, backend=backend, batch_size=1, mmap_mode="c") as pool:
        while batch := list(islice(items, 5 * cores)):
            yield from pool(joblib.delayed(function)(item) for item in batch)


def _on_cluster(address: str, function: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    try:
        import distributed
    except ImportError:
        raise InputError("--scheduler needs Dask: install msclassify's extra 'cluster'") from None
    dask: Any = distributed
    try:
        client = dask.Client(address, set_as_default=False, timeout=10)
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {address}: check the address") from error
    with client:
        if not (slots := sum(client.nthreads().values())):
            progress.note(f"Waiting for a worker to join {address}")
        # As a task's result the function is sent once, and survives the loss of any worker.
        shared = client.submit(_Constant(function), pure=False)
        yield from _in_order(
            lambda item: client.submit(_run_alone, shared, _Constant(item), pure=False),
            items,
            4 * max(slots, 1),
        )


@dataclass(frozen=True)
class _Constant:
    """Hides a value from Dask, which would otherwise look for tasks inside it."""

    value: Any

    def __call__(self) -> Any:
        return self.value


def _run_alone(function: Callable[[Any], R], item: _Constant) -> R:
    with threadpool_limits(1):
        return function(item())
