"""What was read, what was passed over, and the design that was inferred."""

import asyncio
from typing import get_args, get_type_hints

import pandas as pd
from nicegui import ui

from msclassify.app.opened_spectra import OpenedSpectra, spectra_of
from msclassify.app.screens import frame
from msclassify.app.screens.command_line import command_lines
from msclassify.app.screens.exports import csv_button
from msclassify.app.screens.frame import Visit, bullets, cells, heading, link_button, soft, tile
from msclassify.app.screens.run import say_why, watch
from msclassify.app.study_sheet import data_of, sheet_in_use
from msclassify.app.wording import SETTINGS
from msclassify.config.preprocessing import Preprocessing
from msclassify.dataset import Dataset
from msclassify.dataset.opening import store_in
from msclassify.errors import InputError
from msclassify.io.archive import is_archive
from msclassify.phrases import counted

_MOST_LISTED = 50
_UNREAD = ("ignored", "omitted")
_NOT_LOOKED_FOR = "Other files in its folder were not looked at."
_BASELINES = ("snip", "top-hat", "convex-hull", "median", "none")


async def show(visit: Visit) -> None:
    """Or why it could not be read."""
    study = visit.study
    run, sheet = study.reading, await asyncio.to_thread(sheet_in_use, study)
    study.change()
    heading(study.name)
    if (ending := run.ending) is None:
        watch(visit, run, ui.navigate.reload)
    elif ending.state != "done":
        say_why(visit, ending)
        with ui.row():
            _read_again(visit, "Read it again")
            if sheet is not None and ending.state == "failed":
                link_button("Correct the sample sheet", visit.address("sheet"))
            link_button("Open another folder", visit.address(""))
    else:
        none = "no sample sheet" + " beside it" * is_archive(study.path)
        source = f"the sample sheet {sheet.name}" if sheet else none
        soft(f"From {study.record.input}, with {source}.")
        await _summary(visit, await asyncio.to_thread(data_of, study), ending.design)
    if ending is not None and not study.record.is_table:
        _settings(visit)
    command_lines(visit, run.job.commands[:1])


async def read_shelf(visit: Visit) -> OpenedSpectra:
    """The study's spectra, for the screens that need them."""
    if visit.study.record.is_table:
        raise InputError("this study is a table of features, so it has no spectra to show")
    opened = await asyncio.to_thread(spectra_of, visit.workspace, visit.study.processed)
    if opened is None or not visit.study.is_read:
        raise InputError("the spectra have not been read yet", "see What was read")
    return opened


async def _summary(visit: Visit, data: Dataset, design: list[str]) -> None:
    study, sheet, excluded = visit.study, data.sheet, data.excluded
    opened = await asyncio.to_thread(spectra_of, visit.workspace, study.processed)
    labels = sheet.get("class", pd.Series("", sheet.index))
    sizes = sheet["sample"][labels != ""].groupby(labels).nunique()
    with ui.element("div").classes("tiles"):
        tile("Spectra" if opened else "Rows", f"{len(sheet):,}")
        tile("Samples", f"{sheet['sample'].nunique():,}")
        tile("Classes", f"{len(sizes):,}")
        if opened:
            peaks = await asyncio.to_thread(lambda: len(opened.browser.peak_list))
            low, high = opened.browser.mz[[0, -1]]
            tile("Peaks", f"{peaks:,}", f"m/z {low:.0f} to {high:.0f}")
            tile("Excluded spectra", f"{len(excluded):,}")
    if len(sizes) < 2:
        text = "To compare classes, fill in the column class under Sample sheet."
        ui.label(text).classes("verdict not_supported")
    with ui.row():
        link_button("Check the sample sheet", visit.address("sheet"), len(sizes) < 2)
        if opened:
            link_button("Look at the spectra", visit.address("spectra"), len(sizes) >= 2)
        link_button("Analyse", visit.address("analyse"))
    with ui.element("div").classes("columns"):
        with ui.card():
            heading("Classes and design", 2)
            named = [f"{name} ({counted(size, 'sample')})" for name, size in sizes.items()]
            listed = ", ".join(named[:12]) + f" and {len(named) - 12} more" * (len(named) > 12)
            bullets([f"Classes: {listed or 'none'}.", *map(visit.worded, design)])
            soft("If any of this is wrong, correct the sample sheet, or the options under Analyse.")
        with ui.card():
            heading("Passed over or excluded", 2)
            notes = [visit.worded(finding["message"]) for finding in data.findings]
            if not any(finding["kind"] in _UNREAD for finding in data.findings):
                whole = is_archive(study.path) or (study.path.is_dir() and not store_in(study.path))
                notes.append("No file was passed over." if whole else _NOT_LOOKED_FOR)
            bullets(notes)
            if excluded:
                with frame.table("Excluded file", "Sample", "Reason"):
                    for each in excluded[:_MOST_LISTED]:
                        with ui.element("tr"):
                            cells(each["file"], each["sample"], visit.worded(each["reason"]))
                with ui.row().classes("spread"):
                    soft("To see them, search for “excluded” under Spectra." * bool(opened))
                    csv_button(f"{study.name}-excluded", lambda: pd.DataFrame(excluded))


def _settings(visit: Visit) -> None:
    """The few that people change. The others are in docs/preprocessing.md."""
    usual, own, hints = Preprocessing(), visit.study.settings, get_type_hints(Preprocessing)
    fields: dict[str, ui.number | ui.select] = {}
    with ui.expansion("Process again, with other settings").classes("more"):
        with ui.element("div").classes("fields"):
            for name, label in SETTINGS.items():
                value = own.get(name, getattr(usual, name))
                if isinstance(value, str):
                    choices = _BASELINES if name == "baseline" else get_args(hints[name])
                    fields[name] = ui.select(
                        [*dict.fromkeys([*choices, value])], label=label, value=value
                    )
                else:
                    fields[name] = ui.number(label, value=value, placeholder="from the data")
        soft("Later analyses of this study use these settings. Earlier results stay as they are.")
        _read_again(visit, "Process again", fields)


def _read_again(
    visit: Visit, text: str, fields: dict[str, ui.number | ui.select] | None = None
) -> None:
    async def read() -> None:
        study, usual = visit.study.as_stored(), vars(Preprocessing())
        with frame.busy(button), visit.complaining():
            if fields is not None:
                given = {name: f.value for name, f in fields.items() if f.value is not None}
                study = study.with_settings({k: v for k, v in given.items() if v != usual[k]})
            if visit.workspace.members(study.processed) and not await frame.agrees(
                "Replace the processed spectra?",
                f"{study.processed} is made again from your raw files, which are not changed.",
                "Replace it",
            ):
                return
            await asyncio.to_thread(study.read)
            ui.navigate.reload()

    button = ui.button(text, on_click=read)
