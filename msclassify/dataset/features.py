"""Spectra and tables as validation sees them: samples whose features depend on a training set."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from msclassify.arrays import Floats, Ints, means_by
from msclassify.config.microarray import Microarray
from msclassify.core.forms.base import Standardize
from msclassify.core.forms.damping import replicate_deviations
from msclassify.core.solvers.principal import principal_axes
from msclassify.errors import InputError
from msclassify.microarray import fit_adapter
from msclassify.model import PeakPreprocessor, TablePreprocessor
from msclassify.preprocessing.cohort import fit_and_measure
from msclassify.preprocessing.families import with_families
from msclassify.preprocessing.instrument import Instrument
from msclassify.store.spectra import SpectraStore
from msclassify.table import VALUE_KIND
from msclassify.validation.features import Features, Replication

_MOST_REPLICATED, _MOST_SCATTERED, _MOST_AXES = 200, 600, 128  # samples, rows and directions
_FARTHEST = 2.5  # in standard deviations, so that no outlier makes a direction


@dataclass(frozen=True, eq=False)
class Replicates:
    """Which sample each of the dataset's ``rows`` (ascending) belongs to."""

    rows: Ints
    sample: Ints

    def of(self, samples: Ints) -> tuple[Ints, Ints, Ints]:
        """These samples' rows, the rows' sample codes, and each sample's place once merged."""
        mine = np.isin(self.sample, samples)
        return self.rows[mine], self.sample[mine], np.searchsorted(np.unique(samples), samples)

    def held_out(self, fitted: Any, raw: Any, test: Ints, like: Floats) -> tuple[Floats, list[str]]:
        """The features that a preprocessor makes of the ``test`` samples, and any no-calls."""
        if len(test) == 0:
            return like[:0], []
        rows, sample, place = self.of(test)
        values, reasons = fitted.apply(raw, rows, sample)
        return values[place], [reasons[i] for i in place]

    def replication(
        self,
        X: Floats,
        sample: Ints,
        test: Ints,
        strangers: bool,
        columns: Ints | slice = slice(None),
    ) -> Replication:
        """From the training measurements ``X``, each of a ``sample``."""
        _, code, count = np.unique(sample, return_inverse=True, return_counts=True)
        usual, counts = float(1 / np.mean(1 / count)), np.bincount(self.sample)[test]
        some = np.isin(code, replicated := np.flatnonzero(count > 1)[:_MOST_REPLICATED])
        if not some.any():
            return Replication(None, None, usual, counts, strangers)
        X, code = X[some][:, columns], code[some]
        noise = (replicate_deviations(X, code) ** 2).sum(axis=0) / (len(X) - len(replicated))
        return Replication(noise, _scatter(X, code), usual, counts, strangers)


def _scatter(X: Floats, code: Ints) -> Floats:
    """The main directions in which these replicates differ, each as long as they differ in it."""
    scale = Standardize.of(X)
    Z = scale.apply(X[:_MOST_SCATTERED]).clip(-_FARTHEST, _FARTHEST)
    singular, axes = principal_axes(replicate_deviations(Z, code[:_MOST_SCATTERED]), _MOST_AXES)
    return np.asarray((axes * singular).T * scale.scale)


@dataclass(frozen=True, eq=False)
class SpectraSource:
    """Alignment, peak list and normalization are fitted on the training samples."""

    store: SpectraStore
    instrument: Instrument
    replicates: Replicates
    batch: Ints

    def features(self, train: Ints, test: Ints) -> Features:
        rows, sample, place = self.replicates.of(train)
        cohort, each = fit_and_measure(
            self.instrument, self.store, rows, sample, self.batch[sample]
        )
        merged = cohort.merge(each, sample)
        cohort = replace(cohort, usual=np.array([merged.mean(axis=0), merged.std(axis=0)]))
        fitted, X = PeakPreprocessor(self.instrument, cohort), merged[place]
        columns, replication = with_families(fitted.columns(), merged), None
        if self.instrument.settings.max_distance is None:  # A limit that is set is the only one.
            each = cohort.merge(each, np.arange(len(rows)))
            replication = self.replicates.replication(each, sample, test, strangers=True)
        held, reasons = self.replicates.held_out(fitted, self.store, test, X)
        return Features(fitted, columns, X, held, reasons, replication=replication)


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
        rows, sample, place = self.replicates.of(train)
        X = self.X[rows]
        peaks, kinds = "mz" in self.columns, set(self.columns.get(VALUE_KIND, ()))
        kind = kinds.pop() if len(kinds) == 1 else ""
        adapter = fit_adapter(X, self.settings, peaks=peaks, finished=self.finished, kind=kind)
        chosen = np.arange(len(adapter.kept))
        if self.fixed is not None:
            chosen = chosen[np.isin(adapter.kept, self.fixed)]
        if len(chosen) == 0:
            raise InputError("none of the features varies among the training samples")
        # Each step takes the place of the last, as a table may fill much of the memory.
        X = adapter.apply(X)
        fitted = TablePreprocessor.of(adapter, self.columns.index.to_numpy(dtype=object), chosen, X)
        replication = self.replicates.replication(X, sample, test, strangers=False, columns=chosen)
        X = means_by(X, sample)
        X = fitted.of_chosen(X)[place]
        columns = with_families(self.columns.iloc[adapter.kept[chosen]], X)
        held, reasons = self.replicates.held_out(fitted, self.X, test, X)
        return Features(fitted, columns, X, held, reasons, replication=replication)


def with_fixed_peaks(instrument: Instrument, names: Sequence[str]) -> Instrument:
    """One that measures the panel given by ``--features``, if there is one, and nothing else."""
    if not names:
        return instrument
    positions = tuple(
        sorted(_position(name, instrument.mz[0], instrument.mz[-1]) for name in names)
    )
    return replace(instrument, settings=replace(instrument.settings, peaks_mz=positions))


def fixed_columns(columns: pd.DataFrame, names: Sequence[str]) -> Ints | None:
    """The same for a table."""
    return np.array([_column(name, columns) for name in names]) if names else None


def _position(name: str, low: float, high: float) -> float:
    mz = float(pd.to_numeric(name.removeprefix("mz_"), errors="coerce"))
    if not low < mz < high:
        raise InputError(
            f"--features: {name!r} is not an m/z between {low:.0f} and {high:.0f}",
            option="features",
        )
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
    raise InputError(f"--features: the table has no feature {name!r}", option="features")
