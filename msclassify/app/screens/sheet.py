"""Correct the sample sheet."""

import asyncio
import json
import shutil
from collections.abc import Callable
from functools import partial
from pathlib import Path

import pandas as pd
from nicegui import ui
from nicegui.events import GenericEventArguments

from msclassify.app import sheet_edits as edits
from msclassify.app.confinement import check_input
from msclassify.app.screens import frame
from msclassify.app.screens.frame import Visit, box, heading, soft
from msclassify.app.sheet_edits import FIRST_ROW
from msclassify.app.workspace import plain_name
from msclassify.errors import InputError
from msclassify.io.rows import clean
from msclassify.io.sheet import refuse_two_classes, tidy_labels
from msclassify.io.spectra.folder import candidates, separate
from msclassify.io.spreadsheet import write_csv
from msclassify.phrases import counted

_PAGE, _MOST_UNDONE = 500, 30
# The free AG Grid has no clipboard. While a cell is edited, only a block of cells is taken.
# The grid's own event on the focus comes late, so a paste could overtake it.
_KEYS = """<script>
document.addEventListener("focusin", (event) => {
  const cell = event.target.closest(".ag-cell");
  if (!cell) return;
  emitEvent("cell", cell.closest(".ag-row").getAttribute("row-id"), cell.getAttribute("col-id"));
});
document.addEventListener("paste", (event) => {
  const text = event.clipboardData.getData("text/plain");
  const at = document.activeElement;
  if (!at.closest(".ag-cell") || (at.matches("input") && !/[\\t\\n]/.test(text.trim()))) return;
  event.preventDefault();
  emitEvent("pasted", text);
});
document.addEventListener("keydown", (event) => {
  const name = (event.ctrlKey || event.metaKey) && {d: "fill_down", z: "undo"}[event.key];
  if (!name || !document.activeElement.matches(".ag-cell")) return;
  event.preventDefault();
  event.stopPropagation();
  emitEvent(name);
}, true);
</script>"""


async def show(visit: Visit) -> None:
    """The sheet that would be used, or if the study could not be read, the one that was given."""
    study, workspace = visit.study, visit.workspace
    if study.reading.ending is None:
        heading("Sample sheet")
        raise InputError("the study is still being read", "see What was read")
    draft = workspace.path(study.draft)
    if (source := draft if draft.exists() else study.sheet) is None:
        heading("Sample sheet")
        raise InputError("the study could not be read, and has no sheet", "see What was read")
    Editor(visit, await asyncio.to_thread(edits.cells_of, source))


class Editor:
    """Changes are kept on disk as they are made, and reach the study when they are saved."""

    def __init__(self, visit: Visit, saved: pd.DataFrame) -> None:
        self.visit, self.saved = visit, saved
        self.sheet, self.history = saved, list[pd.DataFrame]()
        if (kept := visit.workspace.path(visit.study.edits)).is_file():
            self.sheet = pd.DataFrame(**json.loads(kept.read_bytes()), dtype=object)
            self.history.append(saved)
        self.first = 0
        self.cell: tuple[int, int] | None = None
        self._build()
        self._refresh("")

    def _build(self) -> None:
        with ui.row().classes("spread"):
            heading("Sample sheet")
            with ui.row().classes("tools"):
                self.unsaved = ui.label("Not saved yet").classes("declined")
                ui.button("Save", icon="save", on_click=self._ask_to_save)
        soft(
            "Rows with the same sample are its replicates. Fill in subject if one person or strain "
            "gave several samples. Click a cell and type, or paste from a spreadsheet with Ctrl+V. "
            "Cells copied with their header and the column sample find their rows, in any order."
        )
        with ui.row().classes("tools"):
            actions: dict[str, Callable[[], object]] = {
                "Fill down": self._ask_to_fill,
                "Take from the paths": self._ask_for_pattern,
                "Add a column": self._ask_for_column,
                "Leave out this row": self._leave_out,
                "Add unlisted files": self._add_files,
                "Undo": self._undo,
            }
            for text, action in actions.items():
                ui.button(text, on_click=action).props("outline")
        options = {
            "defaultColDef": {"editable": True, "sortable": False, "cellDataType": False},
            "suppressMovableColumns": True,
            "stopEditingWhenCellsLoseFocus": True,
            "enterNavigatesVerticallyAfterEdit": True,
            "animateRows": False,
            "rowHeight": 28,
            "headerHeight": 34,
            ":getRowId": "(row) => String(row.data.row)",
            # Tab leaves the table, as it does any other control. The arrows move within it.
            ":tabToNextCell": "(move) => move.editing && move.nextCellPosition || false",
        }
        self.grid = ui.aggrid(options, auto_size_columns=False).classes("sheet")
        self.grid.on("cellValueChanged", self._typed, ["rowId", "colId", "newValue"])
        with ui.row().classes("spread"):
            self.told = ui.label().props("role=status")
            with ui.row().classes("tools"):
                self.place = soft()
                self.turns = [
                    ui.button(text, on_click=partial(self._turn, step)).props("flat dense")
                    for text, step in (("Earlier rows", -_PAGE), ("Later rows", _PAGE))
                ]
        ui.add_body_html(_KEYS)
        ui.on("cell", self._focused)
        ui.on("pasted", self._pasted)
        ui.on("fill_down", self._ask_to_fill)
        ui.on("undo", self._undo)

    def _refresh(self, told: str) -> None:
        sheet = self.sheet
        self.first = min(self.first, max(len(sheet) - 1, 0) // _PAGE * _PAGE)
        part = sheet.iloc[self.first : self.first + _PAGE]
        columns = [
            {"field": "row", "headerName": "", "editable": False, "width": 70, "cellClass": "soft"}
        ]
        for number, name in enumerate(sheet):
            letters = max(len(name) + 2, int(part[name].str.len().max() if len(part) else 0))
            width = min(max(7.2 * letters + 36, 110), 480)
            columns.append({"field": f"c{number}", "headerName": name, "width": width})
        rows = [
            {"row": row + FIRST_ROW} | {f"c{n}": text for n, text in enumerate(texts)}
            for row, texts in enumerate(part.to_numpy().tolist(), self.first)
        ]
        changes = {"columnDefs": columns, "rowData": rows}
        # A new grid would lose the scroll position and the focus.
        with self.grid.props.suspend_updates():
            self.grid.options.update(changes)
        if self.grid.client.has_socket_connection:
            self.grid.run_grid_method("stopEditing", True)
            self.grid.run_grid_method("updateGridOptions", changes)
        self.place.text = counted(len(sheet), "row")
        if len(sheet) > _PAGE:
            self.place.text = f"{self.place.text}, page {self.first // _PAGE + 1}"
        for button in self.turns:
            button.visible = len(sheet) > _PAGE
        self.told.text, self.unsaved.visible = told, not sheet.equals(self.saved)

    def _keep(self, sheet: pd.DataFrame) -> None:
        workspace, name = self.visit.workspace, self.visit.study.edits
        if sheet.equals(self.saved):
            workspace.path(name).unlink(missing_ok=True)
        else:
            whole = {"columns": list(sheet), "data": sheet.to_numpy().tolist()}
            workspace.write(name, json.dumps(whole))
        self.sheet, self.unsaved.visible = sheet, not sheet.equals(self.saved)

    def _change(self, sheet: pd.DataFrame, told: str | None) -> None:
        """With nothing ``told``, the grid shows the change already."""
        self.history = [*self.history[:1], *self.history[1:][-_MOST_UNDONE:], self.sheet]
        self._keep(sheet)
        if told is not None:
            self._refresh(told)

    def _undo(self) -> None:
        if self.history:
            with self.visit.complaining():
                self._keep(self.history.pop())
                self._refresh("Undone.")

    def _turn(self, step: int) -> None:
        self.first, self.cell = max(self.first + step, 0), None
        self._refresh("")

    def _focused(self, event: GenericEventArguments) -> None:
        row, column = event.args
        self.cell = int(row) - FIRST_ROW, 0 if column == "row" else int(column[1:])

    def _at(self) -> tuple[int, int]:
        if self.cell is None or not all(
            a < b for a, b in zip(self.cell, self.sheet.shape, strict=True)
        ):
            raise InputError("click a cell of the table first")
        return self.cell

    def _typed(self, event: GenericEventArguments) -> None:
        row, column = int(event.args["rowId"]) - FIRST_ROW, int(event.args["colId"][1:])
        sheet = self.sheet.copy()
        sheet.iloc[row, column] = clean(event.args.get("newValue") or "")
        with self.visit.complaining():
            self._change(sheet, None)

    def _pasted(self, event: GenericEventArguments) -> None:
        with self.visit.complaining():
            self._change(*edits.pasted(self.sheet, str(event.args), *self._at()))

    def _leave_out(self) -> None:
        with self.visit.complaining():
            row = self._at()[0]
            told = f"Left out {self.sheet.iloc[row, 0]}. No file is deleted."
            self._change(self.sheet.drop(index=row).reset_index(drop=True), told)

    async def _add_files(self) -> None:
        study = self.visit.study

        def spectra() -> list[str]:
            if "file" not in self.sheet or study.record.is_table:
                raise InputError("this sheet does not list files")
            check_input(study.workspace, study.workspace.name(study.folder), study.draft)
            return separate(study.folder, candidates(study.folder))[0]

        with self.visit.complaining():
            sheet = edits.with_files(self.sheet, await asyncio.to_thread(spectra))
            if added := len(sheet) - len(self.sheet):
                self._change(sheet, f"Added {counted(added, 'file')} at the end.")
            else:
                self.told.text = "Every spectrum in the study's folder is listed."

    def _ask(
        self, dialog: ui.dialog, field: ui.input | ui.number, text: str, act: Callable[[], None]
    ) -> None:
        """The buttons of a box with one field. An error leaves it open."""

        def accept() -> None:
            with self.visit.complaining():
                act()
                dialog.close()

        field.props("autofocus").on("keydown.enter.prevent", accept)
        with ui.row().classes("actions"):
            ui.button("Cancel", on_click=dialog.close).props("outline")
            ui.button(text, on_click=accept)

    def _ask_to_fill(self) -> None:
        def fill() -> None:
            end = int(last.value or 0) - FIRST_ROW
            filled = edits.filled_down(self.sheet, row, column, end)
            self._change(
                filled, f"Filled {counted(end - row, 'cell')} of {filled.columns[column]}."
            )

        with self.visit.complaining():
            row, column = self._at()
            with box("Fill down") as dialog:
                text, name = self.sheet.iloc[row, column], self.sheet.columns[column]
                ui.label(f"Copy “{text}” from row {row + FIRST_ROW} of {name} to the cells below.")
                end = edits.end_of_gap(self.sheet, row, column) + FIRST_ROW
                last = ui.number("Down to row", value=end, format="%d")
                self._ask(dialog, last, "Fill", fill)

    def _ask_for_column(self) -> None:
        def add() -> None:
            sheet = edits.with_column(self.sheet, name.value or "")
            self._change(sheet, f"Added the column {sheet.columns[-1]}, on the right.")
            self.grid.run_grid_method("ensureColumnVisible", f"c{sheet.shape[1] - 1}")

        with box("Add a column") as dialog:
            soft("Columns called batch, order, age, sex, plate and spot are known by their names.")
            name = ui.input("Name of the column")
            self._ask(dialog, name, "Add", add)

    def _ask_for_pattern(self) -> None:
        sheet = self.sheet

        def preview() -> None:
            with shown.clear():
                try:
                    new = edits.with_pattern(sheet, pattern.value) if pattern.value else sheet
                except InputError as error:
                    ui.label(self.visit.sentence(error)).classes("declined")
                    new = sheet
                names = [n for n in new if n == "file" or not new[n].equals(sheet.get(n))]
                with frame.table(*names):
                    for row in sorted({0, len(new) // 2, len(new) - 1} & set(new.index)):
                        with ui.element("tr"):
                            frame.cells(*new.loc[row, names])

        def take() -> None:
            self._change(edits.with_pattern(sheet, pattern.value or ""), "Taken from the paths.")

        with box("Take columns from the paths", "medium") as dialog:
            soft(
                "Write a path, with a column's name in braces where its value stands, and * for "
                "any other text. For cancer/day1/P07.txt, write {class}/{batch}/{sample}.*"
            )
            pattern = ui.input("Pattern", on_change=preview)
            shown = ui.column().classes("stack")
            preview()
            self._ask(dialog, pattern, "Take them", take)

    def _ask_to_save(self) -> None:
        study, workspace = self.visit.study, self.visit.workspace
        folder = workspace.name(study.folder)
        if study.record.samples is not None:
            usual = Path(study.record.samples).name
        else:
            stem = (
                "samples"
                if study.sheet is None and not study.record.is_table
                else "samples_corrected"
            )
            usual = workspace.unused(folder, stem, ".csv")

        async def save() -> None:
            with frame.busy(button), self.visit.complaining():
                typed = plain_name(name.value or "")
                path = workspace.path(
                    folder, typed if typed.lower().endswith(".csv") else f"{typed}.csv"
                )
                self._check(path)
                text = f"{path.name} is there already. A copy of it goes to {study.results}."
                if path.exists() and not await frame.agrees(
                    "Replace the file?", text, "Replace it"
                ):
                    return
                await asyncio.to_thread(self._save, path)
                self.visit.go("study")

        with box("Save the sample sheet") as dialog:
            place = workspace.path(folder).name
            ui.label(
                f"It is saved in {place}. The study is then read again with it, which updates "
                f"{study.processed}."
            )
            name = (
                ui.input("File name", value=usual)
                .props("autofocus")
                .on("keydown.enter.prevent", save)
            )
            with ui.row().classes("actions"):
                ui.button("Cancel", on_click=dialog.close).props("outline")
                button = ui.button("Save and read again", on_click=save)

    def _check(self, path: Path) -> None:
        sheet, workspace = self.sheet, self.visit.workspace
        if "class" in sheet:
            numbered = sheet.assign(**{"class": tidy_labels(sheet["class"])})
            refuse_two_classes(numbered.set_axis(sheet.index + FIRST_ROW), Path("the sheet"))
        files = [path.parent / file.replace("\\", "/") for file in sheet.get("file", ())]
        for row, file in enumerate(files):
            if not workspace.holds(file):
                raise workspace.outside(f"The file in row {row + FIRST_ROW}")
        record = self.visit.study.record
        if (
            path.is_dir()
            or path in files
            or (record.is_table and path == workspace.path(record.input))
        ):
            raise InputError(f"{path.name} holds the study's data", "choose another name")

    def _save(self, path: Path) -> None:
        study, workspace = self.visit.study, self.visit.workspace
        if path.exists():
            copy = workspace.unused(study.results, f"{path.stem}-before", ".csv", numbered=True)
            workspace.path(study.results).mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, workspace.path(study.results, copy))
        write_csv(path, self.sheet)
        study.with_sheet(workspace.name(path)).read()
        workspace.path(study.edits).unlink(missing_ok=True)
