"""From spectra to features, frozen."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from msclassify.arrays import Floats, Ints
from msclassify.model.wording import spectra_wording
from msclassify.preprocessing.cohort import Cohort, Measured
from msclassify.preprocessing.coverage import MOST_OF_THE_RANGE
from msclassify.preprocessing.instrument import Instrument
from msclassify.preprocessing.processed import ProcessedSpectra
from msclassify.record import Record, fingerprint


@dataclass(frozen=True, eq=False)
class PeakPreprocessor(Record, kind="peak-front"):
    """The per-spectrum steps, and the cohort's alignment and peak list."""

    instrument: Instrument
    cohort: Cohort

    @property
    def log_base(self) -> float:
        """The base of the features' logarithm, or 0."""
        return self.cohort.log_base

    @property
    def names(self) -> list[str]:
        """The features that come out."""
        return self.cohort.names

    def describe(self) -> dict[str, str | float]:
        """The measured constants."""
        return self.instrument.describe()

    def wording(self, fixed_panel: bool = False) -> list[str]:
        """What is done, in sentences for a paper."""
        envelopes = self.cohort.envelopes
        return list(
            spectra_wording(self.instrument, fixed_panel, bool(envelopes and envelopes.joins_peaks))
        )

    @property
    def offsets(self) -> Floats:
        """What is added to each feature before the logarithm."""
        return self.cohort.offsets

    def columns(self) -> pd.DataFrame:
        """The features that come out, with their positions."""
        return self.cohort.features()

    def apply(
        self, spectra: ProcessedSpectra, rows: Ints, sample: Ints
    ) -> tuple[Floats, list[str]]:
        """For each distinct ``sample`` code, its features and any reason to make no call."""
        measured, sample = self.measure(spectra, rows, sample)
        return self.cohort.merge(measured.X, sample), self.cohort.no_call_reasons(measured, sample)

    def measure(self, spectra: ProcessedSpectra, rows: Ints, sample: Ints) -> tuple[Measured, Ints]:
        """The spectra and their samples, without short replicates where there are whole ones."""
        measured = self.cohort.measure(self.instrument, spectra, rows)
        kept = ~measured.partial | ~np.isin(sample, sample[~measured.partial])
        return (measured, sample) if kept.all() else (measured.take(kept), sample[kept])

    def for_new_spectra(self) -> "PeakPreprocessor":
        """One that also takes spectra that cover only most of the range."""
        return replace(self, instrument=replace(self.instrument, least_range=MOST_OF_THE_RANGE))

    def reads(self, instrument: Instrument) -> bool:
        """Whether single spectra were processed as this expects. A fixed panel is no difference."""
        settings = replace(self.instrument.settings, peaks_mz=instrument.settings.peaks_mz)
        own = replace(self.instrument, settings=settings, least_range=instrument.least_range)
        return fingerprint(own) == fingerprint(instrument)
