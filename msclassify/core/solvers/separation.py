"""How far apart classes lie: the weighted Fisher criterion, after Loog et al. (2001).

With Delta the Mahalanobis distance between two class means, it is the sum over pairs of classes
of pi_r pi_s erf(Delta / sqrt 8) / 2. That is a constant less the sum of pi_r pi_s Phi(-Delta / 2).
The constant is left out here, as rounding would let it hide differences between good subsets.
"""

import numpy as np
from scipy.special import ndtr

from msclassify.arrays import Floats, Ints
from msclassify.core.solvers.covariance import within_classes


def _criterion(squared_distances: Floats, y: Ints) -> Floats:
    """From the last axis, which runs over the pairs in the order of ``np.triu_indices``."""
    priors = np.bincount(y) / len(y)
    r, s = np.triu_indices(len(priors), 1)
    return np.asarray(-ndtr(-np.sqrt(squared_distances.clip(0)) / 2) @ (priors[r] * priors[s]))


def fisher_order(X: Floats, y: Ints) -> Ints:
    """The columns, best first by the criterion of each alone."""
    means, _, inverse_sd = within_classes(X, y)
    r, s = np.triu_indices(len(means), 1)
    alone = _criterion(((means[r] - means[s]) * inverse_sd).T ** 2, y)
    return np.lexsort((inverse_sd == 0, -alone))


class Separation:
    """The criterion of subsets of columns, one subset a row.

    The pooled correlations shrink towards 0 by ``shrinkage``.
    """

    def __init__(self, X: Floats, y: Ints, shrinkage: float) -> None:
        means, residuals, inverse_sd = within_classes(X, y)
        dof = max(len(y) - len(means), 1)
        Z = residuals * inverse_sd / np.sqrt(dof)
        self.covariance = (1 - shrinkage) * Z.T @ Z + max(shrinkage, 1e-10) * np.eye(X.shape[1])
        self.means = ((means - means.mean(axis=0)) * inverse_sd).T
        self.y = y

    def __call__(self, subsets: Ints) -> Floats:
        r, s = np.triu_indices(self.means.shape[1], 1)
        n_batches = 1 + subsets.size * subsets.shape[1] // 2**20
        values = []
        for batch in np.array_split(subsets, n_batches):
            means = self.means[batch]
            covariances = self.covariance[batch[:, :, None], batch[:, None, :]]
            G = means.transpose(0, 2, 1) @ np.linalg.solve(covariances, means)
            values.append(_criterion(G[:, r, r] + G[:, s, s] - 2 * G[:, r, s], self.y))
        return np.concatenate(values)
