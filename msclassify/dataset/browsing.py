"""A few of a study's spectra at a time, for somebody who looks through them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from msclassify.arrays import Floats, Ints
from msclassify.dataset import reading
from msclassify.dataset.profiles import evenly
from msclassify.dataset.spectra import SpectraDataset
from msclassify.errors import InputError
from msclassify.io import archive
from msclassify.io.study import find_study
from msclassify.preprocessing.alignment import warp_peaks
from msclassify.preprocessing.cohort import Cohort
from msclassify.spectrum import Spectrum
from msclassify.store.cohort import read_cohort
from msclassify.store.spectra import SpectraStore

MOST_AVERAGED = 600
"""With more spectra than this, means are of some of each group. No more would show on a screen."""


@dataclass(frozen=True, eq=False)
class Trace:
    """Intensities on the study's grid, and the ``peaks`` that were detected: their m/z and S/N."""

    intensity: Floats
    peaks: Floats


@dataclass(frozen=True, eq=False)
class Mean:
    """Of ``used`` of a group's ``size`` spectra."""

    intensity: Floats
    used: int
    size: int


class Browser:
    """Reads from a spectra.h5 only the rows that are asked for."""

    def __init__(self, path: Path) -> None:
        self.data = SpectraDataset(SpectraStore(path))
        self._store = self.data.store
        self.measurements, self.usable = self.data.measurements, self.data.usable

    @property
    def mz(self) -> Floats:
        """The grid."""
        return self._store.mz

    @property
    def instrument(self) -> dict[str, str | float]:
        """What was measured of the instrument."""
        return self._store.instrument.describe()

    @property
    def peak_list(self) -> pd.DataFrame:
        """The study's peaks: ``mz`` and ``width_da``, by name."""
        return self._cohort.features()

    @cached_property
    def _cohort(self) -> Cohort:
        return read_cohort(self._store.path)

    def trace(self, row: int) -> Trace:
        """Aligned and normalized as the features are. An excluded spectrum is neither."""
        (block,), instrument = self._store.blocks(np.array([row])), self._store.instrument
        if not self.usable[row]:
            return Trace(block.intensity[0], block.peaks[0][:, [0, 2]])
        error = self._cohort.aligner.warps(instrument, block.peaks).error
        peaks = np.column_stack([warp_peaks(block.peaks, error, self.mz)[0], block.peaks[0][:, 2]])
        return Trace(self._cohort.aligned(instrument, block)[0], peaks)

    def means(self, groups: Sequence[Ints]) -> list[Mean]:
        """The mean of the aligned spectra in each of some lists of usable rows, which ascend."""
        group = np.repeat(np.arange(len(groups)), list(map(len, groups)))
        picked, means = evenly(group, MOST_AVERAGED), []
        for number, members in enumerate(groups):
            rows = np.concatenate(groups)[picked[group[picked] == number]]
            total = np.zeros(len(self.mz))
            for block in self._store.blocks(rows):
                total += self._cohort.aligned(self._store.instrument, block).sum(axis=0)
            means.append(Mean((total / len(rows)).astype(np.float32), len(rows), len(members)))
        return means

    def stages(
        self, row: int, input: Path, scratch: Path, allow: Callable[[Path], object]
    ) -> dict[str, Spectrum]:
        """A spectrum as its file in the study ``input`` has it, and after each step.

        ``allow`` sees the file before it is read, and may raise.
        """
        source = self._store.sources[row]
        path = (input if input.is_dir() else input.parent) / source.file
        packed = any(map(archive.is_archive, [input, path, *path.parents]))
        allow(input if archive.is_archive(input) else path)
        if not packed:
            (job,) = reading.read_task([reading.Job(row, replace(source, path=path))])
        else:
            study = find_study(input, self.measurements[["file"]].iloc[[row]], scratch=scratch)
            try:
                own = [s for s in study.sources if s.position == source.position]
                (job,) = reading.read_task([reading.Job(row, own[0])])
            finally:
                study.close()
        if job.spectrum is None:
            raise InputError(job.problem)
        # The spectra of a matrix were processed from memory.
        digests = job.checksum, reading.checksum_of(replace(source, spectrum=job.spectrum))
        if self._store.quality["checksum"].iloc[row] not in digests:
            raise InputError(f"{source.file} has changed since it was read", "read the study again")
        return self._store.instrument.stages(job.spectrum)
