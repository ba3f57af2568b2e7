"""Cross-validation of SVMs on one Gram matrix, all folds in one compiled call."""

from collections.abc import Iterable

import numpy as np

from msclassify.arrays import Floats, Ints
from msclassify.core.solvers.machines import against_each
from msclassify.core.solvers.smo import smo_each

_TOLERANCE = 1e-3
# A search meets hopeless settings, such as a huge C on overlapping classes, and must move on.
_STEPS_PER_ROW = 10


class HeldOutSVM:
    """One machine for each pair of classes in each split. ``training`` is splits by rows."""

    def __init__(self, y: Ints, k: int, splits: Iterable[tuple[Ints, Ints]]) -> None:
        self._signs = against_each(y, k)
        rows = np.arange(len(y))
        masks = [np.isin(rows, train) for train, _ in splits]
        self.training = np.array(masks, dtype=bool).reshape(len(masks), len(y))
        self._fold, self._row = np.nonzero(~self.training)
        self._wanted = self._signs.T[self._row]

    def share_right(self, gram: Floats, bounds: Floats | float = 1.0) -> float:
        """The share of held-out rows whose class beats every rival.

        ``bounds`` is C, or each row's own bound in each split.
        """
        if len(self._row) == 0:
            return 0.0
        n = len(gram)
        limits = ((self.training * bounds)[:, None] * self._signs).reshape(-1, n)
        coefs, biases = np.zeros(limits.shape), np.zeros(len(limits))
        smo_each(gram, limits, coefs, biases, _TOLERANCE, _STEPS_PER_ROW * n)
        values = (coefs @ gram + biases[:, None]).reshape(len(self.training), -1, n)
        beats = (values[self._fold, :, self._row] > 0) == (self._wanted > 0)
        return np.count_nonzero((beats | (self._wanted == 0)).all(axis=1)) / len(self._row)
