"""One normal density a class."""

from dataclasses import dataclass

import numpy as np

from msclassify.arrays import Floats, Ints
from msclassify.core.forms.base import Scorer


@dataclass(frozen=True, eq=False)
class Gaussian(Scorer, kind="gaussian"):
    """bias_r - (|z|^2 - |z @ axes_r|^2) / 2, where z = (x - means_r) * weights_r.

    The inverse covariance is a diagonal less a part of low rank, so no p by p matrix is held.
    ``means`` and ``weights`` are classes by features; ``axes`` has one matrix a class.
    """

    means: Floats
    weights: Floats
    axes: tuple[Floats, ...]
    bias: Floats

    def scores(self, X: Floats) -> Floats:
        distances = np.empty((len(X), len(self.bias)))
        for r, axes in enumerate(self.axes):
            z = (X - self.means[r]) * self.weights[r]
            distances[:, r] = (z**2).sum(axis=1) - ((z @ axes) ** 2).sum(axis=1)
        return self.bias - distances / 2

    def used(self) -> Ints:
        return np.flatnonzero(self.weights.any(axis=0))
