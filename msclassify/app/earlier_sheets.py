"""What release 0.2.0 kept of a study's sheet: a corrected copy, and its unsaved changes."""

import json

import pandas as pd

from msclassify.app.sheet_file import SheetFile, read_file
from msclassify.app.sheet_history import Step
from msclassify.app.studies import Study
from msclassify.app.study_sheet import home_of_sheet, keep_copy, sheet_file
from msclassify.app.unlisted import note_listed


def take_up_edits(study: Study) -> None:
    """Make the unsaved changes a step of the history. They were made to the draft."""
    if not (kept := study.workspace.path(study.edits)).is_file():
        return
    sheet = pd.DataFrame(**json.loads(kept.read_bytes()), dtype=object)
    base = now = sheet_file(study).cells
    if (path := study.workspace.path(study.draft)).is_file():
        draft = read_file(path).cells
        if "subject" in sheet and "subject" in draft and "subject" not in now:
            key = sheet.columns[0]
            guessed = sheet[key].map(dict(zip(draft.iloc[:, 0], draft["subject"], strict=True)))
            sheet["subject"] = sheet["subject"].mask(sheet["subject"] == guessed, "")
            draft = draft.assign(subject="")
        # The draft spells out paths, which the file may give in short.
        base = draft if draft.iloc[:, 0].isin(now.get(draft.columns[0], [])).any() else now
    study.history.add(Step(base, sheet, "Changes from an earlier version of msclassify."))
    kept.unlink()


def has_second_sheet(study: Study) -> bool:
    """Whether it uses a corrected copy, which the commands do not find by themselves."""
    named = study.record.samples
    if named is None:
        return False
    return (path := study.workspace.path(named)) != home_of_sheet(study) or not path.exists()


def settle_second_sheet(study: Study, keep: bool) -> None:
    """The copy becomes the study's sheet, or is given up. What is replaced joins the results."""
    if not has_second_sheet(study := study.as_stored()) or study.record.samples is None:
        return
    workspace = study.workspace
    second = workspace.path(study.record.samples)
    home = workspace.path(workspace.name(home_of_sheet(study)))
    if keep:
        cells = read_file(second).cells
        first = read_file(home) if home.exists() else SheetFile(home, cells)
        if first.version:
            keep_copy(study, home)
        note_listed(study, first.cells)
        first.write(cells)
    study.change(samples=None, seen="with another sheet")
    # Under one of the usual names, it would go on to claim the studies beside it.
    if second.exists():
        keep_copy(study, second)
        second.unlink()
