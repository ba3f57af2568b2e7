"""Ridge regression as a classifier."""

import numpy as np

from msclassify.arrays import means_by
from msclassify.core.forms.base import Chain, Scorer
from msclassify.core.forms.blend import Folded
from msclassify.core.forms.damping import Damping
from msclassify.core.forms.linear import Linear
from msclassify.core.solvers.ridge import PENALTIES, ridge
from msclassify.estimator import Classifier, Training

_MOST_SOLVED = 2000
"""Time grows with the cube of the rows or of the features, whichever are fewer."""


class Ridge(Classifier):
    """Least squares on class indicators, with equal classes and a penalty chosen by leave-one-out.

    It needs standardized features, and suits many weak ones. ``folded`` adds each feature's
    distance from 0, so that a marker may rise in some cases and fall in others.
    """

    def __init__(self, folded: bool = False) -> None:
        self.folded = folded

    def _learn(self, data: Training) -> Scorer:
        return ridge_form(data, self.folded)


def ridge_form(
    data: Training,
    folded: bool,
    penalties: tuple[float, ...] = PENALTIES,
    damping: Damping | None = None,
) -> Scorer:
    """With the best of these ``penalties``. A ``damping`` ends up in the weights."""
    data = data.thinned(_MOST_SOLVED) if data.X.shape[1] > _MOST_SOLVED else data
    X, y = Folded().apply(data.X) if folded else data.X, data.y
    # Leaving one replicate out would make any penalty look needless.
    if data.groups is not None:
        unit = data.groups * data.k + y
        X, y = means_by(X, unit), np.unique(unit) % data.k
    weights, bias = ridge(X if damping is None else damping.apply(X), y, penalties)
    linear = Linear(weights if damping is None else damping.apply(weights.T).T, bias)
    return Chain((Folded(),), linear) if folded else linear
