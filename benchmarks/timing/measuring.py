"""The time and memory of a command, with all the processes that it starts."""

import os
import subprocess
import time
from contextlib import suppress
from dataclasses import dataclass
from statistics import median
from tempfile import TemporaryFile

import psutil

_ONE_THREAD = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL")}


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float


def whole(prepare, runs=1):
    """The median wall time, start-up included, of the command that ``prepare`` returns."""
    results = [_run(prepare(), {})[0] for _ in range(runs)]
    return Cost(median(r.seconds for r in results), max(r.megabytes for r in results))


def inner(command, unit_seconds=1.0):
    """The median of the times that a single-threaded command prints."""
    cost, output = _run(command, _ONE_THREAD)
    return Cost(unit_seconds * median(map(float, output.split())), cost.megabytes)


def _resident_bytes(processes):
    """Mapped files, such as libraries, count once where the system tells them apart (Linux)."""
    sizes = [process.memory_info() for process in processes]
    shared = [getattr(size, "shared", 0) for size in sizes]
    return sum(size.rss for size in sizes) - sum(shared) + max(shared)


def _run(command, variables):
    command, peak_bytes = list(map(str, command)), 0
    with TemporaryFile("w+") as output, TemporaryFile("w+") as errors:
        start = time.perf_counter()
        process = psutil.Popen(command, stdout=output, stderr=errors, env=os.environ | variables)
        status = None
        while status is None:
            with suppress(psutil.Error):
                tree = [process, *process.children(recursive=True)]
                peak_bytes = max(peak_bytes, _resident_bytes(tree))
            with suppress(psutil.TimeoutExpired):
                status = process.wait(0.1)
        seconds = time.perf_counter() - start
        output.seek(0)
        errors.seek(0)
        if status:
            raise subprocess.SubprocessError(f"{' '.join(command)} failed:\n{errors.read()}")
        return Cost(seconds, peak_bytes / 1e6), output.read()
