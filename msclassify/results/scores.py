"""The numbers of one set of held-out predictions: validation, a blind set or a later cohort."""

from typing import Any

import numpy as np
import pandas as pd

from msclassify.arrays import Array, Floats
from msclassify.validation.design import StudyDesign
from msclassify.validation.held_out import HeldOut
from msclassify.validation.performance import assess
from msclassify.validation.roc import roc_curve


def scores(
    held: HeldOut, status: Array, design: StudyDesign, positive: int | None, priors: Floats | None
) -> dict[str, Any]:
    """The keys of ``Scores``. ``status`` is what ``predict`` would give each entry of ``held``."""
    y, sizes = design.y[held.row], np.bincount(design.y, minlength=design.k)
    return {
        "classes": list(design.classes),
        "n_samples": len(design),
        "n_subjects": len(np.unique(design.subject)),
        "class_sizes": dict(zip(design.classes, sizes, strict=True)),
        **assess(held, design, positive, priors),
        "confounded_performance": None,
        "no_calls": {design.classes[r]: np.mean(status[y == r] != "ok") for r in np.unique(y)},
    }


def roc_curves(held: HeldOut, design: StudyDesign, positive: int | None) -> pd.DataFrame:
    """Of each class against the rest; of two classes, only the positive or the second."""
    shown = range(design.k) if design.k > 2 else [1 if positive is None else positive]
    curves = {design.classes[r]: roc_curve(held, design, r) for r in shown}
    return pd.DataFrame({name: curve for name, curve in curves.items() if curve is not None})
