"""The support vector machine, and what its variants share."""

import numpy as np

from msclassify.arrays import Floats
from msclassify.core.forms.base import Scorer
from msclassify.core.forms.kernel import Expansion, Kernel, Pairwise
from msclassify.core.forms.linear import Linear
from msclassify.core.solvers.joint import Joint
from msclassify.core.solvers.machines import (
    ClassWeight,
    Dual,
    Machines,
    against_each,
    against_rest,
    sample_bounds,
)
from msclassify.errors import InputError
from msclassify.estimator import Classifier, Training

PAIRED = ("pairs", "ovo")
JOINT = ("ww", "bsvm", "cs", "llw")


def dual_problem(data: Training, multiclass: str, bounds: Floats, tol: float | None) -> Dual:
    """The problem that a multiclass strategy poses."""
    if tol is not None and not tol > 0:
        raise InputError(f"tol must be above 0, not {tol}")
    if multiclass in JOINT:
        return Joint(multiclass, data.y, data.k, bounds, tol or 1e-3)
    if multiclass in (*PAIRED, "ova"):
        signs = (against_rest if multiclass == "ova" else against_each)(data.y, data.k)
        return Machines(signs * bounds, tol or 1e-6)
    known = ", ".join((*PAIRED, "ova", *JOINT))
    raise InputError(f"multiclass must be one of {known}, not {multiclass!r}")


def linear_form(dual: Dual, rows: Floats, centre: Floats) -> Linear:
    """The weights of a problem solved on ``rows``, from which ``centre`` had been taken."""
    weights = rows.T @ dual.coefs.T
    return Linear(_columns(weights), _columns(dual.biases - centre @ weights))


def _fit(dual: Dual, X: Floats, kernel: Kernel) -> Linear | Expansion:
    if kernel.name == "linear":
        # Centring keeps the Gram matrix well conditioned.
        centre = X.sum(axis=0) * (dual.free_bias / len(X))
        rows = X - centre
        dual.solve(rows @ rows.T)
        return linear_form(dual, rows, centre)
    dual.solve(kernel(X, X))
    support = dual.coefs.any(axis=0)
    return Expansion(kernel, X[support], _columns(dual.coefs.T[support]), _columns(dual.biases))


def _columns(values: Floats) -> Floats:
    """A lone machine serves two classes, each with half of its value."""
    return values * np.array([-0.5, 0.5]) if values.shape[-1] == 1 else values


class MarginClassifier(Classifier):
    """A classifier made of machines, whose weights can be read where they are linear."""

    quadratic = True

    @property
    def coef_(self) -> Floats:
        """Weights, machines by features. A pair's machine is positive for its second class."""
        return self._machines(self._linear().weights.T)

    @property
    def intercept_(self) -> Floats:
        """The bias of each machine."""
        return self._machines(self._linear().bias)

    def _linear(self) -> Linear:
        form = self.form_.pairs if isinstance(self.form_, Pairwise) else self.form_
        if not isinstance(form, Linear):
            raise AttributeError("only a linear kernel has weights")
        return form

    def _machines(self, values: Floats) -> Floats:
        return values[1:] - values[:1] if len(self.classes_) == 2 else values


class SVM(MarginClassifier):
    """The soft-margin SVM, after Cortes and Vapnik (1995). It expects standardized features.

    Lower ``C`` for noisy labels or overlapping classes. ``kernel`` is linear, poly, rbf or
    sigmoid; ``gamma`` defaults to 1 over the features' summed variances. ``class_weight`` is
    "balanced" or a factor on C for each class named.

    ``multiclass`` is "pairs" (a machine for each pair; a class scores its worst result), "ovo"
    (the same machines vote), "ova" (each class against the rest), or one problem for all classes:
    "ww" (Weston-Watkins), "bsvm" (the same with a penalized bias), "cs" (Crammer-Singer, no bias)
    or "llw" (Lee-Lin-Wahba). ``tol`` defaults to 1e-3 for these four and 1e-6 for the others.
    """

    def __init__(
        self,
        C: float = 1.0,
        kernel: str = "linear",
        gamma: float | None = None,
        degree: int = 3,
        coef0: float = 0.0,
        class_weight: ClassWeight = None,
        multiclass: str = "pairs",
        tol: float | None = None,
    ) -> None:
        self.C = C
        self.kernel = kernel
        self.gamma = gamma
        self.degree = degree
        self.coef0 = coef0
        self.class_weight = class_weight
        self.multiclass = multiclass
        self.tol = tol

    def _bounds(self, data: Training) -> Floats:
        return sample_bounds(data.y, data.classes, self.C, self.class_weight)

    def _learn(self, data: Training) -> Scorer:
        kernel = Kernel.of(data.X, self.kernel, self.gamma, self.coef0, self.degree)
        dual = dual_problem(data, self.multiclass, self._bounds(data), self.tol)
        form = _fit(dual, data.X, kernel)
        if data.k > 2 and self.multiclass in PAIRED:
            return Pairwise(form, data.k, vote=self.multiclass == "ovo")
        return form


class CrammerSinger(SVM):
    """``SVM(multiclass="cs")`` without class weights, which can do little with no bias to move."""

    class_weight, multiclass = None, "cs"

    def __init__(
        self,
        C: float = 1.0,
        kernel: str = "linear",
        gamma: float | None = None,
        degree: int = 3,
        coef0: float = 0.0,
        tol: float | None = None,
    ) -> None:
        self.C = C
        self.kernel = kernel
        self.gamma = gamma
        self.degree = degree
        self.coef0 = coef0
        self.tol = tol
