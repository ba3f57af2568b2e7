"""Significance analysis of microarrays, after Tusher, Tibshirani and Chu (2001)."""

import numpy as np

from msclassify.arrays import Floats, Ints
from msclassify.core.selection.filters import Filter
from msclassify.core.solvers.permuted import TIE, Spread, shuffled_labels, spreads
from msclassify.core.solvers.statistics import ratio
from msclassify.estimator import Training

_BINS = 100


class SAM(Filter):
    """Ranks by d = difference / (standard error + s0), so that tiny variances earn nothing.

    Without ``n_features`` it runs the permutations, sets ``qvalues_`` and keeps the features with
    q at most ``fdr``, or else the best one. ``s0`` is estimated unless given; 0 gives Student's t.
    Features should be on one scale and not standardized.
    """

    def __init__(
        self,
        n_features: int | None = None,
        fdr: float = 0.05,
        s0: float | None = None,
        n_permutations: int = 200,
        random_state: int | None = 0,
    ) -> None:
        self.n_features = n_features
        self.fdr = fdr
        self.s0 = s0
        self.n_permutations = n_permutations
        self.random_state = random_state

    def _statistic(self, data: Training) -> Floats:
        d, self.s0_ = sam_statistic(data.X, data.y, self.s0)
        return d

    def _rank(self, data: Training) -> Ints:
        order = super()._rank(data)
        if self.n_features is not None:
            return order
        rng = np.random.default_rng(self.random_state)
        labellings = shuffled_labels(data.y, data.groups, self.n_permutations, rng)
        self.qvalues_ = sam_q(data.X, data.y, labellings, self.s0_)
        # The two cuts need not be symmetric, so the called are not simply the largest.
        return order[np.argsort(self.qvalues_[order] > self.fdr, kind="stable")]

    def _own_size(self) -> int:
        return int((self.qvalues_ <= self.fdr).sum())


def sam_statistic(X: Floats, y: Ints, s0: float | None = None) -> tuple[Floats, float]:
    """Each feature's d, which is unsigned for more than two classes, and the s0 in it."""
    (effect,), (se,) = _effect_and_se(next(spreads(X, y[None])))
    if s0 is None:
        s0 = _steadiest_s0(effect, se)
    elif s0 < 0:
        raise ValueError(f"s0 must be 0 or more, not {s0}")
    return ratio(effect, se + s0), s0


def sam_q(X: Floats, y: Ints, permutations: Ints, s0: float | None = None) -> Floats:
    """Each feature's least false discovery rate among the values of Delta that call it, else 1.

    ``permutations`` holds one row of class codes for each permutation of ``y``.
    """
    d, s0 = sam_statistic(X, y, s0)
    parts = map(_effect_and_se, spreads(X, permutations))
    null = np.concatenate([ratio(effect, se + s0) for effect, se in parts])
    null.sort(axis=1)
    order = np.argsort(d, kind="stable")
    d, expected = d[order], null.mean(axis=0)
    # The greatest Delta that calls each feature: all beyond the first to depart by that much.
    up = np.maximum.accumulate(np.where((expected > 0) & (d > 0), d - expected, 0))
    down = np.maximum.accumulate(np.where((expected < 0) & (d < 0), expected - d, 0)[::-1])
    reach = np.maximum(up, down[::-1])
    deltas = np.unique(reach[reach > 0])
    first_up, first_down = np.searchsorted(up, deltas), np.searchsorted(down, deltas)
    upper = np.append(d, np.inf)[first_up] * (1 - TIE)
    lower = np.append(d[::-1], -np.inf)[first_down] * (1 - TIE)
    false = [len(d) - row.searchsorted(upper) + row.searchsorted(lower, "right") for row in null]
    rate = np.median(false, axis=0) / (2 * len(d) - first_up - first_down)
    q = np.empty(len(d))
    q[order] = np.minimum.accumulate(np.append(1.0, rate))[deltas.searchsorted(reach, "right")]
    return q


def _effect_and_se(spread: Spread) -> tuple[Floats, Floats]:
    counts = spread.counts
    n, k = counts[0].sum(), counts.shape[1]
    se = np.sqrt(spread.within / max(n - k, 1) * (1 / counts).sum(axis=1, keepdims=True))
    if k == 2:
        return spread.difference, se
    # sqrt(between x n / product of class sizes), which for two classes is |difference|.
    return np.sqrt(n * spread.between) * (counts**-0.5).prod(axis=1, keepdims=True), se


def _steadiest_s0(effect: Floats, se: Floats) -> float:
    """The percentile of se under which the spread of d depends least on se."""
    effect, se = effect[se > 0], se[se > 0]
    if not len(se):
        return 0.0
    if len(se) < 5 * _BINS:
        return float(np.quantile(se, 0.05))
    percentiles = np.quantile(se, np.linspace(0, 1, 21))
    d = effect / (se + np.append(0, percentiles[1:])[:, None])
    bins = np.quantile(se, np.linspace(0, 1, _BINS + 1))[1:-1].searchsorted(se)
    members = (d[:, bins == number] for number in np.unique(bins))
    mads = np.array([np.median(np.abs(m.T - np.median(m, axis=1)), axis=0) for m in members])
    return float(percentiles[ratio(mads.std(axis=0), mads.mean(axis=0)).argmin()])
