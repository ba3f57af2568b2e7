"""``evaluate``: a frozen model on a later, labelled cohort. Nothing is refitted."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from msclassify import report as reporting
from msclassify.analyses.evaluate.page import evaluation_page
from msclassify.analyses.evaluate.result import EvaluationResult, ModelSummary
from msclassify.analyses.evaluate.steps import evaluation_result
from msclassify.analyses.predict.command import load_model
from msclassify.analyses.predict.model import Model
from msclassify.analyses.scoring.result import SCORED_FILES, write_scored
from msclassify.dataset import Columns, Input, Request, open_for
from msclassify.design import where as choosing
from msclassify.design.rules import DesignRules
from msclassify.errors import InputError
from msclassify.io.sheet import Samples
from msclassify.parallel import Workers
from msclassify.results.summary import checked
from msclassify.store.folder import staging


def evaluate(
    model: str | os.PathLike[str] | Model,
    input: Input,
    out: str | os.PathLike[str] | None = None,
    *,
    samples: Samples | None = None,
    columns: Columns | None = None,
    label: str | None = None,
    classes: str | Iterable[str | int] | None = None,
    merge: str | Iterable[str] | None = None,
    where: str | Sequence[str] | None = None,
    group: str | None = None,
    batch: str | None = None,
    order: str | None = None,
    confounders: str | Iterable[str] | None = None,
    prevalence: float | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    force: bool = False,
    report: bool = True,
) -> EvaluationResult:
    """Score a finished model on a later, labelled cohort. Nothing is refitted.

    Parameters
    ----------
    model
        A model, its file, or the output folder that holds it.
    input, samples, columns, jobs, scheduler
        As for ``open_dataset``.
    out, force, report, label, classes, merge, where, group, batch, order, confounders, prevalence
        As for ``discover``. The model's own hold for all but ``where``, unless they turned a check
        off.
    """
    folder = None if out is None else Path(out)
    if folder and any((folder / name).exists() for name in ("model.h5", "features.h5ad")):
        raise InputError(
            f"{folder} holds a model or a feature store",
            "choose another output folder",
            file=folder,
            option="out",
        )
    frozen = load_model(model).frozen
    try:
        checked(
            ModelSummary, {"verdict": frozen.verdict, "panel": frozen.panel} | frozen.validation
        )
    except ValueError as error:  # Only a file without a checksum gets this far.
        raise InputError("the model's summary is damaged", "copy the model again") from error
    trained = frozen.validation["provenance"]["settings"]["discover"]
    rules = DesignRules.of_model(
        frozen,
        label=label,
        classes=classes,
        merge=merge,
        where=where,
        group=group,
        batch=batch,
        order=order,
        confounders=confounders,
        prevalence=trained["prevalence"] if prevalence is None else prevalence,
    )
    writes = [*SCORED_FILES, *["report.html"] * report]
    with staging(folder, force, [model, input, samples], writes) as stage:
        workers, conditions = Workers(jobs, scheduler), rules.stated.where
        named = [*rules.columns, *choosing.where_columns(conditions)]
        data = open_for(
            input,
            samples,
            Request(stage, workers, model=frozen, annotations=named, columns=columns),
        )
        data = choosing.where(data, conditions)
        result = evaluation_result(frozen, data, rules)
        if folder is not None:
            write_scored(stage, result)
            if report:
                reporting.write(stage, evaluation_page(result.summary), result.plots)
        (stage / "spectra.h5").unlink(missing_ok=True)
    return result
