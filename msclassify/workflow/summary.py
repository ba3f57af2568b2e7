"""results.json: every number of a ``discover`` report."""

import json
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

import numpy as np

from msclassify.io.sheet import listing
from msclassify.model import PeakFront
from msclassify.store.spectra import SpectraStore
from msclassify.validation.auc import delong_p
from msclassify.validation.comparison import compare_covariates, compare_methods, error_by_size
from msclassify.validation.nested import Fold, held_out
from msclassify.validation.performance import assess
from msclassify.validation.permutation import ALPHA
from msclassify.validation.recipe import MOST_GRAM_ROWS
from msclassify.validation.stability import stability
from msclassify.validation.verdict import confounded_by_batch
from msclassify.workflow.calls import no_call_rates
from msclassify.workflow.findings import about_design, about_samples, comparable, finding
from msclassify.workflow.material import Finding
from msclassify.workflow.panel_notes import panel_notes
from msclassify.workflow.quality import quality_summary
from msclassify.workflow.roster import Roster
from msclassify.workflow.run import Run
from msclassify.workflow.survey import provenance


def summarize(run: Run) -> dict[str, Any]:
    """As plain JSON data."""
    outcome, design, settings = run.outcome, run.roster.design, run.config.discover
    procedure, front, positive = outcome.study.procedure, run.survey.front, run.labels.positive
    figures = _figures(run, run.roster, outcome.folds)
    if outcome.verdict.value == "confounded":
        figures |= {"performance": None, "confounded_performance": figures["performance"]}
    method = procedure.candidates[outcome.trained.chosen][0]
    summary = {
        "verdict": outcome.verdict.value,
        "reason": outcome.verdict.reason,
        "permutation_p": outcome.test and outcome.test.p,
        "method": method,
        "positive": None if positive is None else design.classes[positive],
        **figures,
        "panel": run.panel.to_dict("records"),
        "n_features": len(run.statistics),
        "stability": stability(run.selected),
        **panel_notes(run, method),
        "error_by_size": error_by_size(outcome.folds, design, procedure),
        "validation": {"scheme": settings.validation, "splits": len(outcome.folds)},
        "permutation": outcome.test and asdict(outcome.test),
        "batches": {
            "source": run.roster.batch_source,
            "subjects": dict(zip(run.roster.batch_names, design.counts.astype(int), strict=True)),
            "association_p": design.association_p,
            "comparable": comparable(run.roster),
        },
        "run_order": outcome.order and asdict(outcome.order),
        **run.extras,
        "test": run.blind and _blind_figures(run, run.blind),
        "suspects": _suspects(run),
        "preprocessing": front.instrument.describe()
        if isinstance(front, PeakFront)
        else front.adapter.describe(),
        "quality": quality_summary(run.material, run.survey),
        "excluded": run.material.excluded,
        "findings": [
            *about_samples(run.material, run.labels),
            *about_design(run.roster, outcome.order),
            *_cautions(run),
        ],
        "provenance": provenance(run.config),
    }
    return plain(summary)


def plain(summary: dict[str, Any]) -> dict[str, Any]:
    """Without numpy's types, and with None for what is not a number."""
    text = json.dumps(summary, default=lambda value: value.tolist())
    return dict(json.loads(text, parse_constant=lambda _: None))


def counts(roster: Roster) -> dict[str, Any]:
    """How many samples and subjects there are."""
    design = roster.design
    return {
        "classes": list(design.classes),
        "n_samples": len(design),
        "n_subjects": len(np.unique(design.subject)),
        "class_sizes": dict(
            zip(design.classes, np.bincount(design.y, minlength=design.k), strict=True)
        ),
    }


def _figures(run: Run, roster: Roster, folds: list[Fold]) -> dict[str, Any]:
    design, held, procedure = roster.design, held_out(folds), run.outcome.study.procedure
    declined = np.concatenate([fold.status for fold in folds]) != "ok"
    return {
        **counts(roster),
        **assess(held, design, run.labels.positive, procedure.priors),
        "no_calls": no_call_rates(design, held.row, declined),
        "methods": compare_methods(folds, design, procedure),
        "covariates": compare_covariates(folds, design) if run.config.discover.covariates else None,
    }


def _blind_figures(run: Run, roster: Roster) -> dict[str, Any]:
    figures = _figures(run, roster, run.blind_folds)
    held = held_out(run.blind_folds)
    return figures | {
        "delong_p": delong_p(held, roster.design),
        "confounded": confounded_by_batch(roster.design),
    }


def _suspects(run: Run) -> list[dict[str, Any]]:
    """Samples given another class nearly every time, and with confidence."""
    classes = list(run.roster.design.classes)
    table = run.predictions[run.predictions["set"] == "validation"]
    probabilities = table[[f"probability_{name}" for name in classes]].to_numpy()
    if (priors := run.outcome.study.procedure.priors) is not None:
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
    data, settings, panel = run.material.data, run.config.discover, run.panel
    if not isinstance(data, SpectraStore) and "mz" in data.features:
        yield finding(
            "peak_list", "The input is a finished table: its peak list was made outside the folds."
        )
    if isinstance(data, SpectraStore) and (data.quality["measured"] & run.labels.blind).any():
        yield finding(
            "blind_set",
            "The spectra were processed earlier, so blind spectra helped to measure the peak width "
            "and m/z range. No label was used. Start from the raw spectra to keep them out.",
        )
    steps = (step for recipe in run.outcome.study.procedure.recipes for step in recipe.steps)
    limited = dict.fromkeys(step.name for step in steps if step.estimator.quadratic)
    if limited and len(run.roster.design) > MOST_GRAM_ROWS:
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
