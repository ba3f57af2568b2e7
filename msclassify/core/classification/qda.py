"""Normal classes, each with a covariance of its own."""

import numpy as np

from msclassify.core.classification.probability import SoftmaxClassifier, log_priors
from msclassify.core.forms.gaussian import Gaussian
from msclassify.core.solvers.covariance import shrunk_inverse, within_classes
from msclassify.estimator import Training


def _densities(data: Training, shrinkage: float | None, priors: str) -> Gaussian:
    means, residuals, inverse_sd = within_classes(data.X, data.y)
    weights, axes, bias = np.empty_like(means), [], log_priors(data, priors)
    for r in range(data.k):
        Z = residuals[data.y == r] * inverse_sd
        # The pooled variance, 1 in these units, counts as one more degree of freedom, so that
        # a class of one row or of tied values still has a spread.
        sd = np.sqrt(((Z**2).sum(axis=0) + 1) / len(Z))
        sd[inverse_sd == 0] = 1
        s, class_axes, log_det = shrunk_inverse(Z / sd, len(Z) - 1, shrinkage)
        weights[r] = inverse_sd / sd / np.sqrt(s)
        axes.append(class_axes)
        bias[r] -= np.log(sd).sum() + (log_det - (inverse_sd == 0).sum() * np.log(s)) / 2
    return Gaussian(means, weights, tuple(axes), bias)


class QDA(SoftmaxClassifier):
    """Quadratic discriminant analysis, for classes that differ in spread or correlation.

    ``shrinkage`` pulls each class's correlations towards 0: 0 is the classical rule, which needs
    many more rows in each class than features, and 1 is naive Bayes. None estimates it for each
    class. ``priors`` is "empirical" or "equal".
    """

    def __init__(self, shrinkage: float | None = None, priors: str = "empirical") -> None:
        self.shrinkage = shrinkage
        self.priors = priors

    def _learn(self, data: Training) -> Gaussian:
        return _densities(data, self.shrinkage, self.priors)


class NaiveBayes(SoftmaxClassifier):
    """Independent normal features in each class. ``priors`` is "empirical" or "equal"."""

    def __init__(self, priors: str = "empirical") -> None:
        self.priors = priors

    def _learn(self, data: Training) -> Gaussian:
        return _densities(data, 1.0, self.priors)
