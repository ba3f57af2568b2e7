"""The fuzzy SVM."""

import numpy as np

from msclassify.arrays import Floats
from msclassify.core.classification.svm import SVM
from msclassify.core.solvers.machines import ClassWeight
from msclassify.core.solvers.membership import memberships
from msclassify.errors import InputError
from msclassify.estimator import Training


class FuzzySVM(SVM):
    """An SVM in which samples far from their class count less, after Lin and Wang (2002).

    Each sample's bound is C times its membership, kept in ``memberships_``. A ``membership`` of
    "linear" falls with the distance from the class mean, to nearly 0 for the farthest sample.
    "gaussian", after Moteghaed et al. (2018), measures that distance in the class's standard
    deviations and is gentler, which suits small classes. The rest is as for ``SVM``.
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
        membership: str = "gaussian",
    ) -> None:
        super().__init__(C, kernel, gamma, degree, coef0, class_weight, multiclass, tol)
        self.membership = membership

    def _bounds(self, data: Training) -> Floats:
        if self.membership not in ("linear", "gaussian"):
            raise InputError(f"membership must be linear or gaussian, not {self.membership!r}")
        X, y = np.require(data.X, np.float64, ["C", "W"]), np.require(data.y, np.int64, ["C", "W"])
        self.memberships_ = memberships(X, y, data.k, self.membership == "gaussian")
        return super()._bounds(data) * self.memberships_
