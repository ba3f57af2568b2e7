"""The results, models and libraries in the workspace, whoever made them."""

from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any, Literal

from msclassify.analyses.library import file as library
from msclassify.app.workspace import RESULTS, Workspace
from msclassify.errors import InputError
from msclassify.phrases import listing
from msclassify.results.files import saved_summary
from msclassify.store import model
from msclassify.store.ownership import stamp_of

#: A study can have a folder for every spectrum, and results are never that far down.
_MOST_FOLDERS, _DEEPEST = 3000, 4
_STRUCTURES = {
    "clusters": ("The samples form clusters", "supported"),
    "batches": ("The clusters follow the batches", "confounded"),
    "none": ("No cluster structure", "not_supported"),
}


@dataclass(frozen=True)
class Saved:
    """``kind`` is a command, or "labels". ``tone`` is the report's class for the ``verdict``."""

    name: str
    kind: str
    verdict: str
    tone: str
    made: datetime
    label: str


@dataclass(frozen=True)
class Caller:
    """A model, a folder with one for each label, or a library; and the command that applies it."""

    name: str
    command: Literal["predict", "identify"]
    description: str
    labels: tuple[str, ...] = ()


def saved_at(workspace: Workspace, name: str) -> Saved:
    """The result in a folder."""
    if not (path := workspace.path(name, "results.json")).is_file():
        raise InputError(f"{name} holds no results", "they may have been moved or deleted")
    with saved_summary(path.parent) as summary:
        known, label = _headline(summary), summary.get("label", "class")
    return Saved(name, *known, datetime.fromtimestamp(path.stat().st_mtime), label)


def _headline(summary: dict[str, Any]) -> tuple[str, str, str]:
    if summary["kind"] == "explore":
        verdict, tone = _STRUCTURES[summary["structure"]]
        weak = tone == "supported" and (summary["silhouette"] or 1) < 0.25
        return "explore", verdict.replace("clusters", "weak clusters") if weak else verdict, tone
    if summary["kind"] == "compare":
        return "compare", summary["headline"], "confounded" * summary["confounded"]
    if summary["kind"] == "labels":
        good = sum(row["panel"]["verdict"] == "supported" for row in summary["labels"])
        return "labels", f"{good} of {len(summary['labels'])} labels supported", ""
    if summary["kind"] == "discover":
        return "discover", summary["verdict"].replace("_", " ").capitalize(), summary["verdict"]
    if summary["confounded"]:
        return "evaluate", "Confounded", "confounded"
    if any(finding["kind"] == "training_overlap" for finding in summary["findings"]):
        return "evaluate", "Not an independent test", "not_supported"
    return "evaluate", "Scored without refitting", ""


def all_saved(workspace: Workspace) -> list[Saved]:
    """The latest first."""
    found = []
    for path in _files(workspace):
        with suppress(InputError, OSError):
            if path.name == "results.json":
                found.append(saved_at(workspace, workspace.name(path.parent)))
    return sorted(found, key=lambda each: each.made, reverse=True)


def all_callers(workspace: Workspace) -> list[Caller]:
    """The latest first, and a panel before the whole profile of the same run."""
    found = []
    for path in _files(workspace):
        with suppress(InputError, OSError):
            if (caller := _caller(workspace, path)) is None:
                continue
            beside = path.with_name("model.h5") if path.name == "profile_model.h5" else path
            changed = (beside if beside.exists() else path).lstat().st_mtime
            found.append((-changed, caller.name, caller))
    return [caller for *_, caller in sorted(found)]


def _caller(workspace: Workspace, path: Path) -> Caller | None:
    if path.name == "summary.csv":
        with saved_summary(path.parent) as summary:
            labels = tuple(row["label"] for row in summary["labels"])
        about = f"All panels: {listing(labels)}"
        return Caller(workspace.name(path.parent), "predict", about, labels)
    if path.suffix != ".h5" or path.name in ("spectra.h5", "results.h5"):
        return None
    name, stamp = workspace.name(path), stamp_of(path)
    if stamp != model.FORMAT:
        return Caller(name, "identify", "Library") if stamp == library.FORMAT else None
    frozen = model.read_model(path)
    kind = "Whole profile" if path.name == "profile_model.h5" else "Panel"
    kind = "Adapted model" if frozen.adapted_on else kind
    about = f"{for_label(kind, frozen.label)}, {frozen.verdict.replace('_', ' ')}"
    return Caller(name, "predict", about, (frozen.label,))


def for_label(title: str, label: str) -> str:
    """Such as "Panel for Oxacillin". The usual column goes without saying."""
    return title if label == "class" else f"{title} for {label}"


def _files(workspace: Workspace) -> Iterator[Path]:
    """The app's own results, and then the rest, near the top first."""
    for top in (RESULTS, "."):
        waiting, looked = deque([(top, 0)]), 0
        while waiting and (looked := looked + 1) <= _MOST_FOLDERS:
            folder, depth = waiting.popleft()
            with suppress(OSError, InputError):
                for path in workspace.members(folder):
                    if not path.is_dir():
                        yield path
                    elif depth < _DEEPEST and workspace.name(path) != RESULTS:
                        waiting += [] if path.is_symlink() else [(workspace.name(path), depth + 1)]
