"""The page of calls: that of ``predict --report``, and its like for a library."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import pandas as pd

from msclassify.analyses.predict.model import Model
from msclassify.dataset import Dataset
from msclassify.errors import InputError
from msclassify.io.atomic import replacing
from msclassify.io.spreadsheet import write_csv
from msclassify.report.calls import calls_page, page_beside, short_path, shows_calls
from msclassify.results.call_list import CallList, LabelCalls, predicted_calls
from msclassify.store.single import guarding

_FACTS = {
    "method": "Method",
    "panel": "Panel",
    "training samples": "Training samples",
    "auc": "Validated AUC (95% interval)",
    "balanced_accuracy": "Validated balanced accuracy (95% interval)",
    "adapted on": "Adapted on",
}


@contextmanager
def guarding_page(
    out: str | os.PathLike[str] | None, force: bool, inputs: Sequence[object]
) -> Iterator[None]:
    """As ``guarding``, for the page beside the table ``out``."""
    if out is None:
        raise InputError("the page of calls goes beside the table", "give out='calls.csv' too")
    with guarding(page_beside(Path(out)), force, inputs, shows_calls):
        yield


def write_with_page(
    out: Path, frame: pd.DataFrame, models: Sequence[Model], data: Dataset, *named: object
) -> None:
    """Write the table and its page. ``named`` are the arguments that gave the models and data."""
    parts = []
    for model in models:
        rows = frame[frame["label"] == model.label] if "label" in frame else frame
        verdict, known = frame.attrs["verdicts"][model.label], model.frozen.describe()
        facts = {"Verdict": verdict.replace("_", " ")} | {
            v: known[k] for k, v in _FACTS.items() if k in known
        }
        classes = list(model.classes)
        parts.append(LabelCalls(model.label, classes, predicted_calls(rows), facts, verdict))
    result = CallList.of(parts, "Probability", data.measurements, frame.attrs["findings"])
    source, input = (short_path(each) for each in named)
    text = calls_page(result, f"the model {source}" if source else "a model", out.name, input)
    with replacing(page_beside(out)) as partial:
        partial.write_text(text, encoding="utf-8")
        write_csv(out, frame)
