"""The numbers behind the plots of a discovery."""

import numpy as np

from msclassify.analyses.discover.validated import ValidatedStudy
from msclassify.analyses.quality.measures import quality_plots, unit_of
from msclassify.analyses.quality.views import principal_view, two_columns, viewed
from msclassify.analyses.scoring.scores import roc_curves
from msclassify.arrays import Floats, Ints, Mask, means_by
from msclassify.core.projection.umsa import UMSAAxes
from msclassify.dataset.profiles import evenly
from msclassify.design.design import Design
from msclassify.estimator import Training
from msclassify.results.plots import PanelValues, Plots, View
from msclassify.validation.design import StudyDesign
from msclassify.validation.nested import held_out

_MOST_AVERAGED = 1000
_MOST_SHOWN = 50
_MOST_FITTED = 300


def discovery_plots(study: ValidatedStudy) -> Plots:
    """Everything that the report may draw."""
    setup, training, features = study.setup, study.setup.training, study.outcome.features
    design, sample, positive = training.codes, training.sample, setup.labels.positive
    curves = {"validation": roc_curves(study.outcome.panel.held, design, positive)}
    if setup.blind is not None:
        curves["test"] = roc_curves(held_out(study.blind_folds), setup.blind.codes, positive)

    X, columns = means_by(features.train, design.unit), study.columns[:_MOST_SHOWN]
    subjects = design.take(design.first)
    width = features.columns.get("width_da")
    panel = PanelValues(
        X[:, columns],
        subjects.y,
        unit_of(study.store),
        None if width is None else width.to_numpy()[columns],
    )
    weight = (design.weights(design.stratified) / np.bincount(sample))[sample]
    profiles = setup.data.profiles(
        study.store, training.rows, design.y[sample], list(design.classes), weight, _MOST_AVERAGED
    )
    views = _views(viewed(X), subjects, _true_batches(training), setup.config.discover.seed)
    quality = quality_plots(setup.data, study.store)
    return Plots(curves, panel, views, profiles, quality, study.controls.plots)


def _true_batches(samples: Design) -> tuple[Ints, list[str]]:
    """Each subject's first batch as it was recorded, with no days joined."""
    first = samples.codes.first
    if (factor := samples.batches.recorded) is None:
        return np.zeros_like(first), []
    return factor.first[first], list(factor.names)


def _views(
    Z: Floats, subjects: StudyDesign, batches: tuple[Ints, list[str]], seed: int
) -> dict[str, View]:
    principal, (held, umsa) = principal_view(Z), _umsa(Z, subjects, seed)
    colourings = {"": (subjects.y, list(subjects.classes), False)}
    if len(batches[1]) > 1:
        colourings["-batch"] = (*batches, True)
    views = {}
    for suffix, (group, names, ordered) in colourings.items():
        views[f"pca{suffix}"] = View(*principal, group, names, ordered)
        views[f"umsa{suffix}"] = View(
            umsa, ["UMSA axis 1", "UMSA axis 2"], group[held], names, ordered
        )
    return views


def _umsa(Z: Floats, subjects: StudyDesign, seed: int) -> tuple[Mask, Floats]:
    """Axes from one half of the subjects, and the other half on them.

    They draw on all the features in view: the panel was chosen with the help of both halves.
    """
    held = subjects.folds(2, np.random.default_rng([seed, 12])) == 1
    train = np.flatnonzero(~held)[evenly(subjects.y[~held], _MOST_FITTED)]
    present, y = np.unique(subjects.y[train], return_inverse=True)
    if len(present) < 2:
        return held, np.zeros((held.sum(), 2))
    axes = UMSAAxes(2).learn(Training(Z[train], y, subjects.classes[present], None)).form_
    return held, two_columns(axes.apply(Z[held]))
