"""The figures of one set of held-out predictions."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np

from msclassify.report.performance import calibration_figure, confusion_figure, roc_figure
from msclassify.report.style import Drawings
from msclassify.validation.design import Design
from msclassify.validation.held_out import HeldOut
from msclassify.validation.roc import FALSE_RATES, roc_curve


def score_drawings(
    held: HeldOut, design: Design, figures: Mapping[str, Any], positive: str | None
) -> Drawings:
    """``figures`` are those that ``assess`` gave. Confounded ones are not drawn."""
    if figures["performance"] is None or figures.get("confounded"):
        return {}
    classes, drawings = figures["classes"], Drawings()
    shown = classes if design.k > 2 else [positive or classes[1]]
    curves = {name: roc_curve(held, design, classes.index(name)) for name in shown}
    if drawn := {name: curve for name, curve in curves.items() if curve is not None}:
        own, point = figures["per_class"].get(shown[0], {}), None
        if design.k == 2 and "specificity" in own:
            point = (1 - own["specificity"]["estimate"], own["sensitivity"]["estimate"])
        drawings["roc"] = partial(roc_figure, FALSE_RATES, drawn, point)
    drawings["confusion"] = partial(confusion_figure, figures["confusion"], classes)
    stated, observed, share = (
        np.array(figures["calibration"][key]) for key in ("stated", "observed", "share")
    )
    if shown == classes[:1]:  # The bins are of the second class's probability.
        stated, observed = 1 - stated, 1 - observed
    if len(figures["per_class"]) > 1:
        name = shown[0] if design.k == 2 else None
        drawings["calibration"] = partial(calibration_figure, stated, observed, share, name)
    return drawings
