"""Backward elimination for methods that work on the Gram matrix."""

from collections.abc import Callable

import numpy as np
from scipy.linalg.blas import dgemm

from msclassify.arrays import Floats, Ints
from msclassify.compiled import kernel
from msclassify.errors import InputError

#: Scores the survivors, given their values (features by samples), Gram matrix and column numbers.
Criterion = Callable[[Floats, Floats, Ints], Floats]


def eliminate(
    X: Floats, criterion: Criterion, step: float, n_features: int | None, centred: bool = True
) -> Ints:
    """All columns, best first: the reverse of the order in which they were dropped.

    Each round drops the lowest ``step`` of the survivors: a share if below 1, otherwise a count.
    One round leaves exactly ``n_features``. Of equal scores, the later column goes first.
    """
    if isinstance(step, str) or not step > 0:
        raise InputError(f"step must be a share between 0 and 1 or a count, not {step!r}")
    left = X.shape[1]
    features = np.array(X.T, dtype=np.float64, order="C")
    if centred:
        features -= X.mean(axis=0)[:, None]
    columns, order = np.arange(left), np.empty(left, dtype=np.int64)
    gram = features.T @ features
    total = fresh = gram.trace()
    while left > 1:
        scores = criterion(features[:left], gram, columns[:left])
        floor = n_features if n_features and left > n_features else 1
        count = min(max(int(step * left if step < 1 else step), 1), left - floor)
        worst = _lowest(scores, columns, count)
        dropped = features.take(worst, axis=0)
        _remove(features, columns, order, worst, left)
        left -= count
        gram = dgemm(-1, dropped.T, dropped.T, 1, gram.T, trans_b=True, overwrite_c=True).T
        total -= np.vdot(dropped, dropped)
        # Subtraction leaves the rounding errors of the larger matrix behind.
        if total < 1e-3 * fresh:
            gram = features[:left].T @ features[:left]
            total = fresh = gram.trace()
    order[0] = columns[0]
    return order


def _lowest(scores: Floats, columns: Ints, count: int) -> Ints:
    """Positions of the ``count`` lowest scores, lowest first."""
    cut = scores[scores.argmin()] if count == 1 else np.partition(scores, count - 1)[count - 1]
    low: Ints = (scores <= cut).nonzero()[0]
    return low if len(low) == 1 else low[np.lexsort((-columns[low], scores[low]))[:count]]


@kernel
def _remove(features: Floats, columns: Ints, order: Ints, worst: Ints, left: int) -> None:
    """Enter the dropped columns in ``order``, and fill their places from the end."""
    for number in range(len(worst)):
        order[left - 1 - number] = columns[worst[number]]
        columns[worst[number]] = -1
    last = left - 1
    for hole in worst:
        if hole < left - len(worst):
            while columns[last] < 0:
                last -= 1
            columns[hole] = columns[last]
            for i in range(features.shape[1]):
                features[hole, i] = features[last, i]
            last -= 1
