"""Ridge regression on class indicators, with its penalty chosen by exact leave-one-out."""

import numpy as np

from msclassify.arrays import Floats, Ints

PENALTIES = (0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0)
"""In units of the mean eigenvalue, so that they mean the same at any size and scale."""
_TEMPERATURES = np.geomspace(0.1, 20, 10)


def ridge(X: Floats, y: Ints, penalties: tuple[float, ...] = PENALTIES) -> tuple[Floats, Floats]:
    """Weights (features by classes) and biases. Every class weighs the same.

    With U the left singular vectors and e the squared singular values, a row's leverage is
    h = sum of U² e / (e + penalty), and its leave-one-out fit is (fit - h target) / (1 - h).
    """
    k = y.max() + 1
    weight = 1 / (k * np.bincount(y)[y])
    target, root, centre = np.eye(k)[y] - 1 / k, np.sqrt(weight)[:, None], weight @ X
    Z = (X - centre) * root
    narrow = Z.shape[1] < len(Z)
    e, vectors = np.linalg.eigh(Z.T @ Z if narrow else Z @ Z.T)
    kept = e > 1e-9 * max(e.max(), 1e-12)
    if not kept.any():
        return np.zeros((X.shape[1], k)), np.zeros(k)
    e = e[kept]
    U = Z @ vectors[:, kept] / np.sqrt(e) if narrow else vectors[:, kept]
    along, tried = U.T @ (target * root), e.mean() * np.array(penalties)
    penalty = tried[0]
    if len(tried) > 1:
        shrunk = e / (e + tried[:, None])
        leverage = np.minimum(shrunk @ (U**2).T + weight, 1 - 1e-9)[:, :, None]
        fits = U @ (shrunk[:, :, None] * along) / root
        penalty = tried[_losses((fits - leverage * target) / (1 - leverage), y, weight).argmin()]
    weights = Z.T @ (U @ (along / (e + penalty)[:, None]))
    return weights, -centre @ weights


def _losses(scores: Floats, y: Ints, weight: Floats) -> Floats:
    """Each penalty's log loss at its best temperature. Squared error would punish shrinking."""
    step = -(-len(y) // 500)
    scores, y, weight = scores[:, ::step], y[::step], weight[::step]
    scores = scores - scores.max(axis=2, keepdims=True)
    scores /= scores.std(axis=(1, 2), keepdims=True) + 1e-12
    # Softened targets, as in Platt's scaling, keep the temperature finite where classes separate.
    doubt = 1 / (len(y) / 2 + 2)
    own = (1 - doubt) * scores[:, np.arange(len(y)), y] + doubt * scores.mean(axis=2)
    tempered = _TEMPERATURES[:, None, None, None] * np.ascontiguousarray(
        scores.mT, dtype=np.float32
    )
    losses = (
        np.log(np.exp(tempered, dtype=np.float32).sum(axis=2)) - _TEMPERATURES[:, None, None] * own
    )
    return np.asarray((losses @ weight).min(axis=0))
