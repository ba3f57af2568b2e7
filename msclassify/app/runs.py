"""Runs, each in a process of its own and with its state on disk, so that it outlives the app."""

import os
import secrets
import shutil
import subprocess
import sys
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any, Literal, TypeVar

import psutil
from pydantic import BaseModel, ValidationError

from msclassify.app.command import Command
from msclassify.app.workspace import STATE, Workspace
from msclassify.errors import InputError
from msclassify.parallel import ONE_THREAD

_RUNS = f"{STATE}/runs"
_MODULE = "msclassify.app.work"
_SECONDS_TO_END = 10
# As the command line has it. And a file in the workspace must never be imported.
_ENVIRONMENT = ONE_THREAD | {"PYTHONSAFEPATH": "1"}
#: Ctrl-C in the app's window, or closing it, must not reach a run.
_DETACHED: dict[str, Any] = {"start_new_session": True}
if sys.platform == "win32":
    _DETACHED = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW}
_children: dict[Path, subprocess.Popen[bytes]] = {}
_starting = threading.RLock()
M = TypeVar("M", bound=BaseModel)


class Job(BaseModel, frozen=True):
    """What is to be done, in order. ``demo`` is a folder to simulate the demo in first."""

    title: str
    commands: list[Command]
    study: str = ""
    demo: str | None = None


class Progress(BaseModel):
    """The step at hand, with ``done`` of its ``total`` parts, and what has been said so far."""

    step: str = "Starting"
    done: int = 0
    total: int | None = None
    notes: list[str] = []


class Ending(BaseModel):
    """``design`` is what was inferred. No file holds the ``notes``, nor the rows of ``scores``.

    ``read`` and ``made`` have the marks of the last command's files, by name.
    """

    state: Literal["done", "failed", "cancelled"]
    error: str = ""
    design: list[str] = []
    notes: list[str] = []
    scores: list[dict[str, str | float]] = []
    read: dict[str, str] = {}
    made: dict[str, str] = {}


@dataclass(frozen=True)
class Run:
    """A job that was started. Ids sort by time."""

    workspace: Workspace
    id: str

    @property
    def job(self) -> Job:
        """What it was asked to do."""
        if (job := self._read("job", Job)) is None:
            raise InputError("there is no such run", "choose one under Results")
        return job

    @property
    def started(self) -> datetime:
        """In local time."""
        return datetime.fromtimestamp(self.file("job.json").stat().st_mtime)

    @property
    def progress(self) -> Progress:
        """How far it has come."""
        return self._read("progress", Progress) or Progress()

    @property
    def ending(self) -> Ending | None:
        """None while it runs."""
        alive = self._process() is not None  # Asked first, as it may end at any moment.
        if (ending := self._read("ending", Ending)) is not None or alive:
            return ending
        error = "the run stopped before its end, as when the computer restarts or memory runs out"
        return Ending(state="failed", error=error)

    def file(self, name: str) -> Path:
        """One of its own files."""
        return self.workspace.path(_RUNS, self.id, name)

    def write(self, name: str, state: BaseModel) -> None:
        """Replace a part of its state."""
        self.workspace.write(f"{_RUNS}/{self.id}/{name}.json", state.model_dump_json())

    def cancel(self) -> None:
        """End its process and all that this started. Results are published whole or not at all."""
        with _starting:
            if (process := self._process()) is None:
                return
            family = _family_of(process)
            for member in reversed(family):
                with suppress(psutil.Error):  # Windows denies access to one that is ending.
                    member.kill()
            # Until all have ended, Windows keeps their files from being deleted.
            deadline = time.monotonic() + _SECONDS_TO_END
            while self._process() is not None or any(map(_is_alive, family)):
                if time.monotonic() > deadline:
                    raise InputError("the run has not ended yet", "press Cancel again")
                time.sleep(0.02)
            shutil.rmtree(self.file("scratch"), ignore_errors=True)
            if not self.file("ending.json").exists():
                self.write("ending", Ending(state="cancelled"))

    def _process(self) -> psutil.Process | None:
        with _starting, suppress(OSError, ValueError, psutil.Error):
            if (child := _children.get(self.file("pid"))) is not None:
                return psutil.Process(child.pid) if child.poll() is None else None
            # Started by an earlier app. Its number may have passed to another program since.
            process = psutil.Process(int(self.file("pid").read_text(encoding="utf-8")))
            return process if process.cmdline()[-2:] == [_MODULE, self.id] else None
        return None

    def _read(self, name: str, kind: type[M]) -> M | None:
        try:
            return kind.model_validate_json(self.file(f"{name}.json").read_bytes())
        except (OSError, ValidationError):
            return None


def _family_of(process: psutil.Process) -> list[psutil.Process]:
    """Parents first, each suspended before it is asked, so that it starts no further worker.

    In an environment on Windows, the process that was started only launches the one that works.
    """
    children = []
    with suppress(psutil.Error):
        process.suspend()
    with suppress(psutil.Error):
        children = process.children()
    return [process, *(member for child in children for member in _family_of(child))]


def _is_alive(process: psutil.Process) -> bool:
    """Not psutil's wait: it takes an orphan that nobody reaps to be alive."""
    try:
        return bool(process.is_running() and process.status() != psutil.STATUS_ZOMBIE)
    except psutil.Error:
        return False


def all_runs(workspace: Workspace) -> list[Run]:
    """The latest first."""
    with _starting:
        runs = (Run(workspace, folder.name) for folder in reversed(workspace.members(_RUNS)))
        return [run for run in runs if run._read("job", Job) is not None]


def start(workspace: Workspace, job: Job) -> Run:
    """Check that a job stays in the workspace, and start it."""
    for command in job.commands:
        command.check(workspace)
    with _starting:
        outs = {command.out for command in job.commands}
        for other in all_runs(workspace):
            if outs & {command.out for command in other.job.commands} and other.ending is None:
                raise InputError(
                    f"“{other.job.title}” is still writing there",
                    "wait for it, or cancel it under Results",
                )
        run = Run(workspace, f"{time.time():.3f}-{secrets.token_hex(2)}")
        run.write("job", job)
        (scratch := run.file("scratch")).mkdir()
        with run.file("log.txt").open("wb") as log:
            child = _children[run.file("pid")] = subprocess.Popen(
                [sys.executable, "-m", _MODULE, run.id],
                cwd=workspace.root,
                env=os.environ | _ENVIRONMENT | {"TMPDIR": str(scratch)},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                **_DETACHED,
            )
        run.file("pid").write_text(str(child.pid), encoding="utf-8")
    return run
