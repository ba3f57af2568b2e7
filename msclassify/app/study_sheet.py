"""Which file is a study's sheet. It is always one that the commands find by themselves."""

import shutil
from functools import lru_cache
from pathlib import Path

import pandas as pd

from msclassify.app.opened_spectra import spectra_of
from msclassify.app.sheet_file import SheetFile, read_file
from msclassify.app.studies import Study
from msclassify.app.workspace import STATE
from msclassify.dataset import Dataset, Request, open_for
from msclassify.dataset.measurements import FROM_FILES
from msclassify.dataset.opening import store_in
from msclassify.errors import InputError
from msclassify.io import archive
from msclassify.io.sheet import SHEET_NAMES, find_sheet, own_sheet, read_sheet
from msclassify.io.study import holds_spectra
from msclassify.io.study.recognition import lists_files
from msclassify.io.study.table_folder import table_in
from msclassify.io.tables.join import matches
from msclassify.parallel import Workers


def home_of_sheet(study: Study) -> Path:
    """Where a sheet is this study's and no other's. It need not exist."""
    path = study.path
    if lists_files(path):
        return path
    if (store := store_in(path)) or not path.is_dir():
        return own_sheet(store or path)
    table, beside = table_in(path) or (path, None)
    found = beside or find_sheet(table)
    usable = found and found.parent == path and found.suffix.lower() != ".cls"
    return found if found and usable else path / SHEET_NAMES[0]


def sheet_in_use(study: Study) -> Path | None:
    """One that merely lies nearby counts only if reading the study took it."""
    if study.record.samples is not None:
        return study.workspace.path(study.record.samples)
    if (home := home_of_sheet(study)).is_file():
        return study.workspace.path(study.workspace.name(home))
    nearby = study.sheet
    return nearby if nearby and not store_in(study.path) and _was_taken(study, nearby) else None


def _was_taken(study: Study, sheet: Path) -> bool:
    try:
        if not holds_spectra(study.path) or study.record.is_table:
            return bool(matches(data_of(study).sheet.set_index("spectrum"), read_sheet(sheet)))
    except InputError:
        return True  # It may be what needs correcting.
    if archive.is_archive(study.path) and _packs_a_sheet(study.path, study.path.stat().st_mtime_ns):
        return False
    opened = spectra_of(study.workspace, study.processed)
    return opened is None or opened.browser.data.store.provenance["samples"] == sheet.name


@lru_cache(16)
def _packs_a_sheet(path: Path, _changed: int) -> bool:
    return any(name.lower() in SHEET_NAMES for name in archive.names_in(path))


def sheet_file(study: Study) -> SheetFile:
    """The sheet in use, or else what the study's files tell, to be saved as its first."""
    if (path := sheet_in_use(study)) is not None:
        return read_file(path)
    home = study.workspace.path(study.workspace.name(home_of_sheet(study)))
    return SheetFile(home, _first_sheet(data_of(study), holds_spectra(study.path)))


def _first_sheet(data: Dataset, of_files: bool) -> pd.DataFrame:
    """Inferred subjects and batches, and recorded times, stay out: saving would state them."""
    from msclassify.analyses.sheet.draft import tidied  # The app starts without scikit-learn.

    sheet, recorded = data.sheet, data.origins[list(FROM_FILES)] == "recorded"
    sheet = sheet.assign(**{name: sheet[name].mask(recorded[name], "") for name in FROM_FILES})
    return tidied(sheet if of_files else sheet.drop(columns="file", errors="ignore"))


def data_of(study: Study) -> Dataset:
    """The study as it was last read."""
    if study.record.is_table:
        samples = study.record.samples and study.workspace.path(study.record.samples)
        return _table(study.path, samples or None, study.workspace.path(STATE), study.record.seen)
    if (opened := spectra_of(study.workspace, study.processed)) is None:
        raise InputError("the study could not be read, and has no sheet", "see What was read")
    return opened.browser.data


@lru_cache(2)
def _table(path: Path, samples: Path | None, scratch: Path, _seen: str) -> Dataset:
    return open_for(path, samples, Request(scratch, Workers(1)))


def keep_copy(study: Study, path: Path) -> None:
    """Of a sheet that is about to be replaced, among the study's results."""
    workspace = study.workspace
    name = workspace.unused(study.results, f"{path.stem}-before", path.suffix, numbered=True)
    workspace.path(study.results).mkdir(parents=True, exist_ok=True)
    shutil.copy(path, workspace.path(study.results, name))
