"""What a reader must know about a study's measurements."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from msclassify.arrays import Floats, means_by
from msclassify.dataset import Dataset
from msclassify.dataset.measurements import roles
from msclassify.finding import Finding
from msclassify.phrases import listing
from msclassify.preprocessing.processed import NOT_COVERED
from msclassify.results.findings import finding


def about_measurements(data: Dataset, values: Floats | None = None) -> Iterator[Finding]:
    """Files, and with each measurement's ``values``, replicates."""
    yield from data.findings
    names = data.measurements["spectrum"]
    if len(short := names[[problem.startswith(NOT_COVERED) for problem in data.problems]]):
        yield finding(
            "cut_short",
            f"Left out for being cut short of the m/z range: {listing(short, 10)}. Export "
            "them again.",
        )
    if values is not None and len(odd := _disagreeing(data, values)):
        yield finding(
            "replicates_disagree",
            f"The replicates of {listing(odd, 10)} differ as much as different samples do. Check "
            "for a mix-up or a bad spot.",
        )


def _disagreeing(data: Dataset, values: Floats) -> pd.Index:
    """Samples whose replicates lie far further apart than usual, and as far as samples do."""
    rows = np.flatnonzero(data.usable & (roles(data.measurements) == "sample"))
    sample, names = pd.factorize(data.measurements["sample"].iloc[rows])
    size = np.bincount(sample)
    if (size > 1).sum() < 5:
        return names[:0]
    width, apart = min(values.shape[1], 2000), np.zeros(len(rows))
    for first in range(0, width, 16):  # Copies of a large study's whole table would be large too.
        X = values[rows, first : min(first + 16, width)]
        Z = (X - X.mean(axis=0)) / np.maximum(X.std(axis=0), 1e-12)
        apart += ((Z - means_by(Z, sample)[sample]) ** 2).sum(axis=1) / width
    # The mean squared distance to the mean of the sample's other replicates, for a pair's scale.
    apart *= 2 * (size / np.maximum(size - 1, 1))[sample]
    worst = pd.Series(apart).groupby(sample).max().to_numpy()
    # Two independent samples are 2 apart on this scale.
    return names[(worst > 4 * np.median(worst[size > 1])) & (worst > 1.2)]
