"""Scores by closeness to centroids, with no call for a row that is far from all of them."""

from dataclasses import dataclass

import numpy as np

from msclassify.arrays import Floats, Mask
from msclassify.core.forms.base import Scorer
from msclassify.core.forms.linear import Axes


@dataclass(frozen=True, eq=False)
class Closeness(Scorer, kind="closeness"):
    """ln P_r, with P_r = 2^-(d_r / halfway_r)^2 and d_r the distance to centroid r along ``axes``.

    Abstains where no P_r reaches ``threshold``.
    """

    axes: Axes
    centroids: Floats
    halfway: Floats
    threshold: float

    def scores(self, X: Floats) -> Floats:
        offsets = self.axes.apply(X)[:, None] - self.centroids
        return np.asarray(-np.log(2) * (offsets**2).sum(axis=2) / self.halfway**2)

    def abstains(self, X: Floats) -> Mask:
        return np.asarray(np.exp(self.scores(X).max(axis=1)) < self.threshold)
