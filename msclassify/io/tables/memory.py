"""Tables that are already in memory: data frames, arrays and AnnData."""

from typing import Any

import numpy as np
import pandas as pd

from msclassify.errors import InputError
from msclassify.io.h5ad import origin_in
from msclassify.io.numerals import is_numeric, numbers
from msclassify.io.tables import names, roles
from msclassify.io.tables.hints import Hints
from msclassify.table import FeatureTable


def is_anndata(value: object) -> bool:
    """Without importing anndata, which msclassify does not need."""
    return all(hasattr(value, name) for name in ("X", "obs", "var", "uns"))


def table_in(value: Any, hints: Hints) -> FeatureTable:
    """A table of its own: nothing that is done to it changes ``value``."""
    if is_anndata(value):
        if value.X is None:
            raise InputError("the AnnData has no matrix X", "put the values to analyse in X")
        return FeatureTable(_dense(value.X), value.obs, value.var, origin=origin_in(value.uns))
    if isinstance(value, pd.DataFrame):
        return _of_frame(
            value.T.infer_objects() if _samples_in_columns(value, hints) else value, hints
        )
    X = _dense(value)
    X = X.T if hints.orientation == "samples-in-columns" else X
    return FeatureTable(X, pd.DataFrame(index=range(len(X))), pd.DataFrame(index=range(X.shape[1])))


def _dense(values: Any) -> np.ndarray:
    values = values.to_memory() if hasattr(values, "to_memory") else values
    try:
        X = np.array(values.toarray() if hasattr(values, "toarray") else values, dtype=np.float64)
    except (ValueError, TypeError):
        raise InputError(
            f"this {type(values).__name__} is not a table of numbers",
            "give a path, a data frame, an array, an AnnData, or a list of Spectrum or of paths",
        ) from None
    if X.ndim != 2:
        raise InputError(f"an array needs two axes, samples by features, not the shape {X.shape}")
    return X


def _samples_in_columns(frame: pd.DataFrame, hints: Hints) -> bool:
    """A frame has its samples in rows, unless the sheet or the model names them otherwise."""
    if hints.orientation is not None:
        return hints.orientation == "samples-in-columns"
    rows, columns = list(map(str, frame.index)), list(map(str, frame.columns))
    if any(map(str.isdecimal, columns[:1])) and any(map(str.isdecimal, rows[:1])):
        return False
    as_given = max(hints.sample_overlap(rows), hints.feature_overlap(columns))
    return not as_given and max(hints.sample_overlap(columns), hints.feature_overlap(rows)) >= 0.5


def _of_frame(frame: pd.DataFrame, hints: Hints) -> FeatureTable:
    """Columns of words, and those of numbers under a usual header, describe the samples."""
    if isinstance(frame.index, pd.MultiIndex) or isinstance(frame.columns, pd.MultiIndex):
        raise InputError("the data frame has a MultiIndex", "give each row and column one name")
    headers = [str(name) for name in frame.columns]
    plain = np.array([dtype.kind in "biuf" for dtype in frame.dtypes], dtype=bool)
    words = np.zeros(len(headers), dtype=bool)
    cells = {
        j: frame.iloc[:, j].astype(object).where(frame.iloc[:, j].notna(), "")
        for j in np.flatnonzero(~plain)
    }
    for j, column in cells.items():
        words[j] = isinstance(frame.dtypes.iloc[j], pd.CategoricalDtype) or _holds_words(
            column, headers[j]
        )
    notes = roles.sample_notes(headers, words, hints)
    X = np.empty((len(frame), len(headers)))
    X[:, plain] = frame.loc[:, plain].to_numpy(dtype=np.float64, na_value=np.nan)
    for j in np.flatnonzero(~plain & ~notes):
        X[:, j] = numbers(cells[j], f"the column {headers[j]!r}")
    samples = frame.loc[:, notes]
    if frame.index.dtype.kind in "iu" and frame.index.name is None:
        samples = _named(samples, hints)
    return FeatureTable(X[:, ~notes], samples, pd.DataFrame(index=frame.columns[~notes]))


def _holds_words(column: pd.Series, header: str) -> bool:
    if is_numeric(column):
        return False
    odd = [cell for cell in column if not is_numeric([cell, 0])]
    mostly = odd and sum(is_numeric([cell]) for cell in column) > len(odd)
    if mostly and not names.describes_samples(header):
        raise InputError(
            f"the column {header!r} holds numbers, but also {odd[0]!r}", "put a number or NaN there"
        )
    return True


def _named(samples: pd.DataFrame, hints: Hints) -> pd.DataFrame:
    """Numbered rows take the names in a column, unless the sheet knows them by their numbers."""
    if hints.sample_overlap(list(map(str, samples.index))) >= 0.5:
        return samples
    for header in samples:
        naming = names.SAMPLE_NAME.fullmatch(str(header)) or header == "Unnamed: 0"
        if naming and samples[header].is_unique:
            return samples.set_index(header)
    return samples
