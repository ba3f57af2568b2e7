"""The result of ``discover``: every number of its report, and its model."""

import json
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

import numpy as np

from msclassify.dataset.design import SampleSet
from msclassify.finding import Finding
from msclassify.model import FrozenModel
from msclassify.model.frozen import short_hashes
from msclassify.phrases import listing
from msclassify.provenance import made_now
from msclassify.record import is_storable
from msclassify.results.discovery_plots import discovery_plots
from msclassify.results.findings import about_design, about_samples, comparable, finding
from msclassify.results.model import NOT_STORABLE, Model
from msclassify.results.panel_notes import panel_notes
from msclassify.results.quality import quality_summary
from msclassify.results.result import Discovered, DiscoveryResult, Illustrator
from msclassify.results.run import Run
from msclassify.results.scores import scores
from msclassify.results.summary import DiscoverySummary, as_json_data, checked
from msclassify.validation.auc import delong_p
from msclassify.validation.comparison import compare_covariates, compare_methods, error_by_size
from msclassify.validation.nested import Fold, held_out
from msclassify.validation.permutation import ALPHA
from msclassify.validation.recipe import MOST_GRAM_ROWS
from msclassify.validation.stability import stability
from msclassify.validation.verdict import confounded_by_batch

_KEPT_IN_MODEL = ("reason", "permutation_p", "n_samples", "performance", "prevalence", "provenance")


def discovery_result(run: Run, illustrator: Illustrator) -> DiscoveryResult:
    """All that the run found. It needs none of the run's files."""
    summary = checked(DiscoverySummary, _summary(run))
    model = Model(_frozen(run, summary))
    found = Discovered(
        run.panel, run.statistics, run.store.table, run.setup.config, model, run.held_out
    )
    return DiscoveryResult(summary, run.predictions, discovery_plots(run), illustrator, found)


def _frozen(run: Run, summary: DiscoverySummary) -> FrozenModel:
    data, training = run.setup.data, run.setup.training
    kept = as_json_data({key: value for key, value in summary.items() if key in _KEPT_IN_MODEL})
    del kept["provenance"]["settings"]["discover"]["test"]  # it could name a sample
    return FrozenModel(
        run.store.preprocessor,
        run.outcome.trained.rule,
        training.design.classes,
        summary["positive"],
        summary["method"],
        run.panel["feature"].to_numpy(dtype=object),
        summary["verdict"],
        np.unique(short_hashes(data.content[training.rows])),
        json.dumps(kept),
        data.table_peaks,
    )


def _summary(run: Run) -> dict[str, Any]:
    setup, outcome, preprocessor = run.setup, run.outcome, run.store.preprocessor
    data, training, settings = setup.data, setup.training, setup.config.discover
    design, procedure, positive = training.design, setup.analysis.procedure, setup.labels.positive
    validated = _scores(run, training, outcome.folds)
    if outcome.verdict.value == "confounded":
        validated |= {"performance": None, "confounded_performance": validated["performance"]}
    method = procedure.candidates[outcome.trained.chosen][0]
    return {
        "verdict": outcome.verdict.value,
        "reason": outcome.verdict.reason,
        "permutation_p": outcome.test and outcome.test.p,
        "method": method,
        "positive": None if positive is None else design.classes[positive],
        **validated,
        "panel": run.panel.to_dict("records"),
        "n_features": len(run.statistics),
        "stability": stability(run.selected),
        **panel_notes(run, method),
        "error_by_size": error_by_size(outcome.folds, design, procedure),
        "validation": {
            "scheme": settings.validation,
            "splits": len(outcome.folds),
            "refitted": [*data.refitted, "any selection", "the classifier"],
        },
        "permutation": outcome.test and asdict(outcome.test),
        "batches": {
            "source": training.batch_source,
            "subjects": dict(zip(training.batch_names, design.counts.astype(int), strict=True)),
            "association_p": design.association_p,
            "comparable": comparable(training),
        },
        "run_order": outcome.order and asdict(outcome.order),
        **run.extras,
        "test": setup.blind and _blind_scores(run, setup.blind),
        "suspects": _suspects(run),
        "preprocessing": preprocessor.describe(),
        "steps": preprocessor.wording(fixed_panel=bool(settings.features)),
        "quality": quality_summary(data, run.store),
        "excluded": data.excluded,
        "findings": [
            *about_samples(data, setup.labels),
            *about_design(training, outcome.order),
            *data.cautions(setup.labels.blind),
            *_cautions(run),
        ],
        "provenance": made_now(setup.config.as_dict()),
    }


def _scores(run: Run, samples: SampleSet, folds: list[Fold]) -> dict[str, Any]:
    design, procedure = samples.design, run.setup.analysis.procedure
    status, covariates = (
        np.concatenate([f.status for f in folds]),
        run.setup.config.discover.covariates,
    )
    return {
        **scores(held_out(folds), status, design, run.setup.labels.positive, procedure.priors),
        "methods": compare_methods(folds, design, procedure),
        "covariates": compare_covariates(folds, design) if covariates else None,
    }


def _blind_scores(run: Run, samples: SampleSet) -> dict[str, Any]:
    return _scores(run, samples, run.blind_folds) | {
        "delong_p": delong_p(held_out(run.blind_folds), samples.design),
        "confounded": confounded_by_batch(samples.design),
    }


def _suspects(run: Run) -> list[dict[str, Any]]:
    """Samples given another class nearly every time, and with confidence."""
    classes = list(run.setup.training.design.classes)
    table = run.predictions[run.predictions["set"] == "validation"]
    probabilities = table[[f"probability_{name}" for name in classes]].to_numpy()
    if (priors := run.outcome.analysis.procedure.priors) is not None:
        probabilities = probabilities / priors / (probabilities / priors).sum(axis=1, keepdims=True)
    own = probabilities[
        np.arange(len(table)), table["class"].map(classes.index).to_numpy(dtype=int)
    ]
    table = table.assign(probability=own)[
        (table["misclassified"] >= 0.8) & (own < 0.4 / len(classes))
    ]
    columns = ["sample", "class", "prediction", "misclassified", "probability"]
    return list(table.sort_values("probability")[columns].to_dict("records"))


def _cautions(run: Run) -> Iterator[Finding]:
    settings, panel = run.setup.config.discover, run.panel
    if not is_storable(run.outcome.trained.rule):
        yield finding("model_not_saved", NOT_STORABLE)
    steps = (step for recipe in run.outcome.analysis.procedure.recipes for step in recipe.steps)
    limited = dict.fromkeys(step.name for step in steps if step.estimator.quadratic)
    if limited and len(run.setup.training.design) > MOST_GRAM_ROWS:
        yield finding(
            "large_cohort",
            f"To bound time and memory, {listing(limited, 20)} learned from about "
            f"{MOST_GRAM_ROWS:,} of the training samples. Every held-out sample was scored.",
        )
    if settings.features:
        yield finding(
            "fixed_panel",
            "The panel was given. The figures hold only if it was chosen without these subjects.",
        )
    if 0 < settings.permutations < 1 / ALPHA - 1:
        yield finding("permutations", "With fewer than 19 permutations no result can be supported.")
    if "in_blank" in panel and panel["in_blank"].any():
        names = listing(panel["feature"][panel["in_blank"]], 20)
        yield finding(
            "blank", f"Also found in blanks, and so perhaps not from the samples: {names}."
        )
