"""A study of spectra, processed one by one into a store."""

import shutil
import weakref
from collections.abc import Iterator
from copy import copy
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from msclassify.arrays import Array, Floats, Ints, Mask, means_by
from msclassify.config.file import Config
from msclassify.config.preprocessing import Preprocessing
from msclassify.dataset.base import Dataset, FeatureStore, Request
from msclassify.dataset.features import Replicates, SpectraSource, with_fixed_peaks
from msclassify.dataset.guesses import unjoined
from msclassify.dataset.ingest import RawInput, ingest
from msclassify.dataset.lineage import Lineage, source_frame
from msclassify.dataset.measurements import (
    CONTENT,
    EXCLUDED,
    FROM_FILES,
    by_sample,
    measurement_table,
    roles,
)
from msclassify.dataset.profiles import Profiles, gather_profiles
from msclassify.dataset.relabelling import relabelled
from msclassify.errors import InputError
from msclassify.finding import Finding
from msclassify.io.clock import on_one_clock
from msclassify.io.h5ad import write_h5ad
from msclassify.io.hdf5_writing import create_hdf5
from msclassify.io.several_sheets import as_one_sheet
from msclassify.io.sheet import Samples, as_text
from msclassify.io.study.duplicates import mark_duplicates
from msclassify.model import FrozenModel, PeakPreprocessor, Preprocessor
from msclassify.parallel import Workers
from msclassify.preprocessing.cohort import fit_cohort
from msclassify.preprocessing.families import with_families
from msclassify.preprocessing.processed import ROWS_AT_ONCE, Mapper
from msclassify.preprocessing.repeatability import cv_sums, peak_cv, pooled_cv, replicate_agreement
from msclassify.preprocessing.run_marks import RunMarks
from msclassify.progress import track
from msclassify.provenance import made_now
from msclassify.record import fingerprint
from msclassify.scratch import Scratch
from msclassify.spectrum import Spectrum
from msclassify.store.cohort import read_cohort, write_cohort
from msclassify.store.part import StorePart
from msclassify.store.spectra import SpectraStore, write_sheet
from msclassify.table import FeatureTable

_ROWS_FOR_PROCESSES = 3000


class SpectraDataset(Dataset):
    """``raw`` is what was processed, if that is known. ``jobs`` is how many cores it may use."""

    refitted = ("alignment", "the peak list", "normalization")
    jobs: int | None = 1

    def __init__(self, store: SpectraStore, raw: RawInput | None = None) -> None:
        own = _from_files(store)
        table = measurement_table(store.sheet, own["content"], own["problem"], own)
        super().__init__(table, list(store.findings))
        self.store, self.raw = store, raw

    @classmethod
    def processed(cls, raw: RawInput, request: Request) -> "SpectraDataset":
        """From raw spectra."""
        peaks = request.frozen_peaks
        if request.model and not peaks:
            raise InputError(
                f"{raw.name} holds spectra, but the model was made from a table",
                "give it a table like that one",
            )
        store = ingest(
            raw,
            request.stage,
            settings=request.settings,
            workers=request.workers,
            earlier=request.earlier,
            instrument=peaks.instrument if peaks else None,
            screen=request.screen,
        )
        data = cls(store, raw)
        data.jobs = request.workers.jobs
        return data._with_guesses_checked(peaks if isinstance(peaks, PeakPreprocessor) else None)

    def _with_guesses_checked(self, trained: PeakPreprocessor | None) -> "SpectraDataset":
        """Spectra that only their folders or names make one sample must agree as replicates do."""
        rows = np.flatnonzero(self.usable)
        if not (self.origins["sample"].iloc[rows] == "guessed").any():
            return self
        some = rows[:: -(-len(rows) // ROWS_AT_ONCE)]
        try:
            peaks = trained or self.peak_list(some)
        except InputError:  # They have no peak in common, so nothing shows replicates.
            return self._with(*unjoined(self.measurements, self.findings, None, None))

        store = self.store  # The function may be sent to other processes, and the dataset not.

        def measure_part(part: Ints) -> Floats:
            X = peaks.cohort.measure(peaks.instrument, store, part).X
            return peaks.cohort.merge(X, np.arange(len(part)))

        parts = np.array_split(rows, -(-len(rows) // ROWS_AT_ONCE))
        values = np.concatenate(list(self._mapper(measure_part, parts)))
        usual = None if peaks.cohort.usual is None else peaks.cohort.usual[1]
        return self._with(*unjoined(self.measurements, self.findings, values, usual))

    def own(self, scratch: Scratch) -> None:
        """Keep a temporary folder for as long as this dataset, or one made from it, is in use."""
        weakref.finalize(self.store, scratch.cleanup)

    def with_samples(self, samples: Samples) -> "SpectraDataset":
        return self._with(
            *relabelled(self.measurements, self.findings, self.store.sources, as_one_sheet(samples))
        )

    def take(self, rows: Ints) -> "SpectraDataset":
        return SpectraPart(self, rows)

    def prepared(self, request: Request) -> "SpectraDataset":
        data = self._with(as_text(self.measurements).reset_index(drop=True), self.findings)
        data.jobs = request.workers.jobs
        eligible = None if request.screen is None else request.screen(data.sheet)
        instrument, settings = self.store.instrument, request.settings
        if request.model or request.peaks:
            suits = bool((peaks := request.frozen_peaks) and peaks.reads(instrument))
            fault = "for another study; give the raw spectra"
        else:
            suits = settings in (Preprocessing(), instrument.settings)
            fault = (
                "with other settings than the config's [preprocessing]; start from the raw "
                "spectra, or leave that table out"
            )
            settings = instrument.settings if suits else settings
        if self.raw is None:
            if not suits:
                raise InputError(f"{self.store.path} was processed {fault}")
            return data
        if suits and (eligible is None or (eligible == self.store.quality["eligible"]).all()):
            return data
        screen = None if eligible is None else lambda _: eligible
        again = self.processed(self.raw, replace(request, settings=settings, screen=screen))
        if list(again.measurements["file"]) != list(self.store.sheet["file"]):
            raise InputError(f"{self.raw.name} has changed since it was opened", "open it again")
        sheet = data.measurements.drop(columns=[CONTENT, EXCLUDED])
        problems = mark_duplicates(sheet, list(again.content), list(again.problems))[0]
        return again._with(measurement_table(sheet, again.content, problems), self.findings)

    def _with(self, measurements: pd.DataFrame, findings: list[Finding]) -> "SpectraDataset":
        data = copy(self)
        data.measurements, data.findings = measurements, findings
        return data

    def source(self, replicates: Replicates, batch: Ints, config: Config) -> SpectraSource:
        instrument = with_fixed_peaks(self.store.instrument, config.discover.features)
        return SpectraSource(self.store, instrument, replicates, batch)

    def features_for(
        self, model: FrozenModel, rows: Ints, sample: Ints
    ) -> tuple[Floats, list[str]]:
        return model.on_spectra(self.store.instrument, self.store, rows, sample)

    def peak_list(self, rows: Ints, given: PeakPreprocessor | None = None) -> PeakPreprocessor:
        if given is not None:
            return given
        sheet, instrument = self.measurements.iloc[rows], self.store.instrument
        sample, batch = (
            np.unique(sheet.get(name, sheet["sample"].str[:0]), return_inverse=True)[1]
            for name in ("sample", "batch")
        )
        cohort = fit_cohort(instrument, self.store, rows, sample, batch, self._mapper)
        return PeakPreprocessor(instrument, cohort)

    @property
    def _mapper(self) -> Mapper:
        workers = Workers(self.jobs)
        # These steps hold the GIL for most of their time, but repay no process its start.
        in_processes = len(self) >= _ROWS_FOR_PROCESSES and workers.are_running
        return partial(workers.map, threads=not in_processes)

    def preprocessor(self, rows: Ints, config: Config) -> PeakPreprocessor:
        return self.peak_list(rows)

    @property
    def stored_peaks(self) -> PeakPreprocessor:
        """Those behind the features.h5ad that was written with the store."""
        return PeakPreprocessor(self.store.instrument, read_cohort(self.store.path))

    def measure(self, preprocessor: Preprocessor, config: Config) -> FeatureStore:
        assert isinstance(preprocessor, PeakPreprocessor)
        rows, cohort, sheet = np.flatnonzero(self.usable), preprocessor.cohort, self.sheet
        sample = pd.factorize(sheet["sample"].iloc[rows])[0]
        features, role = preprocessor.columns(), roles(sheet)
        values = np.full((len(self), len(features)), np.nan)
        means, no_call = np.empty((sample.max() + 1, len(features))), np.full(len(self), "", object)
        errors = np.full((len(self), len(cohort.aligner.reference.mz)), np.nan, np.float32)

        parts, fits, sums, controls = _whole_samples(sample), [], [], []
        tasks = ((rows[part], sample[part], role[rows[part]] == "qc") for part in parts)
        measured = self._mapper(partial(_measure_part, preprocessor, self.store), tasks)
        for part, found in zip(parts, measured, strict=True):
            own = rows[part]
            values[own], errors[own], no_call[own] = found.values, found.errors, found.no_call
            means[np.unique(sample[part])] = found.means
            fits.append(found.fit)
            sums.append(found.cv_sums)
            controls.append(found.controls)
        if len(means) < len(sample):
            features["replicate_cv"] = pooled_cv(np.sum(sums, axis=0))
        if len(pooled := np.concatenate(controls)) > 1:
            features["qc_cv"] = peak_cv(pooled, np.zeros(len(pooled), dtype=np.intp))
        if (role == "blank").any():
            features["in_blank"] = self._in_blanks(np.flatnonzero(role == "blank"), features)

        marks = RunMarks(errors, self.store.below_ions)
        lineage = Lineage(
            self.measurements,
            self.findings,
            pd.DataFrame(values, columns=features.index),
            preprocessor,
            source_frame(self.store.sources, list(no_call)),
            marks,
        )
        provenance = made_now(config.as_dict())
        provenance["front"], provenance["log_base"] = fingerprint(preprocessor), cohort.log_base
        provenance["instrument"] = preprocessor.describe()
        samples = by_sample(sheet.iloc[rows])
        table = FeatureTable(
            means, samples, with_families(features, means), provenance, lineage.as_plain()
        )
        fit = pd.concat(fits).astype(float).reindex(sheet.index)
        return FeatureStore(preprocessor, table, values, marks, fit)

    def run_marks(self, peaks: PeakPreprocessor | None) -> RunMarks:
        assert peaks is not None
        rows, cohort = np.flatnonzero(self.usable), peaks.cohort
        errors = np.full((len(self), len(cohort.aligner.reference.mz)), np.nan, np.float32)
        for block in self.store.blocks(rows):
            errors[block.rows] = cohort.mass_errors(peaks.instrument, block)
        return RunMarks(errors, self.store.below_ions)

    def _in_blanks(self, rows: Ints, features: pd.DataFrame) -> Mask:
        """The peaks detected in at least half of the blanks."""
        mz, width = features["mz"].to_numpy(), features["width_da"].to_numpy()
        hits = [
            peaks[:, 0].searchsorted(mz + width / 2) > peaks[:, 0].searchsorted(mz - width / 2)
            for block in self.store.blocks(rows)
            for peaks in block.peaks
        ]
        return np.asarray(np.mean(hits, axis=0) >= 0.5)

    def write(self, stage: Path, store: FeatureStore) -> None:
        assert isinstance(store.preprocessor, PeakPreprocessor)
        write_h5ad(stage / "features.h5ad", store.table)
        if self.store.path != (path := (stage / "spectra.h5").absolute()):
            shutil.copyfile(self.store.path, path)
        sheet = self.measurements.drop(columns=[CONTENT, EXCLUDED])
        own = _from_files(self.store)
        as_read = [name for name in FROM_FILES if sheet[name].equals(own[name])]
        with create_hdf5(path, update=True) as file:
            write_sheet(file, sheet.drop(columns=as_read), list(self.problems), self.findings)
            write_cohort(file, store.preprocessor.cohort, store.fit)

    def cautions(self, blind: Mask) -> Iterator[Finding]:
        if message := self.store.instrument.range_caution:
            yield Finding(kind="range", message=message)
        if (self.store.quality["measured"] & blind).any():
            yield Finding(
                kind="blind_set",
                message="The spectra were processed earlier, so blind spectra helped to measure "
                "the peak width and m/z range. No label was used. Start from the raw spectra to "
                "keep them out.",
            )

    def settled(self, config: Config) -> Config:
        return replace(config, preprocessing=self.store.instrument.settings)

    @property
    def quality(self) -> pd.DataFrame:
        return self.store.quality

    def profiles(
        self,
        store: FeatureStore,
        rows: Ints,
        group: Ints,
        names: list[str],
        weight: Floats,
        most: int,
    ) -> Profiles:
        assert isinstance(store.preprocessor, PeakPreprocessor)
        return gather_profiles(self.store, store.preprocessor, rows, group, names, weight, most)

    def aligned(self, peaks: PeakPreprocessor) -> Iterator[Spectrum]:
        """Each usable spectrum, aligned and normalized."""
        store, rows = self.store, np.flatnonzero(self.usable)
        blocks = (peaks.cohort.aligned(store.instrument, block) for block in store.blocks(rows))
        known = self.measurements[["spectrum", "spot", "acquired"]].to_numpy()[rows]
        intensities: Any = track((row for block in blocks for row in block), "Exporting", len(rows))
        for (name, spot, acquired), intensity in zip(known, intensities, strict=True):
            yield Spectrum(store.mz, intensity, {"name": name, "spot": spot, "acquired": acquired})


class SpectraPart(SpectraDataset):
    """Some of a study's spectra. The spectra.h5 that it writes holds them all, to lose no work."""

    def __init__(self, whole: SpectraDataset, rows: Ints) -> None:
        table = whole.measurements.iloc[rows].reset_index(drop=True)
        Dataset.__init__(self, table, whole.findings)
        self.store, self.raw = StorePart(whole.store, rows), whole.raw
        self._whole, self._rows, self.jobs = whole, rows, whole.jobs

    @property
    def whole(self) -> SpectraDataset:
        """With any changes that were made to this part's measurements."""
        table = self._whole.measurements.reindex(columns=self.measurements.columns, fill_value="")
        table = table.astype(object)
        table.iloc[self._rows] = self.measurements.to_numpy()
        return self._whole._with(table, self.findings)

    def with_samples(self, samples: Samples) -> SpectraDataset:
        return self.whole.with_samples(samples).take(self._rows)

    def take(self, rows: Ints) -> SpectraDataset:
        return self.whole.take(self._rows[rows])

    def prepared(self, request: Request) -> SpectraDataset:
        if (of_part := request.screen) is not None:

            def screen(sheet: pd.DataFrame) -> Mask:
                eligible = np.zeros(len(sheet), dtype=bool)
                eligible[self._rows] = of_part(sheet.iloc[self._rows].reset_index(drop=True))
                return eligible

            request = replace(request, screen=screen)
        return self.whole.prepared(request).take(self._rows)

    def write(self, stage: Path, store: FeatureStore) -> None:
        assert store.fit is not None
        fit = store.fit.set_axis(self._rows).reindex(range(len(self._whole)))
        self.whole.write(stage, replace(store, fit=fit))


class _MeasuredPart(NamedTuple):
    """``means`` has a row for each sample, and ``controls`` for each pooled control's spectrum."""

    values: Floats
    errors: Floats
    no_call: Array
    fit: pd.DataFrame
    means: Floats
    cv_sums: Floats
    controls: Floats


def _measure_part(
    peaks: PeakPreprocessor, store: SpectraStore, task: tuple[Ints, Ints, Mask]
) -> _MeasuredPart:
    """The task has some rows, their samples, and which of them are pooled controls."""
    (rows, sample, is_control), cohort = task, peaks.cohort
    code = np.unique(sample, return_inverse=True)[1]
    measured = cohort.measure(peaks.instrument, store, rows, with_errors=True)
    values = cohort.merge(measured.X, np.arange(len(rows)))
    agreement = replicate_agreement(measured.X, code)
    return _MeasuredPart(
        values,
        measured.mass_errors,
        np.array(cohort.no_call_reasons(measured, code), dtype=object)[code],
        measured.diagnostics.assign(replicate_agreement=agreement).set_axis(rows),
        means_by(values, code),
        cv_sums(measured.X, code),
        measured.X[is_control],
    )


def _from_files(store: SpectraStore) -> pd.DataFrame:
    return store.quality.assign(acquired=on_one_clock(store.quality["acquired"]))


def _whole_samples(sample: Ints) -> list[Ints]:
    """The positions in parts of bounded size, which keep each sample's together."""
    order = np.argsort(sample, kind="stable")
    starts = np.unique(sample[order].searchsorted(sample[order[::ROWS_AT_ONCE]]))
    return np.split(order, starts[1:])
