"""From spectra to features, frozen."""

from dataclasses import dataclass

import pandas as pd

from msclassify.arrays import Floats, Ints
from msclassify.preprocessing.cohort import Cohort
from msclassify.preprocessing.instrument import Instrument
from msclassify.preprocessing.processed import ProcessedSpectra
from msclassify.record import Record


@dataclass(frozen=True, eq=False)
class PeakFront(Record, kind="peak-front"):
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

    def columns(self) -> pd.DataFrame:
        """The same, with their positions."""
        return self.cohort.features()

    def apply(
        self, spectra: ProcessedSpectra, rows: Ints, sample: Ints
    ) -> tuple[Floats, list[str]]:
        """For each distinct ``sample`` code, its features and any reason to make no call."""
        measured = self.cohort.measure(self.instrument, spectra, rows)
        return self.cohort.merge(measured.X, sample), self.cohort.doubts(measured, sample)
