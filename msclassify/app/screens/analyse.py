"""Choose what to do with a study, and its options."""

import asyncio
from dataclasses import dataclass
from pathlib import PurePosixPath

from nicegui import ui

from msclassify.app.choices import Choices
from msclassify.app.command import Command, CommandName
from msclassify.app.saved import Caller, all_callers
from msclassify.app.screens.form import Form
from msclassify.app.screens.frame import Visit, busy, heading, soft
from msclassify.app.screens.run import earlier_command, launch
from msclassify.app.sheet_edits import cells_of
from msclassify.app.workspace import plain_name
from msclassify.errors import InputError

_NEW = ""


@dataclass(frozen=True)
class Task:
    """A tab. Its results are named ``like`` this. All but the ``first`` options fold away."""

    title: str
    about: str
    like: str
    first: tuple[str, ...]


_TASKS: dict[CommandName, Task] = {
    "discover": Task(
        "Find a panel",
        "Finds the peaks that tell the classes apart, builds a model, and tests it on subjects "
        "that it has not seen. For resistance, choose the column of each drug. The usual settings "
        "suit most studies.",
        "panel",
        (
            "label",
            "merge",
            "classes",
            "where",
            "positive",
            "max_panel",
            "sensitivity",
            "specificity",
        ),
    ),
    "compare": Task(
        "Compare",
        "Shows which peaks differ between the classes, from two subjects a class, or which follow "
        "a dose. It makes no model.",
        "comparison",
        ("label", "classes", "control", "where", "trend"),
    ),
    "explore": Task(
        "Explore",
        "Shows which samples resemble each other, without using the classes: a dendrogram, "
        "clusters and outliers.",
        "clusters",
        ("clusters", "where"),
    ),
    "evaluate": Task(
        "Test a model",
        "Scores a finished model on this study, which should be a later cohort with known classes. "
        "Nothing is refitted.",
        "test",
        ("label", "merge", "classes", "where"),
    ),
    "adapt": Task(
        "Adapt a model",
        "Corrects a finished model for another instrument or site. This study should be about 20 "
        "samples that were measured there, best with known classes.",
        "adapted.h5",
        ("label", "merge", "classes"),
    ),
    "library": Task(
        "Library",
        "Stores a reference profile for each class, such as a species or strain, to match unknown "
        "samples against. Make a new library, or add this study to one.",
        "library.h5",
        ("label", "rank", "where"),
    ),
}


async def show(visit: Visit) -> None:
    """A tab for each command."""
    study, workspace, like = visit.study, visit.workspace, earlier_command(visit)
    heading(f"Analyse {study.name}")
    if not study.is_read:
        raise InputError("the study has not been read yet", "see What was read")
    choices = Choices(await asyncio.to_thread(cells_of, workspace.path(study.draft)))
    callers = await asyncio.to_thread(all_callers, workspace)
    first = like.name if like and like.name in _TASKS else "discover"
    first = "library" if "library" in visit.query else first
    with ui.tabs().props("no-caps align=left active-color=primary") as tabs:
        for name, task in _TASKS.items():
            ui.tab(name, task.title)
    with ui.tab_panels(tabs, value=first, animated=False).classes("panels"):
        for name in _TASKS:
            with ui.tab_panel(name):
                _tab(visit, await Form.of(visit, name, like, choices), callers)


def _tab(visit: Visit, form: Form, callers: list[Caller]) -> None:
    study, name, like = visit.study, form.command, form.like
    task, pattern = _TASKS[name], PurePosixPath(_TASKS[name].like)

    async def start() -> None:
        with busy(button), visit.complaining():
            if model is not None and model.value is None:
                raise InputError("choose a model", "“Find a panel” makes one")
            extended = library.value if library else _NEW
            command = Command(
                name=name,
                model=model.value if model else None,
                input=study.record.input,
                out=extended or f"{study.results}/{new_name()}",
                samples=study.record.samples,
                # A model or library keeps the settings that it was made with.
                config=None if model or extended else study.record.config,
                options=form.options() | ({"add": True} if extended else {}),
            )
            await launch(visit, f"{task.title}: {study.name}", command, study.name)

    def new_name() -> str:
        typed = plain_name(out.value or "").removesuffix(pattern.suffix) + pattern.suffix
        if typed.casefold() == PurePosixPath(study.processed).name:
            raise InputError(f"the name {typed} is kept for the processed spectra")
        return typed

    ui.label(task.about)
    model = _model(visit, form, callers) if name in ("evaluate", "adapt") else None
    library = _library(visit, like, callers) if name == "library" else None
    form.build(task.first, without=["add", "remove"])
    named = visit.workspace.unused(study.results, pattern.stem, pattern.suffix, numbered=True)
    with ui.row().classes("tools"):
        button = ui.button("Start", icon="play_arrow", on_click=start)
        with ui.row().classes("tools") as naming:
            named = PurePosixPath(like.out).name if like and not like.updates else named
            out = ui.input("Name of the results", value=named).classes("field")
            soft(f"They go to the folder {study.results}.")
    if library is not None:
        naming.bind_visibility_from(library, "value", value=_NEW)


def _model(visit: Visit, form: Form, callers: list[Caller]) -> ui.select:
    """One model at a time, whose label then decides which classes the form offers."""
    models = {c.name: c for c in callers if c.command == "predict"}
    models = {name: c for name, c in models.items() if visit.workspace.path(name).is_file()}
    earlier = form.like.model if form.like else None
    field = ui.select(
        {name: f"{name} ({each.description})" for name, each in models.items()},
        label="Model",
        value=earlier if earlier in models else next(iter(models), None),
        on_change=lambda event: form.follow(models[event.value].labels),
    )
    if field.value is not None:
        form.follow(models[field.value].labels)
    return field


def _library(visit: Visit, like: Command | None, callers: list[Caller]) -> ui.select:
    named = {c.name: f"Add to {c.name}" for c in callers if c.command == "identify"}
    wanted = like.out if like and like.updates else visit.query.get("library")
    value = wanted if wanted in named else _NEW
    return ui.select({_NEW: "Make a new one", **named}, label="Library", value=value)
