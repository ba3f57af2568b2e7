"""Filters that score each feature alone.

All keep the best ``n_features``, by default 20. ``statistics_`` is signed where the statistic is,
positive if the second class is the higher, and ``scores_`` is its size.
"""

import numpy as np
from scipy import special, stats

from msclassify.arrays import Floats, Ints
from msclassify.core.solvers import statistics
from msclassify.core.solvers.statistics import class_moments
from msclassify.estimator import Selector, Training


class Filter(Selector):
    """Subclasses write ``_statistic``."""

    def __init__(self, n_features: int | None = None) -> None:
        self.n_features = n_features

    def _statistic(self, data: Training) -> Floats:
        raise NotImplementedError

    def _rank(self, data: Training) -> Ints:
        self.statistics_ = self._statistic(data)
        self.scores_: Floats = np.abs(self.statistics_)
        return np.argsort(-self.scores_, kind="stable")


class Contrast(Filter):
    """A two-class statistic. Of more classes, the one that differs most from the rest counts."""

    def _compare(self, X: Floats, y: Ints) -> tuple[Floats, Floats | float]:
        """The statistic of class 1 against class 0, and the parameter of its distribution."""
        raise NotImplementedError

    def _statistic(self, data: Training) -> Floats:
        singled_out = [1] if data.k == 2 else range(data.k)
        self._n_contrasts = len(singled_out)
        results = np.array(
            [
                np.broadcast_arrays(*self._compare(data.X, (data.y == r).astype(np.intp)))
                for r in singled_out
            ]
        )
        best = np.abs(results[:, 0]).argmax(axis=0)
        statistic, self._parameter = results[best, :, np.arange(len(best))].T
        return np.asarray(statistic)


class Tested(Contrast):
    """A contrast with a null distribution, by default Student's."""

    def _tail(self) -> Floats:
        return np.asarray(2 * special.stdtr(self._parameter, -self.scores_))

    @property
    def pvalues_(self) -> Floats:
        """Two-sided, and multiplied by the number of classes if there are more than two."""
        return np.minimum(self._tail() * self._n_contrasts, 1.0)


class TTest(Tested):
    """Welch's t, or with ``pooled`` Student's, which is steadier in very small classes."""

    def __init__(self, n_features: int | None = None, pooled: bool = False) -> None:
        self.n_features = n_features
        self.pooled = pooled

    def _compare(self, X: Floats, y: Ints) -> tuple[Floats, Floats | float]:
        moments = class_moments(X, y)
        if self.pooled:
            return statistics.pooled_t(moments), moments.df
        return statistics.welch_t(moments), statistics.welch_df(moments)


class Wilcoxon(Tested):
    """The rank-sum z, corrected for ties. P-values are normal, with a continuity correction."""

    def _statistic(self, data: Training) -> Floats:
        return super()._statistic(data.with_features(stats.rankdata(data.X, axis=0)))

    def _compare(self, X: Floats, y: Ints) -> tuple[Floats, Floats]:
        n, size = len(y), y.sum()
        centred = X - (n + 1) / 2
        sd = np.sqrt(size * (n - size) / (n * (n - 1)) * (centred**2).sum(axis=0))
        return statistics.ratio(y @ centred, sd), sd

    def _tail(self) -> Floats:
        half_step = 0.5 / np.maximum(self._parameter, 1e-9)
        return np.asarray(2 * special.ndtr(half_step - self.scores_))


class KolmogorovSmirnov(Tested):
    """The widest gap between the classes' distribution functions. P-values are asymptotic."""

    def _compare(self, X: Floats, y: Ints) -> tuple[Floats, float]:
        columns, order = statistics.sorted_columns(X)
        n_0, n_1 = np.bincount(y)
        gaps = np.abs(np.where(y, n_0, -n_1)[order].cumsum(axis=1))[:, :-1]
        gaps *= np.diff(np.sort(columns, axis=1), axis=1) > 0
        return gaps.max(axis=1) / (n_0 * n_1), max(round(n_0 * n_1 / len(y)), 1)

    def _tail(self) -> Floats:
        # The distribution is slow to evaluate, and the statistic takes few values.
        cases, which = np.unique([self.scores_, self._parameter], axis=1, return_inverse=True)
        return np.asarray(stats.kstwo.sf(*cases)[which.ravel()])


class Correlation(Tested):
    """Pearson's correlation with the label."""

    def _compare(self, X: Floats, y: Ints) -> tuple[Floats, float]:
        moments = class_moments(X, y)
        return statistics.correlation(moments), moments.df

    def _tail(self) -> Floats:
        return np.asarray(special.betainc(self._parameter / 2, 0.5, 1 - self.scores_**2))


class SNR(Contrast):
    """The difference of the class means over the sum of their SDs, after Golub et al. (1999)."""

    def _compare(self, X: Floats, y: Ints) -> tuple[Floats, float]:
        return statistics.snr(class_moments(X, y)), 0.0


class ANOVA(Filter):
    """The one-way F."""

    def _statistic(self, data: Training) -> Floats:
        moments = class_moments(data.X, data.y)
        self._df = data.k - 1, moments.df
        return statistics.anova_f(moments)

    @property
    def pvalues_(self) -> Floats:
        """The upper tail of F."""
        return np.asarray(special.fdtrc(*self._df, self.scores_))


class BSSWSS(Filter):
    """The sum of squares between classes over that within, after Dudoit et al. (2002)."""

    def _statistic(self, data: Training) -> Floats:
        return statistics.bss_wss(class_moments(data.X, data.y))


class MutualInformation(Filter):
    """Information on the class, in nats, in a feature cut into ``n_bins`` of equal size.

    The default is the cube root of the number of rows. More bins see finer shapes and more noise.
    """

    def __init__(self, n_features: int | None = None, n_bins: int | None = None) -> None:
        self.n_features = n_features
        self.n_bins = n_bins

    def _statistic(self, data: Training) -> Floats:
        n, p = data.X.shape
        n_bins = max(round(n ** (1 / 3)), 2) if self.n_bins is None else self.n_bins
        if n_bins < 2:
            raise ValueError(f"n_bins must be 2 or more, not {n_bins}")
        # Equal values share their mid-rank, and so their bin.
        bins = ((stats.rankdata(data.X, axis=0) - 0.5) * n_bins / n).astype(np.intp)
        cells = (np.arange(p) * n_bins + bins) * data.k + data.y[:, None]
        joint = np.bincount(cells.ravel(), minlength=p * n_bins * data.k).reshape(p, n_bins, -1)
        apart = joint.sum(axis=2, keepdims=True) * np.bincount(data.y) / n
        return np.asarray(special.rel_entr(joint, apart).sum(axis=(1, 2)) / n)
