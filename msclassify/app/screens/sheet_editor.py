"""The sheet on the screen, kept in step with its file and its history."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

import pandas as pd
from nicegui import ui
from nicegui.events import GenericEventArguments

from msclassify.app.screens.exports import csv_button
from msclassify.app.screens.frame import Visit, box, bullets, cells, heading, soft, table
from msclassify.app.screens.sheet_grid import Grid
from msclassify.app.sheet_editing import ChangedElsewhere, Editing
from msclassify.app.sheet_edits import FIRST_ROW, Change, pasted
from msclassify.errors import InputError
from msclassify.phrases import counted

_MOST_CLASHES = 200


class Editor:
    """``corner`` gets the buttons that go through the history."""

    def __init__(self, visit: Visit, editing: Editing, corner: ui.row) -> None:
        self.visit, self.editing = visit, editing
        with corner:
            self.unsaved = ui.label("Not saved yet").classes("declined")
            self.discard = ui.button("Discard the changes", on_click=self._discard).props("flat")
            self.undo, self.redo = (
                ui.button(text, icon=text.lower(), on_click=partial(self._move, forward))
                for text, forward in (("Undo", False), ("Redo", True))
            )
        for button in (self.undo, self.redo):
            button.props("outline")
        self.conflict = ui.column().classes("verdict confounded conflict").props("role=alert")
        self.grid = Grid(self._typed)
        ui.on("pasted", self._pasted)
        ui.on("undo", partial(self._move, False))
        ui.on("redo", partial(self._move, True))
        self._refresh()
        if changes := editing.changes_beneath:
            self._tell(self._meanwhile(changes))

    @property
    def sheet(self) -> pd.DataFrame:
        """As it is shown."""
        return self.editing.sheet

    def change(self, change: Change) -> None:
        """Make one step. Call it while ``attempting``."""
        news = self.editing.change(change.sheet, change.told)
        self._tell(f"{change.told} {self._meanwhile(news)}", change)

    @contextmanager
    def attempting(self) -> Iterator[None]:
        """After the block, the screen shows the sheet as it stands, and why if the block failed."""
        with self.visit.complaining():
            try:
                yield
            except ChangedElsewhere as error:
                self.grid.cell = None
                with box("The sheet was changed elsewhere", "medium") as dialog:
                    ui.label(self.visit.sentence(error)).props("role=alert")
                    bullets(error.changes, 10)
                    soft(
                        "The page now shows these changes, with your earlier ones. Look them over."
                    )
                    with ui.row().classes("actions"):
                        ui.button("OK", on_click=dialog.close).props("autofocus")
            finally:
                self._refresh()

    def _refresh(self) -> None:
        editing = self.editing
        if not editing.sheet.equals(self.grid.sheet):
            self.grid.show(editing.sheet)
        self.unsaved.visible = editing.is_unsaved or not editing.file.version
        self.discard.visible = editing.is_unsaved
        self.undo.enabled = editing.history.latest is not None
        self.redo.enabled = editing.history.can_redo
        self.conflict.visible = bool(editing.clashes)
        with self.conflict.clear():
            if editing.clashes:
                self._clashes()

    def _clashes(self) -> None:
        clashes, name = self.editing.clashes, self.editing.file.path.name
        heading(f"{counted(len(clashes), 'conflict')} with {name}, which was changed meanwhile", 2)
        with ui.element("div").classes("scrolled"), table("Row", "Column", "Yours", "The file's"):
            for clash in clashes[:_MOST_CLASHES]:
                with ui.element("tr"):
                    cells(*clash)
        with ui.row().classes("tools"):
            ui.button("Keep mine", on_click=partial(self._settle, True)).props("outline")
            ui.button("Keep the file's", on_click=partial(self._settle, False)).props("outline")
            soft("Either way, all other changes of both stay.")

    def _tell(self, told: str, change: Change | None = None) -> None:
        with self.grid.status.clear():
            ui.label(self.visit.worded(told.strip())).props("role=status")
            if change is not None:
                unmatched_button(change)

    def _meanwhile(self, changes: list[str]) -> str:
        return " ".join(["Changed elsewhere meanwhile:", *changes[:4]]) if changes else ""

    def _move(self, forward: bool) -> None:
        with self.attempting():
            if step := self.editing.move(forward):
                self._tell(f"{'Redone' if forward else 'Undone'}: {step.told}")

    def _settle(self, keep_mine: bool) -> None:
        with self.attempting():
            self.editing.settle(keep_mine)
            self._tell("The conflict is settled.")

    def _discard(self) -> None:
        with self.attempting():
            self.change(Change(self.editing.file.cells, "Discarded the changes."))

    def _typed(self, event: GenericEventArguments) -> None:
        with self.attempting():
            try:
                row, column, text = self.grid.typed(event)
            except InputError:
                self.grid.show(self.sheet)
                raise
            # The browser shows it already, and may be in the next cell by now.
            sheet = self.grid.sheet = self.grid.sheet.copy()
            sheet.iloc[row, column] = text
            where = f"row {row + FIRST_ROW} of {sheet.columns[column]}"
            self.change(Change(sheet, f"Typed “{text}” in {where}."))

    def _pasted(self, event: GenericEventArguments) -> None:
        with self.attempting():
            self.change(pasted(self.sheet, str(event.args), *self.grid.at()))


def unmatched_button(change: Change) -> None:
    """It opens the whole list of names that found no partner, if there are any."""
    sides = {"this sheet": change.unmatched_here, "the other": change.unmatched_there}
    rows = [(name, side) for side, names in sides.items() for name in names]

    def show() -> None:
        with box("Names that did not match", "medium") as dialog:
            with ui.element("div").classes("columns"):
                for side, names in sides.items():
                    with ui.column().classes("stack"):
                        heading(f"Only in {side} ({len(names):,})", 3)
                        ui.label("\n".join(names)).classes("scrolled names").props("tabindex=0")
            with ui.row().classes("actions"):
                csv_button("unmatched", lambda: pd.DataFrame(rows, None, ["name", "only in"]))
                ui.button("Close", on_click=dialog.close).props("autofocus")

    if rows:
        ui.button(f"Show the {counted(len(rows), 'name')} without a match", on_click=show).props(
            "flat dense"
        )
