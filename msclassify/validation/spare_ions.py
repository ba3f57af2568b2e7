"""The ions that a panel can do without, since another of their family says the same."""

import numpy as np
from scipy.special import fdtrc

from msclassify.arrays import Floats, Ints
from msclassify.estimator import Training

CLEARLY_HELPS_P = 0.05


def worth_a_place(data: Training, family: Ints) -> Ints:
    """The columns, with only the best ion of each ``family`` and any that clearly adds to it."""
    kept, member = np.ones(len(family), dtype=bool), np.eye(data.k)[data.y]
    subjects = data.n_subjects
    for code in np.flatnonzero(np.bincount(family) > 1):
        waiting = np.flatnonzero(family == code)
        total = data.X[:, waiting] - data.X[:, waiting].mean(axis=0)
        within = total - member @ (member.T @ total / member.sum(axis=0)[:, None])
        # Stepwise discriminant analysis: Wilks's lambda of each ion, given those that are taken.
        for taken in range(len(waiting)):
            wilks = ((within**2).sum(axis=0) + 1e-12) / ((total**2).sum(axis=0) + 1e-12)
            best, freedom = int(wilks.argmin()), max(subjects - data.k - taken, 1)
            ratio = max(1 / wilks[best] - 1, 0) * freedom / (data.k - 1)
            if taken and fdtrc(data.k - 1, freedom, ratio) > CLEARLY_HELPS_P:
                kept[waiting] = False
                break
            waiting, total, within = (
                np.delete(waiting, best),
                _beyond(total, best),
                _beyond(within, best),
            )
    return np.flatnonzero(kept)


def _beyond(X: Floats, column: int) -> Floats:
    """The other columns, less what they share with this one."""
    own, rest = X[:, column], np.delete(X, column, axis=1)
    return np.asarray(rest - np.outer(own, own @ rest / (own @ own + 1e-300)))
