"""Spread within classes, and shrunk covariances that are never formed as p by p matrices."""

import numpy as np

from msclassify.arrays import Floats, Ints
from msclassify.core.solvers.principal import principal_axes
from msclassify.core.solvers.statistics import class_moments


def within_classes(X: Floats, y: Ints) -> tuple[Floats, Floats, Floats]:
    """Class means, each row's residual from its own, and 1 / pooled SD (divisor n - k).

    The last is 0 for a constant feature, and large but finite for one constant in each class.
    """
    moments = class_moments(X, y)
    sd = np.sqrt(moments.pooled_variance)
    span = np.ptp(X, axis=0)
    inverse_sd = np.divide(1, np.maximum(sd, 1e-4 * span), out=np.zeros_like(sd), where=span > 0)
    return moments.means, X - moments.means[y], inverse_sd


def eigenpairs(Z: Floats) -> tuple[Floats, Floats]:
    """The eigenvalues of Z'Z that may be above 0, and their eigenvectors as columns."""
    singular, axes = principal_axes(Z)
    return singular**2 * axes.any(axis=0), axes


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
    values, vectors = eigenpairs(Z / np.sqrt(max(dof, 1)))
    if shrinkage is None:
        shrinkage = oracle_shrinkage(values, int(Z.any(axis=0).sum()), dof)
    s = max(shrinkage, 1e-8)
    shrunk = (1 - s) * values + s
    log_det = np.log(shrunk).sum() + (Z.shape[1] - len(values)) * np.log(s)
    return s, vectors * np.sqrt(1 - s / shrunk), float(log_det)
