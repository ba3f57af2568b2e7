"""The figures that need no labels. Nothing here may import scikit-learn: ``process`` draws them."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd

from msclassify.arrays import Floats, Ints
from msclassify.forms.base import Standardize
from msclassify.model import PeakFront
from msclassify.report.profiles import Profiles
from msclassify.report.quality import (
    drift_figure,
    mass_error_figure,
    quality_figure,
    repeatability_figure,
)
from msclassify.report.spectra import gel_figure, means_figure, steps_figure
from msclassify.report.style import Drawings
from msclassify.solvers.principal import principal_axes
from msclassify.store.spectra import SpectraStore
from msclassify.workflow.labels import roles
from msclassify.workflow.material import Material
from msclassify.workflow.survey import Survey

_MEASURES = {
    "ion_current": "Total ion current",
    "noise": "Noise",
    "peak_count": "Peaks detected",
    "saturation": "Share of points saturated",
    "matched_peaks": "Peaks matched in alignment",
    "shift_ppm": "Mass shift (ppm)",
    "replicate_agreement": "Correlation with replicates",
}
_CVS = {"replicate_cv": "Replicates", "qc_cv": "Pooled controls"}
_MOST_VIEWED = 2000
_MOST_FITTED = 400


def quality_drawings(
    material: Material, table: pd.DataFrame | None, survey: Survey | None
) -> Drawings:
    """``table`` is from ``quality_table``. Without a survey, only each spectrum's own figures."""
    (place, along), data, drawings = _places(material), material.data, Drawings()
    if table is not None:
        measures = {
            title: table[name].to_numpy(dtype=float)
            for name, title in _MEASURES.items()
            if name in table and table[name].fillna(0).any()
        }
        drawings["quality"] = partial(quality_figure, place, measures, ~material.usable, along)
        if "error_before_ppm" in table:
            errors = table[["error_before_ppm", "error_after_ppm"]][table["aligned"] == 1]
            if len(errors):
                drawings["mass-error"] = partial(mass_error_figure, *errors.to_numpy().T)
    if survey is None:
        return drawings
    front, features = survey.front, survey.table.features
    if cvs := {title: features[n].to_numpy(float) for n, title in _CVS.items() if n in features}:
        drawings["repeatability"] = partial(repeatability_figure, cvs)
    pooled = np.flatnonzero((roles(material.sheet) == "qc") & material.usable)
    if len(pooled) > 1:
        if isinstance(front, PeakFront):
            assert survey.intensities is not None
            values = front.cohort.merge(survey.intensities[pooled], pooled)
        else:
            assert not isinstance(data, SpectraStore)
            values = front.apply(data.X, pooled, pooled)[0]
        drawings["drift"] = partial(drift_figure, place[pooled], values, unit_of(survey), along)
    return drawings


def spectra_drawings(profiles: Profiles, marked_mz: Sequence[float] = ()) -> Drawings:
    """Means, the gel view and the steps."""
    drawings: Drawings = {
        "means": partial(means_figure, profiles, marked_mz),
        "gel": partial(gel_figure, profiles),
    }
    if "normalized" in profiles.stages:
        drawings["steps"] = partial(steps_figure, profiles.stages)
    return drawings


def unit_of(survey: Survey) -> str:
    """What the features' values are."""
    quantity = "intensity" if "mz" in survey.table.features else "value"
    return f"log2 {quantity}" if survey.front.log_base == 2 else quantity


def viewed(X: Floats) -> Floats:
    """The most variable features, standardized. No label has a say in which they are."""
    X = X[:, np.argsort(-X.var(axis=0), kind="stable")[:_MOST_VIEWED]]
    return Standardize.of(X).apply(X)


def two_columns(points: Floats) -> Floats:
    """The first two coordinates; zeros stand in where there is only one."""
    return np.column_stack([points, np.zeros((len(points), 2))])[:, :2]


def principal_view(Z: Floats) -> tuple[Floats, list[str]]:
    """Centred rows on their first two principal axes, and the axes' names."""
    points = two_columns(Z @ principal_axes(Z[:: -(-len(Z) // _MOST_FITTED)], 2)[1])
    shares = (points**2).sum(axis=0) / max((Z**2).sum(), 1e-300)
    return points, [f"PC {n} ({share:.0%} of the variance)" for n, share in enumerate(shares, 1)]


def _places(material: Material) -> tuple[Ints, str]:
    """Each row's rank in the run, or failing that in the sheet."""
    sheet = material.sheet
    order = pd.to_numeric(sheet.get("order", pd.Series("", sheet.index)), errors="coerce")
    if order.nunique() < 2:
        order = pd.Series(material.acquired, dtype=object).where(material.acquired != "")
    if order.nunique() < 2:
        return np.arange(1, len(sheet) + 1), "Row of the sheet"
    return np.argsort(
        order.rank(na_option="bottom").to_numpy(), kind="stable"
    ).argsort() + 1, "Run order"
