"""Correct the sample sheet."""

import asyncio
from functools import partial

from nicegui import ui

from msclassify.app.screens import sheet_tools as tools
from msclassify.app.screens.exports import csv_button
from msclassify.app.screens.frame import Visit, box, bullets, busy, heading, once, soft
from msclassify.app.screens.sheet_editor import Editor
from msclassify.app.sheet_editing import Editing
from msclassify.app.sheet_merge import differences
from msclassify.app.unlisted import has_files


async def show(visit: Visit) -> None:
    """The study's file, or if it has none yet, what its folders and files tell."""
    with ui.row().classes("spread"):
        with ui.row().classes("tools"):
            heading("Sample sheet")
            name = soft()
        corner = ui.row().classes("tools")
    editing = await asyncio.to_thread(Editing, visit.study)
    name.text = visit.workspace.name(editing.file.path)
    soft(
        "Rows with the same sample are its replicates. A column subject ties the samples of one "
        "person or strain. Click a cell and type, or paste from a spreadsheet with Ctrl+V. "
        "Cells copied with their header and the column sample find their rows, in any order."
    )
    bar = ui.row().classes("tools compact")
    editor = Editor(visit, editing, corner)
    with corner:
        once(ui.button("Save", icon="save"), partial(_ask_to_save, editor))
    actions = {
        "Fill down": tools.fill_down,
        "Take from the paths": tools.take_from_paths,
        "Join a sheet": tools.join,
        "Add a column": tools.add_column,
        "Split a column": tools.split_column,
        "Rename a column": tools.rename_column,
        "Delete a column": tools.delete_column,
        "Leave out this row": tools.leave_out,
    }
    if await asyncio.to_thread(has_files, visit.study):
        actions["Add unlisted files"] = tools.add_files
    with bar:
        for text, action in actions.items():
            once(ui.button(text).props("outline"), partial(action, editor))
    with editor.grid.corner:
        csv_button(f"{visit.study.name}-samples", lambda: editor.sheet)
    ui.on("fill_down", partial(tools.fill_down, editor))
    if visit.query.get("add") and "Add unlisted files" in actions:
        ui.timer(0, partial(tools.add_files, editor), once=True)
        ui.navigate.history.replace(visit.address("sheet"))


def _ask_to_save(editor: Editor) -> None:
    visit, editing = editor.visit, editor.editing

    async def save() -> None:
        with busy(button), editor.attempting():
            try:
                await asyncio.to_thread(editing.save)
            finally:
                dialog.close()
            visit.go("study")

    with editor.attempting():
        editing.check()
        file = editing.file
        name = visit.workspace.name(file.path)
        with box("Save the sample sheet", "medium") as dialog:
            if not file.version:
                ui.label(f"It is written to {name}, where the commands find it too.")
            elif editing.is_unsaved:
                ui.label(
                    f"This changes {name}. A copy of it as it is goes to {visit.study.results}."
                )
                bullets(list(differences(file.cells, editor.sheet)), 10)
                if file.is_workbook:
                    soft("The workbook's formulas become their values. Charts stay in the copy.")
            else:
                ui.label(f"{name} is as you see it. There is nothing to write.")
            with ui.row().classes("actions"):
                ui.button("Cancel", on_click=dialog.close).props("outline")
                button = ui.button("Save and read again", on_click=save).props("autofocus")
