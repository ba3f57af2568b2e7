"""Recursive feature elimination with linear SVMs."""

import numpy as np

from msclassify.arrays import Floats, Ints
from msclassify.core.classification.svm import dual_problem
from msclassify.core.selection.elimination import eliminate
from msclassify.core.solvers.least_weight import LeastWeight
from msclassify.core.solvers.machines import (
    ClassWeight,
    Dual,
    Machines,
    against_rest,
    sample_bounds,
    squared_weights,
)
from msclassify.estimator import Selector, Training


def rfe_order(X: Floats, dual: Dual, step: float, n_features: int | None) -> Ints:
    """Columns, best first, by their squared weights summed over the machines."""
    # Dropping one feature at a time barely moves a lone machine.
    lazy = LeastWeight(X) if step == 1 and len(dual.coefs) == 1 else None

    def criterion(features: Floats, gram: Floats, columns: Ints) -> Floats:
        dual.solve(gram)
        if lazy is not None:
            return lazy(dual.coefs[0], features, columns)
        return squared_weights(dual.coefs, features)

    return eliminate(X, criterion, step, n_features, dual.free_bias)


class SVMRFE(Selector):
    """Drops the features of least squared weight and refits, after Guyon et al. (2002).

    ``step`` is the share of the survivors to drop in a round or, from 1 up, their number. With
    several classes the squares are summed over the machines of ``multiclass``, after Zhou and
    Tuck (2007). That parameter and the others are as for ``SVM``.
    """

    quadratic = True

    def __init__(
        self,
        n_features: int | None = None,
        C: float = 1.0,
        step: float = 0.1,
        class_weight: ClassWeight = None,
        multiclass: str = "ovo",
        tol: float | None = None,
    ) -> None:
        self.n_features = n_features
        self.C = C
        self.step = step
        self.class_weight = class_weight
        self.multiclass = multiclass
        self.tol = tol

    def _rank(self, data: Training) -> Ints:
        bounds = sample_bounds(data.y, data.classes, self.C, self.class_weight)
        dual = dual_problem(data, self.multiclass, bounds, self.tol)
        return rfe_order(data.X, dual, self.step, self.n_features)


class OVARFE(Selector):
    """A separate SVM-RFE for each class against the rest, after Ramaswamy et al. (2001).

    The classes take turns to add their next feature. ``class_orders_`` holds their own orders.
    """

    quadratic = True

    def __init__(self, n_features: int | None = None, C: float = 1.0, step: float = 0.1) -> None:
        self.n_features = n_features
        self.C = C
        self.step = step

    def _rank(self, data: Training) -> Ints:
        limits = against_rest(data.y, data.k) * sample_bounds(data.y, data.classes, self.C)
        share = self.n_features and -(-self.n_features // len(limits))
        self.class_orders_ = np.array(
            [rfe_order(data.X, Machines(row[None]), self.step, share) for row in limits]
        )
        turns = self.class_orders_.T.ravel()
        return np.asarray(turns[np.sort(np.unique(turns, return_index=True)[1])])


class MultipleSVMRFE(Selector):
    """SVM-RFE that favours weights which are steady over subsamples, after Duan et al. (2005).

    Each round fits on the training parts of a fresh split into ``n_folds``, scales each fit's
    weights to length 1, and scores a feature by the mean over the SD of its squared weights.
    """

    quadratic = True

    def __init__(
        self,
        n_features: int | None = None,
        C: float = 1.0,
        step: float = 0.1,
        n_folds: int = 10,
        random_state: int | None = 0,
    ) -> None:
        self.n_features = n_features
        self.C = C
        self.step = step
        self.n_folds = n_folds
        self.random_state = random_state

    def _rank(self, data: Training) -> Ints:
        rng = np.random.default_rng(self.random_state)
        limits = against_rest(data.y, data.k) * sample_bounds(data.y, data.classes, self.C)

        def steadiness(features: Floats, gram: Floats, columns: Ints) -> Floats:
            parts = [train for train, _ in data.splits(self.n_folds, rng)]
            # A cohort too small to split leaves the squared weights alone to decide.
            parts = parts if len(parts) > 1 else [np.arange(len(gram))] * 2
            kept = np.array([np.bincount(part, minlength=len(gram)) for part in parts])
            machines = Machines((kept[:, None] * limits).reshape(-1, len(gram)))
            machines.solve(gram)
            squares = (machines.coefs @ features.T) ** 2
            squares = squares.reshape(len(parts), len(limits), -1).sum(axis=1)
            squares /= squares.sum(axis=1, keepdims=True) + 1e-300
            return np.asarray(squares.mean(axis=0) / (squares.std(axis=0, ddof=1) + 1e-12))

        return eliminate(data.X, steadiness, self.step, self.n_features)
