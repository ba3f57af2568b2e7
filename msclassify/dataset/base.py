"""What spectra and tables have in common."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar, Protocol

import numpy as np
import pandas as pd

from msclassify.arrays import Array, Floats, Ints, Mask
from msclassify.config.file import Config
from msclassify.config.preprocessing import Preprocessing
from msclassify.dataset.measurements import BOOKKEEPING, CONTENT, EXCLUDED
from msclassify.dataset.profiles import Profiles
from msclassify.finding import Finding
from msclassify.io.origins import origins_of
from msclassify.io.sheet import Samples
from msclassify.io.spectra.columns import Columns
from msclassify.io.tables import Orientation
from msclassify.model import FrozenModel, PeakPreprocessor, Preprocessor
from msclassify.parallel import Workers
from msclassify.preprocessing.run_marks import RunMarks
from msclassify.provenance import Exclusion
from msclassify.table import FeatureTable

if TYPE_CHECKING:
    from msclassify.dataset.features import Replicates
    from msclassify.preprocessing.instrument import Instrument
    from msclassify.validation.features import FeatureSource


class ReadsSpectra(Protocol):
    """What opening needs to know of a peak list or a library."""

    @property
    def instrument(self) -> "Instrument": ...

    def for_new_spectra(self) -> "ReadsSpectra": ...

    def reads(self, instrument: "Instrument") -> bool: ...


class Applied(Protocol):
    """What opening needs to know of a model or a library: the features and spectra it takes."""

    @property
    def inputs(self) -> Array | None: ...

    @property
    def peaks(self) -> ReadsSpectra | None: ...


@dataclass(frozen=True)
class Request:
    """How a command needs its input opened. Raw spectra are processed into the folder ``stage``.

    ``screen`` sees the sheet before any work, may raise, and says on which rows the instrument may
    be measured. ``earlier`` is a store whose work may be reused. With ``peaks``, spectra are
    processed as that needs them. ``model`` is the one that will be applied. ``annotations`` and
    ``orientation`` go to ``read_table``, and ``columns`` to the reader of text.
    """

    stage: Path
    workers: Workers = field(default_factory=Workers)
    settings: Preprocessing = field(default_factory=Preprocessing)
    screen: Callable[[pd.DataFrame], Mask] | None = None
    earlier: Path | None = None
    peaks: ReadsSpectra | None = None
    model: Applied | None = None
    annotations: Sequence[str] = ()
    orientation: Orientation | None = None
    columns: Columns | None = None

    @property
    def frozen_peaks(self) -> ReadsSpectra | None:
        """The peak list that the spectra must be measured on, if there is one."""
        if self.model is None:
            return self.peaks
        return self.model.peaks and self.model.peaks.for_new_spectra()


@dataclass(frozen=True, eq=False)
class FeatureStore:
    """The features of all usable measurements, labelled or not, from one fitted preprocessor.

    ``table`` has a row for each sample, and ``values`` one for each measurement (NaN if it is
    excluded). For spectra, ``fit`` says how each one fits the cohort.
    """

    preprocessor: Preprocessor
    table: FeatureTable
    values: Floats
    marks: RunMarks
    fit: pd.DataFrame | None = None


class Dataset(ABC):
    """A study's measurements, with all that is known of them. ``open_dataset`` gives one.

    Attributes
    ----------
    measurements
        One row for each spectrum, or each row of a table, all as text: the names ``spectrum`` and
        ``sample``, the ``file`` if there is one, the sheet's columns, ``acquired``, ``spot``,
        ``content_hash`` (equal for copies), ``excluded_because`` (empty if it is usable) and
        ``fact_origins`` (which facts were recorded in the files, or only guessed).
    findings
        What a reader should know about the files.
    """

    #: What every fold fits anew before it selects features.
    refitted: ClassVar[tuple[str, ...]]

    def __init__(self, measurements: pd.DataFrame, findings: list[Finding]) -> None:
        self.measurements, self.findings = measurements, findings

    def __len__(self) -> int:
        return len(self.measurements)

    def __repr__(self) -> str:
        samples = self.measurements["sample"].nunique()
        return f"<{type(self).__name__}: {len(self):,} measurements of {samples:,} samples>"

    @property
    def sheet(self) -> pd.DataFrame:
        """``measurements`` without the columns that only msclassify can fill in."""
        return self.measurements.drop(columns=BOOKKEEPING, errors="ignore")

    @property
    def origins(self) -> pd.DataFrame:
        """For each cell of ``sheet``, whether it is "stated", "recorded" or "guessed"."""
        return origins_of(self.measurements, list(self.sheet))

    @property
    def content(self) -> Array:
        """Each measurement's hash."""
        return np.asarray(self.measurements[CONTENT], dtype=object)

    @property
    def problems(self) -> Array:
        """Why each measurement is excluded, or ""."""
        return np.asarray(self.measurements[EXCLUDED], dtype=object)

    @property
    def usable(self) -> Mask:
        """The measurements that are not excluded."""
        return np.asarray(self.problems == "")

    @property
    def excluded(self) -> list[Exclusion]:
        """Those that are, with their reasons."""
        rows = self.measurements[~self.usable]
        columns = (
            rows.get("file", rows["spectrum"]),
            rows["spectrum"],
            rows["sample"],
            rows[EXCLUDED],
        )
        return [
            Exclusion(file=file, spectrum=spectrum, sample=sample, reason=reason)
            for file, spectrum, sample, reason in zip(*columns, strict=True)
        ]

    @abstractmethod
    def with_samples(self, samples: Samples) -> "Dataset":
        """The same measurements, with a sheet's columns in place of those of the same name.

        Parameters
        ----------
        samples
            A sheet's file or a data frame, as for ``open_dataset``.
        """

    @abstractmethod
    def take(self, rows: Ints) -> "Dataset":
        """Only these measurements, which ascend, numbered from 0.

        Parameters
        ----------
        rows
            Their positions in ``measurements``.
        """

    @abstractmethod
    def prepared(self, request: Request) -> "Dataset":
        """The same study as the request needs it. Raw spectra are processed again if need be."""

    @abstractmethod
    def source(self, replicates: "Replicates", batch: Ints, config: Config) -> "FeatureSource":
        """What gives validation the features of a training and a test set."""

    @abstractmethod
    def features_for(
        self, model: FrozenModel, rows: Ints, sample: Ints
    ) -> tuple[Floats, list[str]]:
        """For each distinct ``sample`` code, the model's features and any reason for no call."""

    @abstractmethod
    def peak_list(self, rows: Ints, given: PeakPreprocessor | None = None) -> PeakPreprocessor:
        """The one to measure on: that which is ``given``, or else one learned from these rows."""

    @abstractmethod
    def preprocessor(self, rows: Ints, config: Config) -> Preprocessor:
        """One that is learned from these rows, without labels."""

    @abstractmethod
    def measure(self, preprocessor: Preprocessor, config: Config) -> FeatureStore:
        """The features of all that is usable."""

    def unfilled(self, store: FeatureStore) -> Floats:
        """The values of what ``measure`` gave, with NaN wherever a gap was filled in."""
        return store.values

    @abstractmethod
    def run_marks(self, peaks: PeakPreprocessor | None) -> RunMarks:
        """What ``measure`` gives as ``marks``, if spectra are measured on these ``peaks``."""

    @abstractmethod
    def write(self, stage: Path, store: FeatureStore) -> None:
        """Write features.h5ad and, for spectra, spectra.h5."""

    @abstractmethod
    def cautions(self, blind: Mask) -> Iterator[Finding]:
        """What was done outside the folds that a reader might expect inside them."""

    def settled(self, config: Config) -> Config:
        """With the preprocessing settings that these measurements really had."""
        return config

    @property
    def has_masses(self) -> bool:
        """Whether its features will have an m/z."""
        return True

    @property
    def table_peaks(self) -> PeakPreprocessor | None:
        """For a table that msclassify made from spectra, how it was made."""
        return None

    @property
    def quality(self) -> pd.DataFrame | None:
        """Each spectrum's own quality measures."""
        return None

    def profiles(
        self,
        store: FeatureStore,
        rows: Ints,
        group: Ints,
        names: list[str],
        weight: Floats,
        most: int,
    ) -> Profiles | None:
        """Mean spectra of at most ``most`` of ``rows``, each with a ``group`` and a ``weight``."""
        return None
