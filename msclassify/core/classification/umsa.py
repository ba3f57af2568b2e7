"""Unified maximum separability analysis as a classifier."""

import warnings
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from msclassify.arrays import Floats
from msclassify.core.classification.svm import MarginClassifier, linear_form
from msclassify.core.forms.base import Scorer
from msclassify.core.forms.kernel import Pairwise
from msclassify.core.solvers.machines import ClassWeight, sample_bounds
from msclassify.core.solvers.umsa import UMSAMachines
from msclassify.errors import InputError
from msclassify.estimator import Training


class UMSA(MarginClassifier):
    """A linear SVM that trusts atypical samples less, after Zhang, Page and Zhang (2001).

    A sample's bound is C exp(-delta^2 / sigma^2). With ``delta="disagreement"`` that is how far it
    lies on the wrong side of a shrunken LDA; with "distance", how far on either side. Lower
    ``sigma`` where labels may be wrong; a large one gives the plain SVM. So, usually, do far more
    features than samples, as the LDA then makes no mistakes. ``bounds_`` holds the bounds used.
    Several classes get one machine a pair, and a class scores its worst result.
    """

    bounds_: Floats

    def __init__(
        self,
        C: float = 1.0,
        sigma: float = 1.0,
        delta: str = "disagreement",
        class_weight: ClassWeight = None,
    ) -> None:
        self.C = C
        self.sigma = sigma
        self.delta = delta
        self.class_weight = class_weight

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        groups: ArrayLike | None = None,
        quality: ArrayLike | None = None,
    ) -> Self:
        """Fit to labelled rows. ``quality`` multiplies each row's bound; 0 drops the row."""
        data = self._training(X, y, groups)
        if quality is None:
            self.learn(data)
        else:
            weights = np.asarray(quality, dtype=np.float64)
            if weights.shape != data.y.shape or not (np.isfinite(weights) & (weights >= 0)).all():
                raise InputError("quality needs one number of 0 or more for each row")
            kept = weights > 0
            if not np.bincount(data.y[kept], minlength=data.k).all():
                raise InputError("quality must be above 0 for at least one row of each class")
            self.classes_ = data.classes
            self.form_ = self._learn(data.take(kept), weights[kept])
            bounds, self.bounds_ = self.bounds_, np.zeros((len(self.bounds_), len(kept)))
            self.bounds_[:, kept] = bounds
        if np.ptp(self.form_.scores(data.X), axis=0).max() < 1e-5:
            message = "UMSA gives all samples one score; raise sigma or set class_weight='balanced'"
            warnings.warn(message, stacklevel=2)
        return self

    def _learn(self, data: Training, quality: Floats | float = 1.0) -> Scorer:
        bounds = sample_bounds(data.y, data.classes, self.C, self.class_weight) * quality
        centre = data.X.sum(axis=0) / len(data.X)
        rows = data.X - centre
        gram = rows @ rows.T
        machines = UMSAMachines(data.y, data.k, bounds, self.sigma, self.delta)
        machines.refer(rows.T, gram)
        machines.solve(gram)
        self.bounds_ = np.abs(machines.limits)
        form = linear_form(machines, rows, centre)
        return form if data.k == 2 else Pairwise(form, data.k, vote=False)
