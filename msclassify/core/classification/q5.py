"""Q5, after Lilien, Farid and Donald (2003): PCA, LDA, then the closest centroid."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import eigh
from scipy.spatial.distance import cdist
from scipy.special import softmax

from msclassify.arrays import Floats
from msclassify.core.forms.closeness import Closeness
from msclassify.core.forms.linear import Axes
from msclassify.core.solvers.principal import principal_axes
from msclassify.estimator import Classifier, Training


class Q5(Classifier):
    """Classifies whole profiles by their closeness to each class centroid in discriminant space.

    Closeness is 1 at a centroid and 0.5 halfway to the nearest other one. Below ``threshold``
    (0.5, 0.63 and 0.75 are customary) the rule abstains. ``n_components`` is as for PCA, and at
    most n - k. None always keeps that many, which overfits unless features far outnumber rows.
    """

    def __init__(self, n_components: int | str | None = "auto", threshold: float = 0.0) -> None:
        self.n_components = n_components
        self.threshold = threshold

    def _learn(self, data: Training) -> Closeness:
        if not 0 <= self.threshold <= 1:
            raise ValueError(f"threshold must lie between 0 and 1, not {self.threshold}")
        centre = data.X.mean(axis=0)
        most = max(len(data.X) - data.k, data.k - 1)
        axes = principal_axes(data.X - centre, self.n_components)[1][:, :most]
        scores = (data.X - centre) @ axes
        means = np.array([scores[data.y == r].mean(axis=0) for r in range(data.k)])
        fitted = means[data.y]
        within, between = (scores - fitted).T @ (scores - fitted), fitted.T @ fitted
        ridge = 1e-8 * (within.diagonal().mean() or between.diagonal().mean() or 1.0)
        directions = eigh(between, within + ridge * np.eye(len(within)))[1][:, : -data.k : -1]
        centroids = means @ directions
        gaps = cdist(centroids, centroids) + np.diag(np.full(data.k, np.inf))
        halfway = np.maximum(gaps.min(axis=1) / 2, 1e-12)
        return Closeness(Axes(centre, axes @ directions), centroids, halfway, float(self.threshold))

    def closeness(self, X: ArrayLike) -> Floats:
        """Each row's closeness to each class, from 0 to 1. Rows need not sum to 1."""
        rows = self._rows(X)
        return np.exp(self.form_.scores(rows))

    def predict_proba(self, X: ArrayLike) -> Floats:
        """Closeness, scaled to sum to 1 over the classes."""
        rows = self._rows(X)
        return np.asarray(softmax(self.form_.scores(rows), axis=1))
