"""The problem of unified maximum separability analysis: an SVM with bounds from a reference LDA."""

import numpy as np
from scipy.linalg.lapack import dgesv, dposv

from msclassify.arrays import Floats, Ints
from msclassify.compiled import reduction
from msclassify.core.solvers.machines import Machines, against_each
from msclassify.errors import InputError


class UMSAMachines(Machines):
    """One machine for each pair of classes. Call ``refer`` before each ``solve``."""

    def __init__(self, y: Ints, k: int, bounds: Floats, sigma: float, delta: str) -> None:
        if delta not in ("disagreement", "distance"):
            raise InputError(f"delta must be disagreement or distance, not {delta!r}")
        if isinstance(sigma, str) or not sigma > 0:
            raise InputError(f"sigma must be a number above 0, not {sigma!r}")
        super().__init__(against_each(y, k) * bounds)
        self.full = self.limits.copy()
        self.sigma, self.either_side = float(sigma), delta == "distance"
        self.sizes = np.bincount(y)
        self.average = (y == np.arange(k)[:, None]) / self.sizes[:, None]

    def refer(self, features: Floats, gram: Floats) -> None:
        """Set the bounds for centred ``features`` (features by samples) with this Gram matrix."""
        scores = self._reference(features, gram)
        means = scores @ self.average.T
        _set_limits(scores, means, self.full, self.sigma, self.either_side, self.limits, self.coefs)

    def _reference(self, features: Floats, gram: Floats) -> Floats:
        """M (W + tr(W)/p I)^-1 X': LDA, shrunk by half, for class means M and within scatter W.

        One factorization, in the smaller of the two spaces, serves all pairs of classes.
        """
        p, n = features.shape
        total = gram.trace()
        if p < n:
            means = self.average @ features.T
            within = features @ features.T - (means.T * self.sizes) @ means
            return _ridge_solve(within, _ridge(within.trace(), total, p), means) @ features
        between = np.vecdot(self.average @ gram, self.average) @ self.sizes
        # This is the answer for the total scatter W + M'NM; Woodbury's identity takes M'NM out.
        scores = _ridge_solve(gram.copy(), _ridge(total - between, total, p), self.average) @ gram
        correction = np.eye(len(scores)) - scores @ self.average.T * self.sizes
        return np.ascontiguousarray(dgesv(correction, scores)[2])


def _ridge(within: float, total: float, p: int) -> float:
    return max(within, 1e-4 * total) / p or 1.0


def _ridge_solve(matrix: Floats, ridge: float, rows: Floats) -> Floats:
    """rows @ (matrix + ridge I)^-1. The symmetric ``matrix`` is overwritten."""
    matrix.ravel()[:: len(matrix) + 1] += ridge
    return np.asarray(dposv(matrix.T, rows.T, lower=True, overwrite_a=True)[1].T)


@reduction
def _set_limits(
    scores: Floats,
    means: Floats,
    full: Floats,
    sigma: float,
    either_side: bool,
    limits: Floats,
    coefs: Floats,
) -> None:
    """limit = full exp(-delta^2 / sigma^2). A coefficient that was at its limit stays there.

    delta is a distance from the pair's LDA boundary, in units of the distances' root mean square.
    """
    k, n = scores.shape
    pair = 0
    for r in range(k):
        for s in range(r + 1, k):
            middle = (means[s, r] + means[s, s] - means[r, r] - means[r, s]) / 2
            squares, count = 1e-300, 0
            for i in range(n):
                if full[pair, i] != 0:
                    z = scores[s, i] - scores[r, i] - middle
                    squares += z * z
                    count += 1
            for i in range(n):
                limit = full[pair, i]
                if limit != 0:
                    z = scores[s, i] - scores[r, i] - middle
                    if either_side or z * limit < 0:
                        trust = np.exp(-(z * z / squares) * count / (sigma * sigma))
                        limit *= trust if trust > 1e-6 else 1e-6
                    if coefs[pair, i] == limits[pair, i]:
                        coefs[pair, i] = limit
                    limits[pair, i] = limit
            pair += 1
