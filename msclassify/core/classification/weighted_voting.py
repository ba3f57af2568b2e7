"""Weighted voting."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from msclassify.arrays import Floats
from msclassify.core.forms.votes import Votes
from msclassify.core.solvers.statistics import class_moments, snr
from msclassify.estimator import Classifier, Training


class WeightedVoting(Classifier):
    """Each feature votes SNR * (x - the midpoint of the class means), after Golub et al. (1999).

    The classes take turns to name the feature most raised in them, up to ``n_features``. More than
    two classes each stand against the rest. Votes grow with a feature's scale, so use logarithms.
    It abstains where the prediction strength is below ``min_strength``; 0 calls every row.
    """

    form_: Votes

    def __init__(self, n_features: int = 50, min_strength: float = 0.3) -> None:
        self.n_features = n_features
        self.min_strength = min_strength

    def _learn(self, data: Training) -> Votes:
        if self.n_features < 1 or not 0 <= self.min_strength <= 1:
            raise ValueError("n_features must be 1 or more, and min_strength between 0 and 1")
        sides = [class_moments(data.X, (data.y == r).astype(np.intp)) for r in range(data.k)]
        weights = np.array([snr(side) for side in sides])
        midpoints = np.array([side.means.mean(axis=0) for side in sides])
        places = np.argsort(-weights, axis=1, kind="stable").argsort(axis=1)
        turn = np.where(weights > 0, places, weights.shape[1]).min(axis=0)
        columns = np.lexsort((-weights.max(axis=0), turn))[: self.n_features]
        return Votes(columns, weights[:, columns], midpoints[:, columns], float(self.min_strength))

    def shrunk(self, n_features: int) -> Votes:
        full = self.form_
        return replace(
            full,
            columns=full.columns[:n_features],
            weights=full.weights[:, :n_features],
            midpoints=full.midpoints[:, :n_features],
        )

    def strength(self, X: ArrayLike) -> Floats:
        """Each row's prediction strength: 1 if the votes are unanimous, 0 if they cancel."""
        rows = self._rows(X)
        return self.form_.strength(rows)
