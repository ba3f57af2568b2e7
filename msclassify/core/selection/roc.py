"""Ranking by each feature's own ROC curve, after Adam et al. (2002)."""

import warnings

import numpy as np

from msclassify.arrays import Floats, Ints
from msclassify.core.solvers.statistics import pair_auc
from msclassify.estimator import Selector, Training

_COVERED_PLACES = 50


class ROCRank(Selector):
    """Scores features by max(AUC, 1 - AUC), for the pair of classes that each separates best.

    Without ``n_features``, all that reach ``threshold`` are kept: a screen before a tree or
    boosting. Raise it for small studies, where noise alone often reaches 0.62.

    With more than two classes the best scores tend to repeat one easy pair. ``cover`` gives the
    first places instead to passing features that separate the pairs least served so far.

    ``scores_`` holds the AUC, ``pairs_`` the two class codes, and ``directions_`` +1 where the
    second of them is the higher, else -1 (0 for neither).
    """

    def __init__(
        self, n_features: int | None = None, threshold: float = 0.62, cover: bool = True
    ) -> None:
        self.n_features = n_features
        self.threshold = threshold
        self.cover = cover

    def _rank(self, data: Training) -> Ints:
        if not 0.5 <= self.threshold <= 1:
            raise ValueError(f"threshold is an AUC from 0.5 to 1, not {self.threshold}")
        lead = pair_auc(data.X, data.y) - 0.5
        strength = np.abs(lead).round(12)
        best = (np.arange(len(lead)), strength.argmax(axis=1))
        self.scores_: Floats = strength[best] + 0.5
        self.directions_: Ints = np.sign(lead[best]).astype(np.intp)
        self.pairs_: Ints = np.column_stack(np.triu_indices(data.k, 1))[best[1]]
        self._passing = int((self.scores_ >= self.threshold - 1e-12).sum())
        order = np.lexsort((-strength.sum(axis=1), -self.scores_))
        if self.cover and data.k > 2:
            passing = order[: self._passing]
            order[: self._passing] = passing[_covering(2 * strength[passing])]
        return order

    def _own_size(self) -> int:
        if not self._passing:
            warnings.warn(
                f"no feature reaches an AUC of {self.threshold}; keeping the best", stacklevel=2
            )
        return self._passing


def _covering(separation: Floats) -> Ints:
    """A greedy order of the rows of |2 AUC - 1|, features by class pairs.

    The fourth power keeps many weak separations from outweighing a clean one. A clean one meets
    nine tenths of its pair's need, so that every pair is served again once all have been.
    """
    gain = np.square(np.square(separation))
    need, place = np.ones(gain.shape[1]), np.full(len(gain), _COVERED_PLACES)
    for turn in range(min(_COVERED_PLACES, len(gain))):
        best = np.where(place < turn, -1, gain @ need).argmax()
        place[best] = turn
        need *= 1 - 0.9 * gain[best]
    return np.argsort(place, kind="stable")
