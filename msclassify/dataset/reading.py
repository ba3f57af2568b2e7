"""Reading a study's spectra as small tasks that can run anywhere."""

import hashlib
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from msclassify.config.preprocessing import Preprocessing
from msclassify.errors import InputError
from msclassify.io.spectra.reading import file_scans
from msclassify.io.spectra.registry import Format, checksum, reader
from msclassify.io.study.duplicates import content_hash
from msclassify.io.study.sources import LEFT_OUT, Source
from msclassify.preprocessing.instrument import Instrument
from msclassify.preprocessing.processed import PEAK_COLUMNS, QUALITY_COLUMNS, Processed
from msclassify.preprocessing.run_marks import below_ions
from msclassify.spectrum import Spectrum
from msclassify.store.row_file import Places
from msclassify.store.unfinished import Row, written

UNREADABLE = "unreadable"
TASK_SIZE = 16


@dataclass(frozen=True)
class Job:
    """One row's spectrum. Once ``settled``, it has a spectrum or a problem, or is unchanged."""

    row: int
    source: Source
    known_checksum: str = ""
    settled: bool = False
    checksum: str = ""
    spectrum: Spectrum | None = None
    problem: str = ""


def tasks(
    sources: Sequence[Source], rows: Iterable[int], known: Mapping[int, str]
) -> Iterator[list[Job]]:
    """Jobs in batches. A file of many spectra is read here, once; the others by the workers."""
    by_file: dict[str, list[int]] = defaultdict(list)
    for row in rows:
        by_file[str(sources[row].path)].append(row)
    groups = ([Job(r, sources[r], known.get(r, "")) for r in own] for own in by_file.values())
    jobs = (
        job for group in groups for job in (_settle(group) if _shares_a_file(group[0]) else group)
    )
    while batch := list(islice(jobs, TASK_SIZE)):
        yield batch


def _shares_a_file(job: Job) -> bool:
    return bool(job.source.part) and job.source.spectrum is None


def read_task(task: list[Job]) -> list[Job]:
    """The jobs, all settled."""
    return [job if job.settled else next(_settle([job])) for job in task]


def _settle(jobs: list[Job]) -> Iterator[Job]:
    """Settle the jobs of one file, in the file's order."""
    source, digest = jobs[0].source, ""
    if source.spectrum is not None:
        problem = source.problem
        held, digest = None if problem else source.spectrum, checksum_of(source)
        yield replace(jobs[0], settled=True, checksum=digest, spectrum=held, problem=problem)
        return
    waiting: dict[int, list[Job]] = defaultdict(list)
    for job in jobs:
        waiting[job.source.position].append(job)

    def settle(position: int, spectrum: Spectrum | None = None, fault: str = "") -> list[Job]:
        unreadable = fault and not fault.startswith(LEFT_OUT)
        problem = f"{UNREADABLE}: {_relative(fault, source)}" if unreadable else fault
        return [
            replace(job, settled=True, checksum=digest, spectrum=spectrum, problem=problem)
            for job in waiting.pop(position)
        ]

    absent = "changed while it was read" if source.part else "holds no MS1 spectrum"
    fault = f"{source.path} {absent}"
    try:
        digest = "" if all(job.source.problem for job in jobs) else checksum_of(source)
        for position, same in list(waiting.items()):
            if same[0].source.problem:
                yield from settle(position, fault=same[0].source.problem)
            elif all(job.known_checksum == digest for job in same):
                yield from settle(position)
        scans = file_scans(source.path, _reader(source)) if waiting else iter(())
        if not source.part:  # Reading to the end shows a file that is cut short.
            scans = iter(list(scans))
        for position, scan in enumerate(scans):
            if position in waiting:
                try:
                    spectrum = scan.load()
                except InputError as error:
                    yield from settle(position, fault=str(error))
                else:
                    yield from settle(position, spectrum)
            if not waiting:
                break
    except InputError as error:
        fault = str(error)
    for position in list(waiting):
        yield from settle(position, fault=fault)


def checksum_of(source: Source) -> str:
    """Of the file, or of the spectrum itself if it is in memory."""
    if (held := source.spectrum) is None:
        return checksum(source.path, _reader(source), source.columns)
    digest = hashlib.sha256(held.mz.data)
    digest.update(held.intensity.data)
    return digest.hexdigest()


def _reader(source: Source) -> Format:
    return reader(source.path, source.columns, source.format)


def _relative(message: str, source: Source) -> str:
    """The message with paths as the study has them, since it may end up in a shared report."""
    folder = source.file[: source.file.rfind("/") + 1]
    return message.replace(f"{source.path.parent}{os.sep}", folder)


def load_kernels() -> None:
    """Start numba and load the usual kernels, by processing a made-up spectrum."""
    mz = np.arange(1000.0, 2000.0)
    instrument = Instrument(Preprocessing(), mz, np.ones(len(mz)), False, 0, 0, 0)
    instrument.process(Spectrum(mz, 2 + np.sin(mz**2)))


def process_task(
    instrument: Instrument, places: Places | None, task: list[Job]
) -> list[tuple[int, Row | None]]:
    """Each job's row number and result; None where the file is as it was.

    With ``places``, the results are ``written``.
    """
    # Freeing one large block makes glibc keep smaller ones for reuse. Otherwise each file's
    # buffers are mapped and unmapped anew, which takes a third of the time.
    np.empty(6 * 2**20, np.uint8)
    rows = {job.row: row for job in read_task(task) if (row := _process(instrument, job))}
    rows = rows if places is None else written(places, rows)
    return [(job.row, rows.get(job.row)) for job in task]


def _process(instrument: Instrument, job: Job) -> Row | None:
    if (raw := job.spectrum) is not None:
        acquired, spot = str(raw.metadata.get("acquired", "")), str(raw.metadata.get("spot", ""))
        low = below_ions(raw.mz, raw.intensity[None])[0].tolist()
        return Row.of(instrument.process(raw), job.checksum, content_hash(raw), acquired, spot, low)
    if not job.problem:
        return None
    nothing = np.zeros(len(instrument.mz), np.float32), np.empty((0, len(PEAK_COLUMNS)))
    quality = dict.fromkeys(QUALITY_COLUMNS, np.nan)
    return Row.of(Processed(*nothing, quality, job.problem), job.checksum)
