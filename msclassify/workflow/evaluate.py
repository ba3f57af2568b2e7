"""``evaluate``: a frozen model on a later, labelled cohort. Nothing is refitted."""

from dataclasses import asdict, replace
from pathlib import Path

import numpy as np

from msclassify.config.discovery import Discovery
from msclassify.config.file import load_config
from msclassify.errors import InputError
from msclassify.parallel import Workers
from msclassify.validation.auc import delong_p
from msclassify.validation.drift import check_run_order
from msclassify.validation.held_out import HeldOut
from msclassify.validation.performance import assess
from msclassify.validation.verdict import confounded_by_batch
from msclassify.workflow.calls import calls_frame, no_call_rates
from msclassify.workflow.findings import about_design, about_samples, finding
from msclassify.workflow.labels import priors_of, read_labels
from msclassify.workflow.material import Input, Material
from msclassify.workflow.outputs import staging
from msclassify.workflow.predict import Predictor, load_model, short_hashes
from msclassify.workflow.reporting import drawings_of_cohort
from msclassify.workflow.result import Scores
from msclassify.workflow.roster import enrol
from msclassify.workflow.summary import counts, plain
from msclassify.workflow.survey import provenance


def evaluate(
    model: str | Path | Predictor,
    input: Input,
    out: str | Path | None = None,
    *,
    samples: str | Path | None = None,
    label: str | None = None,
    classes: str | list[str] | None = None,
    group: str | None = None,
    batch: str | None = None,
    prevalence: float | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    force: bool = False,
    report: bool = True,
) -> Scores:
    """Score every usable sample, and give figures, calibration and the rate of no-calls.

    ``label`` and ``prevalence`` default to the model's. With ``out``, write results.json,
    predictions.csv and report.html there.
    """
    folder = None if out is None else Path(out)
    if folder is not None and any(
        (folder / name).exists() for name in ("model.h5", "features.h5ad")
    ):
        raise InputError(f"{folder} holds a model or a feature store; choose another output folder")
    predictor = model if isinstance(model, Predictor) else load_model(model)
    trained = predictor.validation["provenance"]["settings"]["discover"]
    config = load_config(
        {"discover": {name: trained[name] for name in ("label", "prevalence")}},
        label=label,
        classes=classes,
        group=group,
        batch=batch,
        prevalence=prevalence,
        positive=predictor.positive,
    )
    with staging(folder, force) as stage:
        material = predictor.open(
            input, stage, samples, Workers(jobs, scheduler), config.discover.columns
        )
        scores = _score(predictor, material, config.discover)
        scores.summary["provenance"] = plain(provenance(config))
        if folder is not None:
            scores.write(stage)
            if report:
                scores.write_report(stage)
        (stage / "spectra.h5").unlink(missing_ok=True)
    return scores


def _score(predictor: Predictor, material: Material, settings: Discovery) -> Scores:
    model = predictor.frozen
    labels = read_labels(material.sheet, settings, list(model.classes))
    roster = enrol(material, labels, labels.label != "", settings)
    design, priors = roster.design, priors_of(labels, settings.prevalence)
    if priors is not None:
        predictor = Predictor(replace(model, rule=replace(model.rule, priors=priors)))
    probabilities, calls, status = predictor.score(material, roster.rows, roster.sample)
    held = HeldOut.once(probabilities, calls)

    order = None
    if roster.order is not None and len(np.unique(design.y)) == design.k:
        logs = np.log(np.maximum(probabilities, 1e-300))
        order = check_run_order(roster.order, design, logs - logs.mean(axis=1, keepdims=True))
    findings = [*about_samples(material, labels), *about_design(roster, order)]
    if seen := np.isin(short_hashes(material.content[roster.rows]), model.seen).sum():
        message = (
            f"The model was trained on {seen} of these measurements, so the figures are too high."
        )
        findings.insert(0, finding("training_overlap", message))
    summary = {
        "method": model.method,
        "positive": model.positive,
        "confounded": confounded_by_batch(design) or bool(order and order.accounts),
        **counts(roster),
        **assess(held, design, labels.positive, priors),
        "delong_p": delong_p(held, design),
        "run_order": order and asdict(order),
        "no_calls": no_call_rates(design, held.row, status != "ok"),
        "model": {"verdict": model.verdict, "panel": model.panel, **model.validation},
        "excluded": material.excluded,
        "findings": findings,
    }
    predictions = calls_frame(roster.names, model.classes, probabilities, calls, status)
    predictions.insert(1, "class", design.classes[design.y])
    summary = plain(summary)
    gather = drawings_of_cohort(material, held, design, summary)
    return Scores(summary, predictions, _gather=gather)
