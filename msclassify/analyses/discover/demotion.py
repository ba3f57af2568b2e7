"""A label that is supported alone, but not as one of many, says so in all of its own files."""

import json
from dataclasses import replace
from typing import Any

from msclassify.analyses.discover.result import DiscoveryResult
from msclassify.analyses.discover.several_labels import LabelModel, LabelRow
from msclassify.analyses.predict.model import Model


def is_demoted(row: LabelRow) -> bool:
    """Whether the number of labels has cost either of its models the verdict."""
    return any(each and each["verdict"] != each["alone"] for each in (row["panel"], row["profile"]))


def demoted(result: DiscoveryResult, row: LabelRow, n_labels: int) -> DiscoveryResult:
    """With the verdicts of its ``row`` in the summary."""
    summary: Any = {**result.summary, **_changes(row["panel"], n_labels)}
    found = result._found
    found = replace(found, model=found.model and _model(found.model, summary))
    if row["profile"] and found.profile_model:
        summary["profile"] = summary["profile"] | _changes(row["profile"], n_labels)
        found = replace(found, profile_model=_model(found.profile_model, summary["profile"]))
    return DiscoveryResult(summary, result.predictions, result.plots, found)


def _changes(model: LabelModel, n_labels: int) -> dict[str, str]:
    if model["verdict"] == model["alone"]:
        return {}
    reason = (
        f"The model beat shuffled labels (P = {model['p']:.2g}), but as one of {n_labels} "
        f"labels it may have done so by luck (q = {model['q']:.2g}). Test this label alone on new "
        "subjects."
    )
    return {"verdict": model["verdict"], "reason": reason}


def _model(model: Model, scores: dict[str, Any]) -> Model:
    kept = json.dumps(model.frozen.validation | {"reason": scores["reason"]})
    return Model(replace(model.frozen, verdict=scores["verdict"], summary=kept))
