"""Kernel expansions, which hold training rows, and class scores from pairwise decisions."""

from dataclasses import dataclass

import numpy as np

from msclassify.arrays import Floats, Ints
from msclassify.core.forms.base import Scorer, Transform
from msclassify.errors import InputError
from msclassify.record import Record

KERNELS = ("linear", "poly", "rbf", "sigmoid")


@dataclass(frozen=True)
class Kernel(Record, kind="kernel"):
    """x.z, (gamma x.z + coef0)^degree, exp(-gamma |x - z|^2) or tanh(gamma x.z + coef0)."""

    name: str = "linear"
    gamma: float = 1.0
    coef0: float = 0.0
    degree: int = 3

    def __post_init__(self) -> None:
        if self.name not in KERNELS:
            raise InputError(f"unknown kernel {self.name!r}", f"choose from {', '.join(KERNELS)}")

    @classmethod
    def of(
        cls, X: Floats, name: str, gamma: float | None = None, coef0: float = 0.0, degree: int = 3
    ) -> "Kernel":
        """With ``gamma``, unless given, as 1 over the summed variances of the columns of ``X``."""
        if gamma is None:
            gamma = 1.0 if name == "linear" else 1 / (float(X.var(axis=0).sum()) or 1.0)
        elif isinstance(gamma, str) or not gamma > 0:
            raise InputError(f"gamma must be a number above 0, or left out, not {gamma!r}")
        return cls(name, float(gamma), float(coef0), degree)

    def __call__(self, X: Floats, Z: Floats) -> Floats:
        """The kernel of each row of ``X`` with each row of ``Z``."""
        if self.name == "rbf":
            # Distances from products lose their digits far from the origin.
            X, Z = X - Z[0], Z - Z[0]
            squares = (X * X).sum(axis=1)[:, None] + (Z * Z).sum(axis=1) - 2 * (X @ Z.T)
            return np.asarray(np.exp(-self.gamma * np.maximum(squares, 0)))
        if self.name == "linear":
            return X @ Z.T
        inner = self.gamma * (X @ Z.T) + self.coef0
        return inner**self.degree if self.name == "poly" else np.tanh(inner)


@dataclass(frozen=True, eq=False)
class Expansion(Scorer, Transform, kind="kernel-expansion"):
    """kernel(x, rows) @ weights + bias: class scores, or coordinates when used as a transform."""

    kernel: Kernel
    rows: Floats
    weights: Floats
    bias: Floats

    def apply(self, X: Floats) -> Floats:
        return self.kernel(X, self.rows) @ self.weights + self.bias

    def scores(self, X: Floats) -> Floats:
        return self.apply(X)


@dataclass(frozen=True, eq=False)
class Pairwise(Scorer, kind="pairwise"):
    """Class scores from one decision value for each pair (0, 1), (0, 2), ... (k - 2, k - 1).

    A positive value favours the pair's second class. With ``vote``, a class scores its wins, and
    its summed values break ties. Otherwise it scores its worst value against any rival.
    """

    pairs: Scorer
    n_classes: int
    vote: bool

    def scores(self, X: Floats) -> Floats:
        k = self.n_classes
        values = self.pairs.scores(X)
        first, second = np.nonzero(np.arange(k)[:, None] < np.arange(k))
        lead = np.full((len(X), k, k), 0.0 if self.vote else np.inf)
        lead[:, second, first] = values
        lead[:, first, second] = -values
        if not self.vote:
            return np.asarray(lead.min(axis=2))
        total = lead.sum(axis=2)
        return np.asarray((lead > 0).sum(axis=2) + total / (2 * (np.abs(total) + 1)))

    def used(self) -> Ints | None:
        return self.pairs.used()
