"""Linear discriminant analysis, full and diagonal."""

from msclassify.arrays import Floats
from msclassify.core.classification.probability import SoftmaxClassifier, log_priors
from msclassify.core.forms.linear import Linear
from msclassify.core.solvers.covariance import shrunk_inverse, within_classes
from msclassify.estimator import Training


def discriminant(centre: Floats, offsets: Floats, weights: Floats, log_prior: Floats) -> Linear:
    """Log posteriors of normal classes with means ``centre + offsets`` and one covariance S.

    ``offsets`` and ``weights`` = offsets S^-1 are classes by features.
    """
    return Linear(weights.T, log_prior - (weights * (centre + offsets / 2)).sum(axis=1))


def linear_discriminant(data: Training, shrinkage: float | None, priors: str) -> Linear:
    """The discriminant of the pooled covariance, shrunk towards its diagonal."""
    means, residuals, inverse_sd = within_classes(data.X, data.y)
    s, axes, _ = shrunk_inverse(residuals * inverse_sd, len(data.y) - data.k, shrinkage)
    centre = means.mean(axis=0)
    z = (means - centre) * inverse_sd
    weights = (z - z @ axes @ axes.T) * inverse_sd / s
    return discriminant(centre, means - centre, weights, log_priors(data, priors))


class LDA(SoftmaxClassifier):
    """Fisher's linear discriminant, w = S^-1 (mu_1 - mu_0), for any number of features.

    ``shrinkage`` pulls the correlations in S towards 0: 0 is the classical rule, which needs many
    more rows than features, and 1 is diagonal LDA. None estimates it from the data.
    ``priors`` is "empirical" or "equal".
    """

    def __init__(self, shrinkage: float | None = None, priors: str = "empirical") -> None:
        self.shrinkage = shrinkage
        self.priors = priors

    def _learn(self, data: Training) -> Linear:
        return linear_discriminant(data, self.shrinkage, self.priors)


class DLDA(SoftmaxClassifier):
    """Diagonal LDA, after Dudoit et al. (2002): the nearest centroid in units of the pooled SD.

    ``priors`` is "equal" or "empirical".
    """

    def __init__(self, priors: str = "equal") -> None:
        self.priors = priors

    def _learn(self, data: Training) -> Linear:
        return linear_discriminant(data, 1.0, self.priors)
