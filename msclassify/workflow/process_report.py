"""The report of ``process``: what can be seen without labels."""

from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from msclassify.arrays import Ints
from msclassify.model import PeakFront
from msclassify.report.page import write_report
from msclassify.report.views import view_figure
from msclassify.store.spectra import SpectraStore
from msclassify.workflow.labels import roles
from msclassify.workflow.material import Material
from msclassify.workflow.profiles import GEL_ROWS, gather_profiles
from msclassify.workflow.quality import quality_summary, quality_table
from msclassify.workflow.quality_figures import (
    principal_view,
    quality_drawings,
    spectra_drawings,
    viewed,
)
from msclassify.workflow.survey import Survey

_MOST_CLASSES = 30


def write_process_report(stage: Path, material: Material, survey: Survey) -> None:
    """Classes and batches only colour the figures, and only if the sheet has them."""
    store, front, table = material.data, survey.front, survey.table
    assert isinstance(store, SpectraStore)
    assert isinstance(front, PeakFront)
    rows = np.flatnonzero(material.usable)
    sheet = material.sheet.iloc[rows]
    group, names = _groups(sheet)
    profiles = gather_profiles(store, front, rows, group, names, np.ones(len(rows)), GEL_ROWS)
    drawings = spectra_drawings(profiles) | quality_drawings(
        material, quality_table(material, survey), survey
    )

    first = np.flatnonzero(~sheet["sample"].duplicated())
    shown = roles(sheet)[first] != "blank"
    if shown.sum() > 2:
        view, first = partial(view_figure, *principal_view(viewed(table.X[shown]))), first[shown]
        drawings["pca"] = partial(view, group[first], names)
        days = pd.Series(material.acquired[rows], sheet.index, dtype=object).str[:10]
        text = sheet["batch"] if "batch" in sheet and sheet["batch"].any() else days
        batch, batches = pd.factorize(text.iloc[first].replace("", "unknown"), sort=text is days)
        if len(batches) > 1:
            drawings["pca-batch"] = partial(view, batch, list(batches), ordered=True)
    facts = {
        "n_samples": len(table.X),
        "n_features": table.X.shape[1],
        "quality": quality_summary(material, survey),
        "preprocessing": front.instrument.describe(),
        "excluded": material.excluded,
        "findings": material.findings,
        "provenance": table.provenance,
    }
    write_report(stage, "process", facts, drawings)


def _groups(sheet: pd.DataFrame) -> tuple[Ints, list[str]]:
    """Controls and blanks come last, so that their points lie on top."""
    role, label = roles(sheet), np.full(len(sheet), "samples", dtype=object)
    if "class" in sheet and sheet["class"].any() and sheet["class"].nunique() <= _MOST_CLASSES:
        label = sheet["class"].replace("", "no class").to_numpy(dtype=object)
    label = np.where(role == "sample", label, np.where(role == "qc", "pooled controls", "blanks"))
    names = pd.Index(label[np.argsort(role != "sample", kind="stable")]).unique()
    return names.get_indexer(label), list(names)
