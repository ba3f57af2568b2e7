"""``adapt``: carry a model to another instrument or site."""

import os
from collections.abc import Iterable
from pathlib import Path

from msclassify.analyses.adapt.local_samples import local_samples
from msclassify.analyses.adapt.result import AdaptationResult
from msclassify.analyses.adapt.steps import adaptation_result
from msclassify.analyses.predict.command import load_model
from msclassify.analyses.predict.model import NOT_STORABLE, Model
from msclassify.config.discovery import is_off
from msclassify.dataset import Columns, Input, Request, open_for
from msclassify.design.rules import DesignRules
from msclassify.errors import InputError
from msclassify.io.sheet import Samples
from msclassify.parallel import Workers
from msclassify.record import is_storable
from msclassify.store.folder import staging
from msclassify.store.model import FORMAT
from msclassify.store.single import guarding


def adapt(
    model: str | os.PathLike[str] | Model,
    input: Input,
    out: str | os.PathLike[str] | None = None,
    *,
    samples: Samples | None = None,
    columns: Columns | None = None,
    label: str | None = None,
    classes: str | Iterable[str | int] | None = None,
    merge: str | Iterable[str] | None = None,
    group: str | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    force: bool = False,
) -> AdaptationResult:
    """Correct a model for another instrument or site, from about 20 samples measured there.

    Parameters
    ----------
    model
        A model, its file, or the output folder that holds it.
    input, samples, columns, jobs, scheduler
        The local samples, as for ``open_dataset``.
    out, force
        A file for the adapted model, and whether it may replace another model.
    label
        The column of classes; by default the model's, if the sheet has it. With ``"none"``, or no
        such column, the mix of classes is worked out, or the run is refused if that cannot be done.
    classes, merge, group
        As for ``discover``. By default they are the model's.
    """
    frozen = load_model(model).frozen
    if out is not None and not is_storable(frozen):
        raise InputError(NOT_STORABLE)
    labelled = None if label is None else not is_off(label)
    rules = DesignRules.of_model(
        frozen, label=label if labelled else None, classes=classes, merge=merge, group=group
    )
    inputs = [model, input, samples]
    if not isinstance(model, Model):
        inputs.append(Path(model) / "model.h5")
    with guarding(out, force, inputs, FORMAT), staging(None, force=False) as stage:
        request = Request(
            stage,
            Workers(jobs, scheduler),
            model=frozen,
            annotations=rules.columns,
            columns=columns,
        )
        local = local_samples(open_for(input, samples, request), rules, labelled)
        result = adaptation_result(frozen, local)
        if out is not None:
            result.model.save(out)
    return result
