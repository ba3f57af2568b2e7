"""The hinge loss with a SCAD penalty, as a series of weighted L1 linear programs."""

from collections.abc import Iterator

import numpy as np
from scipy.optimize import linprog

from msclassify.arrays import Floats
from msclassify.errors import InputError

A = 3.7


def scad_steps(X: Floats, sign: Floats, w: Floats, lam: float) -> Iterator[tuple[Floats, float]]:
    """Successive (w, b) from the start ``w``, none with a higher objective than the one before.

    Each step replaces the concave penalty by its tangent at the last weights.
    """
    slopes = np.full(len(w), -1.0)
    for _ in range(50):
        earlier, slopes = slopes, np.clip((A * lam - np.abs(w)) / (A - 1), 0, lam)
        if (slopes == earlier).all():
            return
        new, b = weighted_l1_svm(X, sign, slopes, w)
        yield new, b
        if np.abs(new - w).max() < 1e-4:
            return
        w = new


def weighted_l1_svm(X: Floats, sign: Floats, cost: Floats, guess: Floats) -> tuple[Floats, float]:
    """Minimize the mean hinge loss + cost . |w|.

    A solution has at most n weights, so the program starts from the largest of ``guess`` and
    takes in other features only while their constraints in the dual are violated.
    """
    n, p = X.shape
    signed = X.T * sign
    active = np.argsort(-np.abs(guess), kind="stable")[:n]
    while True:
        dual = linprog(
            -np.ones(n),
            A_ub=np.vstack([signed[active], -signed[active]]),
            b_ub=np.tile(cost[active], 2),
            A_eq=sign[None],
            b_eq=[0],
            bounds=(0, 1 / n),
            options={"presolve": False},
        )
        if not dual.success:
            raise InputError("scad-svm found no solution", "standardize the features")
        excess = np.abs(signed @ dual.x) - cost
        excess[active] = 0
        if excess.max() < 1e-7:
            break
        entering = np.argsort(-excess, kind="stable")[:n]
        active = np.concatenate([active, entering[excess[entering] > 0]])
    w = np.zeros(p)
    above, below = dual.ineqlin.marginals.reshape(2, -1)
    w[active] = below - above
    return w, -float(dual.eqlin.marginals[0])
