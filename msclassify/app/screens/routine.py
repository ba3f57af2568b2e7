"""Routine use: a model or library, a plate's folder, and the calls."""

import asyncio
from datetime import date
from pathlib import PurePosixPath

from nicegui import ui

from msclassify.app.command import Command
from msclassify.app.runs import Run
from msclassify.app.saved import all_callers
from msclassify.app.screens.form import Form
from msclassify.app.screens.frame import Visit, busy, heading, link_button, soft
from msclassify.app.screens.picker import pick
from msclassify.app.screens.run import command_lines, earlier_command, launch
from msclassify.app.workspace import RESULTS, name_after, plain_name
from msclassify.errors import InputError

_CALLS = f"{RESULTS}/calls"


async def show(visit: Visit) -> None:
    """The form."""
    workspace, like = visit.workspace, earlier_command(visit)
    heading("Classify a plate")
    callers = {each.name: each for each in await asyncio.to_thread(all_callers, workspace)}
    if not callers:
        ui.label(
            "There is no model or library yet. Make one under Analyse, with “Find a panel” or "
            f"“Make a library”, or copy a colleague's file into {workspace.root}."
        ).classes("verdict")
        return
    form, wanted = Form(like), like.model if like else visit.query.get("model")

    def use(folder: str) -> None:
        plate.value = folder
        stem = f"{name_after(folder, 'plate')}-{date.today()}"
        out.value = workspace.unused(_CALLS, stem, ".csv").removesuffix(".csv")

    async def choose() -> None:
        if (folder := await pick(visit, "Go into the plate's folder")) is not None:
            use(folder)

    async def start() -> None:
        with busy(button), visit.complaining():
            if not plate.value:
                raise InputError("choose the folder that holds the plate's spectra")
            is_library = callers[model.value].command == "identify"
            command = Command(
                name="identify" if is_library else "predict",
                model=model.value,
                input=plate.value,
                out=f"{_CALLS}/{plain_name(out.value or '').removesuffix('.csv')}.csv",
                options=form.options() if is_library else {"report": True},
            )
            await launch(visit, f"Classify {plate.value}", command)

    def offer_score() -> None:
        form.fields["min_score"].visible = callers[model.value].command == "identify"

    with ui.card().classes("narrow"):
        heading("1. The model or library", 2)
        named = {name: f"{name} ({each.description})" for name, each in callers.items()}
        value = wanted if wanted in named else next(iter(named))
        model = ui.select(named, label="Model or library", value=value, on_change=offer_score)
        form.number("min_score", "as the library has learned", "From 0 to 1. Below it: unknown")
        offer_score()
        heading("2. The plate", 2)
        with ui.row().classes("tools"):
            ui.button("Choose a folder", icon="folder_open", on_click=choose).props("outline")
            plate = ui.input("The plate's folder", placeholder="none yet").classes("grow")
            plate.props("readonly tabindex=-1")
        heading("3. The calls", 2)
        with ui.row().classes("tools"):
            button = ui.button("Classify", icon="play_arrow", on_click=start)
            out = ui.input("Name of the results").classes("grow")
        soft(f"A table and a page to print go to the folder {_CALLS}.")
    if like is not None:
        use(like.input)


async def show_calls(visit: Visit) -> None:
    """The page of calls itself, so that what is printed is what was seen."""
    # The app starts without scikit-learn.
    from msclassify.analyses.library.plate_page import plate_page_beside
    from msclassify.report.calls import page_beside

    workspace, job = visit.workspace, Run(visit.workspace, visit.query.get("id", "")).job
    command = job.commands[-1]
    out = workspace.path(command.out)
    page = plate_page_beside(out) if command.name == "identify" else page_beside(out)
    with ui.row().classes("spread"):
        heading(f"Calls for {PurePosixPath(command.input).name or workspace.root.name}")
        with ui.row().classes("tools"):
            ui.button("Print", icon="print").on(
                "click", js_handler="() => document.querySelector('iframe').contentWindow.print()"
            )
            link_button("Table for a spreadsheet", visit.file(command.out))
            if command.name == "identify":
                mirrors = visit.file(workspace.name(page_beside(out)))
                link_button("Mirror plots", mirrors, new_tab=True)
            link_button("Next plate", visit.address("routine", model=command.model or ""))
    shown = ui.element("iframe").props('title="The page of calls"').classes("page")
    shown.props["src"] = visit.file(workspace.name(page))
    command_lines(visit, [command])
