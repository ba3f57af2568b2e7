"""A field for each option of a command. What is left empty keeps the command line's default."""

import asyncio
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

from nicegui import ui

from msclassify.app.choices import Choices
from msclassify.app.command import Command, CommandName, Options
from msclassify.app.options import Option, fixed_values, options_of
from msclassify.app.screens.frame import Visit, soft
from msclassify.app.screens.menu import Menu
from msclassify.app.screens.picker import pick
from msclassify.app.wording import LABELS
from msclassify.config.file import joined_list, one_or_more, split_list
from msclassify.errors import InputError

_CHAINS = {
    "blend": "Blend of three models",
    "roc+logistic": "Best single peaks, logistic regression",
    "svm-rfe+svm": "Support vector machine, with elimination of peaks",
    "roc+cart": "Decision tree",
    "roc+knn": "Nearest neighbours",
}
_IN_ORDER = "COLUMN[=A,B,C]"
Offer = Callable[[], Iterable[str] | Mapping[str, str]]


class Form:
    """``like`` is an earlier command whose options it starts with.

    Without ``choices``, columns and their values are typed.
    """

    def __init__(
        self, visit: Visit, command: CommandName, like: Command | None, choices: Choices | None
    ) -> None:
        self.visit, self.command, self.like, self.choices = visit, command, like, choices
        self._usual_labels: Sequence[str] = ["class"]
        self._values: dict[str, Callable[[], Any]] = {}
        self._menus: list[tuple[Menu, Offer]] = []

    @classmethod
    async def of(
        cls,
        visit: Visit,
        command: CommandName,
        like: Command | None,
        choices: Choices | None = None,
    ) -> "Form":
        """``like`` counts only if it is of the same command."""
        await asyncio.to_thread(fixed_values, command)
        return cls(visit, command, like if like and like.name == command else None, choices)

    def build(self, first: Sequence[str], without: Sequence[str] = ()) -> None:
        """The fields that are ``first``, then the others, under the headings of --help."""
        options = options_of(self.command)
        more = [each for name, each in options.items() if name not in (*first, *without)]
        if first:
            self._fields(options[name] for name in first)
        with ui.expansion("More options", value=self.like is not None).classes("more"):
            last = sorted(more, key=lambda option: option.group in ("Files", "Computing"))
            for group, members in groupby(last, lambda option: option.group):
                soft(group).classes("group")
                self._fields(members)

    def follow(self, labels: Sequence[str]) -> None:
        """Offer the classes of these columns, unless the form names others."""
        self._usual_labels = labels
        self._offer()

    def options(self) -> Options:
        """Those that are filled in, as the command line takes them."""
        options: Options = {}
        for name, option in options_of(self.command).items():
            value = self._values[name]() if name in self._values else None
            if value is None or value is False or value in ("", []):
                continue
            if option.kind is int:
                if value != int(value):
                    raise InputError(f"“{_title(option)}” must be a whole number, not {value}")
                value = int(value)
            elif option.repeatable:
                value = one_or_more(value)
            elif isinstance(value, list):
                value = joined_list(value)
            options[name] = value
        return options

    def _fields(self, options: Iterable[Option]) -> None:
        with ui.element("div").classes("fields"):
            for option in options:
                self._field(option, self.like.options.get(option.name) if self.like else None)

    def _field(self, option: Option, earlier: Any) -> None:
        title, hint = _title(option), self.visit.worded(option.help)
        if option.kind is bool:
            with ui.column().classes("tick"):
                tick = ui.checkbox(title, value=bool(earlier)).props("dense")
                soft(hint)
            self._values[option.name] = lambda: tick.value
            return
        if option.metavar == _IN_ORDER and self.choices:
            self._trend(option, one_or_more(earlier), self.choices)
            return
        field: ui.select | ui.number | ui.input
        if (offer := self._offer_for(option)) is not None:
            joined = ",..." in option.metavar
            chosen = split_list(earlier or "") if joined else one_or_more(earlier)
            field = self._menu(title, offer, chosen, option, option.repeatable or joined)
        elif option.kind in (int, float):
            field = ui.number(title, value=earlier, placeholder=option.default)
        else:
            typed = next(iter(one_or_more(earlier)), "")
            field = ui.input(title, value=typed, placeholder=_example(option) or option.default)
            if option.kind is Path:
                self._file_button(field)
        field.props("hide-bottom-space").props["hint"] = hint
        self._values[option.name] = lambda: field.value

    def _offer_for(self, option: Option) -> Offer | None:
        """What its menu holds, if it has one."""
        if words := fixed_values(self.command).get(option.name):
            return lambda: words
        if option.metavar == "CHAIN":
            return lambda: _CHAINS
        if (choices := self.choices) is None:
            return None
        off = ["none"] * option.metavar.endswith("|none")
        offers: dict[str, Offer] = {
            "COLUMN": lambda: [*choices.columns, "sample", *off],
            "COLUMN=VALUE": lambda: choices.conditions(choices.columns),
            "CLASS": lambda: choices.classes(self._labels, self._chosen("merge")),
            "A=B": lambda: choices.merges(self._labels),
        }
        return offers.get(option.metavar.removesuffix("|none").removesuffix(",..."))

    def _menu(
        self, title: str, offer: Offer, chosen: list[str], option: Option, several: bool
    ) -> Menu:
        menu = Menu(title, offer(), chosen, option.default, several, option.metavar == "CHAIN")
        self._menus.append((menu, offer))
        if option.name in ("label", "merge", "trend"):  # Other menus depend on these.
            menu.on_value_change(self._offer)
        return menu

    def _trend(self, option: Option, earlier: list[str], choices: Choices) -> None:
        """Columns, and for one of words their order."""
        asked = {name: steps for name, _, steps in (each.partition("=") for each in earlier)}
        ordered = [f"{name}={step}" for name in asked for step in split_list(asked[name])]
        columns = self._menu(
            _title(option), lambda: choices.columns, list(asked), option, option.repeatable
        )
        order = self._menu(
            "Order of its values", lambda: choices.conditions(columns.chosen), ordered, option, True
        )
        hint = "Click them from first to last, unless they are numbers or dates."
        order.props("hide-bottom-space").props["hint"] = hint

        def trend(column: str) -> str:
            steps = [each for each in order.chosen if each.startswith(f"{column}=")]
            listed = joined_list(step.removeprefix(f"{column}=") for step in steps)
            return column + f"={listed}" * bool(steps)

        def value() -> list[str] | str | None:
            trends = [trend(column) for column in columns.chosen]
            return trends if option.repeatable else next(iter(trends), None)

        self._values[option.name] = value

    def _file_button(self, field: ui.input) -> None:
        async def choose() -> None:
            field.value = await pick(self.visit, "Click the file") or field.value

        with field.add_slot("append"):
            button = ui.button(icon="folder_open", on_click=choose).props("flat dense")
            button.props["aria-label"] = "Choose a file"

    @property
    def _labels(self) -> Sequence[str]:
        return self._chosen("label") or self._usual_labels

    def _chosen(self, name: str) -> list[str]:
        return one_or_more(self._values[name]()) if name in self._values else []

    def _offer(self) -> None:
        for menu, offer in self._menus:
            menu.offer(offer())


def _title(option: Option) -> str:
    return LABELS.get(option.name, option.name.replace("_", " ").capitalize())


def _example(option: Option) -> str:
    """A metavar such as COLUMN=VALUE shows what to type."""
    return option.metavar if "=" in option.metavar else ""
