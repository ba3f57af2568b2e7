"""From a study's raw files to spectra.h5, doing no work that has been done before."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from msclassify import progress
from msclassify.arrays import Mask
from msclassify.config.preprocessing import Preprocessing
from msclassify.dataset import reading
from msclassify.errors import InputError
from msclassify.io.origins import ORIGINS
from msclassify.io.sheet import Samples
from msclassify.io.spectra.columns import StatedColumns
from msclassify.io.spectra.matrix import Matrix
from msclassify.io.study import StudyFiles, find_study, listed_study, matrix_study
from msclassify.io.study.duplicates import DUPLICATE, mark_duplicates
from msclassify.io.study.modes import split_modes
from msclassify.io.study.sources import LEFT_OUT
from msclassify.parallel import Workers
from msclassify.preprocessing.instrument import SAMPLE_SIZE, Instrument, measure_instrument
from msclassify.preprocessing.processed import Processed
from msclassify.spectrum import Spectrum
from msclassify.store.spectra import SpectraStore
from msclassify.store.unfinished import Plan, Row, Unfinished
from msclassify.version import __version__

SPECTRA_FOR_PROCESSES = 500
"""A spectrum takes many short steps, between which threads queue for the GIL. Processes do not,
but need a second to start, which fewer spectra than this would not repay."""


@dataclass(frozen=True)
class RawInput:
    """A path, list or matrix, with its sheet. When ``predicting``, every spectrum keeps a row."""

    input: Path | Sequence[Any] | Matrix
    samples: Samples | None = None
    predicting: bool = False
    columns: StatedColumns | None = None

    @property
    def name(self) -> str:
        """For messages and provenance."""
        if isinstance(self.input, Matrix):
            return self.input.path.name
        if not isinstance(self.input, Path):
            return "the list"
        study, modes = split_modes(self.input.absolute())
        return "/".join([study.name, *sorted(modes)])

    def find(self, scratch: Path | None = None) -> StudyFiles:
        """List its spectra."""
        if isinstance(self.input, Matrix):
            return matrix_study(self.input, scratch)
        if not isinstance(self.input, Path):
            return listed_study(self.input, self.samples, scratch, self.columns)
        return find_study(
            self.input,
            self.samples,
            predicting=self.predicting,
            scratch=scratch,
            columns=self.columns,
        )


def ingest(
    raw: RawInput,
    stage: Path,
    *,
    settings: Preprocessing,
    workers: Workers,
    earlier: Path | None = None,
    instrument: Instrument | None = None,
    screen: Callable[[pd.DataFrame], Mask] | None = None,
) -> SpectraStore:
    """Process a study's spectra one by one into ``stage/spectra.h5``.

    ``screen`` sees the sheet before any work, may raise, and says on which rows the instrument may
    be measured; with ``instrument`` given, nothing is measured. Work left in ``stage/resume``, or
    in the store ``earlier``, is taken up if the study is the same or has only gained files.
    """
    stage.mkdir(parents=True, exist_ok=True)
    resume, path = stage / "resume", stage / "spectra.h5"
    with closing(raw.find(stage)) as study:
        if len(study.sources) >= SPECTRA_FOR_PROCESSES:
            workers.start(reading.load_kernels)
        everyone = np.ones(len(study.sources), bool)
        eligible = (
            everyone
            if screen is None
            else np.array(screen(study.sheet.drop(columns=ORIGINS)), bool)
        )
        if instrument is not None:
            plan = Plan(instrument, None, _keys(study), ~everyone, {}, "")
            former, unfinished = None, Unfinished.start(resume / "spectra", plan)
        else:
            stores = [resume / "finished.h5", *([earlier] if earlier else [])]
            former, unfinished = _take_up(study, eligible, settings, workers, resume, stores)
        with unfinished:
            reused = _fill(unfinished, study, former, workers)
            contents, problems = unfinished.column("content"), unfinished.column("problem")
            problems, repeats = mark_duplicates(study.sheet, contents, problems)
            provenance = {
                "msclassify_version": __version__,
                "created": datetime.now(UTC).isoformat(timespec="seconds"),
                "input": raw.name,
                "samples": study.sheet_path and study.sheet_path.name,
                "reused_spectra": reused,
            }
            findings = study.findings + repeats
            unfinished.finish(path, study.sheet, study.sources, problems, findings, provenance)
    if instrument is None:
        # A second name costs no space, and saves the work if a later step is interrupted.
        with suppress(OSError):
            (resume / "finished.h5").unlink(missing_ok=True)
            os.link(path, resume / "finished.h5")
    with suppress(OSError):
        resume.rmdir()
    store = SpectraStore(path)
    store.instrument = unfinished.plan.instrument  # It need not be read back.
    return store


def _keys(study: StudyFiles) -> list[tuple[str, int]]:
    return [(source.file, source.position) for source in study.sources]


def _take_up(
    study: StudyFiles,
    eligible: Mask,
    settings: Preprocessing,
    workers: Workers,
    resume: Path,
    stores: list[Path],
) -> tuple[SpectraStore | None, Unfinished]:
    """A store to copy unchanged rows from, and the file to write, resumed if possible."""
    former, plan = None, None
    for path in stores:
        with suppress(InputError):
            store = SpectraStore(path)
            if plan := _carried_over(_plan_of(store), study, eligible, settings):
                former = store
                break
    saved = Unfinished.saved_plan(resume / "spectra")
    if saved and saved.keys == _keys(study) and _carried_over(saved, study, eligible, settings):
        progress.note("Carrying on from an interrupted run")
        same = plan is not None and plan.measured == saved.measured
        return former if same else None, Unfinished(resume / "spectra", saved)
    plan = plan or _measure(study, eligible, settings, workers)
    return former, Unfinished.start(resume / "spectra", plan)


def _plan_of(store: SpectraStore) -> Plan:
    quality = store.quality
    return Plan(
        store.instrument,
        store.example,
        [(source.file, source.position) for source in store.sources],
        quality["eligible"].to_numpy(),
        quality["checksum"][quality["measured"]].to_dict(),
        store.provenance["msclassify_version"],
    )


def _carried_over(
    old: Plan, study: StudyFiles, eligible: Mask, settings: Preprocessing
) -> Plan | None:
    """The old plan for this study, if the study has only gained rows and the instrument holds."""
    keys = _keys(study)
    row_of = {key: row for row, key in enumerate(keys)}
    if old.version != __version__ or old.instrument.settings != settings or not old.measured:
        return None
    if not row_of.keys() >= set(old.keys):
        return None
    rows = list(range(len(keys))) if keys == old.keys else [row_of[key] for key in old.keys]
    if (eligible[rows] != old.eligible).any():
        return None
    measured = {rows[row]: digest for row, digest in old.measured.items()}
    try:
        files = {
            (s.path, s.spectrum): (s, measured[row])
            for row in measured
            for s in [study.sources[row]]
        }
        if any(reading.checksum_of(source) != digest for source, digest in files.values()):
            return None
    except InputError:
        return None
    return Plan(old.instrument, old.example, keys, eligible, measured, old.version)


def _measure(study: StudyFiles, eligible: Mask, settings: Preprocessing, workers: Workers) -> Plan:
    """Measure the instrument on spectra spread evenly over the samples' names."""
    names = list(zip(study.sheet["sample"], study.sheet["spectrum"], strict=True))
    left = sorted(np.flatnonzero(eligible).tolist(), key=names.__getitem__)
    place = {row: at for at, row in enumerate(left)}
    jobs: list[reading.Job] = []
    problem = "every spectrum is in the blind set"
    progress.note("Measuring the instrument")
    while left and len(jobs) < SAMPLE_SIZE:
        count = min(len(left), SAMPLE_SIZE - len(jobs))
        chosen = {left[(2 * i + 1) * len(left) // (2 * count)] for i in range(count)}
        left = [row for row in left if row not in chosen]
        tasks = reading.tasks(study.sources, sorted(chosen), {})
        for task in Workers(workers.jobs).map(reading.read_task, tasks, threads=True):
            jobs += [job for job in task if job.spectrum is not None]
            problem = next((job.problem for job in task if job.problem), problem)
    if not jobs:
        raise InputError(f"none of the study's spectra can be used: {problem}")
    jobs.sort(key=lambda job: place[job.row])
    raw = {job.row: job.spectrum for job in jobs if job.spectrum is not None}
    instrument = measure_instrument(list(raw.values()), settings)
    row = next((row for row in raw if not instrument.process(raw[row]).problem), jobs[0].row)
    example = Spectrum(raw[row].mz, raw[row].intensity, {"name": names[row][1]})
    measured = {job.row: job.checksum for job in jobs}
    return Plan(instrument, example, _keys(study), eligible, measured, __version__)


def _fill(
    unfinished: Unfinished, study: StudyFiles, former: SpectraStore | None, workers: Workers
) -> int:
    """Bring every row up to date; returns how many needed no processing."""
    if former is not None:
        # A damaged store only costs the time to process its rows again.
        with suppress(InputError):
            for number, row in _former_rows(former, unfinished):
                unfinished.put(number, row)
    known = {
        row: facts["checksum"]
        for row, facts in unfinished.done.items()
        if not facts["problem"].startswith((reading.UNREADABLE, LEFT_OUT))
    }
    count, reused = len(study.sources), 0
    tasks = reading.tasks(study.sources, range(count), known)
    # Writes of several computers to one file may overwrite each other.
    places = unfinished.places if workers.scheduler is None else None
    work = partial(reading.process_task, unfinished.plan.instrument, places)
    alone = count <= reading.TASK_SIZE and workers.scheduler is None  # It is one task.
    threads = count < SPECTRA_FOR_PROCESSES
    batches = (work(task) for task in tasks) if alone else workers.map(work, tasks, threads=threads)
    with closing(batches):
        results = (result for batch in batches for result in batch)
        for number, result in progress.track(results, "Processing spectra", count):
            if result is None:
                reused += 1
            else:
                unfinished.put(number, result)
    return reused


def _former_rows(former: SpectraStore, unfinished: Unfinished) -> Iterator[tuple[int, Row]]:
    was = {(source.file, source.position): row for row, source in enumerate(former.sources)}
    now = {
        was[key]: row
        for row, key in enumerate(unfinished.plan.keys)
        if key in was and row not in unfinished.done
    }
    texts = former.quality[["problem", "checksum", "content", "acquired", "spot"]].to_numpy()
    for block in former.blocks(np.array(sorted(now), np.intp)):
        for i, old in enumerate(block.rows):
            problem, checksum, content, acquired, spot = texts[old]
            quality = {name: values[i] for name, values in block.quality.items()}
            problem = "" if problem.startswith(DUPLICATE) else problem
            processed = Processed(block.intensity[i], block.peaks[i], quality, problem)
            low = former.below_ions[old].tolist()
            yield now[old], Row.of(processed, checksum, content, acquired, spot, low)
