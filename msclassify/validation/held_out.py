"""Predictions for samples that their model never saw."""

from dataclasses import dataclass

import numpy as np

from msclassify.arrays import Floats, Ints, means_by
from msclassify.validation.design import codes


@dataclass(frozen=True, eq=False)
class HeldOut:
    """One entry for each time that a sample (``row`` of a design) was held out.

    The final model learns from ``growth`` times as many samples as these entries' models did.
    """

    row: Ints
    repeat: Ints
    fold: Ints
    probabilities: Floats
    calls: Ints
    growth: float = 1.0

    @classmethod
    def once(cls, probabilities: Floats, calls: Ints) -> "HeldOut":
        """One model's predictions for every row."""
        zeros = np.zeros(len(calls), dtype=np.intp)
        return cls(np.arange(len(calls)), zeros, zeros, probabilities, calls)

    @property
    def samples(self) -> Ints:
        """The rows that were ever held out."""
        return np.unique(self.row)

    def mean(self, values: Floats) -> Floats:
        """Entries by columns, averaged into ``samples`` by columns."""
        return means_by(values, codes(self.row))

    def call_shares(self) -> Floats:
        """How often each of ``samples`` was given each class."""
        return self.mean(np.eye(self.probabilities.shape[1])[self.calls])
