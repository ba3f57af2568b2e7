"""Predictions for samples that their model never saw."""

from dataclasses import dataclass

import numpy as np

from msclassify.arrays import Floats, Ints, Mask, means_by
from msclassify.validation.design import codes

LEAVE_ONE_OUT_DEPENDENCE = 3.0
"""The factor that covered the variance of leave-one-out in simulations."""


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
    inconclusive: Mask | None = None

    @classmethod
    def once(
        cls, probabilities: Floats, calls: Ints, inconclusive: Mask | None = None
    ) -> "HeldOut":
        """One model's predictions for every row."""
        zeros = np.zeros(len(calls), dtype=np.intp)
        return cls(np.arange(len(calls)), zeros, zeros, probabilities, calls, 1.0, inconclusive)

    @property
    def samples(self) -> Ints:
        """The rows that were ever held out."""
        return np.unique(self.row)

    def dependence(self, subject: Ints) -> float:
        """By how much a variance over subjects falls short, given each row's ``subject``.

        When one subject is left out at a time, each shapes every other's score, and no repeats
        show it. On noise every pair of subjects then counts twice, and each left-out subject also
        tilts its own model against itself.
        """
        folds = 0 if self.repeat.any() else len(np.unique(self.fold))
        return LEAVE_ONE_OUT_DEPENDENCE if 1 < folds == len(np.unique(subject[self.row])) else 1.0

    def among(self, samples: Ints) -> "HeldOut":
        """The entries of some ``samples`` (ascending), which are numbered anew from 0."""
        own = np.isin(self.row, samples)
        row = samples.searchsorted(self.row[own])
        return HeldOut(
            row,
            self.repeat[own],
            self.fold[own],
            self.probabilities[own],
            self.calls[own],
            self.growth,
            None if self.inconclusive is None else self.inconclusive[own],
        )

    def mean(self, values: Floats) -> Floats:
        """Entries by columns, averaged into ``samples`` by columns."""
        return means_by(values, codes(self.row))

    def call_shares(self) -> Floats:
        """How often each of ``samples`` was given each class."""
        return self.mean(np.eye(self.probabilities.shape[1])[self.calls])
