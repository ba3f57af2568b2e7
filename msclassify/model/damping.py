"""Which differences between profiles are noise, as replicates show it."""

from dataclasses import dataclass

import numpy as np

from msclassify.arrays import Floats, Ints, Mask, means_by
from msclassify.record import Record

_MOST_AXES = 256
_SHRINKAGE = 0.5  # the noise that all directions are taken to have, over the mean of those seen


@dataclass(frozen=True, eq=False)
class Replicated:
    """Measurements ``X``. The codes ``sample`` and ``entry`` ascend."""

    X: Floats
    sample: Ints
    entry: Ints

    def __getitem__(self, rows: Mask) -> "Replicated":
        return Replicated(self.X[rows], self.sample[rows], self.entry[rows])


@dataclass(frozen=True, eq=False)
class Damping(Record, kind="damping"):
    """Scales a profile's part along each of the orthonormal ``axes`` by its factor in ``kept``."""

    axes: Floats
    kept: Floats

    def apply(self, X: Floats) -> Floats:
        """The rows, damped."""
        damped: Floats = X - (X @ self.axes.T * (1 - self.kept)) @ self.axes
        return damped


def fit_damping(known: Replicated) -> Damping:
    """Whiten by the covariance within entries, shrunk towards equal noise in all directions.

    This is within-class covariance normalization (Hatch, Kajarekar and Stolcke 2006).
    """
    _, first, sample = np.unique(known.sample, return_index=True, return_inverse=True)
    samples = means_by(known.X, sample)
    # A sample's mean has less of the noise between its spectra than each of them has.
    parts = [0.5 * _deviations(known.X, sample), _deviations(samples, known.entry[first])]
    deviations = np.concatenate(parts, dtype=np.float32)
    variance, vectors = np.linalg.eigh((deviations @ deviations.T).astype(float))
    real = np.flatnonzero(variance > max(1e-5 * variance.max(initial=0), 1e-12))
    top = real[-_MOST_AXES:]
    axes = (vectors[:, top] / np.sqrt(variance[top])).T.astype(np.float32) @ deviations
    usual = _SHRINKAGE * variance[real].mean() if len(real) else 1.0
    return Damping(axes, (1 / np.sqrt(1 + variance[top] / usual)).astype(np.float32))


def _deviations(X: Floats, code: Ints) -> Floats:
    _, group, size = np.unique(code, return_inverse=True, return_counts=True)
    return np.asarray((X - means_by(X, group)[group])[size[group] > 1])
