"""The command that repeats what a screen shows."""

import asyncio
import os
from collections.abc import Iterable
from pathlib import PurePosixPath

from nicegui import ui

from msclassify.app.command import Command
from msclassify.app.history import changed_since, maker_of
from msclassify.app.screens.frame import Visit, soft
from msclassify.app.workspace import Workspace
from msclassify.phrases import joined

_TERMINAL = "the Command Prompt" if os.name == "nt" else "a terminal"
_TO_A_FILE = ("sheet", "adapt", "library", "predict", "identify")


async def command_of(visit: Visit, out: str) -> None:
    """Of the run that made a file or folder as it now is."""
    if (run := await asyncio.to_thread(maker_of, visit.workspace, out)) is None:
        text = "The app has no record of the command that made this, or it has been changed since."
        soft(text).classes("command")
    else:
        command_lines(visit, run.job.commands, await asyncio.to_thread(changed_since, run))


def command_lines(visit: Visit, commands: Iterable[Command], changed: Iterable[str] = ()) -> None:
    """``changed`` are the files that they would not find as the run found them."""
    commands = list(commands)
    text = "\n".join(_beside(visit.workspace, command).line() for command in commands)
    does = "makes this change" if commands[-1].updates else "repeats this under another name"
    with ui.column().classes("command"):
        with ui.row().classes("spread"):
            soft(f"The command that {does}, in {_TERMINAL} in {visit.workspace.root}")
            copy = ui.button("Copy", icon="content_copy", on_click=lambda: ui.clipboard.write(text))
            copy.props("flat dense size=sm")
        ui.label(text).classes("line")
        if names := [name if name != "." else visit.workspace.root.name for name in changed]:
            note = f"Changed since this run: {joined(names)}. The numbers may differ now."
            ui.label(note).classes("declined")


def _beside(workspace: Workspace, command: Command) -> Command:
    """With an output that is not there yet, so that it neither stops nor replaces anything."""
    if command.updates:
        return command
    out = PurePosixPath(command.out)
    suffix = out.suffix if command.name in _TO_A_FILE else ""
    name = workspace.unused(str(out.parent), f"{out.name.removesuffix(suffix)}-again", suffix)
    return command.model_copy(update={"out": str(out.with_name(name)), "force": False})
