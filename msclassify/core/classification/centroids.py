"""Nearest centroids, plain and shrunken."""

import numpy as np

from msclassify.arrays import Floats
from msclassify.core.classification.lda import discriminant
from msclassify.core.classification.probability import SoftmaxClassifier, log_priors
from msclassify.core.forms.linear import Linear
from msclassify.core.solvers.covariance import within_classes
from msclassify.estimator import Classifier, Training


class NearestCentroid(Classifier):
    """The class whose mean is nearest."""

    def _learn(self, data: Training) -> Linear:
        means, _, inverse_sd = within_classes(data.X, data.y)
        centre = means.mean(axis=0)
        offsets = (means - centre) * (inverse_sd > 0)
        return discriminant(centre, offsets, offsets, np.zeros(data.k))


class _Contrasts:
    """d_rj = (mu_rj - mu_j) / (m_r (s_j + s0)), with m_r^2 = 1 / n_r - 1 / n and s0 = median s."""

    def __init__(self, data: Training, priors: str) -> None:
        means, _, inverse_sd = within_classes(data.X, data.y)
        varies = inverse_sd > 0
        sd = np.divide(1, inverse_sd, out=np.zeros_like(inverse_sd), where=varies)
        self.scale = np.where(varies, sd + np.median(sd), 1)
        self.centre = data.X.mean(axis=0)
        self.unit = np.sqrt(1 / np.bincount(data.y) - 1 / len(data.y))[:, None] * self.scale
        self.d = (means - self.centre) * varies / self.unit
        self.log_prior = log_priors(data, priors)

    def offsets(self, threshold: float) -> Floats:
        """The shrunken centroids, less the overall mean."""
        return np.asarray((self.d - self.d.clip(-threshold, threshold)) * self.unit)

    def form(self, threshold: float) -> Linear:
        offsets = self.offsets(threshold)
        return discriminant(self.centre, offsets, offsets / self.scale**2, self.log_prior)

    def threshold_for(self, n_features: int | None) -> float:
        """The least threshold that leaves at most this many features."""
        peaks = np.sort(np.abs(self.d).max(axis=0))[::-1]
        return float(peaks[n_features]) if n_features and n_features < len(peaks) else 0.0


class PAM(SoftmaxClassifier):
    """Nearest shrunken centroids, after Tibshirani et al. (2002), for features on one log scale.

    Each class's difference from the overall mean shrinks by ``threshold`` standard errors, and
    features with none left drop out. ``n_features`` raises the threshold until at most that many
    remain. With neither, it is the largest of 30 values with the fewest cross-validated errors.
    ``priors`` is "empirical" or "equal". Fitting sets ``threshold_`` and ``centroids_``.
    """

    def __init__(
        self,
        threshold: float | None = None,
        n_features: int | None = None,
        priors: str = "empirical",
        random_state: int | None = 0,
    ) -> None:
        self.threshold = threshold
        self.n_features = n_features
        self.priors = priors
        self.random_state = random_state

    def _learn(self, data: Training) -> Linear:
        if (self.threshold or 0) < 0 or (self.n_features is not None and self.n_features < 1):
            raise ValueError("threshold must be 0 or more, and n_features 1 or more")
        self._contrasts = _Contrasts(data, self.priors)
        free = self.threshold is None and self.n_features is None
        self.threshold_ = self._cross_validated(data) if free else self._capped(self.n_features)
        self.centroids_ = self._contrasts.centre + self._contrasts.offsets(self.threshold_)
        return self._contrasts.form(self.threshold_)

    def shrunk(self, n_features: int) -> Linear:
        return self._contrasts.form(self._capped(n_features))

    def _capped(self, n_features: int | None) -> float:
        return max(self.threshold or 0.0, self._contrasts.threshold_for(n_features))

    def _cross_validated(self, data: Training) -> float:
        thresholds = np.linspace(np.abs(self._contrasts.d).max(), 0, 30)
        errors = []
        for train, test in data.splits(5, np.random.default_rng(self.random_state)):
            fold, held_out = _Contrasts(data.take(train), self.priors), data.take(test)
            calls = [fold.form(t).scores(held_out.X).argmax(axis=1) for t in thresholds]
            errors.append((np.array(calls) != held_out.y).sum(axis=1))
        return float(thresholds[np.sum(errors, axis=0).argmin()]) if errors else 0.0
