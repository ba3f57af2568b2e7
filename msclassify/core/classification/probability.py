"""Classifiers whose scores give probabilities, and the priors that go into them."""

import numpy as np
from numpy.typing import ArrayLike

from msclassify.arrays import Floats
from msclassify.core.forms.rule import softmax
from msclassify.estimator import Classifier, Training


class SoftmaxClassifier(Classifier):
    """Its scores are log probabilities, up to a constant in each row."""

    def predict_proba(self, X: ArrayLike) -> Floats:
        """The method's own, uncalibrated probability of each class."""
        rows = self._rows(X)
        return softmax(self.form_.scores(rows))


class ShareClassifier(Classifier):
    """Its scores are shares that sum to 1."""

    def predict_proba(self, X: ArrayLike) -> Floats:
        """Each class's share of the evidence, uncalibrated."""
        rows = self._rows(X)
        return self.form_.scores(rows)


def log_priors(data: Training, priors: str) -> Floats:
    """ln of each class's prior: ``"empirical"``, its share of the rows, or ``"equal"``."""
    if priors not in ("empirical", "equal"):
        raise ValueError(f"priors must be 'empirical' or 'equal', not {priors!r}")
    counts = np.bincount(data.y) if priors == "empirical" else np.ones(data.k)
    return np.asarray(np.log(counts / counts.sum()))
