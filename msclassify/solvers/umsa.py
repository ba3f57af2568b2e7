"""The problem of unified maximum separability analysis: an SVM with bounds from a reference LDA."""

import numpy as np
from scipy.linalg.lapack import dposv

from msclassify.arrays import Floats, Ints
from msclassify.errors import InputError
from msclassify.solvers.machines import Machines, against_rest


class UMSAMachines(Machines):
    """One machine for each class against the rest. Call ``refer`` before each ``solve``."""

    def __init__(self, y: Ints, k: int, bounds: Floats, sigma: float, delta: str) -> None:
        if delta not in ("disagreement", "distance"):
            raise InputError(f"delta must be disagreement or distance, not {delta!r}")
        if isinstance(sigma, str) or not sigma > 0:
            raise InputError(f"sigma must be a number above 0, not {sigma!r}")
        self.signs = against_rest(y, k)
        super().__init__(self.signs * bounds)
        self.trusting, self.sigma, self.delta = self.limits, sigma, delta
        n, positive = len(y), (self.signs > 0).sum(axis=1, keepdims=True)
        # contrast @ X is the difference of the two sides' means, and midpoint @ X lies between.
        self.contrast = np.where(self.signs > 0, 1 / positive, -1 / (n - positive))
        self.midpoint = np.abs(self.contrast) / 2
        self.between = self.contrast * (positive * (n - positive) / n / len(self.signs))

    def refer(self, features: Floats, gram: Floats) -> None:
        """Set the bounds for centred ``features`` (features by samples) with this Gram matrix."""
        z = self.reference(features, gram)
        delta = z if self.delta == "distance" else np.minimum(self.signs * z, 0)
        limits = self.trusting * np.maximum(np.exp(delta * delta * (-1 / self.sigma**2)), 1e-6)
        np.copyto(self.coefs, limits, where=self.coefs == self.limits)
        self.limits = limits

    def reference(self, features: Floats, gram: Floats) -> Floats:
        """Signed distances from the boundary of a half-shrunk LDA, with a mean square of 1.

        The direction (W + tr(W)/p I)^-1 d keeps its line when the within-class scatter W is
        replaced by the total scatter, which differs by a multiple of dd'. So one factorization,
        in the smaller of the two spaces, serves every class, given one mean tr(W) for them all.
        """
        p, n = features.shape
        total = gram.trace()
        within = total - np.vdot(self.contrast @ gram, self.between)
        ridge = max(within / p, 1e-9 * total) or 1.0
        if p < n:
            z = _ridge_solve(features @ features.T, ridge, self.contrast @ features.T) @ features
        else:
            z = _ridge_solve(gram.copy(), ridge, self.contrast) @ gram
        z -= np.vecdot(z, self.midpoint)[:, None]
        return np.asarray(z / np.sqrt(np.vecdot(z, z) / n + 1e-300)[:, None])


def _ridge_solve(matrix: Floats, ridge: float, rows: Floats) -> Floats:
    """rows @ (matrix + ridge I)^-1. The symmetric ``matrix`` is overwritten."""
    matrix.ravel()[:: len(matrix) + 1] += ridge
    return np.asarray(dposv(matrix.T, rows.T, lower=True, overwrite_a=True)[1].T)
