"""Rosenblatt's perceptron."""

import numpy as np
from sklearn import linear_model

from msclassify.core.forms.linear import Linear
from msclassify.estimator import Classifier, Training


class Perceptron(Classifier):
    """A hyperplane corrected after each mistake; for more classes, one against the rest.

    It separates separable classes, given enough ``n_epochs``, but seeks no margin and never settles
    on classes that overlap.
    """

    def __init__(self, n_epochs: int = 50, random_state: int | None = 0) -> None:
        self.n_epochs = n_epochs
        self.random_state = random_state

    def _learn(self, data: Training) -> Linear:
        if self.n_epochs < 1:
            raise ValueError(f"n_epochs must be 1 or more, not {self.n_epochs}")
        seed = int(np.random.default_rng(self.random_state).integers(2**31))
        fitted = linear_model.Perceptron(max_iter=self.n_epochs, tol=None, random_state=seed)
        fitted.fit(data.X, data.y)
        if data.k == 2:
            return Linear.binary(fitted.coef_[0], fitted.intercept_[0])
        return Linear(fitted.coef_.T, fitted.intercept_)
