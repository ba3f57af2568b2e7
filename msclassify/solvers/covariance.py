"""Spread within classes, and shrunk covariances that are never formed as p by p matrices."""

import numpy as np

from msclassify.arrays import Floats, Ints


def within_classes(X: Floats, y: Ints) -> tuple[Floats, Floats, Floats]:
    """Class means, each row's residual from its own, and 1 / pooled SD (divisor n - k).

    The last is 0 for a constant feature, and large but finite for one constant in each class.
    """
    member = y == np.arange(y.max() + 1)[:, None]
    means = member @ X / member.sum(axis=1, keepdims=True)
    residuals = X - means[y]
    sd = np.sqrt((residuals**2).sum(axis=0) / max(len(X) - len(means), 1))
    span = np.ptp(X, axis=0)
    inverse_sd = np.divide(1, np.maximum(sd, 1e-4 * span), out=np.zeros_like(sd), where=span > 0)
    return means, residuals, inverse_sd


def row_space(X: Floats) -> tuple[Floats, Floats]:
    """The non-zero eigenvalues of X'X, largest first, and their eigenvectors as columns.

    With more columns than rows they come from the small matrix XX'.
    """
    wide = X.shape[1] > len(X)
    values, vectors = np.linalg.eigh(X @ X.T if wide else X.T @ X)
    kept = np.flatnonzero(values > 1e-12 * values[-1])[::-1]
    values, vectors = values[kept], vectors[:, kept]
    return values, X.T @ (vectors / np.sqrt(values)) if wide else vectors


def oracle_shrinkage(eigenvalues: Floats, p: int, dof: int) -> float:
    """The oracle approximating shrinkage of Chen et al. (2010), less its terms in 2 / p."""
    squares, trace = (eigenvalues**2).sum(), eigenvalues.sum()
    excess = (dof + 1) * (squares - trace**2 / max(p, 1))
    return float((squares + trace**2) / excess) if excess > squares + trace**2 else 1.0


def shrunk_inverse(Z: Floats, dof: int, shrinkage: float | None) -> tuple[float, Floats, float]:
    """Invert S = (1 - s) Z'Z / dof + s I as (I - A A') / s. Returns s, A and ln det S.

    ``Z`` holds residuals of about unit variance. With ``shrinkage`` None, s is estimated.
    """
    if shrinkage is not None and not 0 <= shrinkage <= 1:
        raise ValueError(f"shrinkage must be between 0 and 1, not {shrinkage}")
    if shrinkage == 1:
        return 1.0, np.zeros((Z.shape[1], 0)), 0.0
    values, vectors = row_space(Z / np.sqrt(max(dof, 1)))
    if shrinkage is None:
        shrinkage = oracle_shrinkage(values, int(Z.any(axis=0).sum()), dof)
    s = max(shrinkage, 1e-8)
    shrunk = (1 - s) * values + s
    log_det = np.log(shrunk).sum() + (Z.shape[1] - len(values)) * np.log(s)
    return s, vectors * np.sqrt(1 - s / shrunk), float(log_det)
