"""Ranking by each feature's own ROC curve, after Adam et al. (2002)."""

import warnings

import numpy as np

from msclassify.arrays import Floats, Ints
from msclassify.estimator import Selector, Training
from msclassify.solvers.statistics import pair_auc


class ROCRank(Selector):
    """Ranks features by max(AUC, 1 - AUC), for the pair of classes that each separates best.

    Without ``n_features``, all that reach ``threshold`` are kept: a screen before a tree or
    boosting. Raise it for small studies, where noise alone often reaches 0.62.

    ``scores_`` holds that AUC, ``pairs_`` the two class codes, and ``directions_`` +1 where the
    second of them is the higher, else -1 (0 for neither).
    """

    def __init__(self, n_features: int | None = None, threshold: float = 0.62) -> None:
        self.n_features = n_features
        self.threshold = threshold

    def _rank(self, data: Training) -> Ints:
        lead = pair_auc(data.X, data.y) - 0.5
        strength = np.abs(lead).round(12)
        best = (np.arange(len(lead)), strength.argmax(axis=1))
        self.scores_: Floats = strength[best] + 0.5
        self.directions_: Ints = np.sign(lead[best]).astype(np.intp)
        self.pairs_: Ints = np.column_stack(np.triu_indices(data.k, 1))[best[1]]
        return np.lexsort((-strength.sum(axis=1), -self.scores_))

    def _own_size(self) -> int:
        passing = int((self.scores_ >= self.threshold - 1e-12).sum())
        if not passing:
            warnings.warn(
                f"no feature reaches an AUC of {self.threshold}; keeping the best", stacklevel=2
            )
        return passing
