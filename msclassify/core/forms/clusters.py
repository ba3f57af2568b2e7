"""Labelled clusters of intensity patterns. A cluster of one holds that training row's pattern."""

from dataclasses import dataclass

import numpy as np

from msclassify.arrays import Floats, Ints, Mask
from msclassify.core.forms.base import Scorer, Transform
from msclassify.core.forms.prototypes import squared_distances


@dataclass(frozen=True, eq=False)
class OwnRange(Transform, kind="own-range"):
    """Each row scaled to run from 0 to 1. A flat row becomes zeros."""

    def apply(self, X: Floats) -> Floats:
        raised = X - X.min(axis=1, keepdims=True)
        span = raised.max(axis=1, keepdims=True)
        return np.asarray(raised / np.where(span > 0, span, 1))


@dataclass(frozen=True, eq=False)
class Clusters(Scorer, kind="clusters"):
    """Minus the distance to each class's nearest centroid. Abstains beyond ``radius`` of all.

    A class that has no cluster scores as if one lay a unit beyond the nearest.
    """

    centroids: Floats
    labels: Ints
    n_classes: int
    radius: float

    def scores(self, X: Floats) -> Floats:
        distances = np.sqrt(squared_distances(X, self.centroids))
        nearest = np.repeat(distances.min(axis=1, keepdims=True) + 1, self.n_classes, axis=1)
        for label in np.unique(self.labels):
            nearest[:, label] = distances[:, self.labels == label].min(axis=1)
        return -nearest

    def abstains(self, X: Floats) -> Mask:
        return np.asarray(-self.scores(X).max(axis=1) > self.radius)
