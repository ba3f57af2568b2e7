"""A long table, with one row for each spectrum and peak, as samples by features."""

import numpy as np
import pandas as pd

from msclassify.arrays import Floats
from msclassify.errors import InputError
from msclassify.io import limits
from msclassify.io.long_table import LongTable
from msclassify.io.tables import names
from msclassify.io.tables.hints import Hints
from msclassify.table import FeatureTable

_SAME_PEAK = 0.001


def widened(table: LongTable, hints: Hints) -> FeatureTable:
    """A peak that a spectrum lacks is missing. Peaks are named by their mean m/z."""
    if (feature := table.feature) is None:
        raise InputError(
            f"{table.path} holds spectra or peak lists, whose m/z are not yet matched",
            "give it as INPUT or to read_spectra, or add a column 'cluster' that names each row's "
            "peak",
        )
    spectrum, samples = table.spectrum, table.samples()
    count = int(feature.max()) + 1
    limits.check_table(len(samples), count, table.path)
    cell = pd.Series(spectrum * count + feature, table.cells.index)
    if len(again := cell[cell.duplicated()]):
        first, second = cell.index[cell == again.iloc[0]][:2]
        raise InputError(
            f"{table.path}: rows {first} and {second} are of the same spectrum and peak",
            "remove one, or tell replicates apart in a column 'spectrum'",
        )
    X = np.full((len(samples), count), np.nan)
    X[spectrum, feature] = table.values
    if table.mz is not None:
        mz = pd.Series(table.mz).groupby(feature).mean().to_numpy()
        if not np.isnan(mz).any():
            order = np.argsort(mz, kind="stable")
            index = pd.Index(_peak_names(mz[order], hints), name="m/z")
            return FeatureTable(X[:, order], samples, pd.DataFrame(index=index))
    column = table.columns.mz if table.columns.feature is None else table.columns.feature
    given = table.cells[column].iloc[np.unique(feature, return_index=True)[1]]
    return FeatureTable(X, samples, pd.DataFrame(index=list(given)))


def _peak_names(mz: Floats, hints: Hints) -> list[str]:
    """A mean m/z depends on the spectra at hand, so a peak takes the name of the model's peak that
    lies within 0.1% of it, if each is the other's nearest."""
    own = [str(round(float(value), 4)) for value in mz]
    known = names.mz_values(sorted(hints.features), stated=True)
    known = known[~np.isnan(known)]
    for value in known:
        nearest = int(np.abs(mz - value).argmin())
        mutual = known[np.abs(known - mz[nearest]).argmin()] == value
        if mutual and abs(mz[nearest] - value) <= _SAME_PEAK * value:
            own[nearest] = str(float(value))
    return own
