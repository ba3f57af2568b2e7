"""Features that vote."""

from dataclasses import dataclass

import numpy as np

from msclassify.arrays import Floats, Ints, Mask
from msclassify.core.forms.base import Scorer


@dataclass(frozen=True, eq=False)
class Votes(Scorer, kind="votes"):
    """The sum over ``columns`` of the votes weight * (x - midpoint) for each class.

    ``weights`` and ``midpoints`` are classes by columns. Abstains below ``min_strength``.
    """

    columns: Ints
    weights: Floats
    midpoints: Floats
    min_strength: float

    def scores(self, X: Floats) -> Floats:
        return np.asarray(self._votes(X).sum(axis=2))

    def strength(self, X: Floats) -> Floats:
        """(for - against) / (for + against), of the votes on each row's winning class."""
        votes = self._votes(X)
        won = votes[np.arange(len(X)), votes.sum(axis=2).argmax(axis=1)]
        cast = np.abs(won).sum(axis=1)
        return np.asarray(won.sum(axis=1) / np.where(cast > 0, cast, 1))

    def abstains(self, X: Floats) -> Mask:
        return self.strength(X).clip(0) < self.min_strength

    def used(self) -> Ints:
        return self.columns

    def _votes(self, X: Floats) -> Floats:
        return self.weights * (X[:, None, self.columns] - self.midpoints)
