"""The result of ``discover``: every number of its report, and its model."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import asdict
from typing import Any

import numpy as np

from msclassify.analyses.discover.candidates import Search
from msclassify.analyses.discover.confirmation import ConfirmingStudy, confirming_study
from msclassify.analyses.discover.panel_notes import panel_notes
from msclassify.analyses.discover.plots import discovery_plots
from msclassify.analyses.discover.result import Discovered, DiscoveryResult
from msclassify.analyses.discover.summary import DiscoverySummary
from msclassify.analyses.discover.validated import ValidatedStudy
from msclassify.analyses.predict.model import HOLDS_ROWS, NOT_STORABLE, Model
from msclassify.analyses.quality.findings import about_measurements
from msclassify.analyses.quality.measures import quality_summary
from msclassify.analyses.scoring.controls import Controls
from msclassify.analyses.scoring.findings import about_design, about_samples, comparable
from msclassify.analyses.scoring.scores import frozen_scores, scores
from msclassify.arrays import Array
from msclassify.dataset.overlap import training_hashes
from msclassify.design.design import Design
from msclassify.finding import Finding
from msclassify.model import FrozenModel
from msclassify.model.privacy import holds_rows
from msclassify.phrases import counted, listing
from msclassify.provenance import made_now
from msclassify.record import is_storable
from msclassify.results.findings import finding, in_order
from msclassify.results.summary import as_json_data, checked
from msclassify.validation.auc import auc_difference
from msclassify.validation.blend_recipe import PROFILE
from msclassify.validation.comparison import compare_covariates, compare_methods, error_by_size
from msclassify.validation.nested import Fold, panel_of
from msclassify.validation.outcome import Judged
from msclassify.validation.permutation import ALPHA
from msclassify.validation.recipe import MOST_GRAM_ROWS
from msclassify.validation.stability import stability

_KEPT_IN_MODEL = ("reason", "permutation_p", "n_samples", "performance", "prevalence", "provenance")


def discovery_result(
    study: ValidatedStudy, search: Search | None, n_labels: int
) -> DiscoveryResult:
    """All that the run found, as one of ``n_labels``. It needs none of the run's files."""
    matches = search and search.match(study.store.table.features, list(study.panel["feature"]))
    summary = checked(DiscoverySummary, _summary(study, n_labels) | {"candidates": matches})
    profile = None
    if study.outcome.profile is not None and summary["profile"] is not None:
        columns = panel_of(study.outcome.profile.rule, study.outcome.features)
        read = list(np.array(study.store.preprocessor.names, dtype=object)[columns])
        profile = _model(
            study, study.outcome.profile, PROFILE, read, {**summary, **summary["profile"]}
        )
    model = _model(
        study, study.outcome.panel, summary["method"], list(study.panel["feature"]), summary
    )
    found = Discovered(
        study.panel,
        study.statistics,
        study.store.table,
        study.setup.config,
        model,
        profile,
        study.held_out,
    )
    return DiscoveryResult(summary, study.predictions, discovery_plots(study), found)


def _model(
    study: ValidatedStudy, judged: Judged, method: str, panel: list[str], summary: Mapping[str, Any]
) -> Model:
    data, training = study.setup.data, study.setup.training
    kept = as_json_data({key: summary[key] for key in _KEPT_IN_MODEL})
    for name in ("test", "where"):  # They could name a sample.
        kept["provenance"]["settings"]["discover"].pop(name, None)
    frozen = FrozenModel(
        study.store.preprocessor,
        judged.rule,
        training.codes.classes,
        summary["positive"],
        method,
        np.array(panel, dtype=object),
        judged.verdict.value,
        training_hashes(data, study.store, training.rows, panel),
        json.dumps(kept),
        data.table_peaks,
        np.bincount(training.codes.y),
        rules=study.setup.rules.as_stored(training),
        resemblance=study.outcome.resemblance,
        class_profiles=study.outcome.class_profiles,
    )
    return Model(frozen)


def _summary(study: ValidatedStudy, n_labels: int) -> dict[str, Any]:
    setup, outcome, preprocessor = study.setup, study.outcome, study.store.preprocessor
    data, training, settings = setup.data, setup.training, setup.config.discover
    design, procedure, positive = training.codes, setup.analysis.procedure, setup.labels.positive
    panel, method = _judged(study, outcome.panel), procedure.candidates[outcome.trained.chosen][0]
    if setup.blind:
        panel["test"] |= _comparisons(study, setup.blind, study.blind_folds)
    profile = None
    if outcome.profile is not None:
        gain = auc_difference(outcome.profile.held, outcome.panel.held, design)
        profile = _judged(study, outcome.profile) | {"auc_over_panel": gain}
    return {
        "kind": "discover",
        **panel,
        "label": settings.label,
        "method": method,
        "positive": None if positive is None else design.classes[positive],
        **_comparisons(study, training, outcome.folds),
        "panel": study.panel.to_dict("records"),
        "profile": profile,
        "n_features": len(study.statistics),
        "stability": stability(study.selected, len({fold.split.repeat for fold in outcome.folds})),
        **panel_notes(study, method),
        "confirmation": _confirmation(panel, settings.prevalence),
        "error_by_size": error_by_size(outcome.folds, design, procedure),
        "validation": {
            "scheme": settings.validation,
            "splits": len(outcome.folds),
            "refitted": [*data.refitted, "any selection", "the classifier"],
        },
        "batches": {
            "source": training.batches.source,
            "subjects": _subjects_by_batch(training),
            "association_p": design.association_p,
            "comparable": comparable(training),
        },
        "run_order": outcome.order and asdict(outcome.order),
        **study.extras,
        "suspects": _suspects(study),
        "preprocessing": preprocessor.describe(),
        "steps": preprocessor.wording(fixed_panel=bool(settings.features)),
        "quality": quality_summary(data, study.store),
        "excluded": data.excluded,
        "findings": in_order(
            [
                *about_measurements(data, study.store.values),
                *about_samples(data, setup.labels),
                *about_design(training, outcome.order, outcome.panel.beyond),
                *study.controls.findings(panel["reason"]),
                *data.cautions(setup.labels.blind),
                *_cautions(study, panel["test"], n_labels),
            ]
        ),
        "provenance": made_now(setup.config.as_dict()),
    }


def _judged(study: ValidatedStudy, model: Judged) -> dict[str, Any]:
    """The keys of ``Validated``, which the panel and the profile share."""
    setup, verdict, blind = study.setup, model.verdict, None
    procedure = setup.analysis.procedure
    given = (setup.labels.positive, procedure.priors, len(procedure.targets) == 2)
    if setup.blind and model.blind:
        controls = Controls.of(study.store.marks, setup.blind)
        blind = frozen_scores(model.blind, _status(study.blind_folds), controls, *given)[0]
        blind["same_subjects"] = setup.blind.same_subjects
        blind["like_training"] = setup.blind.like_training
    status, confounded = _status(study.outcome.folds), verdict.value == "confounded"
    return {
        "verdict": verdict.value,
        "reason": verdict.reason,
        "permutation_p": model.test and model.test.p,
        **scores(model.held, status, study.controls, *given, model.beyond, confounded),
        "permutation": model.test and asdict(model.test),
        "test": blind,
        "without_look_alikes": model.without_look_alikes,
    }


def _confirmation(scores: dict[str, Any], prevalence: float | None) -> ConfirmingStudy | None:
    rates = [(scores["performance"] or {}).get(name) for name in ("sensitivity", "specificity")]
    if len(scores["classes"]) != 2 or not (rates[0] and rates[1]):
        return None
    return confirming_study(rates[0]["estimate"], rates[1]["estimate"], prevalence)


def _status(folds: list[Fold]) -> Array:
    return np.concatenate([fold.status for fold in folds])


def _comparisons(study: ValidatedStudy, samples: Design, folds: list[Fold]) -> dict[str, Any]:
    covariates = study.setup.config.discover.covariates
    return {
        "methods": compare_methods(folds, samples.codes, study.setup.analysis.procedure),
        "covariates": compare_covariates(folds, samples.codes) if covariates else None,
    }


def _subjects_by_batch(samples: Design) -> dict[str, list[int]]:
    """By class. A subject that was measured in several batches counts in each."""
    design, batches = samples.codes, samples.batches
    if batches.listed is None or len(batches.inference["columns"]) > 1:
        return dict(zip(batches.names, design.counts.round().astype(int).tolist(), strict=True))
    factor = batches.listed
    level, _, y = np.unique(
        [factor.level, design.unit[factor.sample], design.y[factor.sample]], axis=1
    )
    counts = np.bincount(level * design.k + y, minlength=len(factor.names) * design.k)
    return dict(zip(factor.names, counts.reshape(-1, design.k).tolist(), strict=True))


def _suspects(study: ValidatedStudy) -> list[dict[str, Any]]:
    """Samples given another class nearly every time, and with confidence."""
    classes = list(study.setup.training.codes.classes)
    table = study.predictions[study.predictions["set"] == "validation"]
    probabilities = table[[f"probability_{name}" for name in classes]].to_numpy()
    if (priors := study.outcome.analysis.procedure.priors) is not None:
        probabilities = probabilities / priors / (probabilities / priors).sum(axis=1, keepdims=True)
    own = probabilities[
        np.arange(len(table)), table["class"].map(classes.index).to_numpy(dtype=int)
    ]
    table = table.assign(probability=own)[
        (table["misclassified"] >= 0.8) & (own < 0.4 / len(classes))
    ]
    columns = ["sample", "class", "prediction", "misclassified", "probability"]
    return list(table.sort_values("probability")[columns].to_dict("records"))


def _cautions(
    study: ValidatedStudy, blind: dict[str, Any] | None, n_labels: int
) -> Iterator[Finding]:
    settings, panel = study.setup.config.discover, study.panel
    if n_labels > 1:
        yield finding(
            "many_labels",
            f"This is one of {n_labels} labels. Its verdict allows for their number, and its P "
            "value does not. The summary in the folder above compares them.",
        )
    if blind and len(again := blind["same_subjects"]):
        yield finding(
            "same_subjects",
            f"The blind set holds {counted(len(again), 'later sample')} of training subjects "
            f"({listing(again)}). It shows how the model does on those people, not on new ones.",
        )
    if blind and len(alike := blind["like_training"]):
        yield finding(
            "same_subjects",
            f"The blind set holds {counted(len(alike), 'sample')} as alike to training samples as "
            f"replicates are ({listing(alike)}). If they are of the same subjects, it does not "
            "show how the model does on new ones.",
        )
    if not is_storable(study.outcome.trained.rule):
        yield finding("model_not_saved", NOT_STORABLE)
    if holds_rows(study.outcome.trained.rule):
        yield finding("holds_rows", HOLDS_ROWS)
    steps = (step for recipe in study.outcome.analysis.procedure.recipes for step in recipe.steps)
    limited = dict.fromkeys(step.name for step in steps if step.estimator.quadratic)
    if limited and len(study.setup.training.codes) > MOST_GRAM_ROWS:
        yield finding(
            "large_cohort",
            f"To bound time and memory, {listing(limited, 20)} learned from about "
            f"{MOST_GRAM_ROWS:,} of the training samples. Every held-out sample was scored.",
        )
    if settings.features:
        yield finding(
            "fixed_panel",
            "The panel was given. The estimates hold only if it was chosen without these subjects.",
        )
    if 0 < settings.permutations < 1 / ALPHA - 1:
        yield finding("permutations", "With fewer than 19 permutations no result can be supported.")
    if "in_blank" in panel and panel["in_blank"].any():
        names = listing(panel["feature"][panel["in_blank"]], 20)
        yield finding(
            "blank", f"Also found in blanks, and so perhaps not from the samples: {names}."
        )
