"""ROC curves whose area is the AUC that is reported."""

import numpy as np

from msclassify.arrays import Floats, Ints
from msclassify.validation.design import StudyDesign, codes
from msclassify.validation.held_out import HeldOut

FALSE_RATES = np.linspace(0, 1, 501)


def roc_curve(held: HeldOut, design: StudyDesign, label: int) -> Floats | None:
    """Sensitivity for a class against the rest at each of ``FALSE_RATES``; None without pairs.

    As for the AUC, subjects are compared only where one model scored them, and within batches if
    the design asks for it. The curves of these strata are averaged with the AUC's weights.
    """
    batch = design.batch[held.row] * design.stratified
    for split in (held.fold, held.repeat):
        curve = _averaged(held, design, label, split * (batch.max() + 1) + batch)
        if curve is not None:
            return curve
    return None


def _averaged(held: HeldOut, design: StudyDesign, label: int, stratum: Ints) -> Floats | None:
    case, weight = design.y[held.row] == label, design.share[held.row]
    curve, total, order = np.zeros(len(FALSE_RATES)), 0.0, np.argsort(stratum)
    for rows in np.split(order, np.flatnonzero(np.diff(stratum[order])) + 1):
        if case[rows].all() or not case[rows].any():
            continue
        rank = 1 + codes(-held.probabilities[rows, label])
        hits, false = (
            np.bincount(rank, weight[rows] * side).cumsum() for side in (case[rows], ~case[rows])
        )
        importance = hits[-1] * false[-1] / (hits[-1] + false[-1])
        curve += importance * np.interp(FALSE_RATES, false / false[-1], hits / hits[-1])
        total += importance
    return curve / total if total else None
