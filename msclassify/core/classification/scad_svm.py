"""The SCAD-penalized SVM, which selects its own features."""

import numpy as np

from msclassify.arrays import Floats
from msclassify.core.classification.svm import SVM, MarginClassifier
from msclassify.core.forms.linear import Linear
from msclassify.core.solvers.machines import against_rest
from msclassify.core.solvers.scad import scad_steps
from msclassify.errors import InputError
from msclassify.estimator import Training

PENALTIES = (0.4, 0.2, 0.1, 0.05, 0.02)


class SCADSVM(MarginClassifier):
    """A sparse linear SVM that spares large weights, after Zhang, Ahn, Lin and Park (2006).

    A higher ``penalty`` keeps fewer features. By default it is the highest of 0.4, 0.2, 0.1, 0.05
    and 0.02 with the least balanced error over ``n_folds``, which suits standardized features;
    ``penalty_`` holds it. With several classes, each is fitted against the rest.
    """

    def __init__(
        self, penalty: float | None = None, n_folds: int = 5, random_state: int | None = 0
    ) -> None:
        self.penalty = penalty
        self.n_folds = n_folds
        self.random_state = random_state

    def _learn(self, data: Training) -> Linear:
        if self.penalty is not None and (isinstance(self.penalty, str) or not self.penalty > 0):
            raise InputError(f"penalty must be a number above 0, not {self.penalty!r}")
        self.penalty_ = self.penalty or self._cross_validated(data)
        return _fit(data, self.penalty_, _start(data))

    def _cross_validated(self, data: Training) -> float:
        cost = 1 / np.bincount(data.y)
        errors = np.zeros(len(PENALTIES))
        for train, test in data.splits(self.n_folds, np.random.default_rng(self.random_state)):
            part, truth = data.take(train), data.y[test]
            start = _start(part)
            for number, penalty in enumerate(PENALTIES):
                calls = _fit(part, penalty, start).scores(data.X[test]).argmax(axis=1)
                errors[number] += cost[truth[calls != truth]].sum()
        return PENALTIES[errors.round(9).argmin()]


def _start(data: Training) -> Floats:
    return SVM(multiclass="ova").learn(data).coef_


def _fit(data: Training, penalty: float, start: Floats) -> Linear:
    centre = data.X.mean(axis=0)
    rows = data.X - centre
    fits = [
        list(scad_steps(rows, sign, w, penalty))[-1]
        for sign, w in zip(against_rest(data.y, data.k), start, strict=True)
    ]
    weights = np.column_stack([w for w, _ in fits])
    weights[np.abs(weights) * rows.std(axis=0)[:, None] < 1e-3] = 0
    bias = np.array([b for _, b in fits]) - centre @ weights
    return Linear.binary(weights[:, 0], bias[0]) if data.k == 2 else Linear(weights, bias)
