"""A run: its progress, a way to cancel it, and its command."""

import asyncio
from collections.abc import Callable
from datetime import datetime

from nicegui import ui

from msclassify.app import runs
from msclassify.app.command import Command, CommandName
from msclassify.app.runs import Ending, Job, Run
from msclassify.app.screens.command_line import command_lines
from msclassify.app.screens.frame import Visit, agrees, alert, busy, heading, link_button, soft
from msclassify.errors import InputError

_SECONDS_BETWEEN_LOOKS = 0.4
ROUTINE: tuple[CommandName, ...] = ("predict", "identify")
_SCREENS = {"library": "library", "adapt": "adapted"}


def address_of(visit: Visit, run: Run) -> str:
    """The screen that shows a run: its results, if it is done."""
    job, ending = run.job, run.ending
    last = job.commands[-1]
    if last.name == "sheet":
        return visit.address("study", study=job.study)
    if ending is None or ending.state != "done":
        return visit.address("run", id=run.id)
    if last.name in ROUTINE:
        return visit.address("calls", id=run.id)
    return visit.address(_SCREENS.get(last.name, "result"), path=last.out)


async def launch(visit: Visit, title: str, command: Command, study: str = "") -> None:
    """Start a command and go to its screen. If its output is there already, ask first."""
    out = visit.workspace.path(command.out)
    if not command.updates and (out.is_file() or visit.workspace.members(command.out)):
        if command.name == "library":  # It may be the work of years, and the only copy.
            raise InputError(
                f"{command.out} is there already",
                "choose it under “Library” to add to it, or type another name",
            )
        text = f"{command.out} is there already. Replace it, or keep it and type another name."
        if not await agrees("Replace the earlier results?", text, "Replace it"):
            return
        command = command.model_copy(update={"force": True})
    job = Job(title=title, commands=[command], study=study)
    visit.go("run", id=(await asyncio.to_thread(runs.start, visit.workspace, job)).id)


async def show(visit: Visit) -> None:
    """One that is under way, or that ended without results to show."""
    run = Run(visit.workspace, visit.query.get("id", ""))
    job, ending = run.job, run.ending
    last = job.commands[-1]

    async def again() -> None:
        with busy(button), visit.complaining():
            await launch(visit, job.title, last.model_copy(update={"force": False}), job.study)

    heading(job.title)
    if ending is None:
        watch(visit, run, lambda: ui.navigate.to(address_of(visit, run)))
    elif ending.state == "done":
        link_button("Open the results", address_of(visit, run), True)
    else:
        say_why(visit, ending)
        if last.updates and ending.state == "failed":
            ui.label("The library is as it was.")
        with ui.row():
            if "remove" in last.options:
                link_button("Back to the library", visit.address("library", path=last.out), True)
            else:
                form = "routine" if last.name in ROUTINE else "analyse"
                link_button("Change the options", visit.address(form, like=run.id), True)
            button = ui.button("Run it again", on_click=again).props("outline")
    command_lines(visit, job.commands)


def say_why(visit: Visit, ending: Ending) -> None:
    """For a run that is not done."""
    if ending.state == "cancelled":
        ui.label("Cancelled. Earlier results are intact.").classes("verdict").props("role=status")
    else:
        alert(visit.sentence(ending.error))


def watch(visit: Visit, run: Run, on_end: Callable[[], None]) -> None:
    """Progress, until the run ends."""

    def look() -> None:
        if run.ending is not None:
            timer.deactivate()
            on_end()
            return
        now, seconds = run.progress, int((datetime.now() - run.started).total_seconds())
        step.text = visit.worded(now.step) + (
            f": {now.done:,} of {now.total:,}" if now.total else ""
        )
        bar.value = now.done / now.total if now.total else 0
        bar.props(remove="indeterminate") if now.total else bar.props("indeterminate")
        clock.text = f"Running for {seconds // 60}:{seconds % 60:02}"
        earlier.text = " → ".join(map(visit.worded, now.notes[-8:]))

    async def cancel() -> None:
        with busy(button), visit.complaining():
            await asyncio.to_thread(run.cancel)

    with ui.card().classes("narrow"):
        step = ui.label("Starting").classes("h2").props("role=status")
        bar = ui.linear_progress(show_value=False, size="10px").props("rounded indeterminate")
        bar.props('aria-label="Progress"')
        earlier = soft()
        with ui.row().classes("spread"):
            clock = soft()
            button = ui.button("Cancel", on_click=cancel).props("outline")
        soft("You can use other screens, or close this page. The run goes on, under Results.")
    timer = ui.timer(_SECONDS_BETWEEN_LOOKS, look)


def earlier_command(visit: Visit) -> Command | None:
    """That of the run which a form is to be filled in like."""
    try:
        return Run(visit.workspace, visit.query.get("like", "")).job.commands[-1]
    except InputError:
        return None
