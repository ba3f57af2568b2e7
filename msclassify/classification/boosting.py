"""Boosted decision stumps, after Qu et al. (2002), with SAMME for more than two classes."""


import numpy as np
from sklearn.utils.validation import check_is_fitted

from msclassify.arrays import Floats, Ints, Mask
from msclassify.classification.cart import Readable
from msclassify.estimator import Training
from msclassify.forms.trees import LEAF, Trees
from msclassify.solvers.stumps import boost


class _Boosted(Readable):
    """Each class scores its share of the stumps' vote."""

    n_features: int | None
    criterion: str
    balanced: bool

    def _boost(self, data: Training, rounds: int, reuse: bool) -> Trees:
        if self.criterion not in ("error", "gini"):
            raise ValueError(f"criterion must be 'error' or 'gini', not {self.criterion!r}")
        if self.n_features is not None and self.n_features < 1:
            raise ValueError(f"n_features must be 1 or more, not {self.n_features}")
        p = data.X.shape[1]
        weights = 1 / np.bincount(data.y)[data.y] if self.balanced else np.ones(len(data.y))
        self.priors_: Floats = np.bincount(data.y, weights) / weights.sum()
        self.features_, self.thresholds_, self.labels_, self.errors_, self.alphas_ = boost(
            data.X,
            data.y,
            weights,
            rounds=rounds,
            distinct=self.n_features or p,
            reuse=reuse,
            gini=self.criterion == "gini",
        )
        self.feature_importances_ = np.bincount(self.features_, self.alphas_, minlength=p)
        return self._first(rounds)

    def _first(self, rounds: int) -> Trees:
        """The vote after so many rounds. The m roots come first, then their pairs of leaves."""
        alpha, labels = self.alphas_[:rounds], self.labels_[:rounds]
        m = len(alpha)
        if m == 0:
            root = np.zeros(1, dtype=np.intp)
            no_children = np.zeros((1, 2), dtype=np.intp)
            return Trees(root, root + LEAF, np.zeros(1), no_children, self.priors_[None])
        feature, threshold = np.full(3 * m, LEAF), np.zeros(3 * m)
        feature[:m], threshold[:m] = self.features_[:m], self.thresholds_[:m]
        children = np.zeros((3 * m, 2), dtype=np.intp)
        children[:m] = np.arange(m, 3 * m).reshape(m, 2)
        value = np.zeros((3 * m, len(self.priors_)))
        value[children[:m], labels] = (alpha / alpha.sum())[:, None]
        # A stump with one class on both sides is a constant vote, and needs no feature.
        constant = np.flatnonzero(labels[:, 0] == labels[:, 1])
        feature[constant], value[constant] = LEAF, value[children[constant, 0]]
        return Trees(np.arange(m), feature, threshold, children, value)


class BDS(_Boosted):
    """Boosted decision stumps, which may come back to a feature.

    More ``n_rounds`` seldom overfit, but draw in more features. Once ``n_features`` different ones
    have entered, later rounds choose among those. ``criterion`` is ``"error"`` or ``"gini"``.
    ``balanced`` starts the classes, not the rows, at equal weight.
    """

    def __init__(
        self,
        n_rounds: int = 200,
        n_features: int | None = None,
        criterion: str = "error",
        balanced: bool = False,
    ) -> None:
        self.n_rounds = n_rounds
        self.n_features = n_features
        self.criterion = criterion
        self.balanced = balanced

    def _learn(self, data: Training) -> Trees:
        if self.n_rounds < 1:
            raise ValueError(f"n_rounds must be 1 or more, not {self.n_rounds}")
        return self._boost(data, self.n_rounds, reuse=True)


class BDSFS(_Boosted):
    """Boosted stumps that use each feature once, so that ``n_features`` rounds select a panel.

    ``ranking_`` is the order of entry. ``criterion`` and ``balanced`` are as in ``BDS``.
    """

    def __init__(
        self, n_features: int | None = 20, criterion: str = "error", balanced: bool = False
    ) -> None:
        self.n_features = n_features
        self.criterion = criterion
        self.balanced = balanced

    def _learn(self, data: Training) -> Trees:
        p = data.X.shape[1]
        form = self._boost(data, min(self.n_features or 20, p), reuse=False)
        entered = len(self.features_)
        waiting = np.ones(p, dtype=bool)
        waiting[self.features_] = False
        self.ranking_: Ints = entered + np.cumsum(waiting)
        self.ranking_[self.features_] = np.arange(1, entered + 1)
        return form

    def shrunk(self, n_features: int) -> Trees:
        return self._first(n_features)

    def get_support(self, indices: bool = False) -> Mask | Ints:
        """The features that entered, as a mask or as indices."""
        check_is_fitted(self)
        mask = self.ranking_ <= len(self.features_)
        return np.flatnonzero(mask) if indices else mask
