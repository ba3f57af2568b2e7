"""Whether the classes have different numbers of replicates."""

import numpy as np
from scipy.stats import chi2_contingency, kruskal

from msclassify.arrays import Ints


def replication_differs(sample: Ints, y: Ints) -> bool:
    """Given each measurement's sample, and each sample's class. Acting on a hint costs little."""
    counts = np.bincount(sample)
    by_class = [counts[y == label] for label in np.unique(y)]
    if np.ptp(counts) == 0 or len(by_class) < 2:
        return False
    table = np.array([np.bincount(own, minlength=counts.max() + 1) for own in by_class])
    return bool(
        min(kruskal(*by_class).pvalue, chi2_contingency(table[:, table.any(axis=0)]).pvalue) <= 0.1
    )
