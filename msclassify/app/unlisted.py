"""A study's spectra that its sheet does not list: the new ones, and those that were left out."""

import json
import os
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path

import pandas as pd

from msclassify.app.confinement import check_input
from msclassify.app.studies import Study
from msclassify.app.study_sheet import data_of, sheet_file
from msclassify.app.workspace import STATE
from msclassify.dataset.opening import store_in
from msclassify.errors import InputError
from msclassify.io.sheet import KEYS, NO_SHEET
from msclassify.io.study import find_study, holds_spectra, joining
from msclassify.io.study.file_index import FileIndex
from msclassify.io.study.naming import name_sources
from msclassify.io.study.recognition import lists_files


def note_listed(study: Study, *sheets: pd.DataFrame) -> None:
    """Remember their rows' names. What was listed once, and is no more, was left out on purpose."""
    known = _once_listed(study)
    names = {name for sheet in sheets for key in _keys(sheet)[:1] for name in sheet[key] if name}
    if not names <= known:
        study.workspace.write(study.listed, json.dumps(sorted(known | names)))


def _once_listed(study: Study) -> set[str]:
    with suppress(OSError, ValueError):
        return set(json.loads(study.workspace.path(study.listed).read_bytes()))
    return set()


def _keys(sheet: pd.DataFrame) -> list[str]:
    return [key for key in KEYS if key in sheet]


def has_files(study: Study) -> bool:
    """Or else it is a table, a matrix or a store, which gains no spectra."""
    return not study.record.is_table and holds_spectra(study.path) and not store_in(study.path)


def unlisted(study: Study, sheet: pd.DataFrame, path: Path) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Rows for the new spectra, and for those that were left out. ``path`` is the sheet's."""
    if not (keys := _keys(sheet)):
        raise InputError("the sheet has no column file, spectrum or sample", "rename one")
    workspace, input = study.workspace, study.workspace.path(study.record.input)
    input = _folder_of(sheet, path) if lists_files(input) else input
    check_input(workspace, workspace.name(input), workspace.name(path))
    with closing(find_study(input, NO_SHEET, scratch=workspace.path(STATE))) as found:
        sources = found.sources
    root = input if lists_files(study.path) else study.path
    names = name_sources(sources, root.parts, join_files=False)
    if root.is_dir():
        above = Path(os.path.relpath(root, path.parent))
        sources = [replace(each, file=(above / each.file).as_posix()) for each in sources]
    names["file"] = [each.file for each in sources]
    listed = {i for _, i in joining.pair(sheet[keys], sources, names, path, lenient=True)}
    rest, known, index = (
        names.drop(index=list(listed)),
        _once_listed(study),
        FileIndex(names["file"]),
    )
    files = {file for name in known for fit in index.find(name) for file in fit}
    earlier = rest["file"].isin(files) | rest[keys[0]].isin(known)
    # A file needs one row, unless it holds several spectra and the sheet tells them apart.
    several = names["file"].duplicated().any()
    rest = rest[[key for key in keys if key == keys[0] or several]]
    return rest[~earlier].drop_duplicates(), rest[earlier].drop_duplicates()


def new_spectra(study: Study) -> list[str]:
    """The names of those that the saved sheet lacks, and never had."""
    if not study.is_read or not has_files(study):
        return []
    try:
        note_listed(study, (file := sheet_file(study)).cells)
        if not any(finding["kind"] == "omitted" for finding in data_of(study).findings):
            return []
        return list(dict.fromkeys(unlisted(study, file.cells, file.path)[0].iloc[:, 0]))
    except InputError:  # What was read names them all the same.
        return []


def _folder_of(sheet: pd.DataFrame, path: Path) -> Path:
    """Of the study that a sheet lists. The sheet itself may lie among other studies."""
    files = (os.path.normpath(path.parent / file.replace("\\", "/")) for file in sheet["file"])
    above = [Path(file).parent for file in files if os.path.lexists(file)]
    common = Path(os.path.commonpath(above or [path.parent]))
    # New spectra may be in a new folder beside the old ones.
    return next((each for each in common.parents if each.parent == path.parent), common)
