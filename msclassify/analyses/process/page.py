"""What ``process`` reports: all that can be seen without labels."""

import numpy as np
import pandas as pd

from msclassify.analyses.quality.findings import about_measurements
from msclassify.analyses.quality.measures import quality_plots, quality_summary
from msclassify.analyses.quality.views import principal_view, viewed
from msclassify.arrays import Ints
from msclassify.dataset import Dataset, FeatureStore
from msclassify.dataset.measurements import roles
from msclassify.dataset.profiles import GEL_ROWS
from msclassify.report import Page
from msclassify.report.methods_text import input_sentences, methods_text
from msclassify.results.findings import in_order
from msclassify.results.plots import Plots, View

_MOST_CLASSES = 30


def processing_page(data: Dataset, store: FeatureStore) -> Page:
    """All but its plots."""
    facts = {
        "n_samples": len(store.table.X),
        "n_features": store.table.X.shape[1],
        "quality": quality_summary(data, store),
        "preprocessing": store.preprocessor.describe(),
        "steps": store.preprocessor.wording(),
        "excluded": data.excluded,
        "findings": in_order(about_measurements(data, store.values)),
        "provenance": store.table.provenance,
    }
    return Page(__package__, "process.html", facts, methods_text([input_sentences(facts)], facts))


def processing_plots(data: Dataset, store: FeatureStore) -> Plots:
    """Classes and batches only colour the plots, and only if the sheet has them."""
    rows = np.flatnonzero(data.usable)
    sheet, views = data.measurements.iloc[rows], {}
    group, names = _groups(sheet)
    first = np.flatnonzero(~sheet["sample"].duplicated())
    shown = roles(sheet)[first] != "blank"
    if shown.sum() > 2:
        X = store.table.X if shown.all() else store.table.X[shown]  # A copy may be large.
        axes, first = principal_view(viewed(X)), first[shown]
        views["pca"] = View(*axes, group[first], names, ordered=False)
        days = sheet["acquired"].str[:10]
        text = sheet["batch"] if "batch" in sheet and sheet["batch"].any() else days
        batch, batches = pd.factorize(text.iloc[first].replace("", "unknown"), sort=text is days)
        if len(batches) > 1:
            views["pca-batch"] = View(*axes, batch, list(batches), ordered=True)
    profiles = data.profiles(store, rows, group, names, np.ones(len(rows)), GEL_ROWS)
    return Plots(views=views, profiles=profiles, quality=quality_plots(data, store))


def _groups(sheet: pd.DataFrame) -> tuple[Ints, list[str]]:
    """Controls and blanks come last, so that their points lie on top."""
    role, label = roles(sheet), np.full(len(sheet), "samples", dtype=object)
    if "class" in sheet and sheet["class"].any() and sheet["class"].nunique() <= _MOST_CLASSES:
        label = sheet["class"].replace("", "no class").to_numpy(dtype=object)
    label = np.where(role == "sample", label, np.where(role == "qc", "pooled controls", "blanks"))
    names = pd.Index(label[np.argsort(role != "sample", kind="stable")]).unique()
    return names.get_indexer(label), list(names)
