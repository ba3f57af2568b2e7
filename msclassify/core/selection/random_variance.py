"""The random-variance t-test, after Wright and Simon (2003)."""

import numpy as np
from scipy import optimize, special

from msclassify.arrays import Floats, Ints
from msclassify.core.selection.filters import Tested
from msclassify.core.solvers.statistics import class_moments, ratio


class RandomVarianceT(Tested):
    """A pooled t whose variances are drawn towards a distribution fitted to all the features.

    It helps with a handful of subjects a class, and wants features on one scale, such as log
    intensities that have not been standardized.
    """

    def _compare(self, X: Floats, y: Ints) -> tuple[Floats, float]:
        moments = class_moments(X, y)
        a, b = variance_prior(moments.pooled_variance, moments.df)
        df = moments.df + 2 * a
        variance = (moments.within + 2 / b) / df
        return ratio(moments.difference, np.sqrt(variance * (1 / moments.counts).sum())), df


def variance_prior(variances: Floats, df: int) -> tuple[float, float]:
    """The likeliest shape a and scale b of a gamma law for 1 / variance: a b s^2 ~ F(df, 2a)."""
    positive = variances[variances > 0]
    if not len(positive):
        return 0.0, np.inf
    unit, half = np.median(positive), df / 2
    scaled = half * positive / unit

    def loss(logs: Floats) -> tuple[float, Floats]:
        a, b = np.exp(logs)
        u = b * scaled
        spread = np.log1p(u).mean()
        by_a = a * (spread + special.digamma(a) - special.digamma(a + half))
        by_b = (half + a) * (u / (1 + u)).mean() - half
        value = (half + a) * spread + special.betaln(half, a) - half * logs[1]
        return value, np.array([by_a, by_b])

    # Where all features share one variance, a has no finite best value.
    bounds = [(-7, 9), (-40, 40)]
    a, b = np.exp(optimize.minimize(loss, np.zeros(2), jac=True, bounds=bounds, tol=1e-11).x)
    return float(a), float(b / unit)
