"""Several binary SVMs on one Gram matrix: one for each class, or for each pair of classes."""

import warnings
from collections.abc import Mapping
from typing import Any, Protocol

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from msclassify.arrays import Array, Floats, Ints
from msclassify.core.solvers.smo import smo_each
from msclassify.errors import InputError

MAX_STEPS = 1_000_000
ClassWeight = str | Mapping[Any, float] | None


class Dual(Protocol):
    """A problem that keeps its solution as the start of the next.

    Machine r decides by K @ coefs[r] + biases[r].
    """

    coefs: Floats
    biases: Floats
    #: Whether the bias is unpenalized, so that centring the features changes nothing.
    free_bias: bool

    def solve(self, gram: Floats) -> None: ...


class Machines:
    """Each row of ``limits`` is one machine: the samples' signs times their bounds."""

    free_bias = True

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


def sample_bounds(y: Ints, classes: Array, C: float, class_weight: ClassWeight = None) -> Floats:
    """C for each row, times the weight of its class."""
    if isinstance(C, str) or not 0 < C < np.inf:
        raise InputError(f"C must be a number above 0, not {C!r}")
    if class_weight is None:
        return np.full(len(y), float(C))
    if class_weight == "balanced":
        return np.asarray((C * len(y) / len(classes) / np.bincount(y))[y])
    if not isinstance(class_weight, Mapping):
        raise InputError(f"class_weight must be 'balanced' or a table, not {class_weight!r}")
    # Keys of a TOML table are text, whatever the labels are.
    names = [str(label) for label in classes]
    given = {str(label): weight for label, weight in class_weight.items()}
    if not all(name in names and weight > 0 for name, weight in given.items()):
        raise InputError(f"class_weight needs weights above 0 for classes among {', '.join(names)}")
    return C * np.array([given.get(name, 1.0) for name in names], dtype=np.float64)[y]


def squared_weights(coefs: Floats, features: Floats) -> Floats:
    """Each feature's squared weight, summed over the machines, from features by samples."""
    weights = np.dot(coefs, features.T)
    weights *= weights
    return np.asarray(weights[0] if len(weights) == 1 else weights.sum(axis=0))


def collapsed(square: float, coefs: Floats, gram: Floats) -> bool:
    """Whether |w|^2 is only rounding: too small to move a score, and far below its own terms."""
    size = gram.trace() / len(gram)
    return bool(square * size <= 1e-10 and square <= 1e-10 * size * np.vdot(coefs, coefs))


def against_rest(y: Ints, k: int) -> Floats:
    """Signs, machines by samples, of each class against the rest. Two classes need one machine."""
    return np.where(y == np.arange(k == 2, k)[:, None], 1.0, -1.0)


def against_each(y: Ints, k: int) -> Floats:
    """Signs of each pair of classes: -1 for the first, 1 for the second and 0 for the others."""
    classes = np.arange(k)
    first, second = np.nonzero(classes[:, None] < classes)
    member = (y == classes[:, None]).astype(np.float64)
    return np.asarray(member[second] - member[first])
