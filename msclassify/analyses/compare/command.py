"""``compare``: which peaks differ, from two subjects a class."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from msclassify.analyses.compare.assembly import comparison_result
from msclassify.analyses.compare.files import COMPARISON_FILES, write_comparison
from msclassify.analyses.compare.question import OF_THE_STUDY, Question
from msclassify.analyses.compare.result import ComparisonResult
from msclassify.analyses.compare.steps import Compared
from msclassify.config.discovery import Discovery
from msclassify.config.file import ConfigSource, load_config
from msclassify.dataset import Columns, Input, Request, open_for
from msclassify.dataset.own_stores import own_stores
from msclassify.design import where as choosing
from msclassify.io.sheet import Samples
from msclassify.io.tables import Orientation
from msclassify.parallel import Workers
from msclassify.report import write_own
from msclassify.store.folder import refuse_model_in, staging


def compare(
    input: Input,
    out: str | os.PathLike[str] | None = None,
    *,
    samples: Samples | None = None,
    columns: Columns | None = None,
    config: ConfigSource | None = None,
    label: str | None = None,
    trend: str | None = None,
    classes: str | Iterable[str | int] | None = None,
    merge: str | Iterable[str] | None = None,
    where: str | Sequence[str] | None = None,
    control: str | int | None = None,
    positive: str | int | None = None,
    group: str | None = None,
    batch: str | None = None,
    order: str | None = None,
    confounders: str | Iterable[str] | None = None,
    orientation: Orientation | None = None,
    log_base: float | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    force: bool = False,
    report: bool = True,
) -> ComparisonResult:
    """Test each feature for a difference between classes, or for a trend. It makes no model.

    Parameters
    ----------
    input, samples, columns, orientation, jobs, scheduler
        As for ``open_dataset``.
    out, force, report, config, label, classes, merge, where, group, batch, order
        As for ``discover``.
    trend
        Follow a dose, time or grade instead: ``"COLUMN"`` or, with the order of its values,
        ``"COLUMN=A,B,C"``.
    control, positive
        The class that fold changes are relative to, and the one whose fold change is listed. By
        default the names decide.
    confounders
        Columns to allow for. By default age, sex and storage time, if they go with class.
    log_base
        For a table that holds logarithms, their base. Fold changes need it.
    """
    given = {name: value for name, value in locals().items() if name in OF_THE_STUDY}
    settings = load_config(config, **given)
    stated = Discovery(**{name: getattr(settings.discover, name) for name in OF_THE_STUDY})
    question = Question(stated, trend, None if control is None else str(control), log_base)
    folder = None if out is None else Path(out)
    refuse_model_in(folder)
    read, stores = own_stores(input, folder)
    writes = [*COMPARISON_FILES, *["report.html"] * report, *["features.h5ad"] * stores]
    with staging(folder, force, [*read, samples, config], writes) as stage:
        request = Request(
            stage,
            Workers(jobs, scheduler),
            settings.preprocessing,
            question.screen,
            folder and folder / "spectra.h5",
            annotations=question.columns,
            orientation=stated.orientation,
            columns=columns,
        )
        data = choosing.where(open_for(input, samples, request), stated.where)
        question.screen(data.sheet)  # An input that was processed already has not been screened.
        study = Compared.of(data, question, replace(settings, discover=stated))
        result = comparison_result(study)
        if folder is not None:
            write_comparison(stage, result)
            if report:
                write_own(stage, __package__, "compare.html", result.summary, result._drawings())
            if stores:
                data.write(stage, study.store)
    return result
