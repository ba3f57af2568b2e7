"""Features as validation gets them: made for one training set and one test set."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

import pandas as pd

from msclassify.arrays import Floats, Ints
from msclassify.record import Record

if TYPE_CHECKING:  # It imports scikit-learn, which predict does without.
    from msclassify.validation.design import StudyDesign


@dataclass(frozen=True, eq=False)
class Replication:
    """How replicates differ, and how many there are.

    If there are any, ``noise`` is each feature's variance between them, and the few rows of
    ``scatter`` vary as they do. ``usual`` is the
    number of measurements behind a training row, and ``counts`` those behind the test rows. With
    ``strangers``, a sample may be of a class that training lacks, and can be measured again.
    """

    noise: Floats | None
    scatter: Floats | None
    usual: float
    counts: Ints
    strangers: bool


@dataclass(frozen=True, eq=False)
class Features:
    """Values made by ``preprocessor``, which learned from the training rows alone.

    ``no_call_reasons`` gives for each test row the reason for making no call, or "". Where
    classifiers learn from ``each_measurement`` apart, ``owner`` is its row of ``train``.
    """

    preprocessor: Record | None
    columns: pd.DataFrame
    train: Floats
    test: Floats
    no_call_reasons: list[str]
    each_measurement: Floats | None = None
    owner: Ints | None = None
    replication: Replication | None = None

    def to_learn_from(self, design: "StudyDesign") -> tuple[Floats, "StudyDesign"]:
        """The rows that a classifier gets and their design, given that of the training samples."""
        if self.each_measurement is None or self.owner is None:
            return self.train, design
        return self.each_measurement, design.take(self.owner)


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
