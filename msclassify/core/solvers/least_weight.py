"""The smallest weight of a slowly changing linear machine, without computing all the others."""

import numpy as np

from msclassify.arrays import Floats, Ints
from msclassify.compiled import reduction


class LeastWeight:
    """A weight x_j . c moves by at most |x_j| times the length of the path that c has taken."""

    def __init__(self, X: Floats) -> None:
        n, p = X.shape
        self.last = np.zeros(n)
        self.norms = np.sqrt(n * X.var(axis=0, dtype=np.float64))
        self.known, self.doubt = np.zeros(p), np.zeros(p)

    def __call__(self, coef: Floats, features: Floats, columns: Ints) -> Floats:
        """|w| of the centred ``features``: exact for any that may be the least, else outdated."""
        return _refresh(coef, features, columns, self.last, self.norms, self.known, self.doubt)


@reduction
def _refresh(
    coef: Floats,
    features: Floats,
    columns: Ints,
    last: Floats,
    norms: Floats,
    known: Floats,
    doubt: Floats,
) -> Floats:
    moved = 0.0
    for i in range(len(coef)):
        moved += (coef[i] - last[i]) * (coef[i] - last[i])
        last[i] = coef[i]
    moved = np.sqrt(moved)
    sizes, least = np.empty(len(columns)), 1e300
    for j in range(len(columns)):
        column = columns[j]
        doubt[column] += moved * norms[column]
        if known[column] - doubt[column] <= least:
            weight = 0.0
            for i in range(len(coef)):
                weight += coef[i] * features[j, i]
            known[column], doubt[column] = abs(weight), 0.0
            least = abs(weight) if abs(weight) < least else least
        sizes[j] = known[column]
    return sizes
