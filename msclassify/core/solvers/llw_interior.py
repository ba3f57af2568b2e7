"""The Lee-Lin-Wahba SVM by an interior-point method, for Gram matrices of low rank.

With few features its dual is nearly flat, and coordinate ascent needs tens of thousands of sweeps.
The classes are tied only by summing to zero, so a Newton step is one small system a class.
"""

import numpy as np

from msclassify.arrays import Floats, Ints


def llw_interior(rows: Floats, y: Ints, k: int, bounds: Floats) -> tuple[Floats, Floats]:
    """Dual variables, samples by classes, and biases, for any ``rows`` with the right Gram matrix.

    Each sample and wrong class has a ``loss`` >= 0 and a ``slack`` = loss - f - 1/(k-1) >= 0, whose
    multipliers ``room`` and ``alpha`` sum to the sample's bound.
    """
    design = np.column_stack([rows, np.ones(len(y))])
    penalty = np.diag(np.append(np.ones(rows.shape[1]), 0))
    wrong = y != np.arange(k)[:, None]
    weights = np.zeros((k, design.shape[1]))
    alpha = np.tile(bounds / 2, (k, 1))
    state = np.array([alpha, alpha, np.ones_like(alpha), np.full_like(alpha, k / (k - 1))])
    alpha, room, slack, loss = state
    length = 0.0
    for _ in range(100):
        gap = (alpha * slack + room * loss)[wrong].mean() / 2
        if gap < 1e-9 * alpha[wrong].mean():
            break
        aim = gap * min(max((1 - length) ** 2, 0.02), 0.3)
        stiffness = wrong / (loss / room + slack / alpha)
        pull = aim / alpha - slack - aim / room + loss
        gradient = weights @ penalty + (wrong * alpha + stiffness * pull) @ design
        try:
            inverse = np.linalg.inv(penalty + (design.T * stiffness[:, None]) @ design)
            free = (inverse @ gradient[..., None])[..., 0]
            step = inverse @ np.linalg.solve(inverse.sum(axis=0), (free - weights).sum(axis=0))
        except np.linalg.LinAlgError:  # The arithmetic can get no closer.
            break
        step -= free
        d_alpha = stiffness * (step @ design.T + pull)
        d_slack = (aim - slack * d_alpha) / alpha - slack
        d_loss = (aim + loss * d_alpha) / room - loss
        change = wrong * np.array([d_alpha, -d_alpha, d_slack, d_loss])
        length = 1 / max(1, -(change / state).min() / 0.99)
        state += length * change
        weights += length * step
    return np.ascontiguousarray((wrong * alpha).T), weights[:, -1].copy()
