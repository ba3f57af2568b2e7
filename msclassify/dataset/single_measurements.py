"""Learning from single measurements, where the classes have different numbers of replicates.

A mean of more replicates is less noisy, so from means a classifier could learn the class by the
noise. Single measurements are all alike in that, and none of them is wasted.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from msclassify.arrays import Ints
from msclassify.dataset.features import SpectraSource, TableSource
from msclassify.validation.features import Features, FeatureSource


@dataclass(frozen=True, eq=False)
class SingleMeasurements:
    """Held-out samples are still the mean of their replicates, as in ``predict``."""

    source: FeatureSource

    def features(self, train: Ints, test: Ints) -> Features:
        source = self.source
        assert isinstance(source, SpectraSource | TableSource)
        features = source.features(train, test)
        fitted: Any = features.preprocessor
        rows, sample, _ = source.replicates.of(train)
        raw = source.store if isinstance(source, SpectraSource) else source.X
        X = fitted.apply(raw, rows, np.arange(len(rows)))[0]
        # A bootstrap has some samples several times.
        owner, row = (
            np.nonzero(train[:, None] == sample)
            if len(np.unique(train)) < len(train)
            else _owners(train, sample)
        )
        return replace(features, each_measurement=X[row], owner=owner)


def _owners(train: Ints, sample: Ints) -> tuple[Ints, Ints]:
    order = np.argsort(train)
    return order[train[order].searchsorted(sample)], np.arange(len(sample))
