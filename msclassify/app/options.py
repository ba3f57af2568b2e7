"""The options of each command, read from the command line's own declarations."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Literal, get_args, get_origin, get_type_hints

import msclassify as ms

_FUNCTIONS = {"sheet": "draft_sheet", "library": "build_library"}
#: A ``Command`` has fields for these. A scheduler is an address, and the app reaches none.
_NO_OPTIONS = ("input", "out", "model", "library", "samples", "config", "force", "scheduler")
_DEFAULT = "Default: "


@dataclass(frozen=True)
class Option:
    """``kind`` is the type of one value, and ``group`` the heading that ``--help`` lists it under.

    ``default`` says in words what happens without it.
    """

    name: str
    flag: str
    metavar: str
    kind: type
    repeatable: bool
    group: str
    help: str
    default: str

    @property
    def may_name_a_file(self) -> bool:
        """A LIST may be the name of a file that holds it."""
        return self.kind is Path or self.metavar == "LIST"


@cache
def options_of(command: str) -> dict[str, Option]:
    """By their keywords, in the order of ``--help``."""
    from msclassify.cli.commands import app

    functions = (each.callback for each in app.registered_commands if each.callback)
    function = next(each for each in functions if each.__name__ == command)
    declared = get_type_hints(function, include_extras=True)
    names = (name for name in declared if name not in (*_NO_OPTIONS, "return"))
    return {name: _option(name, *get_args(declared[name])) for name in names}


def function_of(command: str) -> Callable[..., Any]:
    """The Python function that a command calls."""
    function: Callable[..., Any] = getattr(ms, _FUNCTIONS.get(command, command))
    return function


@cache
def fixed_values(command: str) -> dict[str, list[str]]:
    """For the options that take one of a few words, those words. It imports the analysis."""
    found = {}
    for name, hint in get_type_hints(function_of(command)).items():
        if all(isinstance(each, str) for each in _leaves(hint)):
            found[name] = list(dict.fromkeys(_leaves(hint)))
    return found


def _option(name: str, hint: Any, declared: Any) -> Option:
    sentences = re.split(r"(?<=\.) ", declared.help)
    default = next((each for each in sentences if each.startswith(_DEFAULT)), "")
    return Option(
        name,
        # Within an annotation, typer keeps an option's first name as its default.
        declared.default if isinstance(declared.default, str) else f"--{name.replace('_', '-')}",
        declared.metavar or "",
        next(_leaves(hint)),
        any(get_origin(each) is list for each in get_args(hint)),
        declared.rich_help_panel,
        " ".join(each for each in sentences if each not in (default, "Repeatable.")),
        default.removeprefix(_DEFAULT).removesuffix("."),
    )


def _leaves(hint: Any) -> Iterator[Any]:
    """The plain types and the literal words within a type, but for None."""
    if get_origin(hint) is Literal:
        yield from get_args(hint)
    elif get_args(hint):
        yield from (leaf for each in get_args(hint) for leaf in _leaves(each))
    elif hint is not type(None):
        yield hint
