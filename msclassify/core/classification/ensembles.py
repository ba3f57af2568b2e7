"""scikit-learn's tree ensembles, kept as plain arrays."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier

from msclassify.arrays import Floats
from msclassify.core.classification.probability import ShareClassifier, SoftmaxClassifier
from msclassify.core.forms.trees import LEAF, Trees
from msclassify.estimator import Training


class RandomForest(ShareClassifier):
    """The mean of ``n_trees`` unpruned trees, each on a bootstrap sample (Breiman 2001).

    Each split chooses among ``max_features`` drawn at random: ``"sqrt"``, a number or a share.
    Raise it when few of many features matter; 1.0 is bagging. More trees only cost time.
    """

    def __init__(
        self,
        n_trees: int = 500,
        max_features: str | float = "sqrt",
        min_leaf: int = 1,
        random_state: int | None = 0,
    ) -> None:
        self.n_trees = n_trees
        self.max_features = max_features
        self.min_leaf = min_leaf
        self.random_state = random_state

    def _learn(self, data: Training) -> Trees:
        forest = RandomForestClassifier(
            self.n_trees,
            max_features=self.max_features,
            min_samples_leaf=self.min_leaf,
            random_state=self.random_state,
        ).fit(data.X, data.y)
        trees = [estimator.tree_ for estimator in forest.estimators_]
        self.feature_importances_: Floats = _importances(trees)
        return _joined(trees, [tree.value[:, 0] / len(trees) for tree in trees])


class BoostedTrees(SoftmaxClassifier):
    """Gradient boosting of the log loss (Friedman 2001), one tree a class in each round.

    For small studies, lower ``max_depth`` first. Halving ``learning_rate`` wants twice the rounds.
    """

    def __init__(
        self,
        n_rounds: int = 100,
        max_depth: int = 3,
        learning_rate: float = 0.1,
        random_state: int | None = 0,
    ) -> None:
        self.n_rounds = n_rounds
        self.max_depth = max_depth
        self.learning_rate = learning_rate
        self.random_state = random_state

    def _learn(self, data: Training) -> Trees:
        model = GradientBoostingClassifier(
            n_estimators=self.n_rounds,
            max_depth=self.max_depth,
            learning_rate=self.learning_rate,
            random_state=self.random_state,
        ).fit(data.X, data.y)
        trees = [estimator.tree_ for estimator in model.estimators_.ravel()]
        self.feature_importances_: Floats = _importances(trees)
        targets = self.learning_rate * (np.array([[-0.5, 0.5]]) if data.k == 2 else np.eye(data.k))
        values = [tree.value[:, 0] * targets[t % len(targets)] for t, tree in enumerate(trees)]
        # Boosting starts from the log priors, and every row meets one leaf of the first tree.
        log_sizes = np.log(np.bincount(data.y))
        values[0] += log_sizes - log_sizes.mean()
        return _joined(trees, values)


def _importances(trees: Sequence[Any]) -> Floats:
    """Each feature's share of the fall in impurity."""
    fall = np.sum([tree.compute_feature_importances(normalize=False) for tree in trees], axis=0)
    return np.asarray(fall / (fall.sum() or 1))


def _joined(trees: Sequence[Any], values: Sequence[Floats]) -> Trees:
    sizes = [tree.node_count for tree in trees]
    roots = np.cumsum([0, *sizes[:-1]])
    feature = np.concatenate([tree.feature for tree in trees])
    split = feature >= 0
    children = np.concatenate([np.column_stack([t.children_left, t.children_right]) for t in trees])
    children = (children + np.repeat(roots, sizes)[:, None]) * split[:, None]
    # scikit-learn rounds rows to float32 before it compares them. The same cut, for unrounded
    # rows, lies midway between the float32 values on either side of its threshold.
    threshold = np.concatenate([tree.threshold for tree in trees])
    low = threshold.astype(np.float32)
    low = np.where(low > threshold, np.nextafter(low, np.float32(-np.inf)), low)
    threshold = (low.astype(np.float64) + np.nextafter(low, np.float32(np.inf))) / 2
    return Trees(
        roots, np.where(split, feature, LEAF), threshold * split, children, np.concatenate(values)
    )
