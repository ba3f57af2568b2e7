"""The screens, one to a module."""

import asyncio
from collections.abc import Awaitable, Callable
from importlib.resources import files

from nicegui import app, ui
from starlette.requests import Request

from msclassify.app.history import study_shown
from msclassify.app.screens import (
    adapted,
    analyse,
    calls,
    downloads,
    library,
    quality,
    result,
    results,
    routine,
    run,
    sheet,
    spectra,
    start,
    study,
)
from msclassify.app.screens.current import kept_current
from msclassify.app.screens.frame import Visit, framed
from msclassify.app.screens.menu import Menu
from msclassify.app.workspace import Workspace
from msclassify.report.style import BLUE

#: Each screen's address, and the entry of the menu that it belongs to.
_SCREENS: dict[str, tuple[str, Callable[[Visit], Awaitable[None]]]] = {
    "": ("", start.show),
    "study": ("study", study.show),
    "sheet": ("sheet", sheet.show),
    "spectra": ("spectra", spectra.show),
    "quality": ("quality", quality.show),
    "analyse": ("analyse", analyse.show),
    "results": ("results", results.show),
    "result": ("results", result.show),
    "downloads": ("results", downloads.show),
    "library": ("results", library.show),
    "adapted": ("results", adapted.show),
    "run": ("results", run.show),
    "routine": ("routine", routine.show),
    "calls": ("routine", calls.show),
}
_SECONDS_TO_BUILD = 600


def add_screens(workspace: Workspace) -> None:
    """Register them all with NiceGUI."""
    app.colors(primary=BLUE, negative="#b34700")
    ui.add_css(files(__name__).joinpath("style.css").read_text(encoding="utf-8"), shared=True)
    for element in (ui.input, ui.select, ui.number, Menu):
        element.default_props("outlined dense stack-label")
    ui.button.default_props("no-caps unelevated")
    for address, (entry, show) in _SCREENS.items():
        _add(workspace, address, entry, kept_current(address, show))


def _add(
    workspace: Workspace, address: str, entry: str, show: Callable[[Visit], Awaitable[None]]
) -> None:
    @ui.page(f"/{address}", response_timeout=_SECONDS_TO_BUILD)
    async def page(request: Request) -> None:
        query = dict(request.query_params)
        if (study := await asyncio.to_thread(study_shown, workspace, query)) is not None:
            query["study"] = study
        with framed(workspace, query, entry) as visit:
            await show(visit)
