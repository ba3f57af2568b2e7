"""Which ratios are worth a try: those of features that vary together, and move apart by class."""

import numpy as np
from scipy.special import chdtri

from msclassify.arrays import Floats, Ints, means_by
from msclassify.core.forms.base import Standardize
from msclassify.core.forms.ratios import NO_PAIRS

PARTNER_CORRELATION = 0.5
"""Below this, a difference is noisier than either of its features."""
RATIO_P = 0.05
_ADDED = 4.0
"""The chi-square by which a ratio must beat its two features together: one test's worth."""
_MOST_PAIRED, _MOST_ROWS = 2000, 1000  # Time grows with the square of the features.
_FARTHEST = 2.5  # in standard deviations, so that no outlier makes a pair


def partners(X: Floats) -> Ints:
    """Each feature with the one that it follows most closely, as rows. No label is used."""
    X = X[:: -(-len(X) // _MOST_ROWS)]
    columns = np.sort(np.argsort(-X.var(axis=0), kind="stable")[:_MOST_PAIRED])
    Z = unit_columns(X.take(columns, axis=1)).astype(np.float32)
    correlation = Z.T @ Z
    np.fill_diagonal(correlation, 0)
    pairs = np.column_stack([np.arange(len(columns)), correlation.argmax(axis=1)])
    close = pairs[correlation.max(axis=1) > PARTNER_CORRELATION]
    return np.asarray(columns[np.unique(np.sort(close, axis=1), axis=0)])


def telling_ratios(X: Floats, y: Ints, pairs: Ints, subjects: int) -> Ints:
    """The ``pairs`` whose ratio differs by class, after Bonferroni, and by more than its features.

    No feature is in two of them. The one that differs more comes first.
    """
    if not len(pairs):
        return NO_PAIRS
    first, second = X.take(pairs[:, 0], axis=1), X.take(pairs[:, 1], axis=1)
    shares = [between_classes(unit_columns(each), y) for each in (first - second, first, second)]
    ratio, *own = -subjects * np.log1p(-np.minimum(shares, 1 - 1e-12))
    limit = np.maximum(own[0] + own[1] + _ADDED, chdtri(y.max(), RATIO_P / len(pairs)))
    pairs = np.where((own[0] >= own[1])[:, None], pairs, pairs[:, ::-1])
    chosen, taken = [], set[int]()
    for row in np.argsort(-ratio, kind="stable"):
        if ratio[row] > limit[row] and taken.isdisjoint(pairs[row]):
            chosen.append(row)
            taken.update(pairs[row])
    return pairs[chosen]


def unit_columns(X: Floats) -> Floats:
    """With outliers drawn in, then centred and of length 1, or 0 if constant."""
    Z = Standardize.of(X).apply(X).clip(-_FARTHEST, _FARTHEST)
    Z -= Z.mean(axis=0)
    return np.asarray(Z / (np.linalg.norm(Z, axis=0) + 1e-9))


def between_classes(Z: Floats, y: Ints) -> Floats:
    """Each centred column's sum of squares between the classes."""
    return np.asarray(np.bincount(y) @ means_by(Z, y) ** 2)
