"""Backward elimination with random forests, after Díaz-Uriarte and Alvarez de Andrés (2006)."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.tree import DecisionTreeClassifier

from msclassify.arrays import Floats, Ints
from msclassify.estimator import Selector, Training


class ForestElimination(Selector):
    """Ranks once, by the out-of-bag accuracy that trees lose when a feature is shuffled.

    Without ``n_features``, the worst ``step`` share is dropped again and again, and the smallest
    set within ``n_se`` standard errors of the least out-of-bag error is kept. ``sizes_`` and
    ``oob_errors_`` trace that search; the errors are optimistic, as the ranking saw every row.
    Raise ``n_trees`` to thousands for a steady ranking of thousands of features.
    """

    def __init__(
        self,
        n_features: int | None = None,
        n_trees: int = 500,
        step: float = 0.2,
        n_se: float = 1.0,
        random_state: int | None = 0,
    ) -> None:
        self.n_features = n_features
        self.n_trees = n_trees
        self.step = step
        self.n_se = n_se
        self.random_state = random_state

    def _rank(self, data: Training) -> Ints:
        if self.n_trees < 1 or not 0 < self.step < 1 or self.n_se < 0:
            raise ValueError("n_trees must be 1 or more, step between 0 and 1, and n_se 0 or more")
        rng = np.random.default_rng(self.random_state)
        self.scores_ = self._importances(data, rng)
        order = np.argsort(-self.scores_, kind="stable")
        if self.n_features is None:
            sizes = [len(order)]
            while sizes[-1] > 2:
                sizes.append(max(sizes[-1] - max(int(self.step * sizes[-1]), 1), 2))
            parts = (data.with_features(data.X[:, order[:size]]) for size in sizes)
            self.sizes_ = np.array(sizes)
            self.oob_errors_ = np.array([self._oob_error(part, rng) for part in parts])
            self._n_subjects = len(data.y if data.groups is None else np.unique(data.groups))
        return order

    def _own_size(self) -> int:
        least = self.oob_errors_.min()
        limit = least + self.n_se * np.sqrt(least * (1 - least) / self._n_subjects)
        return int(self.sizes_[self.oob_errors_ <= limit].min())

    def _importances(self, data: Training, rng: np.random.Generator) -> Floats:
        lost = np.zeros(data.X.shape[1])
        for tree, held, rows in self._trees(data, rng):
            accuracy = np.mean(tree.predict(rows).argmax(axis=1) == data.y[held])
            for j in np.unique(tree.feature[tree.feature >= 0]):
                column = rows[:, j].copy()
                rows[:, j] = rng.permutation(column)
                lost[j] += accuracy - np.mean(tree.predict(rows).argmax(axis=1) == data.y[held])
                rows[:, j] = column
        return lost / self.n_trees

    def _oob_error(self, data: Training, rng: np.random.Generator) -> float:
        votes = np.zeros((len(data.y), data.k))
        for tree, held, rows in self._trees(data, rng):
            votes[held, tree.predict(rows).argmax(axis=1)] += 1
        judged = votes.any(axis=1)
        return float((votes.argmax(axis=1) != data.y)[judged].sum() / max(judged.sum(), 1))

    def _trees(
        self, data: Training, rng: np.random.Generator
    ) -> Iterator[tuple[Any, Ints, Floats]]:
        """Each tree, and its out-of-bag rows as indices and as a copy.

        Whole subjects are drawn, so that no replicate of an out-of-bag row is in the bag.
        """
        X = data.X.astype(np.float32)
        groups = np.arange(len(X)) if data.groups is None else data.groups
        subjects, subject = np.unique(groups, return_inverse=True)
        n = len(subjects)
        state = np.random.RandomState(rng.integers(2**32))
        grower = DecisionTreeClassifier(max_features="sqrt", random_state=state)
        for _ in range(self.n_trees):
            drawn = np.bincount(rng.integers(n, size=n), minlength=n)[subject]
            if len(held := np.flatnonzero(drawn == 0)):
                with config_context(skip_parameter_validation=True):
                    tree = grower.fit(X, data.y, drawn.astype(float), check_input=False).tree_
                yield tree, held, X[held]
