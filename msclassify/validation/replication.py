"""Equal replication across classes. A mean of more spectra is less noisy, and that shows."""

import numpy as np
from scipy.stats import chi2_contingency, kruskal

from msclassify.arrays import Ints, Mask


def equalize(sample: Ints, y: Ints, rng: np.random.Generator) -> Mask:
    """Which spectra to use, given each one's sample and each sample's class.

    Where counts differ by class, spectra are dropped at random until every class has the same
    distribution of counts. Every sample keeps at least one.
    """
    counts = np.bincount(sample)
    by_class = [np.flatnonzero(y == label) for label in np.unique(y)]
    if np.ptp(counts) == 0:
        return np.ones(len(sample), dtype=bool)
    table = np.array([np.bincount(counts[rows], minlength=counts.max() + 1) for rows in by_class])
    shifted = kruskal(*(counts[rows] for rows in by_class)).pvalue
    if min(shifted, chi2_contingency(table[:, table.any(axis=0)]).pvalue) > 0.1:
        return np.ones(len(sample), dtype=bool)

    allowed = counts.copy()
    for rows in by_class:
        rows = rows[np.lexsort((rng.random(len(rows)), counts[rows]))]
        levels = (np.arange(len(rows)) + 0.5) / len(rows)
        quantiles = [
            np.quantile(counts[other], levels, method="inverted_cdf") for other in by_class
        ]
        allowed[rows] = np.min(quantiles, axis=0)
    order = np.lexsort((rng.random(len(sample)), sample))
    turn = np.empty_like(sample)
    turn[order] = np.arange(len(sample)) - (np.cumsum(counts) - counts)[sample[order]]
    return np.asarray(turn < allowed[sample])
