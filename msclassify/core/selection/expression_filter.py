"""A screen for genes that are barely expressed or barely vary. It never looks at the labels."""

import numpy as np
from scipy.stats import entropy, rankdata

from msclassify.arrays import Floats, Ints, Mask
from msclassify.errors import InputError
from msclassify.estimator import Selector, Training

_BINS = 10


def histogram_entropy(X: Floats) -> Floats:
    """Of each column's counts in ten equal bins over its range, in bits."""
    span, p = np.ptp(X, axis=0), X.shape[1]
    bins = ((X - X.min(axis=0)) / np.where(span > 0, span, 1) * _BINS).astype(np.intp)
    cells = np.minimum(bins, _BINS - 1) + _BINS * np.arange(p)
    counts = np.bincount(cells.ravel(), minlength=_BINS * p).reshape(p, _BINS)
    return np.asarray(entropy(counts, base=2, axis=1))


def well_expressed(X: Floats, drop: float) -> Mask:
    """The columns that are not among the lowest ``drop`` in mean, range, SD or entropy."""
    if not 0 <= drop < 1:
        raise InputError(f"drop must be a share from 0 to below 1, not {drop}")
    spreads = np.array([X.mean(axis=0), np.ptp(X, axis=0), X.std(axis=0)])
    # Equal values stay or go together, so rounding error in standardized columns decides nothing.
    measures = np.vstack([spreads / (np.abs(X).max() or 1), histogram_entropy(X)]).round(12)
    return np.asarray((rankdata(measures, "max", axis=1) > drop * X.shape[1] + 1e-9).all(axis=0))


class ExpressionFilter(Selector):
    """Discards the lowest share ``drop`` of the features by each of mean, range, SD and entropy.

    It needs values as measured, or their logs, not z-scores. The rest rank by SD, and all are kept
    unless ``n_features`` is given. Put it before a selector that does use the labels.
    """

    def __init__(self, n_features: int | None = None, drop: float = 0.1) -> None:
        self.n_features = n_features
        self.drop = drop

    def _rank(self, data: Training) -> Ints:
        self.passed_ = well_expressed(data.X, self.drop)
        return np.lexsort((-data.X.std(axis=0), ~self.passed_))

    def _own_size(self) -> int:
        return int(self.passed_.sum())
