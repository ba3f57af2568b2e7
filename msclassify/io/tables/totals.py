"""Rows and columns that only sum the others, as spreadsheets and pivot tables add them."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pandas as pd

from msclassify.arrays import Floats, Mask
from msclassify.finding import Finding
from msclassify.io.sheet import as_text
from msclassify.io.tables import names
from msclassify.phrases import listing
from msclassify.table import FeatureTable

_ROUNDING = 1e-3
_FEWEST = 3  # With fewer terms or fewer sums, small whole numbers may add up by chance.
_SUMS_TO_JUDGE = 200


def without_totals(table: FeatureTable, known: Collection[str]) -> FeatureTable:
    """A total over the features becomes a note on the samples, unless a model reads it."""
    of_features = _totals(table.X, table.features.index) & ~table.features.index.isin(known)
    of_samples = _totals(table.X.T, table.samples.index)
    if not (of_features.any() or of_samples.any()):
        return table
    labels = table.features.index[of_features]
    notes = as_text(pd.DataFrame(table.X[:, of_features], columns=labels))
    samples = table.samples.assign(**{name: notes[name].to_numpy() for name in notes})
    found = listing([*labels, *table.samples.index[of_samples]])
    finding = Finding(kind="format", message=f"Left out, as sums of the other values: {found}.")
    return replace(
        table,
        X=table.X[np.ix_(~of_samples, ~of_features)],
        samples=samples[~of_samples],
        features=table.features[~of_features],
        findings=[*table.findings, finding],
    )


@np.errstate(over="ignore", invalid="ignore")
def _totals(X: Floats, labels: pd.Index) -> Mask:
    """The columns that are called so, and one that is the sum of the rest whatever its name."""
    named = np.array([bool(names.TOTAL.fullmatch(str(label))) for label in labels], dtype=bool)
    some = np.nan_to_num(X[:_SUMS_TO_JUDGE], posinf=0, neginf=0) * ~named
    half = some.sum(axis=1, keepdims=True) / 2
    if np.count_nonzero(half) < _FEWEST or some.any(axis=0).sum() <= _FEWEST:
        return named
    # A feature that holds half of every sample's sum is as large as all the others together.
    return np.asarray(named | (np.abs(some - half) <= _ROUNDING * np.abs(half)).all(axis=0))
