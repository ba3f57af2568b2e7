"""One tab's work on a study's sheet, while other tabs and programs may change it too.

The sheet as it stands is the file with the unsaved changes on top. A tab brings its changes into
that, and saves only what it shows, over the version of the file that it has seen.
"""

import threading
from pathlib import Path

import pandas as pd

from msclassify.app.sheet_edits import FIRST_ROW
from msclassify.app.sheet_history import Step
from msclassify.app.sheet_merge import differences, merged
from msclassify.app.studies import Study
from msclassify.app.study_sheet import keep_copy, sheet_file
from msclassify.app.unlisted import note_listed
from msclassify.errors import InputError
from msclassify.io.sheet import refuse_two_classes, tidy_labels

_turn = threading.RLock()


class ChangedElsewhere(InputError):
    """What was asked was not done. ``changes`` are those that the tab had not seen."""

    def __init__(self, cause: str, changes: list[str]) -> None:
        super().__init__(cause)
        self.changes = changes


class Editing:
    """``sheet`` is what the tab shows. In its ``clashes`` with ``file``, it has the user's side."""

    def __init__(self, study: Study) -> None:
        self.study, self.history = study, study.history
        with _turn:
            self._load()
            note_listed(study, self.file.cells)

    @property
    def is_unsaved(self) -> bool:
        """Whether the tab shows anything but the file."""
        return not self.sheet.equals(self.file.cells)

    @property
    def changes_beneath(self) -> list[str]:
        """What has happened to the file since the last unsaved change."""
        return list(differences(self._step.base, self.file.cells)) if self._step else []

    def change(self, sheet: pd.DataFrame, told: str) -> list[str]:
        """Make the shown sheet into ``sheet``. Returns what was changed elsewhere meanwhile."""
        with _turn:
            shown = self.sheet
            self._load()
            news = [] if self.sheet.equals(shown) else list(differences(shown, self.sheet))
            sheet, clashes = merged(shown, sheet, self.sheet)
            if clashes:
                cause = f"that was changed elsewhere too, so this was not done: {told}"
                raise ChangedElsewhere(cause, news)
            self._refuse_clashes()
            if not sheet.equals(self.sheet):
                self._add(sheet, told)
            return news

    def move(self, forward: bool) -> Step | None:
        """Redo or undo one step, if there is one."""
        with _turn:
            self._refuse_news("nothing was redone" if forward else "nothing was undone")
            step = self.history.redo() if forward else self.history.undo()
            self._load()
            return step

    def settle(self, keep_mine: bool) -> None:
        """Decide all clashes for one side. The other changes of both stay."""
        with _turn:
            self._refuse_news("nothing was decided")
            if self._step is not None:
                sheet = merged(self._step.base, self._step.sheet, self.file.cells, keep_mine)[0]
                self._add(sheet, "Settled the conflict.")

    def check(self) -> None:
        """Raise unless the shown sheet can be saved."""
        with _turn:
            self._refuse_news("nothing was saved")
        self._refuse_clashes()
        self.file.check_format()
        sheet, workspace = self.sheet, self.study.workspace
        if sheet.empty:
            raise InputError("the sheet has no rows left", "press Undo")
        if "class" in sheet:
            numbered = sheet.assign(**{"class": tidy_labels(sheet["class"])})
            refuse_two_classes(numbered.set_axis(sheet.index + FIRST_ROW), Path("the sheet"))
        for row, file in enumerate(sheet.get("file", ()), FIRST_ROW):
            if not workspace.holds(self.file.path.parent / file.replace("\\", "/")):
                raise workspace.outside(f"The file in row {row}")

    def save(self) -> None:
        """Write the shown sheet. A copy of the file that it replaces is kept."""
        with _turn:
            self.check()
            if self.is_unsaved or not self.file.version:
                if self.file.version:
                    keep_copy(self.study, self.file.path)
                self._refuse_news("nothing was saved")  # Checking a long sheet takes a while.
                self.file.write(self.sheet)
            note_listed(self.study, self.file.cells, self.sheet)
            self.history.clear()
            self._load()

    def _load(self) -> None:
        self.study = self.study.as_stored()
        self.file, self._step = sheet_file(self.study), self.history.latest
        step = self._step or Step(self.file.cells, self.file.cells, "")
        self.sheet, self.clashes = merged(step.base, step.sheet, self.file.cells)

    def _add(self, sheet: pd.DataFrame, told: str) -> None:
        self.history.add(Step(self.file.cells, sheet, told))
        self._load()

    def _refuse_news(self, outcome: str) -> None:
        shown, file = self.sheet, self.file
        self._load()
        if (self.file.path, self.file.version) != (file.path, file.version):
            cause = f"the file {self.file.path.name} has changed since this page read it"
            changes = differences(file.cells, self.file.cells)
        elif not self.sheet.equals(shown):
            cause = "the sheet has changed since this page showed it"
            changes = differences(shown, self.sheet)
        else:
            return
        raise ChangedElsewhere(f"{cause}, so {outcome}", list(changes))

    def _refuse_clashes(self) -> None:
        if self.clashes:
            raise InputError(
                f"your changes conflict with those in {self.file.path.name}",
                "first choose which to keep, above the table",
            )
