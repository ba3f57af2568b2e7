"""From a table's values to features, frozen."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from msclassify.arrays import Array, Floats, Ints, means_by
from msclassify.errors import InputError
from msclassify.forms.base import Standardize
from msclassify.io.sheet import listing
from msclassify.microarray import Adapter
from msclassify.preprocessing.cohort import UNLIKE
from msclassify.preprocessing.processed import FAILED
from msclassify.record import Record
from msclassify.table import FeatureTable


@dataclass(frozen=True, eq=False)
class TableFront(Record, kind="table-front"):
    """An adapter for the features ``inputs``, of whose outputs the model gets ``chosen``.

    A row is unlike the training data when its median distance from ``usual``, in SDs over all the
    features that it has, exceeds ``limit``. That catches a table in other units.
    """

    adapter: Adapter
    inputs: Array
    chosen: Ints
    usual: Standardize
    limit: float

    @classmethod
    def of(cls, adapter: Adapter, inputs: Array, chosen: Ints, X: Floats) -> "TableFront":
        """With the spread of the training rows ``X``."""
        values = adapter.apply(X)
        usual = Standardize.of(values)
        farthest = np.median(np.abs(usual.apply(values)), axis=1).max()
        return cls(adapter, inputs, chosen, usual, float(max(2 * farthest, 4)))

    @property
    def log_base(self) -> float:
        """The base of the features' logarithm: 0 if they are linear, NaN if unknown."""
        return self.adapter.log_base

    @property
    def names(self) -> list[str]:
        """The features that come out."""
        return list(self.inputs[self.adapter.kept[self.chosen]])

    def arrange(self, table: FeatureTable, panel: Array) -> Floats:
        """A new table's values in the order of ``inputs``, NaN for those that it lacks."""
        found = pd.Index(table.features.index.map(str)).get_indexer(self.inputs)
        absent = set(self.inputs[found < 0])
        if lacking := [name for name in panel if name in absent]:
            raise InputError(
                f"the table lacks {listing(lacking)} of the model's panel; features are matched by "
                "name"
            )
        if self.adapter.needs_all and absent:
            raise InputError(
                f"the table lacks {listing(sorted(absent))}; the model normalizes each sample "
                "over all its features, so it needs every one"
            )
        return np.where(found >= 0, table.X[:, found], np.nan)

    def apply(
        self, X: Floats, rows: Ints, sample: Ints, panel: Array | None = None
    ) -> tuple[Floats, list[str]]:
        """For each distinct ``sample`` code, its features and any reason to make no call."""
        X = X[rows]
        values = self.adapter.apply(X)
        known = ~np.isnan(X[:, self.adapter.kept])
        if self.adapter.impute == "low":  # where a gap means "not detected", it is a measurement
            known[:] = True
        merged, known = means_by(values, sample), means_by(known.astype(float), sample) > 0
        distances = np.abs(self.usual.apply(merged))
        needed = slice(None) if panel is None else np.isin(self.inputs[self.adapter.kept], panel)
        doubts = []
        for distance, present in zip(distances, known, strict=True):
            if present[needed].size and present[needed].mean() < 0.5:
                doubts.append(f"{FAILED}: most of the model's features are missing")
            else:
                far = present.any() and np.median(distance[present]) > self.limit
                doubts.append(f"{UNLIKE}: check the table's units and scale" if far else "")
        return merged[:, self.chosen], doubts
