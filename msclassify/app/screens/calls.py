"""A plate's page of calls itself, so that what is printed is what was seen."""

import asyncio
from pathlib import PurePosixPath

from nicegui import ui

from msclassify.analyses.library.page import mirror_plots
from msclassify.analyses.library.plate_page import plate_page_beside
from msclassify.app.history import maker_of
from msclassify.app.runs import Run
from msclassify.app.screens.command_line import command_of
from msclassify.app.screens.exports import image_buttons
from msclassify.app.screens.frame import Visit, heading, link_button
from msclassify.errors import InputError
from msclassify.report.calls import page_beside

#: A browser prints only the part of a frame that is in view. So the screen holds a copy for the
#: printer, without scripts, and in a shadow tree, which keeps the two sets of styles apart.
_COPY_FOR_PRINT = """async ({target}) => {
    const {default: purify} = await import("dompurify");
    const source = target.contentDocument.documentElement.outerHTML;
    const copy = document.createElement("div");
    copy.attachShadow({mode: "closed"})
        .append(purify.sanitize(source, {WHOLE_DOCUMENT: true, RETURN_DOM: true}));
    copy.className = "printed";
    document.querySelector(".printed")?.remove();
    document.body.append(copy);
}"""


async def show(visit: Visit) -> None:
    """Those of the run that the address names, or of a later one that has replaced them."""
    workspace, run = visit.workspace, Run(visit.workspace, visit.query.get("id", ""))
    name = run.job.commands[-1].out
    command = (await asyncio.to_thread(maker_of, workspace, name) or run).job.commands[-1]
    out = workspace.path(name)
    page = plate_page_beside(out) if command.name == "identify" else page_beside(out)
    if not page.is_file():
        raise InputError(
            f"{workspace.name(page)} is not there any more", "classify the plate again"
        )
    with ui.row().classes("spread"):
        heading(f"Calls for {PurePosixPath(command.input).name or workspace.root.name}")
        with ui.row().classes("tools"):
            ui.button("Print", icon="print").on(
                "click", js_handler="() => document.querySelector('iframe').contentWindow.print()"
            )
            link_button("Table for a spreadsheet", visit.file(name))
            if command.name == "identify":
                mirrors = visit.file(workspace.name(page_beside(out)))
                link_button("Mirror plots", mirrors, new_tab=True)
            link_button("Next plate", visit.address("routine", model=command.model or ""))
    shown = ui.element("iframe").props('title="The page of calls"').classes("page")
    shown.on("load", js_handler=_COPY_FOR_PRINT).props["src"] = visit.file(workspace.name(page))
    if command.name == "identify" and page_beside(out).is_file():
        _mirrors(await asyncio.to_thread(mirror_plots, page_beside(out)))
    await command_of(visit, name)


def _mirrors(plots: dict[str, str]) -> None:
    def draw(sample: str) -> None:
        image.props.update(src=plots[sample], alt=f"Mirror plot of {sample}")
        image.update()

    if not plots:
        return
    with ui.expansion("Download a mirror plot").classes("w-full"):
        with ui.row().classes("tools") as tools:
            chosen = ui.select(list(plots), label="Mirror plot of", value=next(iter(plots)))
        image = ui.element("img").classes("w-full")
        with tools:
            image_buttons(image, "the mirror plot")
    chosen.classes("min-w-48").on_value_change(lambda event: draw(event.value))
    draw(chosen.value)
