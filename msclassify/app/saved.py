"""The results, models and libraries in the workspace, whoever made them."""

from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from msclassify.analyses.library import file as library
from msclassify.app.workspace import RESULTS, Workspace
from msclassify.errors import InputError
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


@dataclass(frozen=True)
class Caller:
    """A model or library, and the command that applies it."""

    name: str
    command: str
    description: str


def saved_at(workspace: Workspace, name: str) -> Saved:
    """The result in a folder."""
    if not (path := workspace.path(name, "results.json")).is_file():
        raise InputError(f"{name} holds no results", "they may have been moved or deleted")
    with saved_summary(path.parent) as summary:
        known = _headline(summary)
    return Saved(name, *known, datetime.fromtimestamp(path.stat().st_mtime))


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
        if path.suffix != ".h5" or path.name in ("spectra.h5", "results.h5"):
            continue
        with suppress(InputError, OSError):
            name, stamp = workspace.name(path), stamp_of(path)
            if stamp == model.FORMAT:
                frozen = model.read_model(path)
                kind = "Whole profile" if path.name == "profile_model.h5" else "Panel"
                about = f"{kind}, {frozen.verdict.replace('_', ' ')}"
                caller = Caller(name, "predict", about)
            elif stamp == library.FORMAT:
                caller = Caller(name, "identify", "Library")
            else:
                continue
            beside = path.with_name("model.h5") if path.name == "profile_model.h5" else path
            found.append((-(beside if beside.exists() else path).lstat().st_mtime, name, caller))
    return [caller for *_, caller in sorted(found)]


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
