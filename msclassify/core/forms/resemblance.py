"""Whether a sample's features resemble those of any class in training."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from msclassify.arrays import Floats, Ints
from msclassify.finding import UNLIKE
from msclassify.record import Record

_WILDEST = 8.0
"""In SDs. One wild feature must not decide."""
_LEAST_KNOWN = 0.8
_NOISY = 2.0
"""A poor spectrum has so many times the usual noise."""


@dataclass(frozen=True, eq=False)
class Resemblance(Record, kind="resemblance"):
    """The classes' ``means`` in some ``columns``, as SDs from the ``centre``.

    Samples of a class vary most along a few ``axes``, so differences there lose the share
    ``damped``. Distance is the mean square of what is left, less the ``noise`` of having fewer
    than ``replicates`` measurements. If ``by_shape``, it is 1 less the correlation with the class's
    mean instead. The ``limit`` is for the nearest class or, if ``to_called``, for the one called.
    """

    columns: Ints
    centre: Floats
    scale: Floats
    means: Floats
    axes: Floats
    damped: Floats
    by_shape: bool = False
    limit: float = np.inf
    noise: float = 0.0
    replicates: float = 1.0
    to_called: bool = False

    def squares(self, X: Floats) -> Floats:
        """Each row's mean square from each class. A NaN has no say."""
        Z = ((X.take(self.columns, axis=1) - self.centre) / self.scale).clip(-_WILDEST, _WILDEST)
        known, Z = ~np.isnan(Z), np.nan_to_num(Z)
        # Without BLAS, a sample's distance does not depend on what else is measured with it.
        products = partial(np.einsum, "sp,kp->sk")
        along = products(Z, self.axes)[:, None] - products(self.means, self.axes)
        apart = (Z**2).sum(axis=1, keepdims=True) - 2 * products(Z, self.means)
        apart += (self.means**2).sum(axis=1)
        for row in np.flatnonzero(~known.all(axis=1)):
            lacking = self.means[:, ~known[row]]
            along[row] += products(lacking, self.axes[:, ~known[row]])
            apart[row] -= (lacking**2).sum(axis=1)
        apart = np.maximum(apart - (along**2 * self.damped).sum(axis=2), 0)
        return np.asarray(apart / np.maximum(known.sum(axis=1, keepdims=True), 1))

    def shapes(self, X: Floats) -> Floats:
        """For each row, 1 less its correlation with each class."""
        X = X[:, self.columns]
        rows, means = np.where(np.isnan(X), self.centre, X), self.centre + self.scale * self.means
        return np.asarray(1 - np.einsum("sp,kp->sk", _direction(rows), _direction(means)))

    def excess(self, X: Floats, n_measurements: Ints, calls: Ints) -> Floats:
        """Each row's distance as a multiple of the limit. It is 0 for one that lacks much."""
        fewer = np.maximum(1 / n_measurements - 1 / self.replicates, 0)[:, None]
        apart = self.shapes(X) if self.by_shape else self.squares(X) - _NOISY * self.noise * fewer
        distance = apart[np.arange(len(X)), calls] if self.to_called else apart.min(axis=1)
        judged = (~np.isnan(X[:, self.columns])).mean(axis=1) >= _LEAST_KNOWN
        return np.asarray(judged * distance / self.limit)

    def reasons(self, X: Floats, n_measurements: Ints, calls: Ints) -> list[str]:
        """For each row, why it should get no call, or ""."""
        return [
            f"{UNLIKE} (its distance from the classes is {times:.2f} times the limit)" * (times > 1)
            for times in self.excess(X, n_measurements, calls).tolist()
        ]


def _direction(X: Floats) -> Floats:
    X = X - X.mean(axis=1, keepdims=True)
    return np.asarray(X / np.maximum(np.linalg.norm(X, axis=1, keepdims=True), 1e-300))
