"""The area under the ROC curve, with DeLong's variance extended to strata and subjects."""

from dataclasses import replace

import numpy as np
from scipy.special import expit, logit, ndtr

from msclassify.arrays import Floats, Ints, Mask
from msclassify.validation.design import StudyDesign, codes
from msclassify.validation.held_out import HeldOut
from msclassify.validation.intervals import Estimate, Z

_AREAS = np.linspace(0, 1, 10_001)
# Set on simulated studies of 20 to 200 subjects, so that each kind is covered 9 times in 10.
_SHARED_TRAINING, _MOST_EXCESS = 0.6, 1.25


def auc_terms(score: Floats, case: Mask, weight: Floats, stratum: Ints) -> tuple[float, Floats]:
    """The AUC over pairs within strata, and terms whose squares sum to its variance.

    A stratum counts n1 n0 / (n1 + n0) (van Elteren). Without any pair the AUC is NaN.
    """
    stratum = codes(stratum)
    n1, n0 = np.bincount(stratum, weight * case), np.bincount(stratum, weight * ~case)
    importance = n1 * n0 / (n1 + n0)
    terms = np.zeros(len(score))
    if not importance.any():
        return np.nan, terms
    importance /= importance.sum()
    floor = stratum * len(score)
    key, area = floor + codes(score), np.nan
    for side, own, rival in ((case, n1, n0), (~case, n0, n1)):
        rows = np.flatnonzero(side & (importance[stratum] > 0))
        order = np.flatnonzero(~side)[np.argsort(key[~side])]
        keys, mass = key[order], np.r_[0, np.cumsum(weight[order])]
        below = mass[keys.searchsorted(key[rows])] + mass[keys.searchsorted(key[rows], "right")]
        beaten = (below / 2 - mass[keys.searchsorted(floor[rows])]) / rival[stratum[rows]]
        part = importance[stratum[rows]] * weight[rows] / own[stratum[rows]]
        placement = beaten if side is case else 1 - beaten
        area, n = float(part @ placement), weight[rows].sum()
        terms[rows] = part * (placement - area) * np.sqrt(n / max(n - 1, 1))
    return area, terms


def _macro(
    held: HeldOut, design: StudyDesign, entries: Mask, stratum: Ints
) -> tuple[float, Floats]:
    """The mean AUC of each class against the rest, and one variance term a subject."""
    row = held.row[entries]
    results = [
        auc_terms(
            held.probabilities[entries, r], design.y[row] == r, design.share[row], stratum[entries]
        )
        for r in range(design.k == 2, design.k)
    ]
    results = [(area, terms) for area, terms in results if not np.isnan(area)]
    if not results:
        return np.nan, np.zeros(design.subject.max() + 1)
    terms = np.mean([terms for _, terms in results], axis=0)
    area = float(np.mean([area for area, _ in results]))
    return area, np.bincount(design.subject[row], terms, design.subject.max() + 1).astype(float)


def _batches(held: HeldOut, design: StudyDesign) -> Ints:
    return design.batch[held.row] * design.stratified


def auc(held: HeldOut, design: StudyDesign) -> float:
    """The AUC over pairs that one model scored; over each repeat where folds hold no pairs."""
    batch, everything = _batches(held, design), np.ones(len(held.row), dtype=bool)
    area = _macro(held, design, everything, held.fold * (batch.max() + 1) + batch)[0]
    if np.isnan(area):
        area = _macro(held, design, everything, held.repeat * (batch.max() + 1) + batch)[0]
    return min(area, 1.0)


def _by_repeat(held: HeldOut, design: StudyDesign) -> tuple[Floats, Floats]:
    batch = _batches(held, design)
    results = [_macro(held, design, held.repeat == r, batch) for r in np.unique(held.repeat)]
    return np.array([area for area, _ in results]), np.array([terms for _, terms in results])


def _standard_error(areas: Floats, terms: Floats) -> float:
    # Repeats reuse the same subjects, so their number never divides the variance.
    known = ~np.isnan(areas)
    between = areas[known].var(ddof=1) if known.sum() > 1 else 0
    return float(np.sqrt((terms[known] ** 2).sum(axis=1).mean() + between))


def auc_estimate(held: HeldOut, design: StudyDesign, subjects: Floats) -> Estimate | None:
    """The AUC with its 95% interval, given the effective subjects of each class.

    It is a score interval (Newcombe 2006): all true AUCs from which the estimate lies within Z of
    their own standard errors. So it stays right near 1, where an estimated variance collapses.
    """
    area = auc(held, design)
    if np.isnan(area):
        return None
    subjects = subjects[subjects > 0]
    areas, terms = _by_repeat(held, design)
    observed = (terms[~np.isnan(areas)] ** 2).sum(axis=1).mean()
    # Small batches, or a few subjects that are far off, raise it beyond the formula's.
    excess = np.clip(observed / max(_variance(np.array(area), subjects), 1e-12), 1, _MOST_EXCESS)
    variance = excess * _variance(_AREAS, subjects)
    if held.growth > 1:
        # Folds share their training subjects, which counts most where the models are unsure.
        variance *= 1 + _SHARED_TRAINING * 4 * _AREAS * (1 - _AREAS)
    fitting = _AREAS[(area - _AREAS) ** 2 <= Z**2 * variance]
    low, high = fitting.min(initial=area), fitting.max(initial=area)
    if 0 < area < high < 1:
        # The final model learns from more subjects than the folds' did, so it is more often better.
        high = expit(logit(area) + held.growth**2 * (logit(high) - logit(area)))
    return {"estimate": area, "low": float(low), "high": float(high)}


def _variance(area: Floats, subjects: Floats) -> Floats:
    """That of Newcombe's fifth method; for several classes, of their mean AUC."""
    others = subjects.sum() - subjects
    shape = (1 - area) / (2 - area) + area / (1 + area)
    spread = area * (1 - area) * (1 + max(subjects.sum() / 2 - 1, 0) * shape)
    return np.asarray(spread * np.mean(1 / (subjects * others)) / (len(subjects) - 1))


def auc_difference(first: HeldOut, second: HeldOut, design: StudyDesign) -> Estimate | None:
    """The first AUC less the second on the same splits, with an interval and DeLong's P."""
    difference = auc(first, design) - auc(second, design)
    if np.isnan(difference):
        return None
    (areas, terms), (other_areas, other_terms) = (
        _by_repeat(first, design),
        _by_repeat(second, design),
    )
    error = _standard_error(areas - other_areas, terms - other_terms)
    return {
        "estimate": difference,
        "low": difference - Z * error,
        "high": difference + Z * error,
        "p": float(2 * ndtr(-abs(difference) / max(error, 1e-12))),
    }


def delong_p(held: HeldOut, design: StudyDesign) -> float | None:
    """Two-sided P for one fixed model's AUC against 0.5."""
    blind = replace(held, probabilities=np.zeros_like(held.probabilities))
    difference = auc_difference(held, blind, design)
    return None if difference is None else difference["p"]
