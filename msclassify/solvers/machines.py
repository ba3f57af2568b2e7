"""Several binary SVMs on one Gram matrix: one for each class, or for each pair of classes."""

import warnings
from typing import Protocol

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from msclassify.arrays import Floats, Ints
from msclassify.solvers.smo import smo_each

MAX_STEPS = 1_000_000


class Dual(Protocol):
    """A problem that keeps its solution as the start of the next.

    Machine r decides by K @ coefs[r] + biases[r].
    """

    coefs: Floats
    biases: Floats

    def solve(self, gram: Floats) -> None: ...


class Machines:
    """Each row of ``limits`` is one machine: the samples' signs times their bounds."""

    def __init__(self, limits: Floats, tol: float = 1e-6) -> None:
        self.limits = np.ascontiguousarray(limits, dtype=np.float64)
        self.tol = float(tol)
        self.coefs: Floats = np.zeros(limits.shape)
        self.biases: Floats = np.zeros(len(limits))

    def solve(self, gram: Floats) -> None:
        """Update ``coefs`` and ``biases``."""
        if not smo_each(gram, self.limits, self.coefs, self.biases, self.tol, MAX_STEPS):
            warn_unconverged()


def warn_unconverged() -> None:
    """Say that a solver reached its cap."""
    message = "the SVM solver stopped before converging; standardize the features or lower C"
    warnings.warn(message, ConvergenceWarning, stacklevel=3)


def against_rest(y: Ints, k: int) -> Floats:
    """Signs, machines by samples, of each class against the rest. Two classes need one machine."""
    return np.where(y == np.arange(k == 2, k)[:, None], 1.0, -1.0)


def against_each(y: Ints, k: int) -> Floats:
    """Signs of each pair of classes: -1 for the first, 1 for the second and 0 for the others."""
    classes = np.arange(k)
    first, second = np.nonzero(classes[:, None] < classes)
    member = (y == classes[:, None]).astype(np.float64)
    return np.asarray(member[second] - member[first])
