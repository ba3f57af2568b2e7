"""``predict``: a frozen model on new samples."""

import os
from contextlib import ExitStack
from pathlib import Path

import pandas as pd

from msclassify.analyses.predict.model import Model, holds_predictions
from msclassify.dataset import Columns, Input, Request, open_for
from msclassify.errors import InputError
from msclassify.io.sheet import Samples
from msclassify.io.spreadsheet import write_csv
from msclassify.parallel import Workers
from msclassify.store.folder import staging
from msclassify.store.model import read_model
from msclassify.store.single import guarding


def load_model(path: str | os.PathLike[str] | Model) -> Model:
    """Open a saved model. Nothing in the file is run.

    Parameters
    ----------
    path
        A model.h5 or profile_model.h5, or a folder of results, which stands for its model.h5.

    Returns
    -------
    Model
        Ready to ``predict``.
    """
    if isinstance(path, Model):
        return path
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"a {type(path).__name__} is no model", "give result.model, or a model.h5")
    path = Path(path)
    if labels := _labels_in(path):
        raise InputError(
            f"{path} has a model for each label", f"give one, such as {labels[0][0]}", file=path
        )
    return Model(read_model(path / "model.h5" if path.is_dir() else path))


def predict(
    model: str | os.PathLike[str] | Model,
    input: Input,
    out: str | os.PathLike[str] | None = None,
    *,
    samples: Samples | None = None,
    columns: Columns | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    force: bool = False,
    report: bool = False,
) -> pd.DataFrame:
    """Classify new samples. One row a sample: ``prediction``, the probabilities and ``status``.

    Where the status is not "ok" it is the reason for giving no prediction. The frame's ``attrs``
    hold ``findings``, and the model's verdict in ``verdicts``.

    Parameters
    ----------
    model
        A ``Model``, a model.h5, or the folder of ``discover``. If that run had several labels, each
        sample has a row for each ``label``, and the verdicts allow for their number.
    input, samples, columns, jobs, scheduler
        As for ``open_dataset``.
    out, force
        A CSV file to write the rows to, and whether it may replace earlier predictions.
    report
        Whether to write a page to print beside ``out``, with the ending .html. It has a plate map,
        the calls, and the reason for each no-call.

    Returns
    -------
    pandas.DataFrame
        The columns ``sample``, ``prediction``, ``probability_`` for each class, ``status`` and
        ``model_verdict``; and ``label``, unless the model's is "class".
    """
    labels = _labels_in(Path(model)) if isinstance(model, str | os.PathLike) else []
    if not (labels or report):
        return load_model(model).predict(
            input,
            out,
            samples=samples,
            columns=columns,
            jobs=jobs,
            scheduler=scheduler,
            force=force,
        )
    models = [load_model(folder) for folder, _ in labels] or [load_model(model)]
    with ExitStack() as stack:
        stack.enter_context(guarding(out, force, [input, samples], holds_predictions))
        if report:  # Only the page needs matplotlib's colours and the templates.
            from msclassify.analyses.predict.page import guarding_page, write_with_page

            stack.enter_context(guarding_page(out, force, [input, samples]))
        stage = stack.enter_context(staging(None, force=False))
        request = Request(stage, Workers(jobs, scheduler), model=models[0].frozen, columns=columns)
        data = open_for(input, samples, request)
        parts = [each.predict(data, jobs=jobs, scheduler=scheduler) for each in models]
        frame = _by_sample(parts, [each.label for each in models]) if labels else parts[0]
        if labels:
            frame.attrs["verdicts"] = {
                each.label: verdict for each, (_, verdict) in zip(models, labels, strict=True)
            }
            frame["model_verdict"] = frame["label"].map(frame.attrs["verdicts"])
        if out is not None and report:
            write_with_page(Path(out), frame, models, data, model, input)
        elif out is not None:
            write_csv(Path(out), frame)
    return frame


def _labels_in(folder: Path) -> list[tuple[Path, str]]:
    """The folder and verdict of each label, if there are several."""
    # One model need not wait for the import.
    if not all((folder / name).is_file() for name in ("summary.csv", "results.json")):
        return []
    from msclassify.results.files import saved_summary

    with saved_summary(folder) as known:
        rows = known["labels"] if known["kind"] == "labels" else []
        inside = {path.name: path for path in folder.iterdir()}
        return [(inside[row["folder"]], row["panel"]["verdict"]) for row in rows]


def _by_sample(parts: list[pd.DataFrame], labels: list[str]) -> pd.DataFrame:
    frame = pd.concat([part.assign(label=label) for part, label in zip(parts, labels, strict=True)])
    chances = [name for name in frame.columns if name.startswith("probability_")]
    frame = frame.sort_index(kind="stable").reset_index(drop=True)
    frame = frame[["sample", "label", "prediction", *chances, "status", "model_verdict"]]
    findings = {each["message"]: each for part in parts for each in part.attrs["findings"]}
    frame.attrs = {"findings": list(findings.values())}
    return frame
