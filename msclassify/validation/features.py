"""Features as validation gets them: made for one training set and one test set."""

from dataclasses import dataclass
from typing import Protocol

import pandas as pd

from msclassify.arrays import Floats, Ints
from msclassify.record import Record


@dataclass(frozen=True, eq=False)
class Features:
    """Values made by ``preprocessor``, which learned from the training rows alone.

    ``no_call_reasons`` gives for each test row the reason for making no call, or "".
    """

    preprocessor: Record | None
    columns: pd.DataFrame
    train: Floats
    test: Floats
    no_call_reasons: list[str]


class FeatureSource(Protocol):
    """Samples whose features depend on a training set: spectra, or a table to normalize."""

    def features(self, train: Ints, test: Ints) -> Features: ...


@dataclass(frozen=True, eq=False)
class Matrix:
    """A source whose features need no fitting."""

    X: Floats

    def features(self, train: Ints, test: Ints) -> Features:
        columns = pd.DataFrame(index=pd.RangeIndex(self.X.shape[1]))
        return Features(None, columns, self.X[train], self.X[test], [""] * len(test))
