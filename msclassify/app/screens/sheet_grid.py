"""A sheet's cells in the browser, one page of rows at a time."""

from collections.abc import Callable
from functools import partial
from importlib.resources import files

import pandas as pd
from nicegui import ui
from nicegui.events import GenericEventArguments

from msclassify.app.screens.frame import soft
from msclassify.app.sheet_edits import FIRST_ROW
from msclassify.errors import InputError
from msclassify.io.rows import clean
from msclassify.phrases import counted

_PAGE = 500
_OPTIONS = {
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


class Grid:
    """``on_typed`` gets the event of a cell that was typed in, which ``typed`` reads."""

    def __init__(self, on_typed: Callable[[GenericEventArguments], None]) -> None:
        self.sheet, self.first = pd.DataFrame(), 0
        self.cell: tuple[int, int] | None = None
        self.table = ui.aggrid(dict(_OPTIONS), auto_size_columns=False).classes("sheet")
        self.table.on("cellValueChanged", on_typed, ["colId", "oldValue", "data"])
        with ui.row().classes("spread unwrapped"):
            self.status = ui.row().classes("tools grow")
            with ui.row().classes("tools unwrapped") as self.corner:
                self.place = soft()
                self.turns = [
                    ui.button(text, on_click=partial(self._turn, step)).props("flat dense")
                    for text, step in (("Earlier rows", -_PAGE), ("Later rows", _PAGE))
                ]
        script = files(__package__).joinpath("sheet.js").read_text(encoding="utf-8")
        ui.add_body_html(f"<script>{script}</script>")
        ui.on("cell", self._focused)

    def show(self, sheet: pd.DataFrame) -> None:
        """In place of the one before."""
        self.sheet = sheet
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
        with self.table.props.suspend_updates():
            self.table.options.update(changes)
        if self.table.client.has_socket_connection:
            self.table.run_grid_method("stopEditing", True)
            self.table.run_grid_method("updateGridOptions", changes)
        self.place.text = counted(len(sheet), "row")
        if len(sheet) > _PAGE:
            self.place.text = f"{self.place.text}, page {self.first // _PAGE + 1}"
        for button in self.turns:
            button.visible = len(sheet) > _PAGE

    def show_last(self, row: bool) -> None:
        """Scroll to the last row, or else to the last column."""
        if row:
            self._turn(len(self.sheet))
            self.table.run_grid_method("ensureIndexVisible", len(self.sheet) - 1 - self.first)
        else:
            self.table.run_grid_method("ensureColumnVisible", f"c{self.sheet.shape[1] - 1}")

    def at(self) -> tuple[int, int]:
        """The row and column of the cell that was clicked last."""
        if self.cell is None or not self._has(*self.cell):
            raise InputError("click a cell of the table first")
        return self.cell

    def typed(self, event: GenericEventArguments) -> tuple[int, int, str]:
        """The cell's row and column, and its new text."""
        cells, field = event.args["data"], event.args["colId"]
        row, column = cells["row"] - FIRST_ROW, int(field[1:])
        before = cells | {field: event.args.get("oldValue")}
        # Rows may have moved while the event was on its way.
        if not self._has(row, column) or any(
            clean(before.get(f"c{n}") or "") != self.sheet.iloc[row, n] for n in (0, column)
        ):
            raise InputError("the sheet changed while you typed", "type it again")
        return row, column, clean(cells.get(field) or "")

    def _has(self, row: int, column: int) -> bool:
        return row < len(self.sheet) and column < self.sheet.shape[1]

    def _turn(self, step: int) -> None:
        self.first, self.cell = max(self.first + step, 0), None
        self.show(self.sheet)

    def _focused(self, event: GenericEventArguments) -> None:
        row, column = event.args
        self.cell = int(row) - FIRST_ROW, 0 if column == "row" else int(column[1:])
