"""Logistic regression."""

import warnings

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from msclassify.arrays import Floats
from msclassify.core.classification.probability import SoftmaxClassifier
from msclassify.core.forms.linear import Linear
from msclassify.core.solvers.logistic import softmax_regression
from msclassify.estimator import Training


class Logistic(SoftmaxClassifier):
    """Binary or multinomial logistic regression: least C * log loss + |w|^2 / 2.

    ``C=1`` suits standardized features; lower it when they are many and noisy. ``C=inf`` is
    maximum likelihood, for odds ratios that are not shrunk. That needs classes which overlap,
    and about ten subjects of the smaller class for each feature.

    ``coef_`` and ``intercept_`` have one row for two classes, else one a class.
    """

    def __init__(self, C: float = 1.0) -> None:
        self.C = C

    def _learn(self, data: Training) -> Linear:
        if not self.C > 0:
            raise ValueError(f"C must be above 0, not {self.C}")
        # Two classes share w as -w/2 and w/2, whose squares sum to half of its own.
        penalty = (2 if data.k == 2 else 1) / self.C
        form = Linear(*softmax_regression(data.X, data.y, data.k, penalty))
        if not penalty and (form.scores(data.X).argmax(axis=1) == data.y).all():
            warnings.warn(
                "the classes are separable, so the likelihood has no maximum; use a finite C",
                ConvergenceWarning,
                stacklevel=2,
            )
        self.coef_: Floats = form.weights.T
        self.intercept_: Floats = form.bias
        if data.k == 2:
            self.coef_ = self.coef_[1:] - self.coef_[:1]
            self.intercept_ = form.bias[1:] - form.bias[:1]
        return form

    @property
    def odds_ratios_(self) -> Floats:
        """The factor by which one unit of a feature multiplies the odds against the first class.

        One value a feature for two classes, else a row for each class but the first.
        """
        coef = self.coef_
        return np.asarray(np.exp(coef[0] if len(coef) == 1 else coef[1:] - coef[0]))
