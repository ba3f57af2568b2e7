"""Telling gaps that mean "too weak to detect" from values that were lost at random."""

import numpy as np

from msclassify.arrays import Floats, Mask

_LEAST_GAPS = 5
_MOST_LOST = 0.3  # accidents do not take more of a feature than this


def undetected(values: Floats) -> Mask:
    """The features whose gaps stand for low values. ``values`` has one feature a row.

    That is all of them if weak features have more gaps than strong ones. Otherwise it is those
    with more gaps than the table's usual rate of loss explains.
    """
    n, gaps = values.shape[1], np.isnan(values).sum(axis=1)
    seen = gaps < n
    if gaps[seen].sum() < _LEAST_GAPS:
        return np.zeros(len(values), dtype=bool)
    if _go_with_weakness(gaps[seen], np.nanmean(values[seen], axis=1)):
        return np.ones(len(values), dtype=bool)
    usual = float(np.median(gaps[seen]))
    by_chance = max(usual + 4 * np.sqrt(usual * (1 - usual / n)), 0.1 * n)
    return np.asarray((gaps >= _LEAST_GAPS) & (gaps > min(by_chance, _MOST_LOST * n)))


def _go_with_weakness(gaps: Floats, levels: Floats) -> bool:
    """Whether the gaps lie in features of clearly lower rank than chance would put them."""
    if len(gaps) < 2 or np.ptp(gaps) == 0:
        return False
    ranks = (levels.argsort(kind="stable").argsort() + 0.5) / len(levels)
    z = np.corrcoef(ranks, gaps)[0, 1] * np.sqrt(len(gaps) - 1)
    return bool(z < -2.5 and np.average(ranks, weights=gaps) < 0.45)
