"""Linear scores and projections."""

from dataclasses import dataclass

import numpy as np

from msclassify.arrays import Floats, Ints
from msclassify.core.forms.base import Scorer, Transform


@dataclass(frozen=True, eq=False)
class Linear(Scorer, kind="linear"):
    """x @ weights + bias, with one column of weights a class."""

    weights: Floats
    bias: Floats

    @classmethod
    def binary(cls, w: Floats, b: float) -> "Linear":
        """The two-class form whose second score exceeds its first by w.x + b."""
        return cls(np.column_stack([-w, w]) / 2, np.array([-b, b]) / 2)

    def scores(self, X: Floats) -> Floats:
        return X @ self.weights + self.bias

    def used(self) -> Ints:
        return np.flatnonzero(self.weights.any(axis=1))


@dataclass(frozen=True, eq=False)
class Axes(Transform, kind="axes"):
    """(x - centre) @ loadings."""

    centre: Floats
    loadings: Floats

    def apply(self, X: Floats) -> Floats:
        return (X - self.centre) @ self.loadings
