"""Extremely randomized trees."""

import numpy as np

from msclassify.arrays import Floats
from msclassify.core.classification.probability import ShareClassifier
from msclassify.core.forms.trees import Trees
from msclassify.core.solvers.extra_trees import forest
from msclassify.estimator import Training


class ExtraTrees(ShareClassifier):
    """The mean of ``n_trees`` trees whose cuts are drawn at random (Geurts et al. 2006).

    Each split is the best of ``breadth`` times the root of the number of features. Raise that when
    few of many features matter. Classes weigh the same, and no threshold is a sample's value.
    """

    def __init__(
        self, n_trees: int = 200, breadth: float = 1.0, random_state: int | None = 0
    ) -> None:
        self.n_trees = n_trees
        self.breadth = breadth
        self.random_state = random_state

    def _learn(self, data: Training) -> Trees:
        if self.n_trees < 1 or self.breadth <= 0:
            raise ValueError("n_trees must be 1 or more, and breadth above 0")
        tries = max(round(self.breadth * np.sqrt(data.X.shape[1])), 1)
        trees, importance = forest(
            data.X, data.y, self.n_trees, tries, np.random.default_rng(self.random_state)
        )
        self.feature_importances_: Floats = importance / (importance.sum() or 1)
        return trees
