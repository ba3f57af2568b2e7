"""Making arrays comparable. Each row is treated alone, against a reference fixed in training."""

import numpy as np

from msclassify.arrays import Floats


def row_medians(X: Floats) -> Floats:
    """Medians that pass over NaN; NaN for an empty row."""
    ordered, count = np.sort(X, axis=1), (~np.isnan(X)).sum(axis=1)
    rows = np.arange(len(X))
    return np.asarray(ordered[rows, (count - 1) // 2] / 2 + ordered[rows, count // 2] / 2)


def array_levels(X: Floats, linear: bool) -> Floats:
    """Each array's median; of its positive values if they are intensities, as many may be zero."""
    return row_medians(np.where(X > 0, X, np.nan) if linear else X)


def match_median(X: Floats, level: float, linear: bool) -> Floats:
    """Scale intensities, or shift logarithms, so that every array has the same level."""
    own = np.nan_to_num(array_levels(X, linear), nan=level)[:, None]
    return X * (level / own) if linear else X + (level - own)


def standardize(X: Floats) -> Floats:
    """Give every array mean 0 and variance 1, after Dudoit, Fridlyand and Speed (2002)."""
    count = np.maximum((~np.isnan(X)).sum(axis=1, keepdims=True), 1)
    centred = X - np.nansum(X, axis=1, keepdims=True) / count
    deviation = np.sqrt(np.nansum(centred**2, axis=1, keepdims=True) / count)
    return np.asarray(centred / np.where(deviation > 0, deviation, 1))


def mean_quantiles(X: Floats) -> Floats:
    """The mean of the sorted arrays, each stretched over its missing values."""
    grid = np.linspace(0, 1, X.shape[1])
    total, count = np.zeros(X.shape[1]), 0
    for row in X:
        if (known := np.sort(row[~np.isnan(row)])).size:
            total += np.interp(grid, np.linspace(0, 1, known.size), known)
            count += 1
    return total / max(count, 1)


def match_quantiles(X: Floats, reference: Floats) -> Floats:
    """Replace values by the reference's at the same rank, after Bolstad et al. (2003).

    Tied values take their mean rank.
    """
    result, positions = np.full(X.shape, np.nan), np.arange(len(reference))
    for row, out in zip(X, result, strict=True):
        known = ~np.isnan(row)
        _, which, ties = np.unique(row[known], return_inverse=True, return_counts=True)
        ranks = (np.cumsum(ties) - (ties + 1) / 2) * (positions[-1] / max(len(which) - 1, 1))
        out[known] = np.interp(ranks, positions, reference)[which]
    return result
