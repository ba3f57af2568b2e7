"""The figures of a ``discover`` report."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from msclassify.arrays import Floats, Ints, means_by
from msclassify.estimator import Training
from msclassify.projection.umsa import UMSAAxes
from msclassify.report.biomarkers import heat_map
from msclassify.report.comparison import learning_figure, methods_figure, size_figure
from msclassify.report.feature import feature_figure
from msclassify.report.performance import permutation_figure
from msclassify.report.profiles import Profiles
from msclassify.report.style import Drawings, labels, room_for, styled
from msclassify.report.views import view_figure
from msclassify.validation.design import Design
from msclassify.validation.nested import held_out
from msclassify.workflow.profiles import evenly
from msclassify.workflow.quality_figures import (
    principal_view,
    quality_drawings,
    spectra_drawings,
    two_columns,
    unit_of,
    viewed,
)
from msclassify.workflow.run import Run
from msclassify.workflow.score_figures import score_drawings

_MOST_DRAWN = 20
_MOST_MAPPED = 50
_MOST_FITTED = 300


def discovery_drawings(
    run: Run, summary: Mapping[str, Any], profiles: Profiles | None, quality: pd.DataFrame | None
) -> Drawings:
    """Every figure that applies to the run."""
    design, positive = run.roster.design, summary["positive"]
    drawings = score_drawings(run.outcome.held, design, summary, positive)
    if test := run.outcome.test:
        drawings["permutation"] = partial(permutation_figure, test.null, test.observed)
    if run.blind is not None:
        blind = score_drawings(
            held_out(run.blind_folds), run.blind.design, summary["test"], positive
        )
        drawings |= {f"test-{name}": draw for name, draw in blind.items()}
    if summary["performance"]:
        drawings |= _comparisons(summary)
    X = means_by(run.outcome.features.train, design.unit)
    subjects = design.take(np.unique(design.unit, return_index=True)[1])
    drawings |= _panel(run, X, subjects, profiles) | _views(run, viewed(X), subjects)
    if profiles:
        drawings |= spectra_drawings(profiles, list(run.panel["mz"][:_MOST_DRAWN]))
    return drawings | quality_drawings(run.material, quality, run.survey)


def _comparisons(summary: Mapping[str, Any]) -> Drawings:
    drawings = Drawings()
    if len({row["size"] for row in summary["error_by_size"]} - {None}) > 1:
        drawings["error-by-size"] = partial(size_figure, summary["error_by_size"])
    if len(methods := [row for row in summary["methods"] if row["auc"]]) > 1:
        drawings["methods"] = partial(methods_figure, methods)
    if summary["small_sample"] and (curve := summary["small_sample"]["learning_curve"]):
        drawings["learning-curve"] = partial(learning_figure, curve)
    return drawings


def _panel(run: Run, X: Floats, subjects: Design, profiles: Profiles | None) -> Drawings:
    classes, drawings, unit = list(subjects.classes), Drawings(), unit_of(run.survey)
    for number, column in enumerate(run.columns[:_MOST_DRAWN], 1):
        window = run.outcome.features.columns.iloc[column]
        drawings[f"feature-{number}"] = partial(
            feature_figure,
            X[:, column],
            subjects.y,
            classes,
            unit,
            classes.index(run.statistics["compared"].iloc[column]),
            (profiles, window["mz"], window["width_da"]) if profiles else None,
        )
    if len(columns := run.columns[:_MOST_MAPPED]):
        names = list(run.panel["feature"][:_MOST_MAPPED])
        drawings["heat-map"] = partial(_heat_map, X[:, columns], subjects, names)
    return drawings


@styled()
def _heat_map(X: Floats, subjects: Design, names: list[str]) -> Figure:
    figure = heat_map(X, subjects.y, np.arange(len(names)), labels(names))
    # Codes keep the classes in the order of the other figures; names would be sorted.
    classes = labels(subjects.classes)
    figure.axes[0].set_xticklabels(classes, rotation=90 * (len(classes) * room_for(classes) > 5))
    return figure


def _views(run: Run, Z: Floats, subjects: Design) -> Drawings:
    points, axis_names = principal_view(Z)
    colourings = {"": (subjects.y, list(subjects.classes), False)}
    if subjects.batch.max() > 0:
        colourings["-batch"] = (subjects.batch, list(run.roster.batch_names), True)
    drawings = Drawings()
    for suffix, colouring in colourings.items():
        drawings[f"pca{suffix}"] = partial(view_figure, points, axis_names, *colouring)
        drawings[f"umsa{suffix}"] = partial(
            _umsa, Z, subjects, run.config.discover.seed, *colouring
        )
    return drawings


def _umsa(
    Z: Floats, subjects: Design, seed: int, group: Ints, groups: list[str], ordered: bool
) -> Figure:
    """Axes from one half of the subjects, and the other half on them.

    They draw on all the features in view: the panel was chosen with the help of both halves.
    """
    held = subjects.folds(2, np.random.default_rng([seed, 12])) == 1
    train = np.flatnonzero(~held)[evenly(subjects.y[~held], _MOST_FITTED)]
    present, y = np.unique(subjects.y[train], return_inverse=True)
    axes = UMSAAxes(2).learn(Training(Z[train], y, subjects.classes[present], None)).form_
    points = two_columns(axes.apply(Z[held]))
    return view_figure(points, ("UMSA axis 1", "UMSA axis 2"), group[held], groups, ordered)
