"""Softmax regression by Newton's method, each step solved by conjugate gradients.

The Hessian has (k p)^2 entries but a product with it costs only n k p, and on orthogonal
features few products are needed. Arrays hold rows last, so that inner loops are contiguous.
"""

import numpy as np

from msclassify.arrays import Floats, Ints
from msclassify.compiled import reduction

_MAX_STEPS = 200


def softmax_regression(X: Floats, y: Ints, k: int, penalty: float) -> tuple[Floats, Floats]:
    """Weights (features by classes) and biases of least log loss + penalty / 2 |weights|^2."""
    n, p = X.shape
    shifted = X - X[0]  # leaves constant columns exactly zero, and so unused
    offset = shifted.mean(axis=0)
    centred = shifted - offset
    # The penalty does not change under rotation, and the weights lie in the span of the rows.
    if p > n:
        squares, axes = np.linalg.eigh(centred @ centred.T)
        keep = squares > 1e-13 * squares[-1]
    else:
        axes, lengths, directions = np.linalg.svd(centred, full_matrices=False)
        squares = lengths**2
        keep = squares > 1e-24 * squares[0]
    axes, squares = axes[:, keep], squares[keep]
    basis = np.empty((len(squares) + 1, n))
    basis[:-1], basis[-1] = axes.T, n**-0.5
    coefficients = _newton(basis, y.astype(np.intp), k, np.append(penalty / squares, 0.0))
    if p > n:
        weights = centred.T @ (axes @ (coefficients[:, :-1] / squares).T)
    else:
        weights = directions[keep].T @ (coefficients[:, :-1] / lengths[keep]).T
        weights[~centred.any(axis=0)] = 0
    return weights, coefficients[:, -1] * n**-0.5 - (X[0] + offset) @ weights


@reduction
def _newton(basis: Floats, y: Ints, k: int, penalty: Floats) -> Floats:
    q, n = basis.shape
    w, trial, residual = np.zeros((k, q)), np.zeros((k, q)), np.zeros((k, q))
    probability, error, diagonal = np.zeros((k, n)), np.zeros((k, n)), np.zeros(q)
    loss = _loss(basis, y, penalty, w, probability)
    for _ in range(_MAX_STEPS):
        for r in range(k):
            for i in range(n):
                error[r, i] = probability[r, i] - (y[i] == r)
        _pull_back(basis, penalty, error, w, residual)
        # One preconditioner for all classes keeps their coefficients summing to zero.
        for j in range(q):
            diagonal[j] = penalty[j] + 1e-300
        for i in range(n):
            curvature = 0.0
            for r in range(k):
                curvature += probability[r, i] * (1 - probability[r, i]) / (k - 1)
            for j in range(q):
                diagonal[j] += curvature * basis[j, i] ** 2
        step, decrement = _solve(basis, penalty, probability, diagonal, residual)
        length, new_loss = 1.0, loss
        for _ in range(40):
            for r in range(k):
                for j in range(q):
                    trial[r, j] = w[r, j] - length * step[r, j]
            new_loss = _loss(basis, y, penalty, trial, probability)
            if new_loss <= loss * (1 + 1e-13) - 1e-4 * length * decrement:
                break
            length /= 2
        else:
            break
        w, trial, loss = trial, w, new_loss
        if decrement < 1e-9 * loss or loss < 1e-9:
            break
    return w


@reduction
def _solve(
    basis: Floats, penalty: Floats, probability: Floats, diagonal: Floats, residual: Floats
) -> tuple[Floats, float]:
    """Roughly H^-1 g for the gradient g in ``residual``, which is overwritten, and g' H^-1 g."""
    (k, q), n = residual.shape, basis.shape[1]
    step, direction, image = np.zeros((k, q)), np.zeros((k, q)), np.zeros((k, q))
    change, mean = np.zeros((k, n)), np.zeros(n)
    previous, enough, decrement = 1.0, 0.0, 0.0
    for iteration in range(2 * k * q):
        size = 0.0
        for r in range(k):
            for j in range(q):
                size += residual[r, j] ** 2 / diagonal[j]
        if iteration == 0:
            enough = size * max(min(0.02, size**0.5), 1e-4)
        if size <= enough or size < 1e-24:
            break
        for r in range(k):
            for j in range(q):
                direction[r, j] = residual[r, j] / diagonal[j] + size / previous * direction[r, j]
        # H d = basis (P * (f - sum_r P f))' + penalty d, with f the scores of d.
        _push_forward(basis, direction, change)
        for i in range(n):
            mean[i] = 0.0
        for r in range(k):
            for i in range(n):
                mean[i] += probability[r, i] * change[r, i]
        for r in range(k):
            for i in range(n):
                change[r, i] = probability[r, i] * (change[r, i] - mean[i])
        _pull_back(basis, penalty, change, direction, image)
        curvature = 0.0
        for r in range(k):
            for j in range(q):
                curvature += direction[r, j] * image[r, j]
        if curvature <= 0:
            break
        length = size / curvature
        for r in range(k):
            for j in range(q):
                step[r, j] += length * direction[r, j]
                residual[r, j] -= length * image[r, j]
        decrement += length * size
        previous = size
    return step, decrement


@reduction
def _loss(basis: Floats, y: Ints, penalty: Floats, w: Floats, probability: Floats) -> float:
    """The objective at ``w``. Fills ``probability``."""
    k, n = probability.shape
    _push_forward(basis, w, probability)
    loss = 0.0
    for i in range(n):
        top, total = probability[0, i], 0.0
        for r in range(1, k):
            top = max(top, probability[r, i])
        loss += top - probability[y[i], i]
        for r in range(k):
            probability[r, i] = np.exp(probability[r, i] - top)
            total += probability[r, i]
        for r in range(k):
            probability[r, i] /= total
        loss += np.log(total)
    for r in range(k):
        for j in range(len(penalty)):
            loss += penalty[j] * w[r, j] ** 2 / 2
    return loss


@reduction
def _push_forward(basis: Floats, w: Floats, out: Floats) -> None:
    """out = w @ basis."""
    for r in range(len(w)):
        for i in range(basis.shape[1]):
            out[r, i] = 0.0
        for j in range(len(basis)):
            factor = w[r, j]
            for i in range(basis.shape[1]):
                out[r, i] += factor * basis[j, i]


@reduction
def _pull_back(basis: Floats, penalty: Floats, rows: Floats, w: Floats, out: Floats) -> None:
    """out = rows @ basis' + penalty * w."""
    for r in range(len(w)):
        for j in range(len(basis)):
            total = penalty[j] * w[r, j]
            for i in range(basis.shape[1]):
                total += rows[r, i] * basis[j, i]
            out[r, j] = total
