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
class Combined:
    """One chain's candidates: their held-out ``scores``, and how to make them of what it fits.

    ``ridge_losses`` are each sample's under a ridge on all features, if the chain fits one.
    """

    scores: Floats
    assemble: Callable[[list[Scorer]], list[Scorer]] = list
    ridge_losses: Floats | None = None


@dataclass(frozen=True, eq=False)
class Trial:
    """For each candidate, which is a chain at a panel size; and for each of the ``chains``."""

    scores: Floats
    calibrations: list[Calibration]
    losses: Floats
    weights: Floats
    chains: list[Combined]

    @cached_property
    def loss(self) -> Floats:
        """Mean log loss, with classes weighted equally."""
        return np.asarray(self.losses @ self.weights / self.weights.sum())

    @property
    def information(self) -> Floats:
        """The share of the uncertainty about the class that each candidate removes."""
        return np.asarray(1 - self.loss / np.log(self.scores.shape[2]))

    def leads(self, among: Ints, losses: Floats) -> tuple[Floats, Floats]:
        """How far these candidates' mean losses lie below that of ``losses``; and the errors."""
        weights, lead = self.weights / self.weights.sum(), losses - self.losses[among]
        mean = lead @ weights
        return mean, np.sqrt((lead - mean[:, None]) ** 2 @ weights**2)

    def first_good(self, among: Ints, tolerance: float) -> int:
        """The first of these candidates within ``tolerance`` standard errors of their best."""
        lead, error = self.leads(among, self.losses[among[self.loss[among].argmin()]])
        return int(among[np.argmax(-lead <= np.maximum(tolerance * error, NEGLIGIBLE))])
