"""Correlation-based feature selection, after Hall (2000)."""

import heapq

import numpy as np

from msclassify.arrays import Floats, Ints
from msclassify.core.forms.base import Standardize
from msclassify.estimator import Selector, Training


class CFS(Selector):
    """Seeks features that correlate with the class but not with each other.

    A best-first search among the ``pool`` most relevant features ends after ``patience``
    expansions without gain. Its subset, of merit ``merit_``, ranks first and is what is kept
    without ``n_features``. The rest follow by their correlation with the class, ``scores_``.
    """

    def __init__(self, n_features: int | None = None, pool: int = 200, patience: int = 5) -> None:
        self.n_features = n_features
        self.pool = pool
        self.patience = patience

    def _rank(self, data: Training) -> Ints:
        if self.pool < 1 or self.patience < 1:
            raise ValueError("pool and patience must be 1 or more")
        features, member = _unit_columns(data.X), np.eye(data.k)[data.y]
        self.scores_: Floats = np.abs(features.T @ _unit_columns(member)) @ member.mean(axis=0)
        order = np.argsort(-self.scores_, kind="stable")
        pool = order[: self.pool]
        redundancy = np.abs(features[:, pool].T @ features[:, pool])
        subset, self.merit_ = _best_first(self.scores_[pool], redundancy, self.patience)
        self._size = len(subset)
        return np.concatenate([order[subset], np.delete(order, subset)])

    def _own_size(self) -> int:
        return self._size


def _unit_columns(X: Floats) -> Floats:
    return np.asarray(Standardize.of(X).apply(X) / np.sqrt(len(X) - 1))


def _best_first(relevance: Floats, redundancy: Floats, patience: int) -> tuple[list[int], float]:
    """The subset of greatest sum r_cf / sqrt(m + sum of r_ff over ordered pairs) that is met."""
    queue: list[tuple[float, list[int]]] = [(0.0, [])]
    expanded: set[frozenset[int]] = set()
    best, best_merit, idle = [0], 0.0, 0
    while queue and idle < patience:
        subset = heapq.heappop(queue)[1]
        if frozenset(subset) in expanded or len(subset) == len(relevance):
            continue
        expanded.add(frozenset(subset))
        shared = redundancy[subset].sum(axis=0)
        merits = (relevance[subset].sum() + relevance) / np.sqrt(
            max(shared[subset].sum(), len(subset)) + 2 * shared + 1
        )
        merits[subset] = -1
        for feature, merit in enumerate(merits.tolist()):
            if merit >= 0:
                heapq.heappush(queue, (-merit, [*subset, feature]))
        idle += 1
        if merits.max() > best_merit + 1e-12:
            best, best_merit, idle = [*subset, int(merits.argmax())], float(merits.max()), 0
    return best, best_merit
