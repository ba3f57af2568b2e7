"""The list of runs and results."""

import asyncio
from datetime import datetime

from nicegui import ui

from msclassify.app.runs import all_runs
from msclassify.app.saved import Saved, all_callers, all_saved, for_label
from msclassify.app.screens.frame import Visit, cells, heading, soft, table
from msclassify.app.screens.run import ROUTINE, address_of

_MOST_LISTED, _MOST_STOPPED = 200, 5
_KINDS = {
    "discover": "Panel",
    "labels": "Panels",
    "explore": "Clusters",
    "compare": "Comparison",
    "evaluate": "Test of a model",
}


async def show(visit: Visit) -> None:
    """What is under way, then what is finished, then what stopped."""
    heading("Results")
    saved = await asyncio.to_thread(all_saved, visit.workspace)
    runs = [(run, run.job, run.ending) for run in all_runs(visit.workspace)[:_MOST_LISTED]]
    if going := [(run, job) for run, job, ending in runs if ending is None]:
        with ui.card():
            heading("Running", 2)
            for run, job in going:
                ui.link(job.title, address_of(visit, run))

        def look() -> None:
            if any(run.ending is not None for run, _ in going):
                timer.deactivate()
                ui.navigate.reload()

        timer = ui.timer(1, look)
    with ui.card():
        heading("Analyses", 2)
        if not saved:
            soft("There are none yet. Open a study, and go to Analyse.")
        with table(*["Verdict", "Kind", "Folder", "Made"] * bool(saved)):
            for each in saved[:_MOST_LISTED]:
                with ui.element("tr"):
                    with ui.element("td"):
                        link = ui.link(each.verdict, visit.address("result", path=each.name))
                        link.classes(f"tone {each.tone}")
                    cells(title_of(each), each.name, when(each.made))
    callers = await asyncio.to_thread(all_callers, visit.workspace)
    if libraries := [each.name for each in callers if each.command == "identify"]:
        with ui.card():
            heading("Libraries", 2)
            for name in libraries:
                ui.link(name, visit.address("library", path=name))
    plates, stopped, seen = [], [], set()
    for run, job, ending in runs:
        last = job.commands[-1]
        if ending is not None and ending.state != "done" and last.out not in seen:
            stopped.append((run, job.title, ending.state.capitalize()))
        elif ending and last.name in (*ROUTINE, "adapt") and last.out not in seen:
            plates += [(run, job.title, last.out)] * visit.workspace.path(last.out).exists()
        seen |= {last.out} if ending and ending.state == "done" else set()
    for title, listed in (
        ("Plates and adapted models", plates),
        ("Stopped", stopped[:_MOST_STOPPED]),
    ):
        if listed:
            with ui.card():
                heading(title, 2)
                with table():
                    for run, name, note in listed:
                        with ui.element("tr"):
                            with ui.element("td"):
                                ui.link(name, address_of(visit, run))
                            cells(note, when(run.started))


def title_of(saved: Saved) -> str:
    """Such as "Panel for Oxacillin"."""
    return for_label(_KINDS[saved.kind], saved.label)


def when(moment: datetime) -> str:
    """To the minute."""
    return moment.isoformat(" ", "minutes")
