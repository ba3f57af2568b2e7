"""The time and memory of a command, with all the processes that it starts."""

import os
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from statistics import median
from tempfile import TemporaryFile
from threading import Event

import psutil

_ONE_THREAD = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL")}


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float


def in_turns(*sides, runs=1):
    """The median wall time, start-up included, of the command that each side prepares.

    The sides run in turn, and in the other order each time, so that a drift favours none. ``runs``
    may be a number for each. A side returns its command, and variables for it (None unsets one).
    """
    runs = dict(zip(sides, [runs] * len(sides) if isinstance(runs, int) else runs, strict=True))
    costs = {side: [] for side in sides}
    for turn in range(max(runs.values())):
        for side in sides[:: (-1) ** turn]:
            if turn < runs[side]:
                costs[side].append(_run(*side())[0])
    return [
        Cost(median(c.seconds for c in own), max(c.megabytes for c in own))
        for own in costs.values()
    ]


def inner(command, unit_seconds=1.0):
    """The median of the times that a single-threaded command prints."""
    cost, output = _run(command, _ONE_THREAD)
    return Cost(unit_seconds * median(map(float, output.split())), cost.megabytes)


def _resident_bytes(processes):
    """Mapped files, such as libraries, count once where the system tells them apart (Linux)."""
    sizes = [process.memory_info() for process in processes]
    shared = [getattr(size, "shared", 0) for size in sizes]
    return sum(size.rss for size in sizes) - sum(shared) + max(shared)


def _peak_bytes(process, ended):
    peak = 0
    while not ended.wait(0.1):
        with suppress(psutil.Error):
            peak = max(peak, _resident_bytes([process, *process.children(recursive=True)]))
    return peak


def _run(command, variables):
    command, ended = list(map(str, command)), Event()
    # An installed package has its bytecode, so a source tree must be let to write its own.
    variables = os.environ | {"PYTHONDONTWRITEBYTECODE": None} | variables
    variables = {name: str(value) for name, value in variables.items() if value is not None}
    with TemporaryFile("w+") as output, TemporaryFile("w+") as errors, ThreadPoolExecutor() as pool:
        start = time.perf_counter()
        process = psutil.Popen(command, stdout=output, stderr=errors, env=variables)
        peak = pool.submit(_peak_bytes, process, ended)
        try:
            status = process.wait()
            seconds = time.perf_counter() - start
        finally:
            ended.set()
        output.seek(0)
        errors.seek(0)
        if status:
            raise subprocess.SubprocessError(f"{' '.join(command)} failed:\n{errors.read()}")
        return Cost(seconds, peak.result() / 1e6), output.read()
