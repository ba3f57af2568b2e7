"""Permutation control of the number or share of false discoveries, after Korn et al. (2004)."""

from collections.abc import Iterator

import numpy as np

from msclassify.arrays import Floats, Ints
from msclassify.core.selection.filters import ANOVA
from msclassify.core.solvers.permuted import TIE, shuffled_labels, spreads
from msclassify.core.solvers.statistics import ratio
from msclassify.estimator import Training


class Korn(ANOVA):
    """Ranks by F. Without ``n_features`` it sets ``adjusted_`` and keeps those up to ``alpha``.

    With confidence 1 - ``alpha``, at most ``false_count`` of those are false, or if
    ``false_share`` is given, at most that share. If none passes, the best is kept.
    """

    def __init__(
        self,
        n_features: int | None = None,
        alpha: float = 0.05,
        false_count: int = 0,
        false_share: float | None = None,
        n_permutations: int = 1000,
        random_state: int | None = 0,
    ) -> None:
        self.n_features = n_features
        self.alpha = alpha
        self.false_count = false_count
        self.false_share = false_share
        self.n_permutations = n_permutations
        self.random_state = random_state

    def _rank(self, data: Training) -> Ints:
        if self.n_features is None:
            rng = np.random.default_rng(self.random_state)
            labellings = shuffled_labels(data.y, data.groups, self.n_permutations, rng)
            self.adjusted_ = korn_adjusted(
                data.X, data.y, labellings, self.false_count, self.false_share
            )
        return super()._rank(data)

    def _own_size(self) -> int:
        return int((self.adjusted_ <= self.alpha).sum())


def korn_adjusted(
    X: Floats, y: Ints, permutations: Ints, false_count: int = 0, false_share: float | None = None
) -> Floats:
    """Single-step adjusted P-values of the F test, which for two classes is Student's t-test.

    ``permutations`` holds one row of class codes for each permutation of ``y``. The defaults
    control the family-wise error. Features that are let through on the allowance alone get 0.
    """
    if false_count < 0 or (false_share is not None and (false_count or not 0 <= false_share < 1)):
        raise ValueError("give either a false_count of 0 or more, or a false_share from 0 below 1")
    (observed,) = next(_explained(X, y[None]))
    order = np.argsort(-observed, kind="stable")
    p = len(order)
    rank = np.arange(1, p + 1)
    if false_share is None:
        allowed = np.full(p, min(false_count, p - 1))
        free = rank <= false_count
    else:
        allowed = np.minimum((false_share * rank + 1e-9).astype(np.intp), p - 1)
        free = np.diff(allowed, prepend=0) > 0
    reached = np.zeros(p)
    for null in _explained(X, permutations):
        null.sort(axis=1)
        reached += (null[:, p - 1 - allowed] >= observed[order] * (1 - TIE)).sum(axis=0)
    adjusted = np.empty(p)
    adjusted[order] = np.maximum.accumulate(~free * (1 + reached) / (len(permutations) + 1))
    return adjusted


def _explained(X: Floats, labellings: Ints) -> Iterator[Floats]:
    """The share of variance between classes. All features map it to P alike, so it stands for P."""
    return (ratio(s.between, s.between + s.within) for s in spreads(X, labellings))
