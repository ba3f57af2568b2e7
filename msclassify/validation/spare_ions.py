"""The ions that a panel can do without, since another of their family says the same."""

import numpy as np
from scipy.special import fdtrc

from msclassify.arrays import Ints, Mask
from msclassify.estimator import Training

CLEARLY_HELPS_P = 0.05


def worth_a_place(data: Training, family: Ints) -> Ints:
    """The columns, with only the best ion of each ``family`` and any that clearly adds to it."""
    kept, by_family = np.ones(len(family), dtype=bool), np.argsort(family, kind="stable")
    sizes = np.bincount(family)[family[by_family]]
    for size in set(sizes.tolist()) - {1}:
        ions = by_family[sizes == size].reshape(-1, size)
        kept[ions] = _taken(data, ions)
    return np.flatnonzero(kept)


def _taken(data: Training, ions: Ints) -> Mask:
    """Stepwise discriminant analysis of each row of ``ions``, by Wilks's lambda."""
    total, member = data.X.T[ions], np.eye(data.k)[data.y]
    total = total - total.mean(axis=2, keepdims=True)
    residuals = np.array([total, total - (total @ member / member.sum(axis=0)) @ member.T])
    taken, going, subjects = np.zeros(ions.shape, dtype=bool), np.arange(len(ions)), data.n_subjects
    for step in range(ions.shape[1]):
        squares = (residuals**2).sum(axis=3) + 1e-12
        wilks = np.where(taken[going], np.inf, squares[1] / squares[0])
        freedom = max(subjects - data.k - step, 1)
        ratio = np.maximum(1 / wilks.min(axis=1) - 1, 0) * freedom / (data.k - 1)
        helps = (fdtrc(data.k - 1, freedom, ratio) <= CLEARLY_HELPS_P) | (step == 0)
        going, best, residuals = going[helps], wilks.argmin(axis=1)[helps], residuals[:, helps]
        taken[going, best] = True
        if not len(going):
            break
        # The others lose what they share with the one that is taken.
        own = residuals[:, np.arange(len(going)), best, None]
        residuals -= residuals @ own.mT / (own @ own.mT + 1e-300) * own
    return taken
