"""Ratios of features, which are differences of their logarithms."""

from dataclasses import dataclass

import numpy as np

from msclassify.arrays import Floats, Ints
from msclassify.core.forms.base import Transform

NO_PAIRS = np.empty((0, 2), dtype=np.intp)


def ratios_of(X: Floats, pairs: Ints) -> Floats:
    """A column for each row of ``pairs``: its first feature less its second."""
    return X.take(pairs[:, 0], axis=1) - X.take(pairs[:, 1], axis=1)


@dataclass(frozen=True, eq=False)
class WithRatios(Transform, kind="with-ratios"):
    """Some ``columns``, followed by the first less the second of each row of ``pairs``."""

    columns: Ints
    pairs: Ints

    def apply(self, X: Floats) -> Floats:
        return np.hstack([X.take(self.columns, axis=1), ratios_of(X, self.pairs)])

    def sources(self, outputs: Ints | None) -> Ints:
        both = np.vstack([self.columns[:, None].repeat(2, axis=1), self.pairs])
        return np.unique(both if outputs is None else both[outputs])
