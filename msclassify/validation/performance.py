"""The estimates of a set of held-out predictions."""

from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np

from msclassify.arrays import Floats
from msclassify.validation.auc import auc_estimate
from msclassify.validation.design import StudyDesign
from msclassify.validation.held_out import HeldOut
from msclassify.validation.intervals import Estimate, predictive_value, wilson

#: ``auc`` and ``balanced_accuracy``.
Headline: TypeAlias = dict[str, Estimate | None]


def call_rates(held: HeldOut, design: StudyDesign) -> tuple[Floats, Floats]:
    """How each class was called (rows sum to 1), and its effective number of subjects (Kish)."""
    scored = design.take(held.samples)
    weight = scored.weights(design.stratified)
    member = np.eye(design.k)[scored.y]
    squares = (weight * np.bincount(scored.unit, weight)[scored.unit]) @ member
    subjects = np.divide(1, squares, out=np.zeros(design.k), where=squares > 0)
    subjects /= held.dependence(design.subject)
    return (member * weight[:, None]).T @ held.call_shares(), subjects


def _recalls(held: HeldOut, design: StudyDesign) -> Floats:
    """Repeats by classes: the share called correctly; NaN where a repeat scored none."""
    y, size = design.y[held.row], (held.repeat.max() + 1) * design.k
    cell, weight = held.repeat * design.k + y, design.weights(design.stratified)[held.row]
    with np.errstate(invalid="ignore"):
        shares = np.bincount(cell, weight * (held.calls == y), size) / np.bincount(
            cell, weight, size
        )
    return np.asarray(shares.reshape(-1, design.k), dtype=float)


def _discounted(n: float, share: float, by_repeat: Floats) -> float:
    """Fewer effective subjects, to add the variation between models to that between subjects."""
    known = by_repeat[~np.isnan(by_repeat)]
    between = known.var(ddof=1) if len(known) > 1 else 0.0
    return float(n / (1 + n * between / max(share * (1 - share), 1e-9)))


def balanced_accuracy(held: HeldOut, design: StudyDesign) -> Estimate:
    """The mean of the classes' shares called correctly."""
    rates, subjects = call_rates(held, design)
    seen = subjects > 0
    share, n = np.diag(rates)[seen].mean(), seen.sum() ** 2 / (1 / subjects[seen]).sum()
    n = _discounted(n, share, _recalls(held, design)[:, seen].mean(axis=1))
    # The final model learns from more subjects than the folds' did, so it is more often better.
    return wilson(share, n) | {"high": wilson(share, n / held.growth**2)["high"]}


def mistaken_for(held: HeldOut, design: StudyDesign, true: int, called: int) -> Estimate | None:
    """How often the class ``true`` is mistaken for ``called``; None if it has no subjects.

    What is inconclusive is mistaken for nothing.
    """
    if held.inconclusive is not None:
        held = replace(held, calls=np.where(held.inconclusive, design.y[held.row], held.calls))
    rates, subjects = call_rates(held, design)
    if not subjects[true]:
        return None
    n = _discounted(subjects[true], rates[true, true], _recalls(held, design)[:, true])
    return wilson(rates[true, called], n)


def headline(held: HeldOut, design: StudyDesign) -> Headline:
    """AUC and balanced accuracy."""
    return {
        "auc": auc_estimate(held, design, call_rates(held, design)[1]),
        "balanced_accuracy": balanced_accuracy(held, design),
    }


def assess(
    held: HeldOut, design: StudyDesign, positive: int | None, priors: Floats | None
) -> dict[str, Any]:
    """Every figure, as results.json holds it.

    Predictive values assume ``priors``, or else the class shares of the subjects scored.
    """
    rates, subjects = call_rates(held, design)
    subjects = np.array(list(map(_discounted, subjects, np.diag(rates), _recalls(held, design).T)))
    sizes = design.take(held.samples).counts.sum(axis=0)
    shares = sizes / sizes.sum() if priors is None else priors
    per_class = {
        str(name): _against_the_rest(r, rates, subjects, shares)
        for r, name in enumerate(design.classes)
        if subjects[r]
    }
    estimates = headline(held, design)
    if positive is not None:
        estimates |= per_class.get(str(design.classes[positive]), {})
    return {
        "performance": estimates,
        "per_class": per_class,
        "prevalence": dict(zip(map(str, design.classes), shares.tolist(), strict=True)),
        "confusion": (rates * sizes[:, None]).tolist(),
        "calibration": _calibration(held, design, priors),
        "within_batches": design.stratified,
    }


def _against_the_rest(
    r: int, rates: Floats, subjects: Floats, shares: Floats
) -> dict[str, Estimate | None]:
    estimates: dict[str, Estimate | None] = {"sensitivity": wilson(rates[r, r], subjects[r])}
    rest = (np.arange(len(rates)) != r) & (subjects > 0)
    if not rest.any():
        return estimates
    mix = shares[rest] / shares[rest].sum()
    hit, false, n_rest = rates[r, r], mix @ rates[rest, r], 1 / (mix**2 / subjects[rest]).sum()
    ppv = predictive_value(hit, subjects[r], false, n_rest, shares[r])
    return estimates | {
        "specificity": wilson(1 - false, n_rest),
        "ppv": ppv,
        "npv": predictive_value(1 - false, n_rest, 1 - hit, subjects[r], 1 - shares[r]),
        "lift": ppv and {key: value / float(shares[r]) for key, value in ppv.items()},
    }


def _calibration(held: HeldOut, design: StudyDesign, priors: Floats | None) -> dict[str, Any]:
    """Stated against observed shares, with the classes weighted as the probabilities assume.

    With two classes the bins are fifths of the samples by the second's probability. With more,
    they are fifths of the scale, and hold every class's.
    """
    weight = design.weights(design.stratified) * (1 if priors is None else priors[design.y])
    weight = weight[held.row] / weight[held.row].sum()
    columns = slice(design.k == 2, None)
    stated = held.probabilities[:, columns]
    happened = np.eye(design.k)[design.y[held.row]][:, columns]
    edges = np.quantile(stated, [0.2, 0.4, 0.6, 0.8]) if design.k == 2 else [0.2, 0.4, 0.6, 0.8]
    bins = np.digitize(stated, edges).ravel()
    mass, said, seen = (
        np.bincount(bins, (weight[:, None] * values).ravel(), 5)
        for values in (np.ones_like(stated), stated, happened)
    )
    filled = mass > 0
    return {
        "brier": float(weight @ ((stated - happened) ** 2).sum(axis=1)),
        "stated": (said[filled] / mass[filled]).tolist(),
        "observed": (seen[filled] / mass[filled]).tolist(),
        "share": (mass[filled] / mass.sum()).tolist(),
    }


def beats_guessing(estimates: Headline, n_classes: int) -> bool:
    """Whether the interval of the AUC, or else of the balanced accuracy, lies above chance."""
    name, chance = ("auc", 0.5) if estimates["auc"] else ("balanced_accuracy", 1 / n_classes)
    return bool((estimate := estimates[name]) and estimate["low"] > chance)
