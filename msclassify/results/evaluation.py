"""A frozen model's scores on a later, labelled cohort."""

from dataclasses import asdict, replace

import numpy as np

from msclassify.config.file import Config
from msclassify.dataset import Dataset
from msclassify.dataset.design import sample_set
from msclassify.dataset.labels import priors_of, read_labels
from msclassify.finding import Finding
from msclassify.model import FrozenModel
from msclassify.model.frozen import short_hashes
from msclassify.provenance import made_now
from msclassify.results.calls import calls_frame
from msclassify.results.findings import about_design, about_samples
from msclassify.results.model import score
from msclassify.results.plots import Plots
from msclassify.results.quality import quality_plots
from msclassify.results.result import EvaluationResult, Illustrator
from msclassify.results.scores import roc_curves, scores
from msclassify.results.summary import EvaluationSummary, checked
from msclassify.validation.auc import delong_p
from msclassify.validation.drift import check_run_order
from msclassify.validation.held_out import HeldOut
from msclassify.validation.verdict import confounded_by_batch


def evaluation_result(
    model: FrozenModel, data: Dataset, config: Config, illustrator: Illustrator
) -> EvaluationResult:
    """Score every usable sample that has a class. Nothing is refitted."""
    settings = config.discover
    labels = read_labels(data.sheet, settings, list(model.classes))
    cohort = sample_set(data, labels, labels.label != "", settings)
    design, priors = cohort.design, priors_of(labels, settings.prevalence)
    if priors is not None:
        model = replace(model, rule=replace(model.rule, priors=priors))
    probabilities, calls, status = score(model, data, cohort.rows, cohort.sample)
    held = HeldOut.once(probabilities, calls)

    order = None
    if cohort.order is not None and len(np.unique(design.y)) == design.k:
        logs = np.log(np.maximum(probabilities, 1e-300))
        order = check_run_order(cohort.order, design, logs - logs.mean(axis=1, keepdims=True))
    findings = [*about_samples(data, labels), *about_design(cohort, order)]
    if seen := np.isin(short_hashes(data.content[cohort.rows]), model.seen).sum():
        message = (
            f"The model was trained on {seen} of these measurements, so the figures are too high."
        )
        findings.insert(0, Finding(kind="training_overlap", message=message))
    summary = {
        "method": model.method,
        "positive": model.positive,
        "confounded": confounded_by_batch(design) or bool(order and order.accounts),
        **scores(held, status, design, labels.positive, priors),
        "delong_p": delong_p(held, design),
        "run_order": order and asdict(order),
        "model": {"verdict": model.verdict, "panel": model.panel, **model.validation},
        "excluded": data.excluded,
        "findings": findings,
        "provenance": made_now(config.as_dict()),
    }
    predictions = calls_frame(cohort.names, model.classes, probabilities, calls, status)
    predictions.insert(1, "class", design.classes[design.y])
    curves = {"validation": roc_curves(held, design, labels.positive)}
    plots = Plots(curves, quality=quality_plots(data))
    return EvaluationResult(checked(EvaluationSummary, summary), predictions, plots, illustrator)
