"""Making less of the directions in which replicates differ."""

from dataclasses import dataclass

import numpy as np

from msclassify.arrays import Floats, Ints, means_by
from msclassify.record import Record


@dataclass(frozen=True, eq=False)
class Damping(Record, kind="damping"):
    """Scales a row's part along each of the orthonormal ``axes`` by its factor in ``kept``."""

    axes: Floats
    kept: Floats

    @classmethod
    def of(cls, deviations: Floats, shrinkage: float, most_axes: int) -> "Damping":
        """Whiten by the scatter of ``deviations``, shrunk towards equal noise in all directions.

        That noise is ``shrinkage`` times the mean of the directions seen, so few rows damp little.
        This is within-class covariance normalization (Hatch, Kajarekar and Stolcke 2006).
        """
        variance, vectors = np.linalg.eigh((deviations @ deviations.T).astype(float))
        real = np.flatnonzero(variance > max(1e-5 * variance.max(initial=0), 1e-12))
        top, precision = real[-most_axes:], deviations.dtype
        axes = (vectors[:, top] / np.sqrt(variance[top])).T.astype(precision) @ deviations
        usual = shrinkage * variance[real].mean() if len(real) else 1.0
        return cls(axes, (1 / np.sqrt(1 + variance[top] / usual)).astype(precision))

    def apply(self, X: Floats) -> Floats:
        """The rows, damped."""
        damped: Floats = X - (X @ self.axes.T * (1 - self.kept)) @ self.axes
        return damped


def replicate_deviations(X: Floats, code: Ints) -> Floats:
    """How each row differs from the mean of those with its code, where there are several."""
    _, group, size = np.unique(code, return_inverse=True, return_counts=True)
    return np.asarray((X - means_by(X, group)[group])[size[group] > 1])
