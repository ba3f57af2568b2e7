"""Boolean and ternary quantization."""

import numpy as np
from sklearn.base import OneToOneFeatureMixin

from msclassify.core.forms.levels import Levels
from msclassify.estimator import Projection, Training


class Quantize(OneToOneFeatureMixin, Projection):
    """Reduces each feature to 2 ``levels`` (0 off, 1 on) or to 3 (-1, 0, 1).

    Two levels split at the training median, and three at the mean ± one SD. A ``threshold`` t
    splits at t, or at ± t, instead: 1 on log2 ratios marks changes of more than twofold.
    """

    def __init__(self, levels: int = 2, threshold: float | None = None) -> None:
        self.levels = levels
        self.threshold = threshold

    def _learn(self, data: Training) -> Levels:
        if self.levels not in (2, 3):
            raise ValueError(f"levels must be 2 or 3, not {self.levels}")
        X = data.X
        if self.threshold is not None:
            cut = np.full(X.shape[1], float(self.threshold))
            return Levels(None, cut) if self.levels == 2 else Levels(-np.abs(cut), np.abs(cut))
        if self.levels == 2:
            return Levels(None, np.median(X, axis=0))
        mean, sd = X.mean(axis=0), X.std(axis=0, ddof=min(1, len(X) - 1))
        return Levels(mean - sd, mean + sd)
