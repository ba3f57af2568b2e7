"""Training a network to reproduce its input through a few hidden units."""

import numpy as np
from scipy.optimize import minimize

from msclassify.arrays import Floats


def reconstruction_loss(
    theta: Floats, X: Floats, decay: float, linear: bool
) -> tuple[float, Floats]:
    """Half the mean of |tanh(x E) D' - x|^2 plus decay, and its gradient. ``theta`` holds E, D."""
    encoder, decoder = theta.reshape(2, X.shape[1], -1)
    code = X @ encoder if linear else np.tanh(X @ encoder)
    errors = code @ decoder.T - X
    back = errors @ decoder if linear else errors @ decoder * (1 - code**2)
    gradient = np.concatenate([X.T @ back, errors.T @ code]).ravel() / len(X) + decay * theta
    return float(np.vdot(errors, errors) / len(X) + decay * theta @ theta) / 2, gradient


def autoencode(
    X: Floats, n_hidden: int, decay: float, linear: bool, max_steps: int, rng: np.random.Generator
) -> Floats:
    """The encoder and the decoder of centred rows, each features by units."""
    # Training barely moves weights along weak directions, so they must start near 0.
    start = rng.normal(scale=1e-3, size=2 * X.shape[1] * n_hidden)
    options = {"maxiter": max_steps}
    result = minimize(
        reconstruction_loss, start, (X, decay, linear), "L-BFGS-B", jac=True, options=options
    )
    return np.asarray(result.x.reshape(2, X.shape[1], n_hidden))
