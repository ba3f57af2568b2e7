"""Ranking by the response of networks to each feature."""

import numpy as np

from msclassify.arrays import Floats, Ints
from msclassify.core.classification.mlp import MLP
from msclassify.core.forms.linear import Linear
from msclassify.core.forms.network import TanhLayer
from msclassify.core.forms.rule import softmax
from msclassify.core.solvers.network import slopes
from msclassify.core.solvers.principal import principal_axes
from msclassify.estimator import Selector, Training


def sensitivity(components: Floats, loadings: Floats, hidden: TanhLayer, output: Linear) -> Floats:
    """The mean of |d probability / d x_j| over rows and classes, for components = x @ loadings."""
    units = hidden.apply(components)
    by_unit = slopes(units, softmax(output.scores(units)), output.weights)[1]
    through = (loadings @ hidden.weights).T
    total = sum(np.abs(one_class @ through).mean(axis=0) for one_class in by_unit.swapaxes(0, 1))
    return np.asarray(total / by_unit.shape[1])


class ANNSensitivity(Selector):
    """Ranks by how far small changes move the outputs of networks on principal components.

    After Khan et al. (2001). Each of ``n_networks`` learns from two thirds of the subjects; more of
    them steady the ranking. The classes must show in the first ``n_components``. Fitting sets
    ``scores_``.
    """

    def __init__(
        self,
        n_features: int | None = None,
        n_components: int = 10,
        n_networks: int = 25,
        random_state: int | None = 0,
    ) -> None:
        self.n_features = n_features
        self.n_components = n_components
        self.n_networks = n_networks
        self.random_state = random_state

    def _rank(self, data: Training) -> Ints:
        if self.n_networks < 1:
            raise ValueError(f"n_networks must be 1 or more, not {self.n_networks}")
        centred = data.X - data.X.mean(axis=0)
        singular, axes = principal_axes(centred, self.n_components)
        # One factor for all components: weight decay then means the same in any units.
        loadings = axes / np.sqrt((singular**2).mean() / len(centred))
        reduced = data.with_features(centred @ loadings)
        rng = np.random.default_rng(self.random_state)
        parts: list[Training] = []
        while len(parts) < self.n_networks:
            parts += [reduced.take(train) for train, _ in data.splits(3, rng)] or [reduced]
        networks = (MLP().layers(part, rng) for part in parts[: self.n_networks])
        self.scores_ = np.mean([sensitivity(reduced.X, loadings, *net) for net in networks], axis=0)
        return np.argsort(-self.scores_, kind="stable")
