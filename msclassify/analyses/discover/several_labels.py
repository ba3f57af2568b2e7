"""The result of ``discover`` for several labels, and the summary that allows for their number."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from math import ceil
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pydantic import TypeAdapter
from scipy.stats import false_discovery_control
from typing_extensions import TypedDict

from msclassify.analyses.discover.files import read_discovery
from msclassify.analyses.discover.result import DiscoveryResult
from msclassify.analyses.discover.summary import DiscoverySummary, Validated
from msclassify.errors import InputError
from msclassify.io.spreadsheet import write_csv
from msclassify.provenance import Provenance
from msclassify.results import summary as keys
from msclassify.results.files import save_summary, saved_summary
from msclassify.validation.permutation import ALPHA

SUMMARY_FILES = ("results.json", "summary.csv")
_ESTIMATES = ("auc", "balanced_accuracy", "sensitivity", "specificity")


class LabelModel(TypedDict):
    """``verdict`` and ``q`` allow for the number of labels. ``alone`` is the verdict without."""

    verdict: keys.VerdictName
    alone: keys.VerdictName
    p: float | None
    q: float | None
    performance: keys.Performance | None
    resistance: keys.ResistanceErrors | None


class LabelRow(TypedDict):
    label: str
    folder: str
    class_sizes: dict[str, int]
    positive: str | None
    panel_size: int
    panel: LabelModel
    profile: LabelModel | None


class Skipped(TypedDict):
    label: str
    reason: str


class LabelsSummary(TypedDict):
    """results.json of a run with several labels."""

    kind: str
    labels: list[LabelRow]
    skipped: list[Skipped]
    provenance: Provenance


class LabelsResult(Mapping[str, DiscoveryResult]):
    """What ``discover`` returns for several labels. It maps each to its ``DiscoveryResult``.

    Attributes
    ----------
    summary
        The content of results.json, which compares the labels.
    """

    def __init__(self, summary: LabelsSummary, load: Callable[[LabelRow], DiscoveryResult]) -> None:
        self.summary, self._load = summary, load
        self._rows = {row["label"]: row for row in summary["labels"]}

    def __getitem__(self, label: str) -> DiscoveryResult:
        return self._load(self._rows[label])

    def __iter__(self) -> Iterator[str]:
        return iter(self._rows)

    def __len__(self) -> int:
        return len(self._rows)

    def __repr__(self) -> str:
        return f"<LabelsResult: {len(self)} labels, {len(self.summary['skipped'])} skipped>"

    @property
    def table(self) -> pd.DataFrame:
        """summary.csv: a row for each label, the skipped ones last."""
        skipped = [{"verdict": "skipped", **each} for each in self.summary["skipped"]]
        table = pd.DataFrame([*map(_flat, self.summary["labels"]), *skipped])
        return table.astype({"n_samples": "Int64", "panel_size": "Int64"})


def _flat(row: LabelRow) -> dict[str, Any]:
    panel, profile = row["panel"], row["profile"]
    flat: dict[str, Any] = {
        "label": row["label"],
        "verdict": panel["verdict"],
        "p": panel["p"],
        "q": panel["q"],
        "n_samples": sum(row["class_sizes"].values()),
        "positive": row["positive"],
        "panel_size": row["panel_size"],
    }
    known: dict[str, Any] = {**(panel["performance"] or {}), **(panel["resistance"] or {})}
    for name in (*_ESTIMATES, "very_major", "major"):
        if estimate := known.get(name):
            flat |= {name: estimate["estimate"]}
            flat |= {f"{name}_{end}": estimate[end] for end in ("low", "high")}
    if profile:
        area = profile["performance"] and profile["performance"]["auc"]
        flat |= {"profile_verdict": profile["verdict"], "profile_q": profile["q"]}
        flat["profile_auc"] = area and area["estimate"]
    return flat | {"folder": row["folder"]}


def label_row(summary: DiscoverySummary, folder: str) -> LabelRow:
    """A label's line, before ``allow_for_number``."""

    def model(scores: Validated) -> LabelModel:
        return LabelModel(
            verdict=scores["verdict"],
            alone=scores["verdict"],
            p=scores["permutation_p"],
            q=None,
            performance=scores["performance"],
            resistance=scores["resistance"] if scores["performance"] else None,
        )

    return LabelRow(
        label=summary["label"],
        folder=folder,
        class_sizes=summary["class_sizes"],
        positive=summary["positive"],
        panel_size=len(summary["panel"]),
        panel=model(summary),
        profile=model(summary["profile"]) if summary["profile"] else None,
    )


def _families(rows: Sequence[LabelRow]) -> Iterator[dict[str, LabelModel]]:
    yield {row["label"]: row["panel"] for row in rows}
    yield {row["label"]: row["profile"] for row in rows if row["profile"]}


def allow_for_number(rows: Sequence[LabelRow]) -> None:
    """Fill in Benjamini and Hochberg's q, and take ``supported`` from those that it fails.

    A confounded label counts as tested, with a P of 1: its own would lower the others' bar.
    """
    for family in _families(rows):
        tested = [
            model for model in family.values() if model["p"] or model["alone"] == "confounded"
        ]
        p = np.array([1.0 if model["alone"] == "confounded" else model["p"] for model in tested])
        for model, q in zip(tested, false_discovery_control(p) if tested else (), strict=True):
            model["q"] = None if model["alone"] == "confounded" else round(float(q), 12)
            failed = model["alone"] == "supported" and round(q, 12) > ALPHA
            model["verdict"] = "not_supported" if failed else model["alone"]


def more_permutations(rows: Sequence[LabelRow], done: int) -> dict[str, int]:
    """For labels that fail only because P cannot fall below 1 / (done + 1): how many would do."""
    needed: dict[str, int] = {}
    for family in _families(rows):
        lowest = [
            label
            for label, model in family.items()
            if model["alone"] == "supported" and (model["p"] or 1) < 1.5 / (done + 1)
        ]
        for label in lowest:
            if family[label]["verdict"] != "supported":
                enough = ceil(len(family) / (ALPHA * len(lowest)) - 1e-9) - 1
                needed[label] = max(enough, needed.get(label, 0))
    return needed


def write_summary(folder: Path, result: LabelsResult) -> None:
    """Write ``SUMMARY_FILES`` into a folder that is being staged."""
    save_summary(folder, result.summary)
    write_csv(folder / "summary.csv", result.table)


def read_labels_result(folder: Path) -> LabelsResult:
    """The inverse of ``write_summary``."""
    with saved_summary(folder) as known:
        summary = TypeAdapter(LabelsSummary).validate_python(known)
    for row in summary["labels"]:
        if row["folder"] not in (path.name for path in folder.iterdir()):
            raise InputError(
                f"{folder} lacks the folder {row['folder']!r}", "copy it again", file=folder
            )
    return LabelsResult(summary, loader(folder))


def loader(folder: Path) -> Callable[[LabelRow], DiscoveryResult]:
    """Reads a label's result when it is asked for, as dozens may not fit in memory together."""
    folder = folder.absolute()

    def load(row: LabelRow) -> DiscoveryResult:
        result = read_discovery(folder / row["folder"])
        if result.performance != row["panel"]["performance"]:
            raise InputError(
                f"{folder} now holds another run", "open that with ms.load_result", file=folder
            )
        return result

    return load
