"""Individually, then jointly discriminatory features."""

import numpy as np
from sklearn.base import BaseEstimator

from msclassify.arrays import Ints
from msclassify.core.classification.mlp import MLP
from msclassify.core.forms.base import Standardize
from msclassify.core.selection.subset_search import HeldOutAccuracy, found_first, pool_first
from msclassify.core.solvers import subsets
from msclassify.core.solvers.separation import Separation
from msclassify.estimator import Selector, Training

_LARGEST = 20


class JDG(Selector):
    """A floating search by the weighted Fisher criterion, after Xuan et al. (2007).

    The search runs over the ``pool`` best single features, to at most n - k - 1 of them, and sets
    ``subsets_``, the best of each size. With ``n_features`` None, it keeps the smallest of up to
    20 on which ``estimator``, by default an MLP, is most accurate. ``shrinkage`` pulls correlations
    towards 0; raise it where subjects are few.
    """

    def __init__(
        self,
        n_features: int | None = None,
        estimator: BaseEstimator | None = None,
        pool: int = 100,
        shrinkage: float = 0.01,
        random_state: int | None = 0,
    ) -> None:
        self.n_features = n_features
        self.estimator = estimator
        self.pool = pool
        self.shrinkage = shrinkage
        self.random_state = random_state

    def _rank(self, data: Training) -> Ints:
        if not 0 <= self.shrinkage <= 1:
            raise ValueError(f"shrinkage must be between 0 and 1, not {self.shrinkage}")
        order, pooled = pool_first(data, self.pool, self.n_features or 1)
        n, p = pooled.X.shape
        criterion = Separation(pooled.X, pooled.y, self.shrinkage)
        size = max(min(self.n_features or _LARGEST, n - data.k - 1, p), 1)
        found = subsets.floating(criterion, p, size)
        self.subsets_ = [order[subset] for subset in found]
        best = found[-1] if self.n_features else self._most_accurate(found, pooled)
        self._size = len(best)
        return found_first(order, subsets.ordered(criterion, best))

    def _own_size(self) -> int:
        return self._size

    def _most_accurate(self, found: list[Ints], data: Training) -> Ints:
        folds = list(data.splits(3, np.random.default_rng(self.random_state)))
        if not folds:
            return found[0]
        estimator = (
            MLP(random_state=self.random_state) if self.estimator is None else self.estimator
        )
        scaled = data.with_features(Standardize.of(data.X).apply(data.X))
        accuracy = HeldOutAccuracy(estimator, scaled, folds)
        best, record = found[0], -1.0
        for subset in found:
            if record < 1 and (value := accuracy(subset[None])[0]) > record:
                best, record = subset, value
        return best
