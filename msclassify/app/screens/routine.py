"""Routine use: a model or library, a plate's folder, and the calls."""

import asyncio
from datetime import date

from nicegui import ui

from msclassify.app.command import Command
from msclassify.app.saved import all_callers
from msclassify.app.screens.form import Form
from msclassify.app.screens.frame import Visit, busy, heading, soft
from msclassify.app.screens.picker import pick
from msclassify.app.screens.run import ROUTINE, earlier_command, launch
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
    wanted = like.model if like else visit.query.get("model")
    forms = {name: await Form.of(visit, name, like) for name in ROUTINE}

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
            name = callers[model.value].command
            command = Command(
                name=name,
                model=model.value,
                input=plate.value,
                out=f"{_CALLS}/{plain_name(out.value or '').removesuffix('.csv')}.csv",
                options=forms[name].options() | ({"report": True} if name == "predict" else {}),
            )
            await launch(visit, f"Classify {plate.value}", command)

    def offer() -> None:
        for name, part in parts.items():
            part.visible = name == callers[model.value].command
        entries.props["href"] = visit.address("library", path=model.value)

    with ui.card().classes("narrow"):
        heading("1. The model or library", 2)
        named = {name: f"{name} ({each.description})" for name, each in callers.items()}
        value = wanted if wanted in named else next(iter(named))
        model = ui.select(named, label="Model or library", value=value, on_change=offer)
        parts = {name: ui.column().classes("stack") for name in ROUTINE}
        with parts["identify"]:
            entries = ui.link("See or change its entries")
            forms["identify"].build(["min_score"], without=["report"])
        with parts["predict"]:
            forms["predict"].build([], without=["report"])
        offer()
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
