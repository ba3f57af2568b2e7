"""Training a network of one tanh layer and softmax outputs.

Inputs and hidden units each end in a constant 1, so the last row of a weight matrix is its bias.
Both solvers minimize a loss summed over rows, plus ``decay`` / 2 times the squared weights.
"""

from collections.abc import Callable
from contextlib import suppress

import numpy as np
from scipy.linalg import solve
from scipy.optimize import minimize

from msclassify.arrays import Floats

#: Sees the parameters after each step, and may raise StopIteration.
Monitor = Callable[[Floats], None]


class Objective:
    """The losses of a network on fixed rows, as functions of one vector of parameters."""

    def __init__(self, X: Floats, targets: Floats, n_hidden: int, decay: float) -> None:
        self.inputs = np.column_stack([X, np.ones(len(X))])
        self.targets = targets
        self.n_hidden = n_hidden
        self.cut = self.inputs.shape[1] * n_hidden
        self.decay = np.full(self.cut + (n_hidden + 1) * targets.shape[1], float(decay))
        for layer in self.layers(self.decay):
            layer[-1] = 0

    def layers(self, theta: Floats) -> tuple[Floats, Floats]:
        """The hidden and the output layer's weights, as views of ``theta``."""
        return (
            theta[: self.cut].reshape(-1, self.n_hidden),
            theta[self.cut :].reshape(self.n_hidden + 1, -1),
        )

    def start(self, rng: np.random.Generator) -> Floats:
        """Random weights that leave the hidden units unsaturated."""
        theta = rng.normal(size=len(self.decay))
        first, second = self.layers(theta)
        first[:-1] /= np.sqrt((self.inputs**2).sum(axis=1).mean())
        first[-1] /= 2
        second /= np.sqrt(self.n_hidden)
        return theta

    def forward(self, theta: Floats) -> tuple[Floats, Floats]:
        """The hidden units' values and the classes' log probabilities."""
        first, second = self.layers(theta)
        hidden = np.tanh(self.inputs @ first)
        scores = hidden @ second[:-1] + second[-1]
        return hidden, scores - np.logaddexp.reduce(scores, axis=1, keepdims=True)

    def cross_entropy(self, theta: Floats) -> tuple[float, Floats]:
        """The penalized cross-entropy and its gradient."""
        hidden, logs = self.forward(theta)
        errors = np.exp(logs) - self.targets
        gradient = self.decay * theta
        loss = gradient @ theta / 2 - np.vdot(self.targets, logs)
        first, second = self.layers(gradient)
        first += self.inputs.T @ (errors @ self.layers(theta)[1][:-1].T * (1 - hidden**2))
        second[:-1] += hidden.T @ errors
        second[-1] += errors.sum(axis=0)
        return float(loss), gradient

    def squared_error(self, theta: Floats) -> tuple[float, Floats]:
        """The penalized squared error of the probabilities, and the residuals."""
        residuals = (np.exp(self.forward(theta)[1]) - self.targets).ravel()
        return float(residuals @ residuals + self.decay @ theta**2 / 2), residuals

    def jacobian(self, theta: Floats) -> Floats:
        """The derivatives of those residuals by the parameters."""
        hidden, logs = self.forward(theta)
        by_score, by_unit = slopes(hidden, np.exp(logs), self.layers(theta)[1][:-1])
        units = np.column_stack([hidden, np.ones(len(hidden))])
        first = self.inputs[:, None, :, None] * by_unit[:, :, None, :]
        second = units[:, None, :, None] * by_score[:, :, None, :]
        return np.hstack([first.reshape(logs.size, -1), second.reshape(logs.size, -1)])


def slopes(hidden: Floats, probabilities: Floats, output_weights: Floats) -> tuple[Floats, Floats]:
    """Each row's and class's probability derived by the scores, and by the units' net inputs."""
    identity = np.eye(probabilities.shape[1])
    by_score = probabilities[:, :, None] * (identity - probabilities[:, None, :])
    return by_score, by_score @ output_weights.T * (1 - hidden**2)[:, None, :]


def lbfgs(objective: Objective, theta: Floats, max_steps: int, monitor: Monitor | None) -> Floats:
    """Minimize the cross-entropy."""
    options = {"maxiter": max_steps, "ftol": 1e-6}
    result = minimize(
        objective.cross_entropy,
        theta,
        jac=True,
        method="L-BFGS-B",
        callback=monitor,
        options=options,
    )
    return np.asarray(result.x)


def levenberg_marquardt(
    objective: Objective, theta: Floats, max_steps: int, monitor: Monitor | None
) -> Floats:
    """Minimize the squared error by theta -= (J'J + mu I)^-1 J'e, weight decay being part of e."""
    mu = 1.0
    loss, residuals = objective.squared_error(theta)
    with suppress(StopIteration):
        for _ in range(max_steps):
            J = objective.jacobian(theta)
            curvature = J.T @ J + np.diag(objective.decay / 2)
            gradient = J.T @ residuals + objective.decay * theta / 2
            while True:
                trial = theta - solve(curvature + mu * np.eye(len(theta)), gradient, assume_a="pos")
                trial_loss, residuals = objective.squared_error(trial)
                if trial_loss < loss:
                    break
                mu *= 10
                if mu > 1e10:
                    return theta
            theta, loss, mu = trial, trial_loss, max(mu / 10, 1e-7)
            if monitor is not None:
                monitor(theta)
            if np.abs(gradient).max() < 1e-3:
                break
    return theta
