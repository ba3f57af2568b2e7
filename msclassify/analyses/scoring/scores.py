"""The numbers of one set of held-out predictions: validation, a blind set or a later cohort."""

from dataclasses import asdict, replace
from typing import Any

import numpy as np
import pandas as pd

from msclassify.analyses.scoring.controls import Controls
from msclassify.arrays import Array, Floats
from msclassify.core.forms.rule import INCONCLUSIVE
from msclassify.design.design import Design
from msclassify.validation.auc import auc, delong_p
from msclassify.validation.confounding import BeyondConfounders, check_confounders
from msclassify.validation.design import StudyDesign
from msclassify.validation.drift import RunOrder, check_run_order
from msclassify.validation.held_out import HeldOut
from msclassify.validation.performance import assess, headline
from msclassify.validation.resistance import resistance_errors
from msclassify.validation.roc import roc_curve
from msclassify.validation.two_thresholds import two_threshold_rates
from msclassify.validation.verdict import flaw_in_design, other_explanation

_MOST_BATCHES = 100


def scores(
    held: HeldOut,
    status: Array,
    controls: Controls,
    positive: int | None,
    priors: Floats | None,
    both_rates: bool,
    beyond: BeyondConfounders | None,
    confounded: bool,
) -> dict[str, Any]:
    """The keys of ``Scores``. ``status`` is what ``predict`` would give each entry of ``held``.

    What is ``confounded`` has no ``performance``, so that no program takes it for a clean one.
    ``both_rates`` says that the model was made for a sensitivity and a specificity.
    """
    samples = controls.samples
    design = samples.codes
    y, assessed = design.y[held.row], assess(held, design, positive, priors)
    estimates = assessed.pop("performance")
    declined, rates = ~np.isin(status, ["ok", INCONCLUSIVE]), None
    if both_rates and positive is not None:
        rates = two_threshold_rates(held, design, positive)
    return {
        "classes": list(design.classes),
        "n_samples": len(design),
        "n_subjects": samples.n_subjects,
        "class_sizes": _class_sizes(design),
        "performance": None if confounded else estimates,
        "confounded_performance": estimates if confounded else None,
        **assessed,
        "no_calls": {design.classes[r]: np.mean(declined[y == r]) for r in np.unique(y)},
        "two_thresholds": rates,
        "resistance": resistance_errors(held, design),
        "by_batch": _by_batch(held, samples),
        "design": samples.inferred,
        "confounders": beyond and asdict(beyond),
        "controls": controls.summary,
    }


def frozen_scores(
    held: HeldOut,
    status: Array,
    controls: Controls,
    positive: int | None,
    priors: Floats | None,
    both_rates: bool,
) -> tuple[dict[str, Any], RunOrder | None, BeyondConfounders | None]:
    """Those of one fixed model on a blind set or a later cohort, with the checks of its design."""
    samples = controls.samples
    design, order, beyond = samples.codes, None, None
    if len(np.unique(design.y)) == design.k:
        logs = np.log(np.maximum(held.probabilities, 1e-300))
        if samples.order is not None:
            order = check_run_order(samples.order, design, logs - logs.mean(axis=1, keepdims=True))
        beyond = check_confounders(samples.traits.confounders, design, held.probabilities)
    p = delong_p(held, design)
    better = p is not None and p <= 0.05 and auc(held, design) > 0.5
    reason = flaw_in_design(design, order) or controls.flaw
    reason = reason or other_explanation(order, beyond if better else None)
    known = scores(held, status, controls, positive, priors, both_rates, beyond, bool(reason))
    return known | {"confounded": bool(reason), "reason": reason, "delong_p": p}, order, beyond


def _class_sizes(design: StudyDesign) -> dict[str, int]:
    return dict(
        zip(design.classes, np.bincount(design.y, minlength=design.k).tolist(), strict=True)
    )


def _by_batch(held: HeldOut, samples: Design) -> list[dict[str, Any]]:
    """A sample that was measured in several batches is in each."""
    if (factor := samples.batches.listed) is None or not 1 < len(factor.names) <= _MOST_BATCHES:
        return []
    rows = []
    for level, name in enumerate(factor.names):
        members = np.intersect1d(factor.sample[factor.level == level], held.samples)
        if len(members):
            design = samples.codes.take(members)
            design = replace(design, batch=np.zeros_like(design.batch))
            estimates = headline(held.among(members), design)
            rows.append({"batch": name, "class_sizes": _class_sizes(design), **estimates})
    return rows


def roc_curves(held: HeldOut, design: StudyDesign, positive: int | None) -> pd.DataFrame:
    """Of each class against the rest; of two classes, only the positive or the second."""
    shown = range(design.k) if design.k > 2 else [1 if positive is None else positive]
    curves = {design.classes[r]: roc_curve(held, design, r) for r in shown}
    return pd.DataFrame({name: curve for name, curve in curves.items() if curve is not None})
