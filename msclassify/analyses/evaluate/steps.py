"""A frozen model's scores on a later, labelled cohort."""

from dataclasses import asdict, replace

import pandas as pd

from msclassify.analyses.evaluate.result import EvaluationResult, EvaluationSummary
from msclassify.analyses.predict.model import score
from msclassify.analyses.quality.findings import about_measurements
from msclassify.analyses.quality.measures import quality_plots
from msclassify.analyses.scoring.findings import about_design, about_samples
from msclassify.analyses.scoring.scores import frozen_scores, roc_curves
from msclassify.config.file import Config
from msclassify.dataset import Dataset
from msclassify.dataset.overlap import about_overlap
from msclassify.design.classes import priors_of, read_labels
from msclassify.design.design import sample_set
from msclassify.io.headers import meaning
from msclassify.model import FrozenModel
from msclassify.provenance import made_now
from msclassify.results.calls import calls_frame
from msclassify.results.findings import in_order
from msclassify.results.plots import Plots
from msclassify.results.summary import checked
from msclassify.validation.held_out import HeldOut


def evaluation_result(model: FrozenModel, data: Dataset, config: Config) -> EvaluationResult:
    """Score every usable sample that has a class. Nothing is refitted."""
    config = _with_models_columns(config, model, data.sheet)
    settings, sheet = (
        config.discover,
        _with_folder_classes(data.sheet, config.discover.label, model),
    )
    labels = read_labels(sheet, settings, list(model.classes))
    cohort = sample_set(data, labels, labels.label != "", config)
    design, priors = cohort.design, priors_of(labels, settings.prevalence)
    if priors is not None:
        model = replace(model, rule=replace(model.rule, priors=priors))
    probabilities, calls, status = score(model, data, cohort.rows, cohort.sample)
    held = HeldOut.once(probabilities, calls)

    known, order, beyond = frozen_scores(held, status, cohort, labels.positive, priors)
    findings = [
        *about_overlap(model, data, cohort.rows, "the estimates are too high"),
        *about_measurements(data),
        *about_samples(data, labels),
        *about_design(cohort, order, beyond),
    ]
    summary = {
        "kind": "evaluate",
        "label": settings.label,
        "method": model.method,
        "positive": model.positive,
        **known,
        "run_order": order and asdict(order),
        "model": {"verdict": model.verdict, "panel": model.panel, **model.validation},
        "excluded": data.excluded,
        "findings": in_order(findings),
        "provenance": made_now(config.as_dict()),
    }
    predictions = calls_frame(cohort.names, model.classes, probabilities, calls, status)
    predictions.insert(1, "class", design.classes[design.y])
    curves = {"validation": roc_curves(held, design, labels.positive)}
    plots = Plots(curves, quality=quality_plots(data))
    return EvaluationResult(checked(EvaluationSummary, summary), predictions, plots)


def _with_models_columns(config: Config, model: FrozenModel, sheet: pd.DataFrame) -> Config:
    """Subjects and batches come from the same columns as in training, if those are here."""
    trained = model.validation["provenance"]["settings"]["discover"]
    found = model.validation.get(
        "columns", {"subjects": [trained["group"]], "batches": [trained["batch"]]}
    )
    headers = {name.casefold() for name in sheet if sheet[name].any()}
    # What its header gives away is found again anyway, beside all else that the sheet has.
    odd = {
        what: [name for name in found[what] if name.casefold() in headers and not meaning(name)]
        for what in ("subjects", "batches")
    }
    settings = config.discover
    group = settings.group or "".join(odd["subjects"][:1])
    batch = settings.batch or ",".join(odd["batches"]) or None
    return replace(config, discover=replace(settings, group=group, batch=batch))


def _with_folder_classes(sheet: pd.DataFrame, label: str, model: FrozenModel) -> pd.DataFrame:
    """A cohort of one class has a single folder, and only the model can tell that it is a class."""
    if label != "class" or label in sheet or "file" not in sheet:
        return sheet
    known = {name.casefold(): name for name in model.classes}
    folders = (file.casefold().split("/")[:-1] for file in sheet["file"])
    classes = [next((known[name] for name in path if name in known), "") for path in folders]
    return sheet.assign(**{label: classes}) if any(classes) else sheet
