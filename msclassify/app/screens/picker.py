"""Choosing a folder or file of the workspace."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path, PurePosixPath

from nicegui import ui

from msclassify.app.screens.frame import Visit, box, busy, once, soft
from msclassify.app.workspace import RESULTS
from msclassify.phrases import counted

_MOST_LISTED = 100


class Picker:
    """A click goes into a folder. The button, or a click on a file, chooses."""

    def __init__(
        self, visit: Visit, action: str, on_choice: Callable[[str], Awaitable[None] | None]
    ) -> None:
        self.visit, self.action, self.on_choice = visit, action, on_choice
        self.here, self.members = ".", list[tuple[Path, bool]]()
        with ui.column().classes("picker"):
            self.trail = ui.row().classes("trail")
            self.filter = ui.input(placeholder="Find in this folder", on_change=self._list)
            self.filter.props('debounce=200 aria-label="Find in this folder"')
            self.list = ui.column().classes("members")
            with ui.row().classes("spread"):
                self.count = soft()
                self.button = ui.button(on_click=lambda: self._choose(self.here))

    async def enter(self, name: str, focus: bool = False) -> None:
        """Show a folder."""
        workspace = self.visit.workspace
        with self.visit.complaining():
            self.members = await asyncio.to_thread(self._members, name)
            self.here, parts = name, PurePosixPath(name).parts
            with self.trail.clear():
                for depth, part in enumerate([workspace.root.name or str(workspace.root), *parts]):
                    if depth:
                        ui.icon("chevron_right")
                    target = "/".join(parts[:depth]) or "."
                    ui.button(part, on_click=partial(self.enter, target, True)).props("flat dense")
            self.button.text = f"{self.action} “{workspace.path(name).name}”"
            self.filter.value = ""
            self._list()
            if focus:  # The button that had it is gone.
                ui.run_javascript(f"getHtmlElement({self.button.id}).focus()")

    def _members(self, name: str) -> list[tuple[Path, bool]]:
        found = [(path, path.is_dir()) for path in self.visit.workspace.members(name)]
        own = self.visit.workspace.root / RESULTS
        return sorted(found, key=lambda pair: (not pair[1], pair[0] == own))

    def _list(self) -> None:
        text = (self.filter.value or "").casefold()
        found = [(path, is_dir) for path, is_dir in self.members if text in path.name.casefold()]
        with self.list.clear():
            for path, is_dir in found[:_MOST_LISTED]:
                name = self.visit.workspace.name(path)
                act = partial(self.enter, name, True) if is_dir else partial(self._choose, name)
                icon = "folder" if is_dir else "o_description"
                once(ui.button(path.name, icon=icon, color=None).props("flat align=left"), act)
            if len(found) > _MOST_LISTED:
                soft(f"And {len(found) - _MOST_LISTED:,} more. Type a part of the name above.")
        folders = sum(is_dir for _, is_dir in self.members)
        files = len(self.members) - folders
        self.count.text = f"{counted(folders, 'folder')} and {counted(files, 'file')} here"

    async def _choose(self, name: str) -> None:
        with self.trail, busy(self.button), self.visit.complaining():
            if (waiting := self.on_choice(name)) is not None:
                await waiting


async def pick(visit: Visit, title: str) -> str | None:
    """The same in a box. None if nothing is chosen."""
    with box(title, "medium") as dialog:
        picker = Picker(visit, "Use", dialog.submit)
        await picker.enter(".")
        ui.button("Cancel", on_click=dialog.close).props("flat")
    chosen: str | None = await dialog
    return chosen
