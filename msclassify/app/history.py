"""Which run made a result, and whether the files that it read are still the same.

Anybody may replace a result from a terminal, or edit a sheet. So a run records a mark of each file.
"""

import hashlib
import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path, PurePosixPath

from msclassify.app.command import Command
from msclassify.app.confinement import sheet_of
from msclassify.app.runs import Run, all_runs
from msclassify.app.studies import all_studies
from msclassify.app.workspace import RESULTS, Workspace
from msclassify.errors import InputError
from msclassify.io.study.modes import split_modes
from msclassify.store.ownership import digest

_MOST_BYTES_READ = 2**27


def marks_read(workspace: Workspace, command: Command) -> dict[str, str]:
    """Of the input, its sheet, the model and the settings."""
    paths = command.files_in(workspace)
    if command.input:
        paths.append(split_modes(workspace.path(command.input))[0])
        with suppress(InputError):  # The command says what is wrong with it.
            paths += filter(None, [sheet_of(workspace, command.input, command.samples)])
    paths = [path / "results.json" if _holds_results(path) else path for path in paths]
    return {workspace.name(p): _mark(workspace, p) for p in paths if p.exists()}


def marks_made(workspace: Workspace, out: str) -> dict[str, str]:
    """Of an output file, or of the results in a folder and in its subfolders."""
    if (path := workspace.path(out)).is_file():
        return {out: _mark(workspace, path)}
    folders = map(workspace.name, filter(_holds_results, [path, *workspace.members(out)]))
    return {name: _mark(workspace, workspace.path(name, "results.json")) for name in folders}


def maker_of(workspace: Workspace, out: str) -> Run | None:
    """The run that made a file or a folder of results as it now is, if the app started it."""
    if (mark := marks_made(workspace, out).get(out)) is None:
        return None
    runs = ((run, run.ending) for run in all_runs(workspace))
    return next((run for run, ending in runs if ending and ending.made.get(out) == mark), None)


def study_shown(workspace: Workspace, query: Mapping[str, str]) -> str | None:
    """That of the run or result in an address, or "" if it has none. None leaves that open."""
    try:
        if "id" in query:
            return Run(workspace, query["id"]).job.study or None  # A plate is of no study.
        if "path" not in query:
            return None
        if run := maker_of(workspace, query["path"]):
            found = run.job.study
        else:
            within = PurePosixPath(query["path"]).parts
            found = within[1] if within[:1] == (RESULTS,) and len(within) > 2 else ""
    except (InputError, OSError):  # The screen says what is wrong.
        return None
    return found if found in (study.name for study in all_studies(workspace)) else ""


def changed_since(run: Run) -> list[str]:
    """The files and folders that a finished run read, and that its command would find changed."""
    then = ending.read if (ending := run.ending) else {}
    now = marks_read(run.workspace, run.job.commands[-1])
    return sorted(name for name in then | now if then.get(name) != now.get(name))


def _holds_results(path: Path) -> bool:
    return (path / "results.json").is_file()


def _mark(workspace: Workspace, path: Path) -> str:
    """A study can take minutes to read, so the names and sizes of its files stand for it."""
    if path.is_dir():
        listed = repr(sorted(_sizes(path, workspace.root / RESULTS)))
        return hashlib.sha256(listed.encode()).hexdigest()
    return digest(path) if (size := path.stat().st_size) < _MOST_BYTES_READ else f"{size} bytes"


def _sizes(top: Path, without: Path) -> Iterator[tuple[str, int]]:
    for folder, folders, files in os.walk(top):
        folders[:] = [name for name in folders if name[0] != "." and Path(folder, name) != without]
        for path in (Path(folder, name) for name in files if name[0] != "."):
            yield path.relative_to(top).as_posix(), path.lstat().st_size
