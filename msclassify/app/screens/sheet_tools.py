"""The buttons above the sheet. Most ask something in a box, and then make one change."""

import asyncio
from collections.abc import Callable

import pandas as pd
from nicegui import ui

from msclassify.app import sheet_edits as edits
from msclassify.app.screens.frame import box, bullets, cells, once, soft, table
from msclassify.app.screens.picker import Picker
from msclassify.app.screens.sheet_editor import Editor, unmatched_button
from msclassify.app.sheet_edits import FIRST_ROW, Change
from msclassify.app.sheet_merge import differences
from msclassify.app.unlisted import note_listed, unlisted
from msclassify.errors import InputError
from msclassify.phrases import counted

#: The options of ``sheet`` that its messages name.
_FIELDS = {
    "--pattern or --split": "“Take from the paths” or “Split a column”",
    "--split": "“Pattern”",
    "--by-position": "“Join by position”",
}


def fill_down(editor: Editor) -> None:
    """Repeat the cell at hand."""

    def filled() -> Change:
        end = int(last.value or 0) - FIRST_ROW
        told = f"Filled {counted(end - row, 'cell')} of {name}."
        return Change(edits.filled_down(editor.sheet, row, column, end), told)

    with editor.attempting():
        row, column = editor.grid.at()
        with box("Fill down") as dialog:
            text, name = editor.sheet.iloc[row, column], editor.sheet.columns[column]
            ui.label(f"Copy “{text}” from row {row + FIRST_ROW} of {name} to the cells below.")
            end = edits.end_of_gap(editor.sheet, row, column) + FIRST_ROW
            last = ui.number("Down to row", value=end, format="%d")
            _buttons(editor, dialog, "Fill", filled, last)


def leave_out(editor: Editor) -> None:
    """The row at hand. Another then takes its place, and needs a click of its own."""
    with editor.attempting():
        sheet, row = editor.sheet, editor.grid.at()[0]
        note_listed(editor.editing.study, sheet)
        told = f"Left out {sheet.iloc[row, 0]}. No file is deleted."
        editor.change(Change(sheet.drop(index=row).reset_index(drop=True), told))
        editor.grid.cell = None


def add_column(editor: Editor) -> None:
    """An empty one."""

    def added() -> Change:
        sheet = edits.with_column(editor.sheet, name.value or "")
        return Change(sheet, f"Added the column {sheet.columns[-1]}, on the right.")

    with box("Add a column") as dialog:
        soft("Columns called class, subject, batch, order, age, sex, plate and spot are known.")
        name = ui.input("Name of the column")
        _buttons(editor, dialog, "Add", added, name, lambda: editor.grid.show_last(row=False))


def rename_column(editor: Editor) -> None:
    """Its cells stay."""

    def renamed() -> Change:
        sheet = edits.renamed(editor.sheet, column.value, name.value or "")
        return Change(sheet, f"Renamed {column.value} to {name.value.strip()}.")

    with box("Rename a column") as dialog:
        column, name = _column(editor), ui.input("New name")
        _buttons(editor, dialog, "Rename", renamed, name)


def delete_column(editor: Editor) -> None:
    """With its cells."""

    def deleted() -> Change:
        sheet = edits.without_column(editor.sheet, column.value)
        return Change(sheet, f"Deleted the column {column.value}.")

    with box("Delete a column") as dialog:
        column = _column(editor)
        _buttons(editor, dialog, "Delete", deleted)


def take_from_paths(editor: Editor) -> None:
    """Fill columns from the names of files and folders."""

    def taken() -> Change:
        return edits.with_pattern(editor.sheet, pattern.value or "")

    with box("Take columns from the paths", "medium") as dialog:
        soft(
            "Write a path, with a column's name in braces where its value stands, and * for "
            "any other text. For cancer/day1/P07.txt, write {class}/{batch}/{sample}.*"
        )
        pattern = ui.input("Pattern")
        _preview(editor, taken, pattern)
        _buttons(editor, dialog, "Take them", taken, pattern)


def split_column(editor: Editor) -> None:
    """Fill columns from the parts of another."""

    def split() -> Change:
        return edits.with_split(editor.sheet, column.value, pattern.value or "*")

    with box("Split a column", "medium") as dialog:
        soft(
            "Write a cell, with a column's name in braces where its value stands, and * for any "
            "other text. For P7_d14, write {patient}_d{visit}"
        )
        column, pattern = _column(editor), ui.input("Pattern")
        _preview(editor, split, pattern, column)
        _buttons(editor, dialog, "Split", split, pattern)


async def join(editor: Editor) -> None:
    """Take the columns of another sheet. What that would do is shown first."""
    visit, folder = editor.visit, editor.editing.file.path.parent
    with box("Click the sheet to join", "medium") as dialog:
        picker = Picker(visit, "", dialog.submit)
        picker.button.visible = False
        await picker.enter(visit.workspace.name(folder))
        ui.button("Cancel", on_click=dialog.close).props("flat")
    if (name := await dialog) is None:
        return

    def joined() -> Change:
        path = visit.workspace.path(name)
        return edits.joined(editor.sheet, path, folder, bool(by_position.value))

    def preview() -> None:
        with shown.clear():
            try:
                change = joined()
            except (InputError, OSError) as error:
                _complain(editor, error)
            else:
                ui.label(visit.worded(change.told.partition(". ")[2]))
                bullets(list(differences(editor.sheet, change.sheet)) or ["No cell changes."], 10)
                with ui.row():
                    unmatched_button(change)

    with box(f"Join {name}", "medium") as dialog:
        by_position = ui.checkbox("Join by position", on_change=preview)
        soft("Rows find each other by any column of names. Only if they have none, tick this.")
        shown = ui.column().classes("stack")
        preview()
        _buttons(editor, dialog, "Join", joined)


async def add_files(editor: Editor) -> None:
    """Rows for the study's new spectra. Those that were left out come back only if asked for."""
    editing = editor.editing

    def added() -> Change:
        rows = pd.concat([new, left_out] if back.value else [new])
        told = f"Added {counted(len(rows), 'row')} at the end."
        return Change(edits.with_rows(editor.sheet, rows), told)

    def names(rows: pd.DataFrame) -> None:
        text = "\n".join(map(" ".join, rows.to_numpy()))
        ui.label(text).classes("scrolled names").props("tabindex=0").visible = len(rows) > 0

    with editor.attempting():
        new, left_out = await asyncio.to_thread(
            unlisted, editing.study, editor.sheet, editing.file.path
        )
        with box("Add unlisted files", "medium") as dialog:
            ui.label(f"New in the study: {len(new):,}" if len(new) else "No spectrum is new.")
            names(new)
            back = ui.checkbox(f"Also bring back the {len(left_out):,} left out earlier")
            back.visible = len(left_out) > 0
            names(left_out)
            _buttons(editor, dialog, "Add", added, then=lambda: editor.grid.show_last(row=True))


def _column(editor: Editor) -> ui.select:
    """It starts on that of the cell at hand."""
    names, at = list(editor.sheet), editor.grid.cell
    return ui.select(names, label="Column", value=names[min(at[1], len(names) - 1) if at else -1])


def _preview(
    editor: Editor, make: Callable[[], Change], pattern: ui.input, column: ui.select | None = None
) -> None:
    """A few rows of the column that the pattern reads, and of those that it would fill."""
    shown, sheet = ui.column().classes("stack"), editor.sheet

    def preview() -> None:
        new, read = sheet, column.value if column else "file"
        with shown.clear():
            try:
                new = make().sheet if pattern.value else sheet
            except InputError as error:
                _complain(editor, error)
            names = [n for n in new if n == read or not new[n].equals(sheet.get(n))]
            with table(*names):
                for row in sorted({0, len(new) // 2, len(new) - 1} & set(new.index)):
                    with ui.element("tr"):
                        cells(*new.loc[row, names])

    for field in filter(None, (pattern, column)):
        field.on_value_change(preview)
    preview()


def _complain(editor: Editor, error: Exception) -> None:
    ui.label(editor.visit.sentence(_reworded(error))).classes("declined")


def _reworded(error: Exception) -> Exception:
    if not isinstance(error, InputError):
        return error
    cause, remedy = error.cause, error.remedy
    for option, field in _FIELDS.items():
        cause, remedy = cause.replace(option, field), remedy.replace(option, field)
    return InputError(cause, remedy, file=error.file)


def _buttons(
    editor: Editor,
    dialog: ui.dialog,
    text: str,
    make: Callable[[], Change],
    field: ui.input | ui.number | None = None,
    then: Callable[[], None] = lambda: None,
) -> None:
    """Those of a box. A mistake in what was typed leaves it open."""

    def accept() -> None:
        if not dialog.value:  # Enter was pressed twice.
            return
        with editor.visit.complaining():
            try:
                change = make()
            except InputError as error:
                raise _reworded(error) from None
            dialog.close()
            with editor.attempting():
                editor.change(change)
            then()

    if field is not None:
        field.props("autofocus").on("keydown.enter.prevent", accept)
    with ui.row().classes("actions"):
        ui.button("Cancel", on_click=dialog.close).props("outline")
        once(ui.button(text), accept)
