"""Which of a dataset's measurements a model was trained on."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from msclassify.arrays import Ints, Mask
from msclassify.dataset.base import Dataset, FeatureStore
from msclassify.dataset.spectra import SpectraDataset
from msclassify.dataset.table import TableDataset
from msclassify.finding import Finding
from msclassify.model import FrozenModel
from msclassify.model.training_hashes import (
    among,
    content_hashes,
    recognized,
    value_hashes,
    watched,
)
from msclassify.phrases import listing


def training_hashes(data: Dataset, store: FeatureStore, rows: Ints, panel: Sequence[str]) -> Ints:
    """What a model that was trained on ``rows`` keeps in ``seen``."""
    X, names = (
        (data.X, data.features.index)
        if isinstance(data, TableDataset)
        else (store.values, store.table.features.index)
    )
    values = _watched(pd.DataFrame(X, columns=names, copy=False), list(names), panel).iloc[rows]
    means = values.groupby(data.measurements["sample"].to_numpy()[rows]).mean()
    tables = [values] if len(means) == len(values) else [values, means]
    hashes = [value_hashes(table, list(names), panel) for table in tables]
    return np.unique(np.concatenate([content_hashes(data.content[rows]), *hashes]))


def seen_by(model: FrozenModel, data: Dataset, rows: Ints) -> Mask:
    """For each of ``rows``, whether it is a training measurement, perhaps rounded or cut down."""
    seen = among(data.content[rows], model.seen)
    if seen.all():
        return seen
    inputs = list(model.preprocessor.names if model.inputs is None else model.inputs)
    if isinstance(data, TableDataset):
        values = pd.DataFrame(data.X, columns=data.features.index, copy=False)
        values = _watched(values, inputs, list(model.panel)).iloc[rows]
    else:
        assert isinstance(data, SpectraDataset)
        assert model.peaks is not None
        each = model.peaks.apply(data.store, rows, np.arange(len(rows)))[0]
        values = pd.DataFrame(each, columns=model.peaks.names)
    return np.asarray(seen | recognized(model.seen, values, inputs, list(model.panel)))


def about_overlap(model: FrozenModel, data: Dataset, rows: Ints, consequence: str) -> list[Finding]:
    """The finding on training samples among ``rows``, if there are any."""
    if not len(rows) or not (seen := seen_by(model, data, rows)).any():
        return []
    names = listing(data.measurements["sample"].iloc[rows[seen]].unique())
    message = (
        f"The model was trained on {seen.sum()} of these measurements ({names}), so {consequence}."
    )
    return [Finding(kind="training_overlap", message=message)]


def _watched(values: pd.DataFrame, inputs: Sequence[str], panel: Sequence[str]) -> pd.DataFrame:
    return values.loc[
        :, values.columns.isin([name for each in watched(inputs, panel) for name in each])
    ]
