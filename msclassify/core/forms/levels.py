"""Features cut into levels, and classes looked up by cell."""

from dataclasses import dataclass

import numpy as np

from msclassify.arrays import Floats, Ints
from msclassify.core.forms.base import Scorer, Transform


@dataclass(frozen=True, eq=False)
class Levels(Transform, kind="levels"):
    """1 above ``high``, -1 below ``low`` if there is one, and otherwise 0."""

    low: Floats | None
    high: Floats

    def apply(self, X: Floats) -> Floats:
        above = np.greater(X, self.high).astype(float)
        return above if self.low is None else above - np.less(X, self.low)

    def sources(self, outputs: Ints | None) -> Ints | None:
        return outputs


def cells_of(X: Floats, width: float) -> Floats:
    """floor(x / width). Adding 0 turns -0 into 0, so that equal cells have equal bytes."""
    return np.asarray(np.floor(X / width) + 0.0, dtype=float)


@dataclass(frozen=True, eq=False)
class Cells(Scorer, kind="cells"):
    """The ``shares`` of the cubic cell in which a row lies, or ``default`` if it is not listed."""

    width: float
    cells: Floats
    shares: Floats
    default: Floats

    def scores(self, X: Floats) -> Floats:
        known = {cell.tobytes(): row for row, cell in enumerate(self.cells)}
        rows = [known.get(cell.tobytes(), -1) for cell in cells_of(X, self.width)]
        return np.vstack([self.shares, self.default])[rows]
