"""One ordered, memory-bounded map over threads, processes or a Dask cluster."""

import os
import pickle
import signal
import sys
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError, Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import islice
from pathlib import Path
from threading import Thread
from typing import Any, TypeVar, cast

from threadpoolctl import ThreadpoolController

from msclassify import progress
from msclassify.errors import InputError
from msclassify.scratch import Scratch

T = TypeVar("T")
R = TypeVar("R")
ONE_THREAD = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL")}
_QUEUED_A_THREAD = 4
_WORKING_BYTES = 2 * 10**9
"""What a laptop can spare."""
_IDLE_SECONDS = 60
"""After this a process ends, so that none outlives a parent that was killed."""
_pools: dict[int, Any] = {}


def one_blas_thread() -> AbstractContextManager[Any]:
    """Within it, results do not depend on the number of cores."""
    return cast(AbstractContextManager[Any], _libraries(len(sys.modules)).limit(limits=1))


@lru_cache(maxsize=1)
def _libraries(n_modules: int) -> ThreadpoolController:
    """Looking for them takes longer than a prediction, and only an import brings another."""
    return ThreadpoolController()


@dataclass(frozen=True)
class Workers:
    """Where work runs: on ``jobs`` local cores (None: all), or on the cluster at ``scheduler``."""

    jobs: int | None = None
    scheduler: str | None = None

    def __post_init__(self) -> None:
        if self.jobs is not None and self.jobs < 1:
            raise InputError(f"--jobs must be 1 or more, not {self.jobs}", option="jobs")

    @property
    def cores(self) -> int:
        """How many local tasks run at once."""
        if self.jobs:
            return self.jobs
        import joblib

        return int(joblib.cpu_count())

    def within(self, task_bytes: int) -> "Workers":
        """Unless ``jobs`` was given: only as many as keep such tasks' memory moderate."""
        fitting = max(_WORKING_BYTES // max(task_bytes, 1), 1)
        if self.jobs is not None or self.scheduler is not None or fitting >= self.cores:
            return self
        progress.note(
            f"The study is large, so it is using {fitting} of {self.cores} cores. With --jobs it "
            f"uses more, at about {task_bytes / 1e9:.1f} GB of memory each."
        )
        return replace(self, jobs=fitting)

    def start(self, prepare: Callable[[], object]) -> None:
        """Start the processes ahead of a map, and let them ``prepare`` for it meanwhile."""
        if self.scheduler is None and self.cores > 1:
            pool = _pool(self.cores - 1)
            for _ in range(self.cores - 1):
                pool.submit(prepare)

    def stop(self) -> None:
        """End the processes, which frees their memory. A later map starts others."""
        if self.scheduler is None and (pool := _pools.pop(self.cores - 1, None)):
            pool.shutdown()

    @property
    def are_running(self) -> bool:
        """Whether local processes have been started for them, and have not ended."""
        from multiprocessing import active_children

        return self.scheduler is None and self.cores - 1 in _pools and bool(active_children())

    def map(
        self, function: Callable[[T], R], items: Iterable[T], *, threads: bool = False
    ) -> Generator[R, None, None]:
        """Yield ``function(item)`` in order, with only a few results held at a time.

        ``function`` must be picklable and take any seed from its item. Ask for ``threads`` where
        it releases the GIL. BLAS gets one thread a task, so results do not depend on ``jobs``.
        """
        with self.begun(function, items, threads=threads) as results:
            yield from results

    @contextmanager
    def begun(
        self, function: Callable[[T], R], items: Iterable[T], *, threads: bool = False
    ) -> Iterator[Iterator[R]]:
        """As ``map``, but other processes set to work at once, while the caller does its own."""
        if self.scheduler is not None:
            results = _on_cluster(self.scheduler, function, iter(items))
        elif threads or self.cores == 1:
            results = _in_threads(self.cores, function, iter(items))
        else:
            results = _in_processes(self.cores, function, iter(items))
        with one_blas_thread(), closing(results):
            next(results)
            yield results


# Each of the three ways yields None once it has begun, and then the results.
_Results = Generator[Any, None, None]


def _in_threads(cores: int, function: Callable[[T], R], items: Iterator[T]) -> _Results:
    yield None
    if cores == 1:
        yield from (_here(function, item) for item in items)
        return
    pool = ThreadPoolExecutor(cores)
    try:
        pending = deque(pool.submit(function, item) for item in islice(items, 2 * cores))
        while pending:
            pending.extend(pool.submit(function, item) for item in islice(items, 1))
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def _here(function: Callable[[T], R], item: T) -> R:
    with progress.listening(None):
        return function(item)


def _pool(size: int) -> Any:
    """Our own, since loky's reusable one is joblib's too. One that has ended is made anew."""
    from joblib.externals.loky import ProcessPoolExecutor

    with suppress(KeyError, RuntimeError):
        _pools[size].submit(int)
        return _pools[size]
    _pools[size] = ProcessPoolExecutor(
        size, timeout=_IDLE_SECONDS, env=ONE_THREAD, initializer=_serve
    )
    return _pools[size]


def _serve() -> None:
    """Ctrl-C is for the caller to handle. If that is killed, its pipes must not stay open here."""

    def follow(parent: int) -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=follow, args=(os.getppid(),), daemon=True).start()


@lru_cache(maxsize=1)
def _loaded(path: Path) -> Any:
    with path.open("rb") as file:
        return pickle.load(file)


def _run_saved(path: Path, item: object) -> Any:
    return _loaded(path)(item)


@contextmanager
def _saved(function: Callable[[T], R]) -> Iterator[Path]:
    """In a private file, so that each process reads the function and its data once."""
    from joblib import wrap_non_picklable_objects

    with Scratch() as folder:
        with (path := Path(folder, "task")).open("wb") as file:
            pickle.dump(wrap_non_picklable_objects(function, keep_wrapper=False), file)
        yield path


def _in_processes(cores: int, function: Callable[[T], R], items: Iterator[T]) -> _Results:
    """The caller is one of the workers, so no core is idle while the others start."""
    pool, queued = _pool(cores - 1), 2 * (cores - 1)
    try:
        with _saved(function) as path:
            pending = deque(pool.submit(_run_saved, path, item) for item in islice(items, queued))
            yield None
            for item in items:
                if sum(not future.done() for future in pending) < queued:
                    pending.append(pool.submit(_run_saved, path, item))
                else:
                    pending.append(Future())
                    pending[-1].set_result(_here(function, item))
                while pending and (pending[0].done() or len(pending) > 16 * cores):
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
    except (Exception, KeyboardInterrupt) as error:
        pool.shutdown(kill_workers=True)
        if isinstance(error, BrokenExecutor):
            raise InputError(
                "a worker process was killed, most often for lack of memory",
                "run it again to resume, with fewer --jobs or more memory",
                option="jobs",
            ) from error
        raise


def _on_cluster(address: str, function: Callable[[T], R], items: Iterator[T]) -> _Results:
    try:
        import distributed
    except ImportError:
        raise InputError(
            "--scheduler needs Dask: install msclassify's extra 'cluster'", option="scheduler"
        ) from None
    dask: Any = distributed
    try:
        client = dask.Client(address, set_as_default=False, timeout=10)
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {address}: check the address") from error
    with client:
        if not client.nthreads():
            progress.note(f"Waiting for a worker to join {address}")
        # As a task's result the function is sent once, and survives the loss of any worker.
        shared, pending = client.submit(_Constant(function), pure=False), deque[Any]()

        def top_up() -> None:
            """Under a batch system, most workers join late."""
            room = _QUEUED_A_THREAD * max(sum(client.nthreads().values()), 1) - len(pending)
            for item in islice(items, max(room, 0)):
                pending.append(client.submit(_run_alone, shared, _Constant(item), pure=False))

        try:
            top_up()
            yield None
            while pending:
                with suppress(TimeoutError):
                    pending[0].exception(timeout=1)
                if pending[0].done():
                    yield pending.popleft().result()
                top_up()
        except dask.KilledWorker as error:
            raise InputError(
                "one task killed several workers in turn, most often for lack of memory",
                "give them more, and run it again to resume",
            ) from error
        except Exception as error:
            if client.status == "running" and not isinstance(error, CancelledError):
                raise
            raise InputError(
                f"the Dask scheduler at {address} was lost", "run it again to resume"
            ) from error


@dataclass(frozen=True)
class _Constant:
    """Hides a value from Dask, which would otherwise look for tasks inside it."""

    value: Any

    def __call__(self) -> Any:
        return self.value


def _run_alone(function: Callable[[Any], R], item: _Constant) -> R:
    with one_blas_thread():
        return function(item())
