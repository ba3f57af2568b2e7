"""``evaluate``: a frozen model on a later, labelled cohort. Nothing is refitted."""

import os
from collections.abc import Iterable
from pathlib import Path

from msclassify import report as reporting
from msclassify.config.file import load_config
from msclassify.dataset import Input, Request, open_for
from msclassify.errors import InputError
from msclassify.io.sheet import Samples
from msclassify.parallel import Workers
from msclassify.results.evaluation import evaluation_result
from msclassify.results.files import EVALUATION_FILES, write_result
from msclassify.results.model import Model
from msclassify.results.result import EvaluationResult
from msclassify.store.folder import staging
from msclassify.workflow.predict import load_model


def evaluate(
    model: str | os.PathLike[str] | Model,
    input: Input,
    out: str | os.PathLike[str] | None = None,
    *,
    samples: Samples | None = None,
    label: str | None = None,
    classes: str | Iterable[str | int] | None = None,
    group: str | None = None,
    batch: str | None = None,
    prevalence: float | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    force: bool = False,
    report: bool = True,
) -> EvaluationResult:
    """Score every usable sample, and give accuracy, calibration and the rate of no-calls.

    Parameters
    ----------
    model
        A model, its file, or the output folder that holds it.
    input, samples, jobs, scheduler
        As for ``open_dataset``.
    out, force, report, label, classes, group, batch, prevalence
        As for ``discover``. ``label`` and ``prevalence`` default to the model's.
    """
    folder = None if out is None else Path(out)
    if folder and any((folder / name).exists() for name in ("model.h5", "features.h5ad")):
        raise InputError(f"{folder} holds a model or a feature store; choose another output folder")
    frozen = load_model(model).frozen
    trained = frozen.validation["provenance"]["settings"]["discover"]
    config = load_config(
        {"discover": {name: trained[name] for name in ("label", "prevalence")}},
        label=label,
        classes=classes,
        group=group,
        batch=batch,
        prevalence=prevalence,
        positive=frozen.positive,
    )
    writes = [*EVALUATION_FILES, *["report.html"] * report]
    with staging(folder, force, [model, input, samples], writes) as stage:
        workers, columns = Workers(jobs, scheduler), config.discover.columns
        data = open_for(input, samples, Request(stage, workers, model=frozen, annotations=columns))
        result = evaluation_result(frozen, data, config, reporting.illustrate)
        if folder is not None:
            write_result(stage, result)
            if report:
                reporting.write(stage, "evaluate", result.summary, result.plots)
        (stage / "spectra.h5").unlink(missing_ok=True)
    return result
