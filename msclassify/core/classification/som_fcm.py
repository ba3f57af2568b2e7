"""A self-organizing map of the features, then fuzzy c-means on its units."""

import numpy as np

from msclassify.arrays import Floats
from msclassify.core.classification.probability import ShareClassifier
from msclassify.core.forms.base import Chain, Columns
from msclassify.core.forms.linear import Axes
from msclassify.core.forms.prototypes import Neighbours, memberships, squared_distances
from msclassify.core.solvers.covariance import within_classes
from msclassify.core.solvers.prototypes import self_organizing_map
from msclassify.core.solvers.separation import fisher_order
from msclassify.estimator import Training


def fuzzy_c_means(X: Floats, centres: Floats, max_steps: int = 30) -> Floats:
    """Alternate u ~ 1 / d^2 and c = sum u^2 x / sum u^2, which never raises sum u^2 d^2."""
    for _ in range(max_steps):
        weights = memberships(squared_distances(X, centres)).T ** 2
        before, centres = centres, weights @ X / weights.sum(axis=1, keepdims=True)
        if np.abs(centres - before).max() <= 1e-3 * np.ptp(centres, axis=0).max():
            break
    return centres


class SOMFCM(ShareClassifier):
    """Fuzzy memberships of class centres among groups of like features, after Wang et al. (2003).

    A ``side`` by ``side`` map groups the features, and each group gives its mean. The ``n_units``
    groups that best separate the classes are kept. Centres start at the class means and then move
    without regard to labels, so the method suits classes that form clusters of their own.
    """

    def __init__(
        self, side: int = 6, n_units: int = 10, n_epochs: int = 20, random_state: int | None = 0
    ) -> None:
        self.side = side
        self.n_units = n_units
        self.n_epochs = n_epochs
        self.random_state = random_state

    def _learn(self, data: Training) -> Chain:
        if min(self.side, self.n_units, self.n_epochs) < 1:
            raise ValueError("side, n_units and n_epochs must be 1 or more")
        rng = np.random.default_rng(self.random_state)
        unit = self_organizing_map(data.X.T, self.side, self.n_epochs, rng)
        member = unit[:, None] == np.unique(unit)
        averages = member / member.sum(axis=0)
        averages = averages[:, fisher_order(data.X @ averages, data.y)[: self.n_units]]
        summary = data.X @ averages
        centres = fuzzy_c_means(summary, within_classes(summary, data.y)[0])
        used = np.flatnonzero(averages.any(axis=1))
        steps = Columns(used), Axes(np.zeros(len(used)), averages[used])
        return Chain(steps, Neighbours(centres, np.arange(data.k), 0))
