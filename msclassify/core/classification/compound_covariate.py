"""The compound covariate predictor."""

import numpy as np
from scipy.special import stdtrit

from msclassify.arrays import Floats, Ints
from msclassify.core.forms.linear import Linear
from msclassify.core.solvers.statistics import class_moments, pooled_t
from msclassify.estimator import Classifier, Training


class CompoundCovariate(Classifier):
    """Compares sum t_j x_j with the midpoint of its class means, after Radmacher et al. (2002).

    The sum runs over features whose pooled t has a two-sided P below ``alpha``, or else the best
    one. After a selector, ``alpha=1`` keeps all that it chose. Terms grow with a feature's scale,
    so use logarithms. More than two classes each stand against the rest.
    """

    def __init__(self, alpha: float = 0.001) -> None:
        self.alpha = alpha

    def _learn(self, data: Training) -> Linear:
        if not 0 < self.alpha <= 1:
            raise ValueError(f"alpha must be above 0 and at most 1, not {self.alpha}")
        if data.k == 2:
            return Linear.binary(*self._covariate(data.X, data.y))
        sides = ((data.y == r).astype(np.intp) for r in range(data.k))
        weights, bias = zip(*(self._covariate(data.X, side) for side in sides), strict=True)
        return Linear(np.column_stack(weights), np.array(bias))

    def _covariate(self, X: Floats, y: Ints) -> tuple[Floats, float]:
        """Scaled so that the class means score -1 and 1, which makes classes comparable."""
        moments = class_moments(X, y)
        t = pooled_t(moments)
        kept = np.abs(t) > -stdtrit(moments.df, self.alpha / 2)
        kept[np.abs(t).argmax()] = True
        w = t * kept
        w /= w @ moments.difference / 2 or 1
        return w, -float(w @ moments.means.mean(axis=0))
