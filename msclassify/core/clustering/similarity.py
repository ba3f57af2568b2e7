"""How alike samples are: outliers, and groups of near-identical ones."""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_array

from msclassify.arrays import Floats, Ints, Mask

_ROWS_AT_ONCE = 250
_LEAST_FOR_OUTLIERS = 8
_OUTLIER_Z = 3.5
"""Iglewicz and Hoaglin's limit for a z-score made from the median and the MAD."""
_OUTLIER_RATIO = 1.5
"""With many features all distances are nearly equal, and a z-score alone would flag trifles."""


def directions_of(centred: Floats) -> Floats:
    """Each row at length 1; a row of zeros stays."""
    length = np.linalg.norm(centred, axis=1, keepdims=True)
    return np.asarray(centred / np.where(length > 0, length, 1))


def products(X: Floats) -> Iterator[tuple[Ints, Floats]]:
    """Yield (rows, their dot products with every row), as the whole table may not fit in memory."""
    for start in range(0, len(X), _ROWS_AT_ONCE):
        rows = np.arange(start, min(start + _ROWS_AT_ONCE, len(X)))
        yield rows, X[rows] @ X.T


def outliers(Z: Floats) -> tuple[Floats, Mask]:
    """Each row's distance from its second nearest row, in multiples of the usual, and the far ones.

    The nearest would let two bad samples vouch for each other.
    """
    squares, distance = (Z**2).sum(axis=1), np.empty(len(Z))
    for rows, dots in products(Z):
        second = np.partition(squares[rows, None] + squares - 2 * dots, 2, axis=1)[:, 2]
        distance[rows] = np.sqrt(np.maximum(second, 0))
    if not (apart := distance > 1e-6).any():
        return np.ones(len(Z)), apart
    ratio = distance / np.median(distance[apart])
    spread = 1.4826 * np.median(np.abs(np.log(ratio[apart])))
    limit = max(_OUTLIER_RATIO, np.exp(_OUTLIER_Z * spread))
    return ratio, (ratio > limit) & (len(Z) >= _LEAST_FOR_OUTLIERS)


def replicate_similarity(directions: Floats, sample: Ints) -> float | None:
    """The median over samples of the mean similarity of their replicates, if any has some."""
    sums, counts = sums_by(directions, sample), np.bincount(sample)
    if not (several := counts > 1).any():
        return None
    pairs = (sums**2).sum(axis=1) - counts
    return float(np.median(pairs[several] / (counts * (counts - 1))[several]))


def representatives(directions: Floats, least: float) -> Ints:
    """For each row, the row that stands for it, to which it is at least ``least`` similar.

    Rows with the most close neighbours are picked first, and take all those that are still free.
    """
    least -= 1e-9
    closeness = np.concatenate([(d * (d >= least)).sum(axis=1) for _, d in products(directions)])
    chosen = np.arange(len(directions))
    free = closeness > 1 + 1e-9
    for row in np.argsort(-closeness.round(9), kind="stable"):
        if free[row]:
            close = free & (directions @ directions[row] >= least)
            chosen[close], free[close] = row, False
    return chosen


def sums_by(X: Floats, code: Ints) -> Floats:
    """The sum of the rows of each code from 0 up."""
    size = (code.max() + 1, len(X))
    return np.asarray(csr_array((np.ones(len(X)), (code, np.arange(len(X)))), shape=size) @ X)
