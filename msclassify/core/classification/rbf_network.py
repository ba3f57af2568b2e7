"""The radial basis function network."""

import numpy as np
from scipy.spatial.distance import pdist
from sklearn.cluster import k_means

from msclassify.core.forms.kernel import Expansion, Kernel
from msclassify.estimator import Classifier, Training


class RBFNetwork(Classifier):
    """Gaussian units on k-means centres and a least-squares output, after Moody and Darken (1989).

    ``n_centres`` is by default 10, or two a class if that is more. ``width`` is by default the
    median distance between centres. More centres or a smaller width give a closer fit, and a
    larger ``ridge`` a smoother one. A centre with one member is a training row.
    """

    def __init__(
        self,
        n_centres: int | None = None,
        width: float | None = None,
        ridge: float = 1e-6,
        random_state: int | None = 0,
    ) -> None:
        self.n_centres = n_centres
        self.width = width
        self.ridge = ridge
        self.random_state = random_state

    def _learn(self, data: Training) -> Expansion:
        if any(v is not None and v <= 0 for v in (self.n_centres, self.width, self.ridge)):
            raise ValueError("n_centres, width and ridge must be above 0")
        distinct = len({row.tobytes() for row in data.X})
        size = min(self.n_centres or max(10, 2 * data.k), distinct)
        seed = int(np.random.default_rng(self.random_state).integers(2**31))
        centres = k_means(data.X, size, n_init=1, random_state=seed)[0]
        width = self.width or (np.median(pdist(centres)) if size > 1 else 1)
        kernel = Kernel("rbf", float(0.5 / width**2))
        units, targets = kernel(data.X, centres), np.eye(data.k)[data.y]
        mean = units.mean(axis=0)
        units = units - mean
        weights = np.linalg.solve(units.T @ units + self.ridge * np.eye(size), units.T @ targets)
        return Expansion(kernel, centres, weights, targets.mean(axis=0) - mean @ weights)
