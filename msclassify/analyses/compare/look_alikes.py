"""Samples that may be spots of one preparation, though nothing says so. They count once.

``discover`` can hold a group of look-alikes out and see what happens. A P cannot: it rests on the
count of independent units. So here every group counts, be it large, or one of only two in a class.
"""

import numpy as np
from scipy import stats

from msclassify.analyses.compare.least_squares import without
from msclassify.arrays import Floats, Ints, means_by
from msclassify.dataset import Dataset
from msclassify.design.design import Design
from msclassify.design.evidence import FEWEST_JUDGED
from msclassify.design.likeness import clusters, residuals
from msclassify.io.headers import meaning
from msclassify.io.origins import weakest
from msclassify.validation.design import linked

_DISTINCT = 0.3
"""A mean silhouette. Spots reach it if they share two fifths of their variance."""
_OWN_CLASS_P = 0.05
"""Two cultures a class, on two spots each, can do no better than 0.034."""
_AS_SPOTS = 0.5
"""The spots of a preparation share this much of the variance of the median peak, or more."""


def look_alikes(data: Dataset, design: Design, level: Ints, values: Floats) -> Ints:
    """Each sample's group of subjects. ``level`` is its class, or its step of the trend.

    ``values`` has a row for each measurement of the dataset.
    """
    if _stated(data, design):
        return design.subject
    X, group = means_by(values[design.rows], design.sample), design.look_alikes.widest
    if group.max() == design.subject.max():
        group = _within_classes(X, design)
    if group.max() + 1 == len(X) and _unnamed(data, design) and _shared(X, level) >= _AS_SPOTS:
        return level
    return group


def _stated(data: Dataset, design: Design) -> bool:
    """Whether a column of subjects joins some samples, or gives each a name of its own."""
    if any(e["what"] == "subjects" and e.get("origin") == "stated" for e in design.inferred):
        return True
    sheet, origins = data.sheet.iloc[design.rows], data.origins.iloc[design.rows]
    return any(
        sheet[name].nunique() == len(design.names) and weakest(origins[[name]]) == "stated"
        for name in sheet
        if meaning(name) == "subject"
    )


def _within_classes(X: Floats, design: Design) -> Ints:
    """From two groups a class, where ``discover`` asks for four."""
    study = design.codes
    if len(study.first) < FEWEST_JUDGED:
        return design.subject
    y, batch = study.y[study.first], study.batch[study.first]
    # What the samples of a batch share is for the batch's own term to allow for.
    known = np.column_stack([np.eye(code.max() + 1)[code] for code in (y, batch)])
    R = residuals(without(known, means_by(X, study.unit)), y, np.zeros_like(y))
    group, width = clusters(R, y, y, fewest=2, own_class_p=_OWN_CLASS_P)
    if width < _DISTINCT:
        return design.subject
    return linked(design.subject, np.arange(len(X)), group[study.unit])


def _unnamed(data: Dataset, design: Design) -> bool:
    """Whether each spot is a sample only because nobody has said otherwise."""
    spots = data.sheet[["sample", "spot"]].iloc[design.rows]
    single = (spots.groupby("sample")["spot"].nunique() == 1).all()
    return bool(single and (data.origins["sample"].iloc[design.rows] == "recorded").all())


def _shared(X: Floats, level: Ints) -> float:
    """The intraclass correlation of the median feature.

    A treatment moves some peaks, and a new preparation moves them all.
    """
    n, k, X = len(X), level.max() + 1, X[:, np.ptp(X, axis=0) > 0]
    if n == k or X.shape[1] < FEWEST_JUDGED:
        return 0.0
    means = means_by(X, level)[level]
    between = ((means - X.mean(axis=0)) ** 2).sum(axis=0) / (k - 1)
    within = ((X - means) ** 2).sum(axis=0) / (n - k)
    excess = np.median(between / np.maximum(within, 1e-30)) / stats.f.median(k - 1, n - k) - 1
    return float(excess / (excess + n / k))
