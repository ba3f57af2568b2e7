"""Partial least squares discriminant analysis."""

import numpy as np

from msclassify.core.forms.linear import Linear
from msclassify.core.solvers.principal import pls_axes
from msclassify.estimator import Classifier, Training


class PLSDA(Classifier):
    """Regresses one-hot classes on PLS components, and predicts the largest fitted value.

    ``n_components=None`` takes 3, or one fewer than the classes if that is more.
    """

    def __init__(self, n_components: int | None = None) -> None:
        self.n_components = n_components

    def _learn(self, data: Training) -> Linear:
        centre = data.X.mean(axis=0)
        centred, targets = data.X - centre, np.eye(data.k)[data.y]
        axes = pls_axes(centred, data.y, self.n_components)
        weights = axes @ np.linalg.lstsq(centred @ axes, targets, rcond=None)[0]
        return Linear(weights, targets.mean(axis=0) - centre @ weights)
