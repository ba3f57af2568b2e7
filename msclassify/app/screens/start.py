"""Open a study."""

import asyncio
from pathlib import PurePosixPath

from nicegui import ui

from msclassify.app.screens.frame import Visit, busy, heading, once, soft
from msclassify.app.screens.picker import Picker
from msclassify.app.studies import Study, all_studies, open_demo, open_study
from msclassify.io.spectra.modes import MODES


async def show(visit: Visit) -> None:
    """The folders, the demo, and the studies that were opened before."""
    workspace = visit.workspace

    async def chosen(name: str) -> None:
        input = PurePosixPath(name, *sorted(mode.value or ())).as_posix()
        visit.go("study", study=(await asyncio.to_thread(open_study, workspace, input)).name)

    async def demo() -> None:
        with busy(button), visit.complaining():
            visit.go("study", study=(await asyncio.to_thread(open_demo, workspace)).name)

    heading("Open a study")
    with ui.element("div").classes("columns wide-first"):
        with ui.card():
            heading("Your spectra", 2)
            soft(
                "Go into the folder that holds all of a study's spectra, and open it. Bruker "
                "folders, mzML, mzXML and text files are read, in any subfolders. A click on a zip "
                "file, a sample sheet or a peak table opens that. Your files are not changed."
            )
            await Picker(visit, "Open", chosen).enter(".")
            with ui.expansion("The folder mixes modes, such as linear and reflector").props(
                "dense"
            ):
                choices = [name for pair in MODES for name in pair]
                mode = ui.select(choices, label="Mode", multiple=True, clearable=True)
                mode.classes("field")
        with ui.column().classes("stack"):
            with ui.card():
                heading("New here?", 2)
                soft(
                    "The demo is a simulated study of 60 subjects, with a later cohort and a plate "
                    "of unknown samples. It is written to a new folder, demo."
                )
                button = ui.button("Try the demo", on_click=demo).props("outline")
            if studies := [study for study in all_studies(workspace) if study.is_listed]:
                with ui.card():
                    heading("Opened before", 2)
                    for study in studies[:50]:
                        _entry(visit, study)
            soft(f"The app sees only what is in {workspace.root}. Nothing leaves this computer.")


def _entry(visit: Visit, study: Study) -> None:
    def forget() -> None:
        with visit.complaining():
            study.change(hidden=True)
            ui.navigate.to("./")

    with ui.row().classes("unwrapped"):
        ui.link(study.name, visit.address("study", study=study.name)).classes("grow")
        soft(study.record.input if study.record.input != study.name else "")
        button = ui.button(icon="close").props("flat dense size=sm")
        button.props["aria-label"] = f"Take {study.name} off the list"
        button.props["title"] = "Take it off the list. Its files and results stay."
        once(button, forget)
