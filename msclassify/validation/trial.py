"""What the inner loop found."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from msclassify.arrays import Floats, Ints
from msclassify.core.forms.base import Scorer
from msclassify.core.forms.rule import Calibration

NEGLIGIBLE = 0.01
"""It is not worth more features to raise the right class's probability by less than 1%."""


@dataclass(frozen=True, eq=False)
class Trial:
    """For each candidate, which is a chain at a panel size.

    ``assemblers`` make each chain's candidates of what it fits.
    """

    scores: Floats
    calibrations: list[Calibration]
    losses: Floats
    weights: Floats
    assemblers: list[Callable[[list[Scorer]], list[Scorer]]]

    @cached_property
    def loss(self) -> Floats:
        """Mean log loss, with classes weighted equally."""
        return np.asarray(self.losses @ self.weights / self.weights.sum())

    @property
    def information(self) -> Floats:
        """The share of the uncertainty about the class that each candidate removes."""
        return np.asarray(1 - self.loss / np.log(self.scores.shape[2]))

    def errors(self, among: Ints, other: int) -> Floats:
        """The standard errors of these candidates' differences in loss from another."""
        deviations = (
            self.losses[among] - self.losses[other] - (self.loss[among] - self.loss[other])[:, None]
        )
        return np.asarray(np.sqrt(deviations**2 @ self.weights**2) / self.weights.sum())

    def first_good(self, among: Ints, tolerance: float) -> int:
        """The first of these candidates within ``tolerance`` standard errors of their best."""
        best = among[self.loss[among].argmin()]
        allowed = np.maximum(tolerance * self.errors(among, best), NEGLIGIBLE)
        return int(among[np.argmax(self.loss[among] - self.loss[best] <= allowed)])
