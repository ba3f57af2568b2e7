"""A frozen model's scores on a later, labelled cohort."""

from dataclasses import asdict, replace

from msclassify.analyses.evaluate.result import EvaluationResult, EvaluationSummary
from msclassify.analyses.predict.model import score
from msclassify.analyses.quality.findings import about_measurements
from msclassify.analyses.quality.measures import quality_plots
from msclassify.analyses.scoring.controls import Controls
from msclassify.analyses.scoring.findings import about_design, about_samples
from msclassify.analyses.scoring.scores import frozen_scores, roc_curves
from msclassify.config.file import Config
from msclassify.core.forms.rule import INCONCLUSIVE
from msclassify.dataset import Dataset
from msclassify.dataset.overlap import about_overlap
from msclassify.design.classes import priors_of
from msclassify.design.rules import DesignRules
from msclassify.model import FrozenModel
from msclassify.provenance import made_now
from msclassify.results.calls import calls_frame
from msclassify.results.findings import in_order
from msclassify.results.plots import Plots
from msclassify.results.summary import checked
from msclassify.validation.held_out import HeldOut


def evaluation_result(model: FrozenModel, data: Dataset, rules: DesignRules) -> EvaluationResult:
    """Score every usable sample that has a class. Nothing is refitted."""
    cohort, settings = rules.apply(data), rules.stated
    design, labels = cohort.codes, cohort.labels
    priors = priors_of(labels, settings.prevalence)
    if priors is not None:
        model = replace(model, rule=replace(model.rule, priors=priors))
    probabilities, calls, status = score(model, data, cohort.rows, cohort.sample)
    inconclusive, trained = (
        status == INCONCLUSIVE,
        model.validation["provenance"]["settings"]["discover"],
    )
    both = "auto" not in (trained["sensitivity"], trained["specificity"])
    held = HeldOut.once(probabilities, calls, inconclusive)

    controls = Controls.of(data.run_marks(model.peaks), cohort)
    known, order, beyond = frozen_scores(held, status, controls, labels.positive, priors, both)
    findings = [
        *about_overlap(model, data, cohort.rows, "the estimates are too high"),
        *about_measurements(data),
        *about_samples(data, labels),
        *about_design(cohort, order, beyond),
        *controls.findings(known["reason"]),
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
        "provenance": made_now(Config(settings).as_dict()),
    }
    predictions = calls_frame(cohort.names, model.classes, probabilities, calls, status)
    predictions.insert(1, "class", design.classes[design.y])
    predictions = predictions.join(cohort.identities())
    curves = {"validation": roc_curves(held, design, labels.positive)}
    plots = Plots(curves, quality=quality_plots(data), controls=controls.plots)
    return EvaluationResult(checked(EvaluationSummary, summary), predictions, plots)
