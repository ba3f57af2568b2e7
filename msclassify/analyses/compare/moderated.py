"""Moderated t and F (Smyth 2004): each feature's variance borrows from those of all the others."""

from dataclasses import dataclass

import numpy as np
from scipy import stats
from scipy.optimize import brentq, minimize_scalar
from scipy.special import betaln, digamma, polygamma

from msclassify.analyses.compare.least_squares import ROUNDING, LeastSquares
from msclassify.arrays import Floats, Ints, Mask

_LEAST_FOR_A_LINE = 10
_HALF_DF = (0.1, 500)
"""From a prior that says next to nothing, to one that is all that counts."""


@dataclass(frozen=True, eq=False)
class ModeratedFit:
    """``variance`` is each feature's, after the prior has had its say.

    That is worth ``prior_df`` degrees of freedom, beside those of the ``plain`` fit's residuals.
    Where gaps leave an effect unknown, it is NaN, and so is its test.
    """

    plain: LeastSquares
    effects: Floats
    variance: Floats
    prior_df: float
    prior_variance: Floats

    @classmethod
    def of(cls, X: Floats, tested: Floats, nuisance: Floats, covariate: Floats) -> "ModeratedFit":
        """``X`` is subjects by features. ``nuisance`` has the intercept, and may repeat itself.

        The prior variance follows each feature's ``covariate``, unless that is the same for all.
        """
        plain, exact = LeastSquares.of(X, tested, nuisance), ROUNDING * np.fmax.reduce(np.abs(X))
        df = plain.residual_df
        own = plain.left / np.maximum(df, 1)
        effects = np.where(np.abs(plain.effects) <= exact, 0, plain.effects)
        # A feature without any scatter says nothing of the others.
        prior_df, prior = _prior(own, (own > exact**2) & (df > 0), df, covariate)
        variance = _moderated(own, df, prior_df, prior)
        # Where nothing scatters, nothing tells how large an effect chance would give.
        variance[variance <= exact**2] = np.inf
        return cls(plain, effects, variance, prior_df, prior)

    @property
    def residual_df(self) -> int:
        """Those of the features with the fewest gaps."""
        return int(self.plain.residual_df.max())

    @property
    def errors(self) -> Floats:
        """The standard errors of the ``effects``."""
        return np.asarray(np.sqrt(self.plain.unscaled * self.variance))

    @property
    def t_df(self) -> Floats:
        """Each feature's. No more than all features have together."""
        df = self.plain.residual_df
        return np.asarray(np.minimum(df + self.prior_df, df.sum()))

    def t_test(self) -> tuple[Floats, Floats]:
        """Each effect's t and two-sided P."""
        t = self.effects / self.errors
        return t, 2 * stats.t.sf(np.abs(t), self.t_df)

    def intervals(self) -> tuple[Floats, Floats]:
        """Each effect's 95% limits."""
        df, own = np.unique(self.t_df, return_inverse=True)
        reach = stats.t.ppf(0.975, df)[own] * self.errors
        return self.effects - reach, self.effects + reach

    def f_test(self) -> tuple[Floats, Floats]:
        """Each feature's F and P, for all the effects that its values can show being zero."""
        tested = np.where(self.plain.tested_df > 0, self.plain.tested_df, np.nan)
        f = self.plain.explained / tested / self.variance
        if np.isinf(self.prior_df):
            return f, stats.chi2.sf(tested * f, tested)
        return f, stats.f.sf(f, tested, self.plain.residual_df + self.prior_df)

    def p_of_squares(self, features: Mask, explained: Floats, left: Floats) -> Floats:
        """P for one effect on these in place of the tested ones, from the sums of squares that it
        explains and leaves."""
        df = np.maximum(self.plain.residual_df + self.plain.tested_df - 1, 1)[features]
        variance = _moderated(left / df, df, self.prior_df, self.prior_variance[features])
        t = np.sqrt(explained / np.maximum(variance, 1e-300))
        return np.asarray(2 * stats.t.sf(t, df + self.prior_df))


def _moderated(own: Floats, df: Ints, prior_df: float, prior: Floats) -> Floats:
    return np.asarray(prior + (own - prior) * df / np.maximum(df + prior_df, ROUNDING))


def _prior(variances: Floats, used: Mask, df: Ints, covariate: Floats) -> tuple[float, Floats]:
    """The degrees of freedom and scales of the variances' prior, from the moments of their logs.

    Section 6.2 of the paper, with a line in the ``covariate`` for the mean of the logs. If the
    variances differ from that no more than sampling explains, the prior is all that counts.
    """
    if used.sum() < 2:
        return 0.0, np.zeros(len(used))
    line = np.column_stack([np.ones(len(used)), covariate * (used.sum() >= _LEAST_FOR_A_LINE)])
    halves = df[used] / 2
    logs = np.log(variances[used]) - digamma(halves) + np.log(halves)
    noise = polygamma(1, halves)
    weight = noise**-0.5
    coefficients, _, fitted, _ = np.linalg.lstsq(line[used] * weight[:, None], logs * weight, None)
    expected = line @ coefficients
    excess = ((logs - expected[used]) ** 2).sum() / (len(logs) - fitted) - noise.mean()
    if np.ptp(halves):
        half = _likeliest(variances[used] / np.exp(expected[used]), halves)
    elif excess <= 0:
        return np.inf, np.exp(expected) * np.mean(variances[used] / np.exp(expected[used]))
    else:
        # The trigamma function lies between 1/x and 1/x + 1/x², which brackets its inverse.
        half = brentq(lambda x: polygamma(1, x) - excess, 0.5 / excess, 2 + 2 / excess, rtol=1e-14)
    return 2 * half, np.exp(expected + digamma(half) - np.log(half))


def _likeliest(variances: Floats, halves: Floats) -> float:
    """Half the prior's degrees of freedom, by the likelihood of the scaled F distribution.

    Gaps leave some features just one or two. Their logs are so noisy that the moments would often
    find no spread at all, and a feature that scatters much would then pass for a finding.
    """

    def misfit(log_half: float) -> float:
        half = np.exp(log_half)
        x = halves * variances / np.exp(digamma(half))
        each = (halves + half) * np.log1p(x) - halves * np.log(x) + betaln(halves, half)
        return float(each.sum())

    return float(np.exp(minimize_scalar(misfit, bounds=np.log(_HALF_DF), method="bounded").x))
