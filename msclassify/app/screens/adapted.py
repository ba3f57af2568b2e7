"""A model that was adapted, and how it does on the local samples."""

import asyncio
from pathlib import PurePosixPath

import pandas as pd
from nicegui import ui

from msclassify.app.history import maker_of
from msclassify.app.runs import Ending
from msclassify.app.saved import for_label
from msclassify.app.screens.command_line import command_of
from msclassify.app.screens.exports import csv_button
from msclassify.app.screens.frame import Visit, bullets, cells, heading, link_button, soft, table
from msclassify.report.wording import interval
from msclassify.store.model import read_model

_SCORES = {
    "balanced_accuracy": ("Balanced accuracy", ".1%"),
    "auc": ("AUC", ".3f"),
    "called": ("Given a call", ".0%"),
}


async def show(visit: Visit) -> None:
    """The one in the file that the address names."""
    workspace, name = visit.workspace, visit.query.get("path", "")
    model = await asyncio.to_thread(read_model, workspace.path(name))
    with ui.row().classes("spread"):
        with ui.row().classes("tools"):
            heading(for_label("Adapted model", model.label))
            soft(name)
        link_button("Classify a plate with it", visit.address("routine", model=name), True)
    with ui.column().classes(f"verdict {model.verdict}"):
        heading(model.verdict.replace("_", " ").capitalize(), 2)
        ui.label(
            "A model keeps the verdict of its own study, unless it fails on the local samples. Use "
            "it at this site only, and confirm it on further samples with “Test a model”."
        )
    run = await asyncio.to_thread(maker_of, workspace, name)
    if run is not None and (ending := run.ending) is not None:
        _before_and_after(visit, ending, PurePosixPath(name).stem, model.adapted_on)
    await command_of(visit, name)


def _before_and_after(visit: Visit, ending: Ending, stem: str, n_samples: int | None) -> None:
    with ui.card():
        heading(f"On the {n_samples} local samples", 2)
        with table("With 95% intervals", "Before", "After, held out"):
            for score, (title, form) in _SCORES.items():
                if rows := [row for row in ending.scores if row["score"] == score]:
                    with ui.element("tr"):
                        shown = (
                            interval(row, form) if "low" in row else format(row["estimate"], form)
                            for row in rows
                        )
                        cells(title, *shown)
        csv_button(stem, lambda: pd.DataFrame(ending.scores), "Table for a spreadsheet")
    if notes := [*ending.design, *ending.notes]:
        with ui.card():
            heading("To keep in mind", 2)
            bullets([visit.worded(note) for note in notes])
