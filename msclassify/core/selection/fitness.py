"""The fitness of feature subsets. A search maximizes it, so it is no estimate of accuracy."""

from collections.abc import Callable

import numpy as np

from msclassify.arrays import Floats, Ints, Mask
from msclassify.core.solvers.held_out_svm import HeldOutSVM
from msclassify.core.solvers.judges import neighbours_agree, network_scores
from msclassify.estimator import Training

#: Gives a subset, as a mask of the candidate features, a fitness from 0 to 1.
Judge = Callable[[Mask], float]

_EPOCHS = 15


class Fitness:
    """Asks ``judge`` once about each subset. The lower sum of ``costs`` settles a tie."""

    def __init__(self, judge: Judge, costs: Floats) -> None:
        self._judge = judge
        self._costs = 1e-7 * costs / costs.sum()
        self._known: dict[bytes, float] = {}

    def __call__(self, subset: Mask) -> float:
        key = np.packbits(subset).tobytes()
        if key not in self._known:
            self._known[key] = self._judge(subset)
        return self._known[key]

    def merits(self, subsets: Mask) -> Floats:
        """Positive values in the order of the rows' fitness, with ties settled."""
        values = np.array([self(subset) for subset in subsets])
        return np.asarray(values + 2e-7 - subsets @ self._costs)


def subjects(data: Training) -> Ints:
    """Each row's subject, as the compiled judges take it."""
    return np.array(np.arange(len(data.y)) if data.groups is None else data.groups, dtype=np.int64)


def svm_judge(data: Training, n_folds: int, rng: np.random.Generator) -> Judge:
    """The share of rows that a linear SVM with C = 1 gets right in folds that stay fixed."""
    svm = HeldOutSVM(data.y, data.k, data.splits(n_folds, rng))

    def judge(subset: Mask) -> float:
        rows = data.X[:, subset]
        return svm.share_right(rows @ rows.T)

    return judge


def neighbour_judge(data: Training, n_neighbours: int) -> Judge:
    """The share of rows whose nearest neighbours all have their class."""
    columns, y, subject = np.ascontiguousarray(data.X.T), data.y.astype(np.int64), subjects(data)
    return lambda subset: neighbours_agree(columns[subset], y, subject, n_neighbours) / len(y)


def network_judge(data: Training, n_folds: int, n_hidden: int, rng: np.random.Generator) -> Judge:
    """The share of rows that a briefly trained network gets right in folds that stay fixed."""
    y, scores = data.y.astype(np.int64), np.empty((len(data.y), data.k))
    folds = [(np.isin(np.arange(len(y)), train), test) for train, test in data.splits(n_folds, rng)]
    tested = sum(len(test) for _, test in folds)
    start = rng.normal(scale=0.2, size=(n_hidden + 1, data.X.shape[1] + 1 + data.k))

    def judge(subset: Mask) -> float:
        X, right = np.ascontiguousarray(data.X[:, subset]), 0
        for training, test in folds:
            theta = start[:, -(X.shape[1] + 1 + data.k) :].copy()
            network_scores(X, y, training, theta, _EPOCHS, scores)
            right += int((scores[test].argmax(axis=1) == y[test]).sum())
        return right / max(tested, 1)

    return judge
