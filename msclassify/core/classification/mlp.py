"""The multilayer perceptron."""

import numpy as np

from msclassify.arrays import Floats
from msclassify.core.classification.probability import SoftmaxClassifier
from msclassify.core.forms.base import Chain, Scorer
from msclassify.core.forms.linear import Linear
from msclassify.core.forms.network import TanhLayer
from msclassify.core.solvers.network import Objective, lbfgs, levenberg_marquardt
from msclassify.core.solvers.principal import principal_axes
from msclassify.estimator import Training

_SOLVERS = {"lbfgs": lbfgs, "levenberg-marquardt": levenberg_marquardt}
_PATIENCE = 6


class _EarlyStop:
    """Keeps the parameters of least loss on held-out rows, and stops when none better come."""

    def __init__(self, held_out: Objective, theta: Floats) -> None:
        self.held_out = held_out
        self.best, self.loss, self.waited = theta, np.inf, 0

    def __call__(self, theta: Floats) -> None:
        loss = self.held_out.cross_entropy(theta)[0]
        self.waited += 1
        if loss < self.loss:
            self.best, self.loss, self.waited = theta.copy(), loss, 0
        elif self.waited >= _PATIENCE:
            raise StopIteration


class MLP(SoftmaxClassifier):
    """A network of ``n_hidden`` tanh units and softmax outputs, for standardized features.

    ``weight_decay`` / 2 times the squared weights is added to the loss summed over rows; raise it
    for a smoother boundary. ``early_stopping`` sets a fifth of the subjects aside and keeps the
    weights that suit them best, which small studies can seldom afford. The ``solver`` "lbfgs"
    minimizes cross-entropy, and "levenberg-marquardt" squared error, in fewer but dearer steps.
    """

    def __init__(
        self,
        n_hidden: int = 10,
        weight_decay: float = 0.5,
        early_stopping: bool = False,
        solver: str = "lbfgs",
        max_steps: int = 50,
        random_state: int | None = 0,
    ) -> None:
        self.n_hidden = n_hidden
        self.weight_decay = weight_decay
        self.early_stopping = early_stopping
        self.solver = solver
        self.max_steps = max_steps
        self.random_state = random_state

    def _learn(self, data: Training) -> Scorer:
        hidden, output = self.layers(data, np.random.default_rng(self.random_state))
        return Chain((hidden,), output)

    def layers(self, data: Training, rng: np.random.Generator) -> tuple[TanhLayer, Linear]:
        """Train one network from a random start."""
        if self.solver not in _SOLVERS:
            raise ValueError(f"solver must be one of {', '.join(_SOLVERS)}, not {self.solver!r}")
        if self.n_hidden < 1 or self.max_steps < 1 or self.weight_decay < 0:
            raise ValueError("n_hidden and max_steps must be 1 or more, and weight_decay 0 or more")
        centre = data.X.mean(axis=0)
        X, targets = data.X - centre, np.eye(data.k)[data.y]
        # Decay removes any weight outside the span of the rows, so wide data is fitted within it.
        basis = principal_axes(X)[1] if X.shape[1] > len(X) else np.eye(X.shape[1])
        X = X @ basis
        split = next(data.splits(5, rng), None) if self.early_stopping else None
        rows = slice(None) if split is None else split[0]
        objective = Objective(X[rows], targets[rows], self.n_hidden, self.weight_decay)
        theta, stop = objective.start(rng), None
        if split is not None:
            stop = _EarlyStop(Objective(X[split[1]], targets[split[1]], self.n_hidden, 0), theta)
        theta = _SOLVERS[self.solver](objective, theta, self.max_steps, stop)
        first, second = objective.layers(theta if stop is None else stop.best)
        weights = basis @ first[:-1]
        return TanhLayer(weights, first[-1] - centre @ weights), Linear(second[:-1], second[-1])
