"""A table's missing values. They are no measurements, but a class that has only gaps is news."""

import numpy as np
from scipy import stats
from scipy.special import comb

from msclassify.analyses.compare.least_squares import LeastSquares
from msclassify.analyses.compare.sporadic import Sporadic, whole_classes
from msclassify.arrays import Floats, Ints, Mask, means_by


def lacking(gaps: Mask, level: Ints) -> Mask:
    """Levels by features: those that have only gaps. ``level`` is each unit's, from 0 up."""
    return np.asarray(means_by(gaps * 1.0, level) == 1)


def absence_p(gaps: Mask, level: Ints, among: Ints, tested: Floats, nuisance: Floats) -> Floats:
    """P for just some of the levels ``among`` having no value at all. NaN for other features."""
    sizes, empty = np.bincount(level)[among], lacking(gaps, level)[among]
    p, some = np.full(gaps.shape[1], np.nan), empty.any(axis=0) & ~empty.all(axis=0)
    if not some.any():
        return p
    empty, seen = empty[:, some], (~gaps[np.isin(level, among)][:, some]).sum(axis=0)
    # Fisher's chance that the values all miss these levels, for any choice of as many levels.
    exact = stats.hypergeom.pmf(0, sizes.sum(), sizes @ empty, seen)
    exact *= comb(len(among), empty.sum(axis=0))
    # Gaps may come by the batch or by the subject. The score test allows for those.
    fit = LeastSquares.of(gaps[:, some] * 1.0, tested, nuisance)
    share = fit.explained / np.maximum(fit.explained + fit.left, 1e-9)
    score = stats.chi2.sf(share * (fit.tested_df + fit.residual_df), fit.tested_df)
    p[some] = np.minimum(np.maximum(exact, score), 1)
    # Three against three cannot give less than 0.1. So where all the others have the feature, the
    # table's other gaps say how often to expect that. Its usual rate of loss is the least.
    rates = gaps[:, ~whole_classes(gaps, level)].mean(axis=0)
    usual = np.full(gaps.shape[1], gaps.mean())
    chance = np.maximum(*(Sporadic(gaps, level, each).least_p(among) for each in (rates, usual)))
    return np.where(chance > 0, np.minimum(chance, 1), p)
