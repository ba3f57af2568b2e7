"""Moderated t and F (Smyth 2004): each feature's variance borrows from those of all the others."""

from dataclasses import dataclass

import numpy as np
from scipy import stats
from scipy.linalg import orth
from scipy.optimize import brentq
from scipy.special import digamma, polygamma

from msclassify.arrays import Floats, Mask

_ROUNDING = 1e-9
"""A residual of this share of the values' size is what arithmetic leaves of an exact fit."""
_LEAST_FOR_A_LINE = 10


def without(nuisance: Floats, values: Floats) -> Floats:
    """What the columns of ``nuisance`` leave unexplained of each column of ``values``."""
    basis = orth(nuisance, rcond=_ROUNDING)
    return np.asarray(values - basis @ (basis.T @ values))


def rank(*blocks: Floats) -> int:
    """The number of independent columns in the blocks, side by side."""
    return int(orth(np.column_stack(blocks), rcond=_ROUNDING).shape[1])


@dataclass(frozen=True, eq=False)
class ModeratedFit:
    """``effects`` are tested columns by features, and ``unscaled`` is their covariance over that of
    one value. ``variance`` is each feature's, after the prior has had its say.

    The residuals have ``residual_df`` degrees of freedom, and the prior is worth ``prior_df`` more.
    """

    effects: Floats
    unscaled: Floats
    variance: Floats
    residual_df: int
    prior_df: float
    prior_variance: Floats

    @classmethod
    def of(cls, X: Floats, tested: Floats, nuisance: Floats, covariate: Floats) -> "ModeratedFit":
        """``X`` is subjects by features. ``nuisance`` has the intercept, and may repeat itself.

        The prior variance follows each feature's ``covariate``, unless that is the same for all.
        """
        df = len(X) - rank(tested, nuisance)
        tested, values = without(nuisance, tested), without(nuisance, X)
        unscaled = np.linalg.inv(tested.T @ tested)
        effects = unscaled @ tested.T @ values
        own = ((values - tested @ effects) ** 2).sum(axis=0) / df
        exact = _ROUNDING * np.abs(X).max(axis=0)
        effects[np.abs(effects) <= exact] = 0
        # A feature without any scatter is constant or filled in, and says nothing of the others.
        prior_df, prior = _prior(own, own > exact**2, df, covariate)
        variance = _moderated(own, df, prior_df, prior)
        # Where nothing scatters, nothing tells how large an effect chance would give.
        variance[variance <= exact**2] = np.inf
        return cls(effects, unscaled, variance, df, prior_df, prior)

    @property
    def errors(self) -> Floats:
        """The standard errors of the ``effects``."""
        return np.asarray(np.sqrt(np.outer(np.diag(self.unscaled), self.variance)))

    @property
    def t_df(self) -> float:
        """No more than all features have together."""
        return min(self.residual_df + self.prior_df, self.residual_df * len(self.variance))

    def t_test(self) -> tuple[Floats, Floats]:
        """Each effect's t and two-sided P."""
        t = self.effects / self.errors
        return t, 2 * stats.t.sf(np.abs(t), self.t_df)

    def intervals(self) -> tuple[Floats, Floats]:
        """Each effect's 95% limits."""
        reach = stats.t.ppf(0.975, self.t_df) * self.errors
        return self.effects - reach, self.effects + reach

    def f_test(self) -> tuple[Floats, Floats]:
        """Each feature's F and P, for all its effects being zero."""
        tested = len(self.effects)
        squares = (self.effects * np.linalg.solve(self.unscaled, self.effects)).sum(axis=0)
        f = squares / tested / self.variance
        if np.isinf(self.prior_df):
            return f, stats.chi2.sf(tested * f, tested)
        return f, stats.f.sf(f, tested, self.residual_df + self.prior_df)

    def p_of_squares(self, features: Mask, explained: Floats, left: Floats, df: int) -> Floats:
        """P for another effect on these, from the sums of squares that it explains and leaves."""
        variance = _moderated(left / df, df, self.prior_df, self.prior_variance[features])
        t = np.sqrt(explained / np.maximum(variance, 1e-300))
        return np.asarray(2 * stats.t.sf(t, df + self.prior_df))


def _moderated(own: Floats, df: int, prior_df: float, prior: Floats) -> Floats:
    return prior + (own - prior) * df / (df + prior_df)


def _prior(variances: Floats, used: Mask, df: int, covariate: Floats) -> tuple[float, Floats]:
    """The degrees of freedom and scales of the variances' prior, from the moments of their logs.

    Section 6.2 of the paper, with a line in the ``covariate`` for the mean of the logs. If the
    variances differ from that no more than sampling explains, the prior is all that counts.
    """
    if used.sum() < 2:
        return 0.0, np.zeros(len(used))
    line = np.column_stack([np.ones(len(used)), covariate * (used.sum() >= _LEAST_FOR_A_LINE)])
    logs = np.log(variances[used]) - digamma(df / 2) + np.log(df / 2)
    coefficients, _, fitted, _ = np.linalg.lstsq(line[used], logs, rcond=None)
    expected = line @ coefficients
    excess = ((logs - expected[used]) ** 2).sum() / (len(logs) - fitted) - polygamma(1, df / 2)
    if excess <= 0:
        return np.inf, np.exp(expected) * np.mean(variances[used] / np.exp(expected[used]))
    # The trigamma function lies between 1/x and 1/x + 1/x², which brackets its inverse.
    half = brentq(lambda x: polygamma(1, x) - excess, 0.5 / excess, 2 + 2 / excess, rtol=1e-14)
    return 2 * half, np.exp(expected + digamma(half) - np.log(half))
