"""A library's entries, and the ways to add, replace and remove one."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import PurePosixPath

from nicegui import ui

import msclassify as ms
from msclassify.app.command import Command, Options
from msclassify.app.history import maker_of
from msclassify.app.screens.command_line import command_of
from msclassify.app.screens.exports import csv_button
from msclassify.app.screens.frame import (
    Visit,
    agrees,
    box,
    bullets,
    cells,
    heading,
    link_button,
    soft,
    table,
    tile,
)
from msclassify.app.screens.run import launch
from msclassify.app.studies import Study, all_studies
from msclassify.errors import InputError

_MOST_LISTED = 100


async def show(visit: Visit) -> None:
    """The one in the file that the address names."""
    workspace, name = visit.workspace, visit.query.get("path", "")
    library = await asyncio.to_thread(lambda: ms.load_library(workspace.path(name)))
    entries = library.entries.join(library.groups).sort_index(key=lambda names: names.str.lower())

    async def add() -> None:
        with visit.complaining():
            text = "An entry that the library has already gains the study's samples."
            if study := await _chosen_study(visit, "Add entries", text, "Go on"):
                visit.go("analyse", study=study.name, library=name)

    def list_entries() -> None:
        found = entries[entries.index.str.contains(search.value or "", case=False, regex=False)]
        ranks = [rank.capitalize() for rank in library.groups]
        with listed.clear():
            with table("Entry", "Samples", "Spectra", *ranks, ""):
                for entry, *facts in found[:_MOST_LISTED].itertuples():
                    with ui.element("tr"):
                        cells(entry, *map(str, facts))
                        with ui.element("td"), ui.row().classes("tools"):
                            _action("Replace", entry, partial(_replace, visit, name, library))
                            _action("Remove", entry, partial(_remove, visit, name))
            if len(found) > _MOST_LISTED:
                soft(f"And {len(found) - _MOST_LISTED:,} more. Type a part of the name above.")

    with ui.row().classes("spread"):
        with ui.row().classes("tools"):
            heading("Library")
            soft(name)
        with ui.row().classes("tools"):
            link_button("Classify a plate with it", visit.address("routine", model=name), True)
            ui.button("Add entries", icon="add", on_click=add).props("outline")
            csv_button(PurePosixPath(name).stem, entries.reset_index, "Table for a spreadsheet")
    with ui.element("div").classes("tiles"):
        tile("Entries", f"{len(entries):,}", f"named by the column {library.frozen.label}")
        tile("Samples", f"{entries['n_samples'].sum():,}")
        tile("Spectra", f"{entries['n_spectra'].sum():,}")
    run = await asyncio.to_thread(maker_of, workspace, name)
    if run is not None and (ending := run.ending) is not None and ending.notes:
        with ui.card():
            heading("To keep in mind", 2)
            bullets([visit.worded(note) for note in ending.notes])
    with ui.card():
        search = ui.input(placeholder="Find an entry", on_change=list_entries).classes("field")
        search.props('debounce=200 aria-label="Find an entry"')
        listed = ui.column().classes("stack")
    list_entries()
    await command_of(visit, name)


def _action(verb: str, entry: str, act: Callable[[str], Awaitable[None]]) -> None:
    button = ui.button(verb, on_click=partial(act, entry)).props("flat dense")
    button.props["aria-label"] = f"{verb} {entry}"


async def _remove(visit: Visit, name: str, entry: str) -> None:
    text = f"{entry} is taken out of the library. To bring it back, you need its spectra."
    with visit.complaining():
        if await agrees("Remove the entry?", text, "Remove it"):
            command = Command(name="library", out=name, options={"remove": [entry]})
            await launch(visit, f"Remove {entry}", command, visit.query.get("study", ""))


async def _replace(visit: Visit, name: str, library: "ms.Library", entry: str) -> None:
    """Only that entry's rows are read, so a study that has none changes nothing."""
    column = library.frozen.label
    text = f"The study's samples with {entry} as their {column} take the place of the library's."
    with visit.complaining():
        if study := await _chosen_study(visit, f"Replace {entry}", text, "Replace it"):
            options: Options = {"where": [f"{column}={entry}"], "add": True, "remove": [entry]}
            own = study.record
            command = Command(
                name="library", input=own.input, out=name, samples=own.samples, options=options
            )
            await launch(visit, f"Replace {entry}", command, study.name)


async def _chosen_study(visit: Visit, title: str, text: str, action: str) -> Study | None:
    if not (studies := {each.name: each for each in all_studies(visit.workspace) if each.is_read}):
        raise InputError("no study is open", "open the folder of the new spectra first")
    with box(title) as dialog:
        ui.label(text)
        chosen = ui.select(list(studies), label="From the study", value=next(iter(studies)))
        soft("If the new spectra are not listed, open their folder as a study first.")
        with ui.row().classes("actions"):
            ui.button("Cancel", on_click=dialog.close).props("outline")
            ui.button(action, on_click=lambda: dialog.submit(studies[chosen.value]))
    study: Study | None = await dialog
    return study
