"""Which plots a result has, and from which of its numbers each is drawn."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from msclassify.dataset.profiles import Profiles
from msclassify.phrases import feature_label
from msclassify.report.biomarkers import heat_map
from msclassify.report.comparison import learning_figure, methods_figure, size_figure
from msclassify.report.feature import feature_figure
from msclassify.report.performance import (
    calibration_figure,
    confusion_figure,
    permutation_figure,
    roc_figure,
)
from msclassify.report.quality import (
    drift_figure,
    mass_error_figure,
    quality_figure,
    repeatability_figure,
)
from msclassify.report.spectra import gel_figure, means_figure, peak_list_figure, steps_figure
from msclassify.report.style import Drawings, labels, room_for, styled
from msclassify.report.views import view_figure
from msclassify.results.plots import PanelValues, Plots, Quality

_MOST_DRAWN = 20
_MEASURES = {
    "ion_current": "Total ion current",
    "noise": "Noise",
    "peak_count": "Peaks detected",
    "saturation": "Share of points saturated",
    "matched_peaks": "Peaks matched in alignment",
    "shift_ppm": "Mass shift (ppm)",
    "replicate_agreement": "Correlation with replicates",
}
_CONTROL_UNITS = {"calibration": "Mass error (ppm)", "below_ions": "Signal (z-score)"}
_CVS = {"replicate_cv": "Replicates", "qc_cv": "Pooled controls"}


def drawings_of(summary: Mapping[str, Any], plots: Plots) -> Drawings:
    """Each is drawn when it is called."""
    drawings, positive = Drawings(), summary.get("positive")
    if "performance" in summary:
        drawings |= _scores(summary, plots.curves.get("validation"), positive)
    if test := summary.get("permutation"):
        drawings["permutation"] = partial(permutation_figure, test["null"], test["observed"])
    if summary.get("test"):
        blind = _scores(summary["test"], plots.curves.get("test"), positive)
        drawings |= {f"test-{name}": draw for name, draw in blind.items()}
    if summary.get("error_by_size") and summary["performance"]:
        drawings |= _comparisons(summary)
    if plots.panel is not None:
        drawings |= _panel(summary, plots.panel, plots.profiles)
    drawings |= {name: partial(view_figure, **vars(view)) for name, view in plots.views.items()}
    for name, control in plots.controls.items():
        known, unit = ~np.isnan(control.values), _CONTROL_UNITS[name]
        shown = (control.values[known], control.y[known], summary["classes"], unit)
        drawings[f"control-{name}"] = partial(feature_figure, *shown, compared=-1)
    if (profiles := plots.profiles) is not None:
        marked = [feature["mz"] for feature in summary.get("panel", [])[:_MOST_DRAWN]]
        drawings["means"] = partial(means_figure, profiles, marked)
        if peaks := (summary.get("quality") or {}).get("peaks"):
            drawings["peak-list"] = partial(peak_list_figure, profiles, peaks)
        drawings["gel"] = partial(gel_figure, profiles)
        if "normalized" in profiles.stages:
            drawings["steps"] = partial(steps_figure, profiles.stages)
    return drawings | (_quality(plots.quality) if plots.quality else {})


def _scores(
    scores: Mapping[str, Any], curves: pd.DataFrame | None, positive: str | None
) -> Drawings:
    """Confounded ones are not drawn."""
    if scores["performance"] is None or scores.get("confounded"):
        return {}
    classes, drawings = scores["classes"], Drawings()
    shown = None if len(classes) > 2 else positive or classes[1]
    if curves is not None and len(curves.columns):
        own, point = scores["per_class"].get(shown, {}), None
        if "specificity" in own:
            point = (1 - own["specificity"]["estimate"], own["sensitivity"]["estimate"])
        drawn = {name: curves[name].to_numpy() for name in curves}
        drawings["roc"] = partial(roc_figure, np.linspace(0, 1, len(curves)), drawn, point)
    drawings["confusion"] = partial(confusion_figure, scores["confusion"], classes)
    stated, observed, share = (
        np.array(scores["calibration"][key]) for key in ("stated", "observed", "share")
    )
    if shown == classes[0]:  # The bins are of the second class's probability.
        stated, observed = 1 - stated, 1 - observed
    if len(scores["per_class"]) > 1:
        drawings["calibration"] = partial(calibration_figure, stated, observed, share, shown)
    return drawings


def _comparisons(summary: Mapping[str, Any]) -> Drawings:
    drawings = Drawings()
    if len({row["size"] for row in summary["error_by_size"]} - {None}) > 1:
        drawings["error-by-size"] = partial(size_figure, summary["error_by_size"])
    if len(methods := [row for row in summary["methods"] if row["auc"]]) > 1:
        drawings["methods"] = partial(methods_figure, methods)
    if summary["small_sample"] and (curve := summary["small_sample"]["learning_curve"]):
        drawings["learning-curve"] = partial(learning_figure, curve)
    return drawings


def _panel(summary: Mapping[str, Any], values: PanelValues, profiles: Profiles | None) -> Drawings:
    classes, drawings = summary["classes"], Drawings()
    panel = summary["panel"][: values.X.shape[1]]
    for j, feature in enumerate(panel[:_MOST_DRAWN]):
        zoom = None
        if profiles is not None and values.width_da is not None:
            zoom = (profiles, feature["mz"], values.width_da[j])
        compared = classes.index(feature["compared"])
        drawings[f"feature-{j + 1}"] = partial(
            feature_figure, values.X[:, j], values.y, classes, values.unit, compared, zoom
        )
    drawn = [feature["feature"] for feature in panel[:_MOST_DRAWN]]
    for j, ratio in enumerate(summary["ratios"]):
        if set(ratio["features"]) <= set(drawn):
            first, second = (values.X[:, drawn.index(name)] for name in ratio["features"])
            compared, unit = classes.index(ratio["compared"]), f"Difference in {values.unit}"
            drawings[f"ratio-{j + 1}"] = partial(
                feature_figure, first - second, values.y, classes, unit, compared, None
            )
    if panel:
        names = [feature_label(f["feature"], f.get("gene")) for f in panel]
        drawings["heat-map"] = partial(_heat_map, values, classes, names)
    return drawings


@styled()
def _heat_map(values: PanelValues, classes: list[str], names: list[str]) -> Figure:
    figure = heat_map(values.X, values.y, np.arange(len(names)), labels(names))
    # Codes keep the classes in the order of the other plots; names would be sorted.
    shown = labels(classes)
    figure.axes[0].set_xticklabels(shown, rotation=90 * (len(shown) * room_for(shown) > 5))
    return figure


def _quality(quality: Quality) -> Drawings:
    place, along, drawings = quality.place, quality.along, Drawings()
    if (table := quality.spectra) is not None:
        measures = {
            title: table[name].to_numpy(dtype=float)
            for name, title in _MEASURES.items()
            if name in table and table[name].fillna(0).any()
        }
        drawings["quality"] = partial(quality_figure, place, measures, quality.excluded, along)
        if "error_before_ppm" in table:
            errors = table[["error_before_ppm", "error_after_ppm"]][table["aligned"] == 1]
            if len(errors):
                drawings["mass-error"] = partial(mass_error_figure, *errors.to_numpy().T)
    if quality.cvs is not None and len(quality.cvs.columns):
        cvs = {_CVS[name]: quality.cvs[name].to_numpy() for name in quality.cvs}
        drawings["repeatability"] = partial(repeatability_figure, cvs)
    if quality.pooled is not None and len(quality.pooled) > 1:
        pooled = (place[quality.pooled_rows], quality.pooled)
        drawings["drift"] = partial(drift_figure, *pooled, quality.unit, along)
    return drawings
