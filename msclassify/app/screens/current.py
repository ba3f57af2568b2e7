"""Before a study's screen is shown: the study as its files now are, and what is not in use."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import TypeAlias

from nicegui import ui

from msclassify.app.earlier_sheets import has_second_sheet, settle_second_sheet, take_up_edits
from msclassify.app.screens.frame import OF_A_STUDY, Visit, heading, link_button
from msclassify.app.screens.run import watch
from msclassify.app.studies import Study, all_studies
from msclassify.app.study_sheet import home_of_sheet
from msclassify.app.unlisted import new_spectra
from msclassify.errors import InputError
from msclassify.phrases import listing

Screen: TypeAlias = Callable[[Visit], Awaitable[None]]
_SECONDS_BETWEEN_LOOKS = 2


def kept_current(address: str, show: Screen) -> Screen:
    """The screen ``show``. One of a study waits while that is read again."""

    async def shown(visit: Visit) -> None:
        if address == "routine":  # Any study may be the plate.
            for study in await asyncio.to_thread(all_studies, visit.workspace):
                if not study.record.hidden:
                    await _notices(visit, study)
        elif address in OF_A_STUDY:
            await _notices(visit, visit.study, unsaved=address != "sheet")
            # A sheet that is there can be corrected whatever reading makes of it.
            if address != "sheet" or not await asyncio.to_thread(_has_sheet, visit.study):
                visit = replace(visit, current=await asyncio.to_thread(visit.study.up_to_date))
                if visit.study.reading.ending is None:
                    heading(f"Reading {visit.study.name}")
                    watch(visit, visit.study.reading, ui.navigate.reload)
                    return
            if address in ("study", "analyse"):
                await _unlisted(visit)
        await show(visit)

    return shown


def _has_sheet(study: Study) -> bool:
    return home_of_sheet(study).is_file()


async def _notices(visit: Visit, study: Study, unsaved: bool = True) -> None:
    with suppress(InputError, OSError):  # The study's own screens say what is wrong with it.
        await asyncio.to_thread(take_up_edits, study)
        if await asyncio.to_thread(has_second_sheet, study):
            _second_sheet(visit, study)
    if unsaved:
        _unsaved(visit, study)


def _unsaved(visit: Visit, study: Study) -> None:
    def look() -> None:  # They may be made, or saved, in another tab.
        if (is_unsaved := study.history.is_unsaved) == notice.visible:
            return
        notice.visible = is_unsaved
        with notice.clear():
            if is_unsaved:
                ui.label(
                    f"The sample sheet of {study.name} has changes that are not saved. They are "
                    "not used until you save."
                )
                link_button("Go to the changes", visit.address("sheet", study=study.name))

    notice = _notice()
    notice.visible = False
    look()
    ui.timer(_SECONDS_BETWEEN_LOOKS, look)


def _notice() -> ui.row:
    return ui.row().classes("verdict not_supported notice").props("role=status")


def _second_sheet(visit: Visit, study: Study) -> None:
    async def settle(keep: bool) -> None:
        with visit.complaining():
            await asyncio.to_thread(settle_second_sheet, study, keep)
            ui.navigate.reload()

    home = visit.workspace.name(home_of_sheet(study))
    with _notice():
        ui.label(
            f"{study.name} uses {study.record.samples}, which an earlier version saved. The "
            f"commands and “Classify a plate” look for {home}. Whichever you give up is kept in "
            f"{study.results}."
        )
        ui.button("Make it the study's sheet", on_click=partial(settle, True))
        ui.button("Give it up", on_click=partial(settle, False)).props("outline")


async def _unlisted(visit: Visit) -> None:
    if new := await asyncio.to_thread(new_spectra, visit.study):
        with _notice():
            ui.label(
                f"The sample sheet lacks {len(new):,} of the study's files, so they are not used: "
                f"{listing(new, 3)}."
            )
            link_button("Add them to the sheet", visit.address("sheet", add="files"))
