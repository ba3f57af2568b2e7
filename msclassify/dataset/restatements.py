"""Columns of a table that are no measurement, but the class again in numbers."""

from dataclasses import replace

import numpy as np
import pandas as pd

from msclassify.arrays import Array, Floats, Ints, Mask
from msclassify.dataset.base import Dataset
from msclassify.dataset.table import TableDataset
from msclassify.finding import Finding
from msclassify.phrases import listing


def without_restatements(data: Dataset, label: Array, learned_from: Mask) -> Dataset:
    """The dataset without such columns, as the rows that are learned from show them."""
    if not isinstance(data, TableDataset):
        return data
    if not (exact := _restating(data.X, label, np.flatnonzero(learned_from), data.features)).any():
        return data
    names = listing(data.features.index[exact])
    note = Finding(
        kind="restated", message=f"Not used as features, as they only restate the class: {names}."
    )
    lineage = replace(data.lineage, findings=[*data.findings, note])
    return TableDataset(data.X[:, ~exact], data.features[~exact], lineage, data.made_by)


def _restating(X: Floats, label: Array, rows: Ints, features: pd.DataFrame) -> Mask:
    """The columns that have one value in each class, and not the same in all.

    No measurement is that exact. In a table of presence and absence a perfect marker is, so
    there, and among peaks, nothing counts.
    """
    y = pd.factorize(label[rows])[0]
    if "mz" in features or len(y) < 2 * (y.max() + 1):
        return np.zeros(X.shape[1], dtype=bool)
    first = X[rows[np.unique(y, return_index=True)[1]]]
    exact = (first != first[0]).any(axis=0) & ~np.isnan(first).any(axis=0)
    for row, label_code in zip(rows, y, strict=True):
        if not exact.any():
            return np.asarray(exact)
        exact &= (X[row] == first[label_code]) | np.isnan(X[row])
    others = X[np.ix_(rows, np.flatnonzero(~exact)[:200])].T
    discrete = [len(np.unique(column)) <= max(y.max() + 1, 3) for column in others]
    return np.asarray(exact & bool(len(others) and np.mean(discrete) < 0.5))
