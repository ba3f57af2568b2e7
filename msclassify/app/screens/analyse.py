"""Choose what to do with a study, and its options."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import get_args

import pandas as pd
from nicegui import ui

from msclassify.app.command import Command, CommandName
from msclassify.app.saved import all_callers
from msclassify.app.screens.form import Form
from msclassify.app.screens.frame import Visit, busy, heading, soft
from msclassify.app.screens.run import earlier_command, launch
from msclassify.app.sheet_edits import cells_of
from msclassify.app.workspace import plain_name
from msclassify.config.discovery import Scheme
from msclassify.errors import InputError

_MOST_VALUES = 50
_METHODS = {
    "blend": "Blend of three models",
    "roc+logistic": "Best single peaks, logistic regression",
    "svm-rfe+svm": "Support vector machine, with elimination of peaks",
    "roc+cart": "Decision tree",
    "roc+knn": "Nearest neighbours",
}


@dataclass(frozen=True)
class Choices:
    """What a sheet offers to the fields."""

    sheet: pd.DataFrame

    @property
    def columns(self) -> list[str]:
        """Those that say something of the samples."""
        names = self.sheet.columns.drop(["file", "spectrum", "sample", "spot"], errors="ignore")
        return [name for name in names if self.sheet[name].any()]

    @property
    def conditions(self) -> list[str]:
        """Such as "site=Leeds"."""
        few = [name for name in self.columns if 1 < self.sheet[name].nunique() <= _MOST_VALUES]
        return [f"{name}={value}" for name in few for value in self.values(name)]

    def values(self, column: str | None) -> list[str]:
        """Those of a column, or of the classes."""
        return sorted(set(self.sheet.get(column or "class", ())) - {""})[: 10 * _MOST_VALUES]


def _classes(form: Form, choices: Choices, positive: bool) -> None:
    label = form.choice("label", choices.columns, "class", "What is to be told apart")
    names = choices.values(label.value)
    fields = [form.choice("classes", names, "all", "Leave some out if you wish", several=True)]
    if positive:
        fields += [form.choice("positive", names, "from their names", "Sensitivity refers to it")]

    def offer() -> None:
        for field in fields:
            field.set_options({name: name for name in choices.values(label.value)}, value=None)

    label.on_value_change(offer)


def _design(form: Form, choices: Choices) -> None:
    columns = [*choices.columns, "none"]
    form.choice("group", columns, "inferred", "A subject is never split between folds")
    form.choice("batch", columns, "inferred", "Such as the plate or the day")
    form.choice("order", columns, "inferred", "Choose none if the order was random")
    form.choice("confounders", columns, "age, sex, storage time", several=True)
    form.number("prevalence", "as in the study", "Of the positive class, from 0 to 1")


def _where(form: Form, choices: Choices) -> None:
    form.choice("where", choices.conditions, "all samples", "A part of the study", several=True)


def _discover(form: Form, choices: Choices, more: ui.element) -> None:
    _classes(form, choices, positive=True)
    form.number("max_panel", "20", "The most peaks that the model may use")
    with more:
        form.choice("method", _METHODS, "compare the usual ones", several=True)
        form.choice("validation", get_args(Scheme), "k-fold")
        form.number("folds", "5")
        form.number("repeats", "up to 10", "Fewer are quicker, and less steady")
        form.number("permutations", "99", "19 at least, for a verdict")
        form.choice("test", choices.conditions, "none", "Kept out of all fitting, scored once")
        _where(form, choices)
        _design(form, choices)
        form.number("seed", "0")


def _explore(form: Form, choices: Choices, more: ui.element) -> None:
    form.number("clusters", "from the data")
    _where(form, choices)
    with more:
        form.choice("method", ["hierarchical", "k-means", "k-medoids"], "hierarchical")
        form.choice("batch", [*choices.columns, "none"], "inferred", "Such as the plate or the day")
        form.number("seed", "0")


def _evaluate(form: Form, choices: Choices, more: ui.element) -> None:
    _classes(form, choices, positive=False)
    with more:
        _where(form, choices)
        _design(form, choices)


def _library(form: Form, choices: Choices, more: ui.element) -> None:
    form.choice("label", choices.columns, "class", "It names the entries")
    _where(form, choices)


@dataclass(frozen=True)
class Task:
    """A tab. ``fields`` adds the common options in place, and the others to an element."""

    title: str
    about: str
    stem: str
    fields: Callable[[Form, Choices, ui.element], None]


_TASKS: dict[CommandName, Task] = {
    "discover": Task(
        "Find a panel",
        "Finds the peaks that tell the classes apart, builds a model, and tests it on subjects "
        "that it has not seen. The usual settings suit most studies.",
        "panel",
        _discover,
    ),
    "explore": Task(
        "Explore",
        "Shows which samples resemble each other, without using the classes: a dendrogram, "
        "clusters and outliers.",
        "clusters",
        _explore,
    ),
    "evaluate": Task(
        "Test a model",
        "Scores a finished model on this study, which should be a later cohort with known classes. "
        "Nothing is refitted.",
        "test",
        _evaluate,
    ),
    "library": Task(
        "Make a library",
        "Stores a reference profile for each class, such as a species or strain, to match unknown "
        "samples against.",
        "library",
        _library,
    ),
}


async def show(visit: Visit) -> None:
    """A tab for each command."""
    study, workspace, like = visit.study, visit.workspace, earlier_command(visit)
    heading(f"Analyse {study.name}")
    if not study.is_read:
        raise InputError("the study has not been read yet", "see What was read")
    if workspace.path(study.edits).exists():
        text = "The sample sheet has changes that are not saved. They are not used until you save."
        ui.label(text).classes("verdict not_supported")
    choices = Choices(await asyncio.to_thread(cells_of, workspace.path(study.draft)))
    callers = await asyncio.to_thread(all_callers, workspace)
    models = {c.name: f"{c.name} ({c.description})" for c in callers if c.command == "predict"}
    first = like.name if like and like.name in _TASKS else "discover"
    with ui.tabs().props("no-caps align=left active-color=primary") as tabs:
        for name, task in _TASKS.items():
            ui.tab(name, task.title)
    with ui.tab_panels(tabs, value=first, animated=False).classes("panels"):
        for name in _TASKS:
            with ui.tab_panel(name):
                _tab(visit, name, choices, models, like if like and like.name == name else None)


def _tab(
    visit: Visit, name: CommandName, choices: Choices, models: dict[str, str], like: Command | None
) -> None:
    study, task, form = visit.study, _TASKS[name], Form(like)
    suffix = ".h5" if name == "library" else ""
    usual = visit.workspace.unused(study.results, task.stem, suffix, numbered=True)

    async def start() -> None:
        with busy(button), visit.complaining():
            if model is not None and model.value is None:
                raise InputError("choose a model", "“Find a panel” makes one")
            typed = plain_name(out.value or "").removesuffix(suffix) + suffix
            if typed.casefold() == PurePosixPath(study.processed).name:
                raise InputError(f"the name {typed} is kept for the processed spectra")
            command = Command(
                name=name,
                model=model.value if model else None,
                input=study.record.input,
                out=f"{study.results}/{typed}",
                samples=study.record.samples,
                config=None if name == "evaluate" else study.record.config,
                options=form.options(),
            )
            await launch(visit, f"{task.title}: {study.name}", command, study.name)

    ui.label(task.about)
    model = None
    if name == "evaluate":
        value = like.model if like and like.model in models else next(iter(models), None)
        model = ui.select(models, label="Model", value=value)
    common = ui.element("div").classes("fields")
    with ui.expansion("More options", value=like is not None).classes("more"):
        more = ui.element("div").classes("fields")
    with common:
        task.fields(form, choices, more)
    with more:
        form.number("jobs", "all")
    with ui.row().classes("tools"):
        button = ui.button("Start", icon="play_arrow", on_click=start)
        out = ui.input("Name of the results", value=PurePosixPath(like.out).name if like else usual)
        out.classes("field")
        soft(f"They go to the folder {study.results}.")
