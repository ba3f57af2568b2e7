"""The support vector machine, and what its variants share."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from msclassify.arrays import Floats
from msclassify.errors import InputError
from msclassify.estimator import Classifier, Training
from msclassify.forms.base import Scorer
from msclassify.forms.kernel import Expansion, Kernel, Pairwise
from msclassify.forms.linear import Linear
from msclassify.solvers.machines import Dual, Machines, against_each, against_rest

ClassWeight = str | Mapping[Any, float] | None


def sample_bounds(data: Training, C: float, class_weight: ClassWeight = None) -> Floats:
    """C for each row, times the weight of its class."""
    if isinstance(C, str) or not 0 < C < np.inf:
        raise InputError(f"C must be a number above 0, not {C!r}")
    if class_weight is None:
        return np.full(len(data.y), float(C))
    if class_weight == "balanced":
        return np.asarray((C * len(data.y) / data.k / np.bincount(data.y))[data.y])
    if not isinstance(class_weight, Mapping):
        raise InputError(f"class_weight must be 'balanced' or a table, not {class_weight!r}")
    # Keys of a TOML table are text, whatever the labels are.
    names = [str(label) for label in data.classes]
    given = {str(label): weight for label, weight in class_weight.items()}
    if not all(name in names and weight > 0 for name, weight in given.items()):
        raise InputError(f"class_weight needs weights above 0 for classes among {', '.join(names)}")
    return C * np.array([given.get(name, 1.0) for name in names], dtype=np.float64)[data.y]


def signs(data: Training, multiclass: str) -> Floats:
    """The labels of each binary machine under a multiclass strategy."""
    if multiclass not in ("pairs", "ovo", "ova"):
        raise InputError(f"multiclass must be pairs, ovo or ova, not {multiclass!r}")
    return (against_rest if multiclass == "ova" else against_each)(data.y, data.k)


def fit_dual(dual: Dual, X: Floats, kernel: Kernel, centred: bool = True) -> Linear | Expansion:
    """Solve on the rows ``X``. One machine gives two columns of scores, and others one each.

    Centring keeps a linear Gram matrix well conditioned, but needs a problem with a free bias.
    """
    if kernel.name == "linear":
        centre = X.sum(axis=0) / len(X) if centred else np.zeros(X.shape[1])
        rows = X - centre
        dual.solve(rows @ rows.T)
        weights = rows.T @ dual.coefs.T
        return Linear(_columns(weights), _columns(dual.biases - centre @ weights))
    dual.solve(kernel(X, X))
    support = dual.coefs.any(axis=0)
    return Expansion(kernel, X[support], _columns(dual.coefs.T[support]), _columns(dual.biases))


def _columns(values: Floats) -> Floats:
    return values * np.array([-0.5, 0.5]) if values.shape[-1] == 1 else values


class MarginClassifier(Classifier):
    """A classifier made of machines, whose weights can be read where they are linear."""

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
    (the same machines vote) or "ova" (each class against the rest).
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
    ) -> None:
        self.C = C
        self.kernel = kernel
        self.gamma = gamma
        self.degree = degree
        self.coef0 = coef0
        self.class_weight = class_weight
        self.multiclass = multiclass

    def _bounds(self, data: Training) -> Floats:
        return sample_bounds(data, self.C, self.class_weight)

    def _learn(self, data: Training) -> Scorer:
        kernel = Kernel.of(data.X, self.kernel, self.gamma, self.coef0, self.degree)
        machines = Machines(signs(data, self.multiclass) * self._bounds(data))
        form = fit_dual(machines, data.X, kernel)
        if data.k == 2 or self.multiclass == "ova":
            return form
        return Pairwise(form, data.k, vote=self.multiclass == "ovo")
