"""Feed-forward networks: hidden layers are transforms, chained to a linear output."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from msclassify.arrays import Floats
from msclassify.core.forms.base import Scorer, Transform
from msclassify.core.forms.rule import softmax


@dataclass(frozen=True, eq=False)
class TanhLayer(Transform, kind="tanh-layer"):
    """tanh(x @ weights + bias)."""

    weights: Floats
    bias: Floats

    def apply(self, X: Floats) -> Floats:
        return np.tanh(X @ self.weights + self.bias)


@dataclass(frozen=True, eq=False)
class Runoff(Scorer, kind="runoff"):
    """``first`` names two classes, and the scorer of that pair shares their probability out.

    ``pairs`` is in the order (0, 1), (0, 2), ..., (1, 2), ...; all parts give log probabilities.
    The result is a probability for each class.
    """

    first: Scorer
    pairs: tuple[Scorer, ...]

    def scores(self, X: Floats) -> Floats:
        shares = softmax(self.first.scores(X))
        finalists = np.sort(np.argsort(-shares, axis=1, kind="stable")[:, :2], axis=1)
        for pair, scorer in zip(combinations(range(shares.shape[1]), 2), self.pairs, strict=True):
            rows = np.flatnonzero((finalists == pair).all(axis=1))
            if len(rows):
                # The winner takes half or more of the two largest shares, so it leads all others.
                cells = rows[:, None], np.array(pair)
                total = shares[cells].sum(axis=1, keepdims=True)
                shares[cells] = total * softmax(scorer.scores(X[rows]))
        return shares
