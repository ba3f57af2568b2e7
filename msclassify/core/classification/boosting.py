"""Boosted decision stumps, after Qu et al. (2002), with SAMME for more than two classes."""

import numpy as np
from sklearn.utils.validation import check_is_fitted

from msclassify.arrays import Ints, Mask
from msclassify.core.classification.cart import Readable
from msclassify.core.forms.trees import LEAF, Stumps, Trees
from msclassify.core.solvers.stumps import Rounds, boost
from msclassify.estimator import Training


class _Boosted(Readable):
    """Each class scores its share of the stumps' vote."""

    n_features: int | None
    form_: Trees
    criterion: str
    balanced: bool

    def _boost(self, data: Training, rounds: int, reuse: bool) -> Trees:
        if self.criterion not in ("error", "gini"):
            raise ValueError(f"criterion must be 'error' or 'gini', not {self.criterion!r}")
        if self.n_features is not None and self.n_features < 1:
            raise ValueError(f"n_features must be 1 or more, not {self.n_features}")
        p = data.X.shape[1]
        self._weights = 1 / np.bincount(data.y)[data.y] if self.balanced else np.ones(len(data.y))
        self._priors = np.bincount(data.y, self._weights) / self._weights.sum()
        self._rounds = self._run(data, rounds, self.n_features or p, reuse)
        self.features_, self.thresholds_, _, self.errors_, self.alphas_ = self._rounds
        self.feature_importances_ = np.bincount(self.features_, self.alphas_, minlength=p)
        return self._vote(self._rounds, rounds)

    def _run(self, data: Training, rounds: int, distinct: int, reuse: bool) -> Rounds:
        gini = self.criterion == "gini"
        return boost(
            data.X, data.y, self._weights, rounds=rounds, distinct=distinct, reuse=reuse, gini=gini
        )

    def _vote(self, rounds: Rounds, limit: int) -> Trees:
        """The form of the first rounds. The m roots come first, then their pairs of leaves."""
        alpha, votes = rounds.alpha[:limit], rounds.votes[:limit]
        m, k = len(alpha), len(self._priors)
        if m == 0:
            root = np.zeros(1, dtype=np.intp)
            no_children = np.zeros((1, 2), dtype=np.intp)
            return Trees(root, root + LEAF, np.zeros(1), no_children, self._priors[None])
        feature, threshold = np.full(3 * m, LEAF), np.zeros(3 * m)
        feature[:m], threshold[:m] = rounds.feature[:m], rounds.threshold[:m]
        children = np.zeros((3 * m, 2), dtype=np.intp)
        children[:m] = np.arange(m, 3 * m).reshape(m, 2)
        value = np.zeros((3 * m, k))
        value[m:] = (votes * (alpha / alpha.sum())[:, None, None]).reshape(2 * m, k)
        # A stump that votes alike on both sides needs no feature.
        constant = np.flatnonzero((votes[:, 0] == votes[:, 1]).all(axis=1))
        feature[constant], value[constant] = LEAF, value[children[constant, 0]]
        return Stumps(np.arange(m), feature, threshold, children, value)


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
        form = self._boost(data, self.n_rounds, reuse=True)
        self._entrants = np.array(list(dict.fromkeys(self.features_.tolist())), dtype=np.intp)
        # Only a capped fit is ever shrunk, so no other keeps any training values.
        self._panel = data.with_features(data.X[:, self._entrants]) if self.n_features else None
        return form

    def shrunk(self, n_features: int) -> Trees | None:
        if n_features >= len(self._entrants):
            return self.form_
        if self._panel is None:
            return None
        # A lower cap admits the same first features, so the others need not be searched again.
        kept = np.argsort(self._entrants[:n_features])
        data = self._panel.with_features(self._panel.X[:, kept])
        rounds = self._run(data, self.n_rounds, n_features, reuse=True)
        rounds = rounds._replace(feature=self._entrants[kept][rounds.feature])
        return self._vote(rounds, self.n_rounds)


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
        return self._vote(self._rounds, n_features)

    def get_support(self, indices: bool = False) -> Mask | Ints:
        """The features that entered, as a mask or as indices."""
        check_is_fitted(self)
        mask = self.ranking_ <= len(self.features_)
        return np.flatnonzero(mask) if indices else mask
