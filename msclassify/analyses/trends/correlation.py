"""Spearman's correlation with a column, such that no batch effect passes for a trend."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import stats

from msclassify.arrays import Floats, Ints, means_by
from msclassify.core.clustering.association import correlations, rank_correlations
from msclassify.validation.design import codes, linked

LEAST_FOR_TREND = 4


def trend_correlations(
    X: Floats, places: Floats, subject: Ints, batches: Sequence[Ints]
) -> tuple[Floats, Floats]:
    """Each feature's correlation and P. ``batches`` has each row's, for each kind of batch.

    A subject's samples at one place count once, or copies would pass for evidence. A trend may show
    within batches, or across them with each as one point. The clearer is given, and its P allows
    for the choice. Where neither can be tested, P is 1.
    """
    unit = codes(subject * len(places) + codes(places))
    first = np.unique(unit, return_index=True)[1]
    values, own = means_by(X, unit), places[first]
    # Plates and days may cross. A cell lies within one of each, and wholes have none in common.
    cell: Ints = np.zeros_like(first)
    whole: Ints = np.arange(len(first)) if batches else cell
    for batch in batches:
        cell = codes(cell * len(first) + as_sets(batch, unit))
        whole = linked(whole, unit, batch)
    tests = []
    varies = len(set(zip(cell, own, strict=True))) > cell.max() + 1
    if varies and len(own) - cell.max() >= LEAST_FOR_TREND:
        tests.append(rank_correlations(values, own, cell))
    middles = means_by(own[:, None], whole)[:, 0]
    if len(middles) >= LEAST_FOR_TREND and np.ptp(middles) > 1e-9 * np.ptp(own):
        tests.append(_across(means_by(values, whole), middles))
    if not tests:
        return rank_correlations(X, places)[0], np.ones(X.shape[1])
    rho, p = np.stack(tests, axis=1)
    return np.choose(p.argmin(axis=0), rho), np.minimum(len(tests) * p.min(axis=0), 1)


def as_sets(level: Ints, owner: Ints) -> Ints:
    """A code for each owner. Two share it if they have the same set of levels."""
    pairs = np.unique([owner, level], axis=1)
    if pairs.shape[1] == owner.max() + 1:
        return codes(pairs[1])
    return np.asarray(pd.factorize(pd.Series(pairs[1]).groupby(pairs[0]).agg(tuple))[0])


def _across(X: Floats, places: Floats) -> tuple[Floats, Floats]:
    """The ranks of a few batches fall in line more often than t says, so the values must too."""
    rho, p = rank_correlations(X, places)
    line = correlations(X, stats.rankdata(places), np.zeros(len(X), np.intp))
    return rho, np.maximum(p, line[1])
