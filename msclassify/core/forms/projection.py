"""Projections that are not a plain change of axes."""

from dataclasses import dataclass

import numpy as np

from msclassify.arrays import Floats
from msclassify.core.forms.base import Transform

_MAX_PIVOTS = 10_000


@dataclass(frozen=True, eq=False)
class Affine(Transform, kind="affine"):
    """x @ weights + offset."""

    weights: Floats
    offset: Floats

    def apply(self, X: Floats) -> Floats:
        return X @ self.weights + self.offset


@dataclass(frozen=True, eq=False)
class Parts(Transform, kind="parts"):
    """The amounts h >= 0 that minimize |x - floor - h @ parts|."""

    floor: Floats
    parts: Floats

    def apply(self, X: Floats) -> Floats:
        lengths = np.linalg.norm(self.parts, axis=1)
        lengths[lengths == 0] = 1
        unit = self.parts / lengths[:, None]
        gram = unit @ unit.T + 1e-9 * np.eye(len(unit))
        return np.asarray(_non_negative_solutions(gram, (X - self.floor) @ unit.T) / lengths)


def _non_negative_solutions(gram: Floats, targets: Floats) -> Floats:
    """Minimize h G h / 2 - t.h over h >= 0 for each row t, by Murty's least-index pivoting."""
    amounts = np.zeros(targets.shape)
    free = np.ones(targets.shape, dtype=bool)
    tolerance = 1e-12 * np.abs(targets).max(axis=1, keepdims=True)
    rows = np.arange(len(targets))
    for _ in range(_MAX_PIVOTS):
        mask = free[rows]
        systems = np.where(mask[:, :, None] & mask[:, None, :], gram, np.eye(len(gram)))
        amounts[rows] = np.linalg.solve(systems, (targets[rows] * mask)[..., None])[..., 0]
        slopes = amounts[rows] @ gram - targets[rows]
        wrong = np.where(mask, amounts[rows], slopes) < -tolerance[rows]
        unsettled = wrong.any(axis=1)
        if not unsettled.any():
            break
        rows = rows[unsettled]
        free[rows, wrong[unsettled].argmax(axis=1)] ^= True
    return np.maximum(amounts, 0)
