"""Spectra and tables as validation sees them: samples whose features depend on a training set."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from msclassify.arrays import Floats, Ints
from msclassify.config.file import Config
from msclassify.config.microarray import Microarray
from msclassify.errors import InputError
from msclassify.io.sheet import listing
from msclassify.microarray import fit_adapter
from msclassify.model import PeakFront, TableFront
from msclassify.preprocessing.cohort import fit_cohort
from msclassify.preprocessing.instrument import Instrument
from msclassify.store.spectra import SpectraStore
from msclassify.table import FeatureTable
from msclassify.validation.nested import Features
from msclassify.workflow.material import Material
from msclassify.workflow.roster import Roster


@dataclass(frozen=True, eq=False)
class Replicates:
    """Which sample each of the material's ``rows`` (ascending) belongs to."""

    rows: Ints
    sample: Ints

    def of(self, samples: Ints) -> tuple[Ints, Ints, Ints]:
        """These samples' rows, the rows' sample codes, and each sample's place once merged."""
        mine = np.isin(self.sample, samples)
        return self.rows[mine], self.sample[mine], np.searchsorted(np.unique(samples), samples)


@dataclass(frozen=True, eq=False)
class SpectraSource:
    """Alignment, peak list and normalization are fitted on the training samples."""

    store: SpectraStore
    instrument: Instrument
    replicates: Replicates
    batch: Ints

    def features(self, train: Ints, test: Ints) -> Features:
        rows, sample, place = self.replicates.of(train)
        cohort = fit_cohort(self.instrument, self.store, rows, sample, self.batch[sample])
        measured = cohort.measure(self.instrument, self.store, rows, self.batch[sample])
        front, X = PeakFront(self.instrument, cohort), cohort.merge(measured.X, sample)[place]
        if len(test) == 0:
            return Features(front, front.columns(), X, X[:0], [])
        rows, sample, place = self.replicates.of(test)
        held, doubts = front.apply(self.store, rows, sample)
        return Features(front, front.columns(), X, held[place], [doubts[i] for i in place])


@dataclass(frozen=True, eq=False)
class TableSource:
    """The adapter is fitted on the training samples. ``fixed`` columns are the only features."""

    X: Floats
    columns: pd.DataFrame
    finished: bool
    settings: Microarray
    replicates: Replicates
    fixed: Ints | None

    def features(self, train: Ints, test: Ints) -> Features:
        X = self.X[self.replicates.of(train)[0]]
        adapter = fit_adapter(X, self.settings, peaks="mz" in self.columns, finished=self.finished)
        chosen = np.arange(len(adapter.kept))
        if self.fixed is not None:
            chosen = chosen[np.isin(adapter.kept, self.fixed)]
        if len(chosen) == 0:
            raise InputError("none of the features varies among the training samples")
        front = TableFront.of(adapter, self.columns.index.to_numpy(dtype=object), chosen, X)
        rows, sample, place = self.replicates.of(np.r_[train, test])
        values, doubts = front.apply(self.X, rows, sample)
        seen, held = place[: len(train)], place[len(train) :]
        columns = self.columns.iloc[adapter.kept[chosen]]
        return Features(front, columns, values[seen], values[held], [doubts[i] for i in held])


def source_of(
    material: Material, rosters: list[Roster], config: Config
) -> SpectraSource | TableSource:
    """The samples of the rosters, numbered one roster after the other."""
    starts = np.cumsum([0, *(len(roster.names) for roster in rosters)])
    rows = np.concatenate([roster.rows for roster in rosters])
    sample = np.concatenate([r.sample + start for r, start in zip(rosters, starts, strict=False)])
    replicates = Replicates(np.sort(rows), sample[np.argsort(rows)])
    data, fixed = material.data, config.discover.features
    if isinstance(data, SpectraStore):
        instrument = data.instrument
        if fixed:
            positions = tuple(sorted(_position(name, data.mz[0], data.mz[-1]) for name in fixed))
            instrument = replace(
                instrument, settings=replace(instrument.settings, peaks_mz=positions)
            )
        return SpectraSource(data, instrument, replicates, rosters[0].design.batch)
    columns = data.features.set_axis(data.features.index.map(str))
    if columns.index.has_duplicates:
        raise InputError(
            "the table repeats the feature names "
            f"{listing(columns.index[columns.index.duplicated()])}"
        )
    named = np.array([_column(name, columns) for name in fixed]) if fixed else None
    return TableSource(data.X, columns, is_finished(data), config.microarray, replicates, named)


def is_finished(table: FeatureTable) -> bool:
    """Whether a table is a feature store of ours, and so on its final scale."""
    return "front" in table.provenance


def _position(name: str, low: float, high: float) -> float:
    mz = float(pd.to_numeric(name.removeprefix("mz_"), errors="coerce"))
    if not low < mz < high:
        raise InputError(f"--features: {name!r} is not an m/z between {low:.0f} and {high:.0f}")
    return mz


def _column(name: str, columns: pd.DataFrame) -> int:
    """By name; or for peaks by m/z, to within 0.1%."""
    if name in columns.index:
        return int(columns.index.get_loc(name))
    if "mz" in columns:
        mz = columns["mz"].to_numpy(dtype=float)
        error = np.abs(mz / _position(name, 0, np.inf) - 1)
        if error.min() <= 1e-3:
            return int(error.argmin())
    raise InputError(f"--features: the table has no feature {name!r}")
