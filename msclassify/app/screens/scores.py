"""How well a model does: that of one label, or those of several."""

from collections.abc import Mapping
from typing import Any

from nicegui import ui

import msclassify as ms
from msclassify.app.screens.frame import Visit, cells, heading, soft, table, tile
from msclassify.report.wording import interval, number, p_value

_ERRORS = {"very_major": "Very major errors", "major": "Major errors"}
_MEANING = (
    "A very major error calls a resistant isolate susceptible, and a major error the reverse."
)
_BETWEEN = {
    "inconclusive": "Inconclusive",
    "error_of_the_rest": "Wrong among the rest",
    "missed": "Missed",
    "false_alarms": "False alarms",
}


def estimates(scores: Mapping[str, Any], positive: str | None) -> None:
    """Of one set of held-out predictions."""
    if (found := scores["performance"]) is None:
        most = scores["confounded_performance"]["balanced_accuracy"]["estimate"]
        ui.label(
            f"The balanced accuracy is at best {most:.1%}. Any part of that may have nothing to do "
            "with the classes."
        )
        return
    names = {"auc": "AUC", "balanced_accuracy": "Balanced accuracy"}
    if positive is not None:
        names |= {"sensitivity": f"Sensitivity for {positive}", "specificity": "Specificity"}
    _tiles(found | (scores["resistance"] or {}), names | _ERRORS)
    if scores["resistance"]:
        soft(_MEANING)
    if between := scores.get("two_thresholds"):
        heading("With the two thresholds", 2)
        _tiles(between, _BETWEEN)
        soft(
            f"Missed is a share of all with {positive}, and false alarms of all others. The "
            "balanced accuracy, sensitivity and specificity give every subject a call."
        )


def _tiles(found: Mapping[str, Any], names: Mapping[str, str]) -> None:
    with ui.element("div").classes("tiles"):
        for key, name in names.items():
            if value := found.get(key):
                middle, low, high = (
                    number(value[end], ".3f" if key == "auc" else ".1%")
                    for end in ("estimate", "low", "high")
                )
                tile(name, middle, f"95% interval {low} to {high}")


def of_discovery(result: "ms.DiscoveryResult") -> None:
    """Where the estimates come from, the whole profile's, and the blind set's."""
    if result.performance is not None:
        soft(
            f"From {result.n_samples:,} samples, each called by a model that had not seen its "
            "subject. An AUC of 0.5 is guessing, and 1 is perfect."
        )
    whole: Mapping[str, Any] | None = result.profile
    if whole and whole["performance"]:
        accuracy = interval(whole["performance"]["balanced_accuracy"], ".1%")
        ui.label(
            f"A second model, on the whole profile, is {whole['verdict'].replace('_', ' ')}. Its "
            f"balanced accuracy is {accuracy}."
        )
    if test := result.test:
        heading("The blind set" + ": confounded" * test["confounded"], 2)
        estimates(test, result.positive)


def by_label(visit: Visit, folder: str, result: "ms.LabelsResult") -> None:
    """A row for each label's panel."""
    rows: list[Any] = result.summary["labels"]
    errors = _ERRORS if any(row["panel"]["resistance"] for row in rows) else {}
    with ui.card():
        heading("The panel of each label", 2)
        soft(
            "The verdicts and q allow for the number of labels. Click one for its panel. "
            + _MEANING * bool(errors)
        )
        with table("Label", "Verdict", "Samples", "AUC", *errors.values(), "q"):
            for row in rows:
                panel = row["panel"]
                with ui.element("tr"):
                    with ui.element("td"):
                        address = visit.address("result", path=f"{folder}/{row['folder']}")
                        ui.link(row["label"], address)
                    with ui.element("td"):
                        verdict = ui.label(panel["verdict"].replace("_", " ").capitalize())
                        verdict.classes(f"tone {panel['verdict']}")
                    cells(
                        ", ".join(f"{size} {name}" for name, size in row["class_sizes"].items()),
                        interval((panel["performance"] or {}).get("auc")),
                        *(interval((panel["resistance"] or {}).get(key), ".0%") for key in errors),
                        p_value(panel["q"]),
                    )
        for each in result.summary["skipped"]:
            ui.label(f"{each['label']} was skipped: {visit.worded(each['reason'])}")
